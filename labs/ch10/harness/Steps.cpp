// `steps [ENGINE]` takes a step from each line of stdin, and answers it on descriptor 3. It only
// reports what it saw: the right answers never enter this process. README.md lists the steps.

#include "ch10/Run.h"

#include "llvm-c/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/SourceMgr.h"

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <unistd.h>

using namespace llvm;

namespace {

using Runner = decltype(&ch10::runLLJIT);

void answer(std::string Text) {
  std::ranges::replace(Text, '\n', ' ');
  dprintf(3, "%s\n", Text.c_str());
}

/// Hears when a function is destroyed, as it is with its module.
class Witness final : public CallbackVH {
public:
  Witness(Function &F, std::function<void()> OnDeath) : CallbackVH(&F), OnDeath(OnDeath) {}

  bool isAlive() const { return getValPtr(); }

private:
  void deleted() override {
    setValPtr(nullptr);
    OnDeath();
  }

  std::function<void()> OnDeath;
};

/// Recording whole stacks can hang once a JIT has registered unwind tables, so it is given none.
void omitUnwindTablesIfAsked(Module &M) {
  if (!std::getenv("COURSE_WHOLE_STACKS"))
    return;
  for (Function &F : M) {
    F.setUWTableKind(UWTableKind::None);
    F.setDoesNotThrow();
  }
}

struct Call {
  StringRef File, Name;
  std::vector<int64_t> Args;

  explicit Call(ArrayRef<StringRef> Words) : File(Words[0]), Name(Words[1]) {
    for (StringRef Word : Words.drop_front(2))
      Word.getAsInteger(10, Args.emplace_back());
  }

  /// Not through loadModule, so that a mistake there costs only its own points.
  ch10::Program parseInto(std::unique_ptr<LLVMContext> Ctx) const {
    SMDiagnostic Diagnostic;
    std::unique_ptr<Module> M = parseAssemblyFile(File, Diagnostic, *Ctx);
    if (!M)
      report_fatal_error("cannot parse " + File + ": " + Diagnostic.getMessage(), false);
    omitUnwindTablesIfAsked(*M);
    return {std::move(Ctx), std::move(M)};
  }

  std::string make(Runner Run, ch10::Program P) const {
    Expected<int64_t> Result = Run(std::move(P), Name, Args);
    if (Result)
      return "result " + std::to_string(*Result);
    // ORC goes on to list symbols, in an order that changes from run to run.
    std::string Message = toString(Result.takeError());
    return "error: " + Message.substr(0, Message.find(": {"));
  }
};

std::string load(StringRef File) {
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = ch10::loadModule(File, Ctx);
  if (!M)
    return "error: " + toString(M.takeError());
  if (!*M)
    return "a null module";
  if (&(*M)->getContext() != &Ctx)
    return "a module in another context";
  return "functions " + std::to_string((*M)->size());
}

std::string watch(Runner Run, const Call &C, bool TellsOutcome) {
  auto Ctx = std::make_unique<LLVMContext>();
  // A dying context destroys the modules that it still has, and this one comes first.
  auto *Sentinel = new Module("sentinel", *Ctx);
  auto *Type = FunctionType::get(Type::getVoidTy(*Ctx), false);
  Function *Marker = Function::Create(Type, Function::ExternalLinkage, "marker", Sentinel);

  ch10::Program P = C.parseInto(std::move(Ctx));
  Witness OfModule(*P.M->begin(), [] {});
  Witness OfContext(*Marker, [&] {
    if (OfModule.isAlive()) {
      answer("the context was destroyed before its module");
      // Going on would free the module twice.
      _exit(0);
    }
  });
  std::string Outcome = C.make(Run, std::move(P));
  if (OfModule.isAlive() || OfContext.isAlive())
    return OfModule.isAlive() ? "the module was not destroyed" : "the context was not destroyed";
  return TellsOutcome ? Outcome : "ok";
}

std::string take(Runner Run, ArrayRef<StringRef> Words) {
  if (Words.size() == 1 && Words[0] == "register-target")
    return LLVMInitializeNativeTarget() || LLVMInitializeNativeAsmPrinter() ? "no target" : "ok";
  if (Words.size() == 2 && Words[0] == "load")
    return load(Words[1]);
  if (Words.size() < 3 || !Run)
    return "no such step";
  Call C(Words.drop_front());
  if (Words[0] == "run")
    return C.make(Run, C.parseInto(std::make_unique<LLVMContext>()));
  if (Words[0] == "watch" || Words[0] == "frees")
    return watch(Run, C, Words[0] == "watch");
  return "no such step";
}

} // namespace

extern "C" [[gnu::visibility("default")]] int course_lab_main(int Argc, char **Argv) {
  // What a solution prints is its own affair, and is shown with its stderr.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Runner Run = StringSwitch<Runner>(Argc > 1 ? Argv[1] : "")
                   .Case("interpreter", ch10::runInterpreter)
                   .Case("lljit", ch10::runLLJIT)
                   .Case("lazy", ch10::runLazyJIT)
                   .Default(nullptr);
  for (std::string Line; std::getline(std::cin, Line);) {
    SmallVector<StringRef> Words;
    SplitString(Line, Words);
    answer(take(Run, Words));
  }
  return 0;
}
