#include <cstdlib>
#include <cstring>

static void *volatile Kept;

[[gnu::constructor]] static void eat() {
  for (int MiB = 0; MiB < 1536; ++MiB)
    Kept = memset(malloc(1 << 20), 1, 1 << 20);
}
