; Prints the first six of these bytes, which no NUL follows.

@text = constant [12 x i8] c"slicedbread\00"

declare void @pebble_print_str(ptr, i64)
declare void @pebble_print_newline()

define i64 @pebble_main() {
  call void @pebble_print_str(ptr @text, i64 6)
  call void @pebble_print_newline()
  ret i64 0
}
