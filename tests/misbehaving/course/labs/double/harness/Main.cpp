#include "Double.h"
#include <cstdio>

extern "C" [[gnu::visibility("default")]] int course_lab_main(int, char **) {
  int N;
  return scanf("%d", &N) != 1 || printf("%d\n", twice(N)) < 0;
}
