@cells = global [4 x i64] [i64 1, i64 -2, i64 3, i64 400], align 8

declare i32 @effect(i32)
declare i32 @question(i32) memory(read) nounwind willreturn

define internal i64 @mix(i64 %sum, i64 %word) {
  %moved = mul i64 %sum, 31
  %mixed = xor i64 %moved, %word
  ret i64 %mixed
}
