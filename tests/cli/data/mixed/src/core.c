#include <stdio.h>
#include <stdlib.h>

int twice(int);

int doubled(int n) { return twice(n); }
int fresh(void) { return 0; }
int can_fold(void) { return 1; }

void refuse(void) {
  fputs("no way\n", stderr);
  abort();
}

void answer(FILE *input) {
  char line[99];
  for (int n; fgets(line, sizeof line, input);)
    if (sscanf(line, "%d", &n) == 1)
      printf("result %d\n", twice(n));
}
