// A right solution that uses LLLazyJIT for both modes and compiles on other threads. It checks the
// entry itself, buffers its trace, and chatters on stderr.

#include "Runtime.h"
#include "pebblejit/JIT.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"

#include <atomic>
#include <iostream>

using namespace llvm::orc;
using pebble::Error;

namespace {

auto error(llvm::Error E) { return std::unexpected(Error{llvm::toString(std::move(E))}); }

struct OrcSession final : pebblejit::Session {
  bool Lazy = false;
  std::atomic<unsigned> Count = 0;
  std::vector<JITDylib *> Dylibs;
  std::unique_ptr<LLLazyJIT> JIT;

  std::expected<int64_t, Error> run(std::unique_ptr<llvm::Module> M,
                                    std::unique_ptr<llvm::LLVMContext> Ctx,
                                    std::string_view Entry) override {
    std::clog << "[debug] running " << Entry << '\n';
    llvm::Function *F = M->getFunction(Entry);
    if (!F || F->isDeclaration()) {
      M.reset();
      return std::unexpected(Error{"no function named " + std::string(Entry)});
    }
    JITDylib &JD = llvm::cantFail(JIT->createJITDylib("pebble." + std::to_string(Dylibs.size())));
    Dylibs.push_back(&JD);
    JD.addToLinkOrder(JIT->getMainJITDylib());
    ThreadSafeModule TSM(std::move(M), std::move(Ctx));
    if (auto E = Lazy ? JIT->addLazyIRModule(JD, std::move(TSM)) : JIT->addIRModule(JD, std::move(TSM)))
      return error(std::move(E));
    auto Address = JIT->lookup(JD, Entry);
    if (!Address)
      return error(Address.takeError());
    return Address->toPtr<int64_t()>()();
  }

  unsigned compiledFunctions() const override { return Count; }
};

} // namespace

std::expected<std::unique_ptr<pebblejit::Session>, Error>
pebblejit::Session::create(const Options &Opts) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto S = std::make_unique<OrcSession>();
  S->Lazy = Opts.Lazy;
  if (auto E = LLLazyJITBuilder().setNumCompileThreads(2).create().moveInto(S->JIT))
    return error(std::move(E));

  SymbolMap Symbols;
  for (auto &[Name, Address] : runtimeFunctions())
    Symbols[S->JIT->mangleAndIntern(Name)] = {ExecutorAddr::fromPtr(Address),
                                              llvm::JITSymbolFlags::Exported};
  if (auto E = S->JIT->getMainJITDylib().define(absoluteSymbols(std::move(Symbols))))
    return error(std::move(E));

  S->JIT->getIRTransformLayer().setTransform(
      [&Count = S->Count, Opts](ThreadSafeModule TSM, MaterializationResponsibility &) {
        TSM.withModuleDo([&](llvm::Module &M) {
          for (auto &F : M)
            if (!F.isDeclaration() && ++Count && Opts.Trace)
              std::clog << "pebble-jit: compiled " << F.getName().str() << '\n';
        });
        return llvm::Expected<ThreadSafeModule>(std::move(TSM));
      });
  return S;
}
