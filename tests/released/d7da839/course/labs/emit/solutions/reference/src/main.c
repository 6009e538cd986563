#include <stdio.h>

int main(void) {
  int n;
  return scanf("%d", &n) != 1 || printf("define i32 @main() {\n  ret i32 %d\n}\n", 2 * n) < 0;
}
