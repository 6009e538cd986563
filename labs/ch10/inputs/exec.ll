; The nth Fibonacci number, modulo 2^64. Each turn of the loop is 7 instructions.
define i64 @fib(i64 %n) {
entry:
  %small = icmp slt i64 %n, 2
  br i1 %small, label %exit, label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %i.next, %loop ]
  %a = phi i64 [ 0, %entry ], [ %b, %loop ]
  %b = phi i64 [ 1, %entry ], [ %s, %loop ]
  %s = add i64 %a, %b
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %r = phi i64 [ %n, %entry ], [ %s, %loop ]
  ret i64 %r
}

; The same, by recursion.
define i64 @fibrec(i64 %n) {
entry:
  %small = icmp slt i64 %n, 2
  br i1 %small, label %base, label %split
base:
  ret i64 %n
split:
  %n1 = sub i64 %n, 1
  %n2 = sub i64 %n, 2
  %f1 = call i64 @fibrec(i64 %n1)
  %f2 = call i64 @fibrec(i64 %n2)
  %r = add i64 %f1, %f2
  ret i64 %r
}

; The number of Collatz steps from n down to 1.
define i64 @collatz(i64 %n) {
entry:
  br label %test
test:
  %x = phi i64 [ %n, %entry ], [ %next, %step ]
  %steps = phi i64 [ 0, %entry ], [ %steps.next, %step ]
  %done = icmp sle i64 %x, 1
  br i1 %done, label %exit, label %step
step:
  %odd = trunc i64 %x to i1
  %half = lshr i64 %x, 1
  %triple = mul i64 %x, 3
  %up = add i64 %triple, 1
  %next = select i1 %odd, i64 %up, i64 %half
  %steps.next = add i64 %steps, 1
  br label %test
exit:
  ret i64 %steps
}

define i64 @gcd(i64 %a, i64 %b) {
entry:
  %done = icmp eq i64 %b, 0
  br i1 %done, label %base, label %again
base:
  ret i64 %a
again:
  %rest = urem i64 %a, %b
  %r = call i64 @gcd(i64 %b, i64 %rest)
  ret i64 %r
}

define i64 @clamp(i64 %x, i64 %low, i64 %high) {
  %under = icmp slt i64 %x, %low
  %raised = select i1 %under, i64 %low, i64 %x
  %over = icmp sgt i64 %raised, %high
  %r = select i1 %over, i64 %high, i64 %raised
  ret i64 %r
}

define i64 @answer() {
  ret i64 42
}
