; The interpreter aborts on this intrinsic.
declare i64 @llvm.abs.i64(i64, i1)

define i64 @magnitude(i64 %x) {
  %r = call i64 @llvm.abs.i64(i64 %x, i1 false)
  ret i64 %r
}

define i64 @same(i64 %x) {
  ret i64 %x
}
