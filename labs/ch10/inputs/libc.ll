declare i64 @atol(ptr)

@digits = private constant [5 x i8] c"1234\00"

define i64 @parsed() {
  %r = call i64 @atol(ptr @digits)
  ret i64 %r
}
