; RUN: %strength -passes=strength -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: lli %t.ll

; CHECK-NOT: mul
define i32 @main(i32 %count) {
  %product = mul i32 %count, 16
  %status = sub i32 %product, 16
  ret i32 %status
}
