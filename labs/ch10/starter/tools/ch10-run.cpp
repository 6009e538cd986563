// Calls one function on one of your engines, and times it:
//
//   ch10-run lljit inputs/exec.ll fib 50

#include "ch10/Run.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <vector>

using namespace llvm;

int main(int Argc, char **Argv) {
  auto *Run = StringSwitch<decltype(&ch10::runLLJIT)>(Argc >= 4 ? Argv[1] : "")
                  .Case("interpreter", ch10::runInterpreter)
                  .Case("lljit", ch10::runLLJIT)
                  .Case("lazy", ch10::runLazyJIT)
                  .Default(nullptr);
  if (!Run) {
    errs() << "usage: ch10-run interpreter|lljit|lazy FILE FUNCTION [INTEGER]...\n";
    return 2;
  }
  std::vector<int64_t> Args;
  for (StringRef Word : ArrayRef(Argv + 4, Argv + Argc))
    if (Word.getAsInteger(10, Args.emplace_back())) {
      errs() << "ch10-run: '" << Word << "' is not a 64-bit integer\n";
      return 2;
    }

  ExitOnError OrExit("ch10-run: ");
  ch10::Program P{std::make_unique<LLVMContext>(), nullptr};
  P.M = OrExit(ch10::loadModule(Argv[2], *P.Ctx));

  auto Start = std::chrono::steady_clock::now();
  int64_t Result = OrExit(Run(std::move(P), Argv[3], Args));
  std::chrono::duration<double, std::milli> Time = std::chrono::steady_clock::now() - Start;
  outs() << Result << format(" (%.2f ms)\n", Time.count());
}
