; Declares pebble_main, and does not define it.

declare i64 @pebble_main()

define i64 @bystander() {
  ret i64 5
}
