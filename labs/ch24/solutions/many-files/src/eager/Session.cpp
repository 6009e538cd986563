#include "../../include/session/Base.h"

struct Eager : Base {
  using Base::Base;
  llvm::Error add(llvm::orc::JITDylib &JD, llvm::orc::ThreadSafeModule TSM) override {
    return J->addIRModule(JD, std::move(TSM));
  }
};

Created createEager(bool Trace) {
  auto J = llvm::orc::LLJITBuilder().create();
  if (!J)
    return report(J.takeError());
  if (auto E = addRuntime(**J))
    return report(std::move(E));
  return std::make_unique<Eager>(std::move(*J), Trace);
}
