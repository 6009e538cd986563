#include <stdio.h>
#include <stdlib.h>

static int fourfold(int N) { return N * 4; }

int main(void) {
  for (int N = 0; N < 5; ++N)
    printf("%d\n", fourfold(N));
  exit(3);
}
