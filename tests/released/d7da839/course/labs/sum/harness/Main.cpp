#include "Add.h"

#include <cstdio>

extern "C" [[gnu::visibility("default")]] int course_lab_main(int, char **) {
  int A, B;
  return std::scanf("%d %d", &A, &B) != 2 || std::printf("%d\n", add(A, B)) < 0;
}
