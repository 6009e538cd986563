// Replace each `todo` with your code, here or in any other files below src/.
// README.md has the requirements, the milestones and the hints.

#include "ch10/Run.h"

#include <cstdio>
#include <cstdlib>

using namespace llvm;

[[noreturn]] static void todo(const char *Function) {
  std::fprintf(stderr, "TODO(ch10): implement ch10::%s\n", Function);
  std::exit(1);
}

Expected<std::unique_ptr<Module>> ch10::loadModule(StringRef, LLVMContext &) { todo(__func__); }

Expected<int64_t> ch10::runInterpreter(Program, StringRef, ArrayRef<int64_t>) { todo(__func__); }

Expected<int64_t> ch10::runLLJIT(Program, StringRef, ArrayRef<int64_t>) { todo(__func__); }

Expected<int64_t> ch10::runLazyJIT(Program, StringRef, ArrayRef<int64_t>) { todo(__func__); }
