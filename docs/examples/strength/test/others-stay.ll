; RUN: %strength -passes=strength -S %s | FileCheck %s

; CHECK: mul i64 %x, 6
define i64 @times6(i64 %x) {
  %product = mul i64 %x, 6
  ret i64 %product
}
