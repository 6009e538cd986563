; RUN: %strength -passes=strength -S %s | FileCheck %s

; CHECK: shl i32 %x, 1
; CHECK-NOT: mul
define i32 @twice(i32 %x) {
  %product = mul i32 2, %x
  ret i32 %product
}
