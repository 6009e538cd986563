#include "lab/Twice.h"

#include <stdio.h>
#include <stdlib.h>

extern "C" [[gnu::visibility("default")]] int course_lab_main(int Count, char **Arguments) {
  if (Count > 1)
    printf("%d\n", twice(atoi(Arguments[Count - 1])));
  for (int N; scanf("%d", &N) == 1; dprintf(3, "%d\n", twice(N)))
    fprintf(stderr, "saw %d\nnoise\n", N);
  return fflush(stdout);
}
