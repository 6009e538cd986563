define i32 @eightfold(i32 %0) {
  %2 = mul i32 %0, 8
  ret i32 %2
}
