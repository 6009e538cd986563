define double @sum(double %x) {
  %three = fadd double 1.0, 2.0
  %r = fmul double %three, %x
  ret double %r
}

define i64 @chain(i64 %x) {
  %day = mul i32 24, 3600
  %week = mul i32 %day, 7
  %is_long = icmp sgt i32 %week, 1000
  %step = select i1 %is_long, i32 %week, i32 1
  %wide = sext i32 %step to i64
  %r = add i64 %x, %wide
  ret i64 %r
}
