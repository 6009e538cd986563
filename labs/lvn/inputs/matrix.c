#include <stdio.h>

enum { Size = 6 };

// The result may be one of the operands, so no load outlives a store.
void accumulate(int *Sum, const int *A, const int *B) {
  for (int Row = 0; Row < Size; ++Row)
    for (int Column = 0; Column < Size; ++Column) {
      int At = Row * Size + Column;
      Sum[At] = A[At] + B[Column * Size + Row];
      Sum[At] = (Sum[At] * A[At] + Row * Size) % 1000;
    }
}

int main(void) {
  int A[Size * Size], B[Size * Size];
  for (int At = 0; At < Size * Size; ++At) {
    A[At] = At * At - 3 * At;
    B[At] = 3 * At - At * At;
  }
  accumulate(A, A, B);
  accumulate(B, A, B);
  for (int At = 0; At < Size * Size; ++At)
    printf("%d %d\n", A[At], B[At]);
}
