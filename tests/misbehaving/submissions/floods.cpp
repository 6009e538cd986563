#include <cstdio>

[[gnu::constructor]] static void flood() {
  for (int Line = 0; Line < 1'000'000; ++Line)
    puts("All work and no play makes Jack a dull boy.");
}
