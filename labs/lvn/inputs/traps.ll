; Each pair is a small step away from one that must not be merged.

define i32 @twins(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %below = icmp slt i32 %x, %y
  %again = icmp slt i32 %x, %y
  %first = select i1 %below, i32 %a, i32 7
  %second = select i1 %again, i32 %first, i32 %b
  %three = sub i32 5, 2
  %r = xor i32 %second, %three
  ret i32 %r
}

define i64 @widths(ptr %p, i8 %x, i64 %i) {
  %a = zext i8 %x to i64
  %b = zext i8 %x to i32
  %word = getelementptr i32, ptr %p, i64 %i
  %byte = getelementptr i8, ptr %p, i64 %i
  store i32 %b, ptr %word
  store i8 1, ptr %byte
  ret i64 %a
}

define i32 @memory(ptr %p, i32 %x) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  store i32 %x, ptr %p
  %c = load i32, ptr %p
  %low = load i8, ptr %p
  %d = zext i8 %low to i32
  %ab = sub i32 %a, %b
  %cd = mul i32 %c, %d
  %r = add i32 %ab, %cd
  ret i32 %r
}
