#include <stdio.h>
#include <stdlib.h>

static int square(int x) { return x * x; }
int unused(int x) { return x + 1; }
static void leave(void) { puts("leaving"); }
__attribute__((constructor)) static void arrive(void) { puts("arriving"); }

int main(int argc, char **argv) {
  atexit(leave);
  printf("%s %d\n", argv[argc - 1], square(argc));
  fputs("a warning\n", stderr);
  return -3;
}
