; Hot functions that share variables and call an internal one. Both tiers must see the same state.

@total = global i64 5
@calls = internal global i64 0

define internal i64 @counted() noinline {
  %old = load i64, ptr @calls
  %new = add i64 %old, 1
  store i64 %new, ptr @calls
  ret i64 %new
}

define void @add(i64 %step) noinline {
  %calls = call i64 @counted()
  %part = mul i64 %calls, %step
  %old = load i64, ptr @total
  %new = add i64 %old, %part
  store i64 %new, ptr @total
  ret void
}

define i64 @pebble_main() {
entry:
  br label %again
again:
  %i = phi i64 [ 1, %entry ], [ %next, %again ]
  call void @add(i64 %i)
  %next = add i64 %i, 1
  %more = icmp ult i64 %i, 100
  br i1 %more, label %again, label %done
done:
  %total = load i64, ptr @total
  ret i64 %total
}
