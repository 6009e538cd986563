; Functions that no other module can name. All of them are called.

define i64 @pebble_main() {
  %doubled = call i64 @twice(i64 20)
  ret i64 %doubled
}

define internal i64 @twice(i64 %x) {
  %next = call i64 @step(i64 %x)
  %sum = add i64 %next, %next
  ret i64 %sum
}

define private i64 @step(i64 %x) {
  %next = add i64 %x, 1
  ret i64 %next
}
