#include "twice.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  printf("define i32 @main() {\n  ret i32 %d\n}\n", twice(atoi(argv[argc - 1])));
}
