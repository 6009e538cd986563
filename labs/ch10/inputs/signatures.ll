; Of these, the host may call only @fits.

define i64 @fits(i64 %x) {
  ret i64 %x
}

declare i64 @labs(i64)

@variable = global i64 0

define internal i64 @local(i64 %x) {
  ret i64 %x
}

define i64 @takes_narrow(i64 %x, i32 %y) {
  ret i64 %x
}

define i32 @returns_narrow(i64 %x) {
  ret i32 0
}

define void @returns_nothing(i64 %x) {
  ret void
}

define i64 @variadic(i64 %x, ...) {
  ret i64 %x
}

define i64 @takes_five(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  ret i64 %a
}
