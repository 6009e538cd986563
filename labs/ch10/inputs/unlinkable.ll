; Nothing defines this, so whether a call succeeds shows what an engine tried to link.
declare i64 @nowhere()

define i64 @sound(i64 %x) {
  ret i64 %x
}

define i64 @risky(i64 %x) {
entry:
  %negative = icmp slt i64 %x, 0
  br i1 %negative, label %lost, label %safe
lost:
  %r = call i64 @nowhere()
  ret i64 %r
safe:
  ret i64 %x
}
