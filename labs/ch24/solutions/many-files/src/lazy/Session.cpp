#include "../../include/session/Base.h"

struct Lazy : Base {
  using Base::Base;
  llvm::Error add(llvm::orc::JITDylib &JD, llvm::orc::ThreadSafeModule TSM) override {
    return static_cast<llvm::orc::LLLazyJIT &>(*J).addLazyIRModule(JD, std::move(TSM));
  }
};

Created createLazy(bool Trace) {
  auto J = llvm::orc::LLLazyJITBuilder().create();
  if (!J)
    return report(J.takeError());
  if (auto E = addRuntime(**J))
    return report(std::move(E));
  return std::make_unique<Lazy>(std::move(*J), Trace);
}
