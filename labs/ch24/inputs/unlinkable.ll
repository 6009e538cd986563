; `uncalled` cannot be linked. So this module runs only if that function is left alone.

@never = global i1 false

declare i64 @defined_nowhere()

define i64 @pebble_main() {
  %taken = load i1, ptr @never
  br i1 %taken, label %call, label %done
call:
  %result = call i64 @uncalled()
  ret i64 %result
done:
  ret i64 7
}

define i64 @uncalled() {
  %result = call i64 @defined_nowhere()
  ret i64 %result
}
