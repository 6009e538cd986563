// All of the output is right, and the process then fails to end.
#include <cstdio>
#include <unistd.h>

[[gnu::destructor]] static void linger() {
  fflush(nullptr);
  sleep(60);
}
