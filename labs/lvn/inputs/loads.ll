define i32 @reread(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %c = load i32, ptr %p
  %ab = mul i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

define i32 @forward(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %a = load i32, ptr %p
  %r = add i32 %a, 1
  ret i32 %r
}
