define i64 @run(i64 %a, i64 %b) {
  store <4 x i64> <i64 1, i64 -2, i64 3, i64 400>, ptr @cells, align 8
  %p = alloca [5 x i64], align 8
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 40, i1 false)
  %q = getelementptr i64, ptr %p, i64 1
  %result = call i64 @f(i64 %a, i64 %b, ptr %p, ptr %q)
  %left = load <5 x i64>, ptr %p, align 8
  %folded = call i64 @llvm.vector.reduce.add(<5 x i64> %left)
  %all = call i64 @mix(i64 %result, i64 %folded)
  ret i64 %all
}
