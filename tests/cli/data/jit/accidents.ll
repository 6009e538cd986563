; Each function ends badly in its own way.

declare i32 @llvm.abs.i32(i32, i1)
declare i32 @puts(ptr)
declare void @exit(i32)
declare void @abort()

@farewell = constant [4 x i8] c"bye\00"

define i32 @absolute(i32 %x) {
  %r = call i32 @llvm.abs.i32(i32 %x, i1 false)
  ret i32 %r
}

define i32 @frozen(i32 %x) {
  %r = freeze i32 %x
  ret i32 %r
}

define i32 @load_null() {
  call i32 @puts(ptr @farewell)
  %r = load volatile i32, ptr null
  ret i32 %r
}

define void @exits() {
  call i32 @puts(ptr @farewell)
  call void @exit(i32 3)
  unreachable
}

define void @aborts() {
  call void @abort()
  unreachable
}

define void @spins() {
  br label %again
again:
  br label %again
}

define i32 @recurses(i32 %x) {
  %r = call i32 @recurses(i32 %x)
  ret i32 %r
}

define double @real(double %x) {
  ret double %x
}

define internal i32 @local() {
  ret i32 0
}
