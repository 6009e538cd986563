; The assembler reads the file that an `.incbin` names. The driver puts a pipe in its place, and so
; sees when a body is really compiled. A GATE also holds the compiler there until a later step.

define i64 @pebble_main() {
  ret i64 7
}

define i64 @held() {
  call void asm sideeffect ".incbin \22GATE\22", ""()
  ret i64 1
}

define i64 @later() {
  call void asm sideeffect ".incbin \22WITNESS\22", ""()
  ret i64 2
}
