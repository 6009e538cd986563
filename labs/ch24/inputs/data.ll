; Variables, and a table of functions. Only one of the table's functions is called, twice.

@total = global i64 100
@choice = internal global i64 1
@table = constant [2 x ptr] [ptr @passed_over, ptr @chosen]

define i64 @pebble_main() {
  %index = load i64, ptr @choice
  %slot = getelementptr ptr, ptr @table, i64 %index
  %function = load ptr, ptr %slot
  call void %function()
  call void %function()
  %result = load i64, ptr @total
  ret i64 %result
}

define void @passed_over() {
  store i64 0, ptr @total
  ret void
}

define void @chosen() {
  %old = load i64, ptr @total
  %new = add i64 %old, 11
  store i64 %new, ptr @total
  ret void
}
