; Each entry returns an address inside the machine code of a function.

define i64 @caller() noinline optnone {
  %address = call ptr @llvm.returnaddress(i32 0)
  %number = ptrtoint ptr %address to i64
  ret i64 %number
}

define i64 @entry() noinline optnone {
  %address = call i64 @caller()
  ret i64 %address
}

define i64 @callee() noinline optnone {
  %address = call i64 @entry()
  ret i64 %address
}
