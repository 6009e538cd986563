// The reference session. The mutants are patches on this file.

#include "pebble/runtime.h"
#include "pebblejit/JIT.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>
#include <string>

using namespace llvm;
using namespace llvm::orc;

namespace {

std::unexpected<pebble::Error> failure(Error Err) {
  return std::unexpected(pebble::Error{toString(std::move(Err))});
}

Expected<std::unique_ptr<LLJIT>> makeJIT(bool Lazy) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  if (Lazy)
    return LLLazyJITBuilder().create();
  return LLJITBuilder().create();
}

Error publishRuntime(LLJIT &JIT) {
  SymbolMap Symbols;
  auto Publish = [&](StringRef Name, auto *Address) {
    Symbols[JIT.mangleAndIntern(Name)] = {ExecutorAddr::fromPtr(Address),
                                          JITSymbolFlags::Exported | JITSymbolFlags::Callable};
  };
  Publish("pebble_print_int", &pebble_print_int);
  Publish("pebble_print_float", &pebble_print_float);
  Publish("pebble_print_bool", &pebble_print_bool);
  Publish("pebble_print_str", &pebble_print_str);
  Publish("pebble_print_newline", &pebble_print_newline);
  Publish("pebble_trap", &pebble_trap);
  Publish("fmod", static_cast<double (*)(double, double)>(&std::fmod));
  return JIT.getMainJITDylib().define(absoluteSymbols(std::move(Symbols)));
}

class OrcSession final : public pebblejit::Session {
public:
  OrcSession(const pebblejit::Options &Given, std::unique_ptr<LLJIT> Engine)
      : Opts(Given), JIT(std::move(Engine)) {
    JIT->getIRTransformLayer().setTransform(
        [this](ThreadSafeModule Unit, MaterializationResponsibility &) {
          Unit.withModuleDo([this](Module &M) { record(M); });
          return Expected<ThreadSafeModule>(std::move(Unit));
        });
  }

  std::expected<int64_t, pebble::Error> run(std::unique_ptr<Module> M,
                                            std::unique_ptr<LLVMContext> Ctx,
                                            std::string_view Entry) override {
    // Paired before anything can return, because the pair destroys the module first.
    ThreadSafeModule Owned(std::move(M), std::move(Ctx));

    Expected<JITDylib &> Dylib = JIT->createJITDylib("pebble." + std::to_string(Runs++));
    if (!Dylib)
      return failure(Dylib.takeError());
    Dylib->addToLinkOrder(JIT->getMainJITDylib());

    if (Error Err = add(*Dylib, std::move(Owned)))
      return failure(std::move(Err));

    Expected<ExecutorAddr> Address = JIT->lookup(*Dylib, Entry);
    if (!Address)
      return failure(Address.takeError());
    return Address->toPtr<int64_t (*)()>()();
  }

  unsigned compiledFunctions() const override { return Compiled; }

private:
  Error add(JITDylib &Dylib, ThreadSafeModule M) {
    if (Opts.Lazy)
      return static_cast<LLLazyJIT &>(*JIT).addLazyIRModule(Dylib, std::move(M));
    return JIT->addIRModule(Dylib, std::move(M));
  }

  // A lazy unit can hold one body, several or none.
  void record(const Module &Unit) {
    for (const Function &F : Unit) {
      if (F.isDeclaration())
        continue;
      ++Compiled;
      if (Opts.Trace)
        errs() << "pebble-jit: compiled " << F.getName() << "\n";
    }
  }

  const pebblejit::Options Opts;
  unsigned Runs = 0;
  unsigned Compiled = 0;
  // Last, so that it is destroyed before the members that its transform uses.
  std::unique_ptr<LLJIT> JIT;
};

} // namespace

std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>
pebblejit::Session::create(const Options &Opts) {
  Expected<std::unique_ptr<LLJIT>> JIT = makeJIT(Opts.Lazy);
  if (!JIT)
    return failure(JIT.takeError());
  if (llvm::Error Err = publishRuntime(**JIT))
    return failure(std::move(Err));
  return std::make_unique<OrcSession>(Opts, std::move(*JIT));
}
