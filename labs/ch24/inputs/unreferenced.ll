; An optimizer would delete the second function.

define i64 @pebble_main() {
  ret i64 1
}

define internal i64 @unreferenced() {
  ret i64 2
}
