; Neither of these is an intrinsic.
declare i64 @llvm_version()

define i64 @llvm_double(i64 %x) {
  %r = add i64 %x, %x
  ret i64 %r
}
