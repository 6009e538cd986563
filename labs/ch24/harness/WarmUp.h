// Never called. Using here the templates that every session uses has them compiled once, and not
// at each edit. It may need no header but the one below.

#include "llvm/ExecutionEngine/Orc/LLJIT.h"

// The headers use these themselves, so a use below would come too late.
extern template class std::basic_string<char>;
extern template class std::unique_ptr<llvm::Module>;
extern template class std::unique_ptr<llvm::LLVMContext>;
extern template class std::unique_ptr<llvm::orc::LLJIT>;
extern template class std::unique_ptr<llvm::orc::ExecutionSession>;
extern template class std::unique_ptr<llvm::orc::IRTransformLayer>;
extern template class std::unique_ptr<llvm::orc::ExecutorProcessControl>;
extern template class std::unique_ptr<llvm::orc::AbsoluteSymbolsMaterializationUnit>;
extern template class std::shared_ptr<llvm::orc::ThreadSafeContext::State>;
extern template class llvm::DenseMap<llvm::orc::SymbolStringPtr, llvm::orc::ExecutorSymbolDef>;
extern template class llvm::Expected<llvm::orc::ThreadSafeModule>;
extern template class llvm::unique_function<llvm::Expected<llvm::orc::ThreadSafeModule>(
    llvm::orc::ThreadSafeModule, llvm::orc::MaterializationResponsibility &)>;
extern template auto llvm::StringMap<std::atomic<size_t>>::try_emplace<int>(llvm::StringRef, int &&)
    -> std::pair<iterator, bool>;
extern template std::shared_ptr<llvm::orc::ThreadSafeContext::State>
std::make_shared<llvm::orc::ThreadSafeContext::State>(std::unique_ptr<llvm::LLVMContext> &&);

namespace course_lab_warm_up {

inline llvm::Expected<std::unique_ptr<llvm::orc::LLJIT>> eitherJIT(bool Lazy) {
  if (Lazy)
    return llvm::orc::LLLazyJITBuilder().create();
  return llvm::orc::LLJITBuilder().create();
}

template <typename Function> llvm::orc::ExecutorSymbolDef publish(Function *Address) {
  return {llvm::orc::ExecutorAddr::fromPtr(Address), llvm::JITSymbolFlags::Exported};
}

inline int64_t useAddresses(llvm::orc::ExecutorAddr Entry) {
  publish<void()>(nullptr), publish<void(int64_t)>(nullptr), publish<void(double)>(nullptr);
  publish<void(bool)>(nullptr), publish<double(double, double)>(nullptr);
  return Entry.toPtr<int64_t (*)()>()();
}

inline void useUnit(llvm::orc::ThreadSafeModule &Unit) {
  Unit.withModuleDo([](llvm::Module &M) {
    for (llvm::Function &F : M)
      llvm::errs() << "a" << F.getName();
    for (const llvm::Function &F : std::as_const(M).functions())
      llvm::errs() << F.getName().str() + "a";
  });
}

inline llvm::Error useOrc(std::unique_ptr<llvm::Module> M, std::unique_ptr<llvm::LLVMContext> Ctx) {
  using namespace llvm;
  using namespace llvm::orc;

  Expected<std::unique_ptr<LLLazyJIT>> Lazy = LLLazyJITBuilder().create();
  if (!Lazy)
    return Lazy.takeError();
  Expected<std::unique_ptr<LLJIT>> Eager = LLJITBuilder().create();
  if (!Eager)
    return Eager.takeError();
  std::unique_ptr<LLJIT> JIT = std::move(*Eager);
  JIT = std::move(*Lazy);

  SymbolMap Symbols{{JIT->mangleAndIntern("a"), {ExecutorAddr(), JITSymbolFlags::Exported}}};
  Symbols[JIT->mangleAndIntern("b")] = {};
  if (Error Err = JIT->getMainJITDylib().define(absoluteSymbols(std::move(Symbols))))
    return Err;

  JIT->getIRTransformLayer().setTransform(
      [](ThreadSafeModule Unit, MaterializationResponsibility &) -> Expected<ThreadSafeModule> {
        return Unit;
      });

  Expected<JITDylib &> Dylib = JIT->createJITDylib("run." + std::to_string(M->size()));
  if (!Dylib)
    return Dylib.takeError();
  ThreadSafeContext Shared(std::move(Ctx));
  ThreadSafeModule Owned(std::move(M), Shared);
  Expected<ThreadSafeModule> Passed(std::move(Owned));
  if (Error Err = JIT->addIRModule(*Dylib, std::move(*Passed)))
    return Err;
  Expected<ExecutorAddr> Address = JIT->lookup(*Dylib, "entry");
  return Address ? Error::success() : Address.takeError();
}

} // namespace course_lab_warm_up
