; This parses, but %y is used before it is defined.
define i64 @broken(i64 %n) {
  %x = add i64 %y, 1
  %y = add i64 %n, 1
  ret i64 %x
}
