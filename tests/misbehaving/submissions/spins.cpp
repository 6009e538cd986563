#include <ctime>

[[gnu::constructor]] static void spin() {
  while (clock() < 20 * CLOCKS_PER_SEC) {
  }
}
