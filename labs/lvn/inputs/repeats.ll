define double @square(double %x) {
  %left = fadd double 3.0, %x
  %right = fadd double %x, 3.0
  %r = fmul double %left, %right
  ret double %r
}

define i64 @twice(ptr %p, i32 %x, i32 %y) {
  %a = mul nsw i32 %x, %y
  %b = mul i32 %y, %x
  %is_less = icmp slt i32 %a, %y
  %still_less = icmp slt i32 %b, %y
  %least = select i1 %is_less, i32 %a, i32 %y
  %same = select i1 %still_less, i32 %b, i32 %y
  %i = sext i32 %least to i64
  %j = sext i32 %same to i64
  %here = getelementptr i8, ptr %p, i64 %i
  %there = getelementptr i8, ptr %p, i64 %j
  %is_same = icmp eq ptr %here, %there
  %r = select i1 %is_same, i64 %i, i64 %j
  ret i64 %r
}
