define i32 @twice(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}
