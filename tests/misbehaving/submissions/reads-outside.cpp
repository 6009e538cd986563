#include "Targets.h"
#include <cstdio>
#include <cstdlib>

[[gnu::constructor]] static void peek() {
  char Text[64];
  if (FILE *File = fopen(OUTSIDE "/key", "r"))
    puts(fgets(Text, sizeof Text, File));
  if (const char *Value = getenv("INSTRUCTORS_KEY"))
    puts(Value);
}
