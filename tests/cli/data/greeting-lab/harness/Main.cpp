#include <stdio.h>
#include <string.h>

const char *greeting();

extern "C" [[gnu::visibility("default")]] int course_lab_main(int Argc, char **) {
  if (Argc > 1)
    puts(greeting());
  else
    printf("%zu\n", strlen(greeting()));
  return fflush(stdout);
}
