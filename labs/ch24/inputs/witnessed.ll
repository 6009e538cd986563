; The assembler reads the file that an `.incbin` names. The driver puts a pipe in its place, and so
; sees when a body is really compiled.

define i64 @pebble_main() {
  ret i64 7
}

define i64 @witnesses_so_far() {
  call void @course_settle(i1 zeroext true)
  %count = call i64 @course_witnesses()
  ret i64 %count
}

define i64 @first() {
  call void asm sideeffect ".incbin \22WITNESS\22", ""()
  ret i64 1
}

define i64 @second() {
  call void asm sideeffect ".incbin \22WITNESS\22", ""()
  ret i64 2
}

define i64 @third() {
  call void asm sideeffect ".incbin \22WITNESS\22", ""()
  ret i64 3
}

define i64 @fourth() {
  call void asm sideeffect ".incbin \22WITNESS\22", ""()
  ret i64 4
}

declare void @course_settle(i1 zeroext)
declare i64 @course_witnesses()
