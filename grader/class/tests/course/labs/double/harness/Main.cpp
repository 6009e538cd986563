#include "lab/Twice.h"

#include <stdio.h>
#include <stdlib.h>

extern "C" [[gnu::visibility("default")]] int course_lab_main(int Count, char **Arguments) {
  printf("%d\n", twice(atoi(Arguments[Count - 1])));
  return fflush(stdout);
}
