// Spares each case the destructors of LLVM's thousands of statics.

#include <cstdio>
#include <cstdlib>
#include <iostream>

#ifdef __GLIBC__
// Registered before any static of the session's, and so run after all of their destructors.
[[gnu::constructor(101)]] static void leaveEarly() {
  auto Leave = [](int Status, void *) {
    std::cout.flush();
    std::clog.flush();
    std::fflush(nullptr);
    std::_Exit(Status);
  };
  on_exit(Leave, nullptr);
}
#endif
