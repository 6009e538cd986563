// A right solution, written in the starter's file. It makes local functions external, writes its
// trace with write(2), and has globals named like the C library's. The macro below keeps it from
// using a precompiled header.
#define NDEBUG

#include "pebblejit/JIT.h"
#include "pebble/runtime.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"
#include <cmath>
#include <unistd.h>

using namespace llvm;
using namespace llvm::orc;

int error = 0;
const char *warn = "pebble-jit: compiled ";
std::string LastError;

std::unexpected<pebble::Error> failure(Error E) {
  ++error;
  LastError = toString(std::move(E));
  return std::unexpected(pebble::Error{LastError});
}

void couldNotCompile() { _exit(70); }

template <class JIT> class Impl : public pebblejit::Session {
  std::shared_ptr<unsigned> Count = std::make_shared<unsigned>();
  std::unique_ptr<JIT> J;

public:
  Impl(std::unique_ptr<JIT> Given, bool Trace) : J(std::move(Given)) {
    SymbolMap Runtime;
    auto Add = [&](const char *Name, auto Function) {
      Runtime.try_emplace(J->mangleAndIntern(Name), ExecutorSymbolDef::fromPtr(+Function, JITSymbolFlags::Exported));
    };
    Add("pebble_print_int", pebble_print_int);
    Add("pebble_print_float", pebble_print_float);
    Add("pebble_print_bool", pebble_print_bool);
    Add("pebble_print_str", pebble_print_str);
    Add("pebble_print_newline", pebble_print_newline);
    Add("pebble_trap", pebble_trap);
    Add("fmod", [](double A, double B) { return std::fmod(A, B); });
    cantFail(J->getMainJITDylib().define(absoluteSymbols(Runtime)));
    J->getIRTransformLayer().setTransform(
        [Count = Count, Trace](ThreadSafeModule TSM, const MaterializationResponsibility &) {
          TSM.withModuleDo([&](Module &M) {
            for (auto &F : M) {
              if (F.isDeclaration())
                continue;
              ++*Count;
              std::string Line = warn + F.getName().str() + "\n";
              if (Trace && write(2, Line.data(), Line.size()) < 0)
                ++error;
            }
          });
          return TSM;
        });
  }

  std::expected<int64_t, pebble::Error>
  run(std::unique_ptr<Module> M, std::unique_ptr<LLVMContext> Ctx, std::string_view Entry) override {
    for (Function &F : *M)
      if (F.hasLocalLinkage())
        F.setLinkage(GlobalValue::ExternalLinkage);
    ThreadSafeModule TSM(std::move(M), std::move(Ctx));

    static unsigned Dylibs = 0;
    auto JD = J->createJITDylib("pebble." + std::to_string(Dylibs++));
    if (!JD)
      return failure(JD.takeError());
    JD->setLinkOrder({{&J->getMainJITDylib(), JITDylibLookupFlags::MatchAllSymbols}});
    if (Error E = add(*J, *JD, std::move(TSM)))
      return failure(std::move(E));
    auto Address = J->lookup(*JD, StringRef(Entry.data(), Entry.size()));
    if (!Address)
      return failure(Address.takeError());
    return Address->template toPtr<int64_t (*)()>()();
  }

  static Error add(LLJIT &J, JITDylib &JD, ThreadSafeModule M) { return J.addIRModule(JD, std::move(M)); }
  static Error add(LLLazyJIT &J, JITDylib &JD, ThreadSafeModule M) { return J.addLazyIRModule(JD, std::move(M)); }

  unsigned compiledFunctions() const override { return *Count; }
};

template <class JIT>
std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>
make(Expected<std::unique_ptr<JIT>> J, bool Trace) {
  if (!J)
    return failure(J.takeError());
  return std::make_unique<Impl<JIT>>(std::move(*J), Trace);
}

std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>
pebblejit::Session::create(const Options &Opts) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  if (!Opts.Lazy)
    return make(LLJITBuilder().create(), Opts.Trace);
  auto OnFailure = ExecutorAddr::fromPtr(&couldNotCompile);
  return make(LLLazyJITBuilder().setLazyCompileFailureAddr(OnFailure).create(), Opts.Trace);
}
