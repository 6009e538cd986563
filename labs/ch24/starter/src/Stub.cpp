// Write your session here, or in any other files below src/ (then delete this one).
// README.md has the requirements, the milestones and the hints.

#include "pebblejit/JIT.h"

#include <cstdio>
#include <cstdlib>

std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>
pebblejit::Session::create(const Options &) {
  std::fputs("TODO(ch24): implement pebblejit::Session::create\n", stderr);
  std::exit(1);
}
