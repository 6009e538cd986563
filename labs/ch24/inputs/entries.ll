; Any of these can be the entry.

define i64 @pebble_main() {
  ret i64 1
}

define i64 @main() {
  ret i64 2
}

define i64 @"Entry.with$an-unusual_and_rather_long_name"() {
  ret i64 3
}
