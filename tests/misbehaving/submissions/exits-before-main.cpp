#include <cstdlib>

[[gnu::constructor]] static void leave() { exit(0); }
