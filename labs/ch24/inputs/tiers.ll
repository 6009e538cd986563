; `probe` and `twin` return 1 only once the optimizer has worked out their sum.
; Each entry returns a bit for each call of one of them, the first call's lowest.

define i64 @probe() noinline {
entry:
  %sum = alloca i64
  store i64 0, ptr %sum
  br label %again
again:
  %i = phi i64 [ 1, %entry ], [ %next, %again ]
  %old = load i64, ptr %sum
  %new = add i64 %old, %i
  store i64 %new, ptr %sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %i, 10
  br i1 %more, label %again, label %done
done:
  %total = load i64, ptr %sum
  %known = call i1 @llvm.is.constant.i64(i64 %total)
  %flag = zext i1 %known to i64
  ret i64 %flag
}

define i64 @twin() noinline {
entry:
  %sum = alloca i64
  store i64 0, ptr %sum
  br label %again
again:
  %i = phi i64 [ 1, %entry ], [ %next, %again ]
  %old = load i64, ptr %sum
  %new = add i64 %old, %i
  store i64 %new, ptr %sum
  %next = add i64 %i, 1
  %more = icmp ult i64 %i, 10
  br i1 %more, label %again, label %done
done:
  %total = load i64, ptr %sum
  %known = call i1 @llvm.is.constant.i64(i64 %total)
  %flag = zext i1 %known to i64
  ret i64 %flag
}

define i64 @watch(ptr %function, i64 %calls) noinline {
entry:
  br label %again
again:
  %i = phi i64 [ 0, %entry ], [ %next, %again ]
  %seen = phi i64 [ 0, %entry ], [ %bits, %again ]
  %flag = call i64 %function()
  %bit = shl i64 %flag, %i
  %bits = or i64 %seen, %bit
  %next = add i64 %i, 1
  %is_warm = icmp uge i64 %next, 9
  %is_slow = icmp eq i64 %flag, 0
  %is_soon = icmp ult i64 %next, 16
  %may_be_due = and i1 %is_warm, %is_slow
  %is_due = and i1 %may_be_due, %is_soon
  call void @course_settle(i1 zeroext %is_due)
  %more = icmp ult i64 %next, %calls
  br i1 %more, label %again, label %done
done:
  ret i64 %bits
}

define i64 @hot() {
  %bits = call i64 @watch(ptr @probe, i64 40)
  ret i64 %bits
}

define i64 @cold_beside_hot() {
  call i64 @watch(ptr @probe, i64 40)
  %bits = call i64 @watch(ptr @twin, i64 8)
  ret i64 %bits
}

define i64 @second_hot() {
  call i64 @watch(ptr @probe, i64 40)
  %bits = call i64 @watch(ptr @twin, i64 40)
  ret i64 %bits
}

; The driver's. With true, it waits until no other thread has work to do.
declare void @course_settle(i1 zeroext)
