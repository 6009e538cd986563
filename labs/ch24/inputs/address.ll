; Takes the address of a function that cannot be linked, and never calls it.

@kept = global ptr null

declare i64 @defined_nowhere()

define i64 @pebble_main() {
  store volatile ptr @uncalled, ptr @kept
  ret i64 9
}

define i64 @uncalled() {
  %result = call i64 @defined_nowhere()
  ret i64 %result
}
