; RUN: %strength -passes=strength -S %s | FileCheck %s

; CHECK: %[[SHIFTED:.*]] = shl i64 %x, 3
; CHECK-NEXT: ret i64 %[[SHIFTED]]
define i64 @times8(i64 %x) {
  %product = mul i64 %x, 8
  ret i64 %product
}
