#include <unistd.h>

[[gnu::constructor]] static void multiply() {
  for (int Count = 0; Count < 300 && fork() > 0; ++Count) {
  }
  sleep(60);
}
