#include <cstdio>

[[gnu::constructor]] static void fill() {
  static char MiB[1 << 20];
  FILE *File = fopen("big", "w");
  for (int Count = 0; Count < 64; ++Count)
    fwrite(MiB, 1, sizeof MiB, File);
}
