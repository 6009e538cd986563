#include "session/Base.h"

#include <llvm/Support/TargetSelect.h>

#include <iostream>

using namespace llvm;
using namespace llvm::orc;

Base::Base(std::unique_ptr<LLJIT> Given, bool Trace) : J(std::move(Given)) {
  J->getIRTransformLayer().setTransform(
      [this, Trace](ThreadSafeModule TSM, auto &) -> Expected<ThreadSafeModule> {
        for (Function &F : *TSM.getModuleUnlocked()) {
          Bodies += !F.empty();
          if (Trace && !F.empty())
            std::cerr << "pebble-jit: compiled " << F.getName().str() << std::endl;
        }
        return TSM;
      });
}

std::expected<int64_t, pebble::Error>
Base::run(std::unique_ptr<Module> M, std::unique_ptr<LLVMContext> Ctx, std::string_view Entry) {
  ThreadSafeModule TSM(std::move(M), Contexts.emplace_back(std::move(Ctx)));
  JITDylib &JD = cantFail(J->createJITDylib("pebble." + std::to_string(Contexts.size())));
  JD.addToLinkOrder(J->getMainJITDylib());
  if (auto E = add(JD, std::move(TSM)))
    return report(std::move(E));
  auto Found = J->lookup(JD, std::string(Entry));
  if (!Found)
    return report(Found.takeError());
  return reinterpret_cast<int64_t (*)()>(Found->getValue())();
}

Created pebblejit::Session::create(const Options &O) {
  [[maybe_unused]] static bool Once = InitializeNativeTarget() || InitializeNativeTargetAsmPrinter();
  return O.Lazy ? createLazy(O.Trace) : createEager(O.Trace);
}
