define i32 @sum(ptr %numbers, i32 %count, i32 %scale) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %total = phi i32 [ 0, %entry ], [ %more, %body ]
  %go = icmp slt i32 %i, %count
  br i1 %go, label %body, label %done
body:
  %place = getelementptr inbounds i32, ptr %numbers, i32 %i
  %number = load i32, ptr %place
  %factor = mul nsw i32 %scale, 4
  %term = mul nsw i32 %number, %factor
  %more = add nsw i32 %total, %term
  %next = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %total
}

define i8 @half(i8 %x) {
  %r = udiv i8 %x, 2
  ret i8 %r
}
