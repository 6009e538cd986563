define i64 @same(i64 %x) {
  ret i64 %x
}

; Nothing uses this intrinsic, and the interpreter could even run it.
declare i64 @llvm.ctpop.i64(i64)
