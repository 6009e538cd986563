// Stands between LLJIT and its default compiler while a case is screened. Most of a case's time
// goes to the code generator, which runs nothing of the submission's.

#include "QuickHeap.h"

#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

/// Missing before glibc 2.32.
extern "C" [[gnu::weak]] char __libc_single_threaded;

namespace {

using Object = Expected<std::unique_ptr<MemoryBuffer>>;
using Compile = Object(orc::TMOwningSimpleCompiler *, Module &);
Compile *RealCompile;

/// The passes that ORC would set up anew for each module. Run again, as by `llc -compile-twice`,
/// they make the same bytes.
class Pipeline {
public:
  explicit Pipeline(std::shared_ptr<TargetMachine> TM) : Machine(std::move(TM)) {
    MCContext *Unused;
    CanEmit = !Machine->addPassesToEmitMC(Passes, Unused, Stream);
  }

  /// Takes a compiler's share of its machine, and so ends with that compiler.
  static Pipeline &keptWith(std::shared_ptr<TargetMachine> &TM) {
    if (!std::get_deleter<Keeper>(TM))
      TM = {TM.get(), Keeper{std::make_unique<Pipeline>(TM)}};
    return *std::get_deleter<Keeper>(TM)->Kept;
  }

  bool canEmit() const { return CanEmit; }

  Object run(Module &M) {
    Passes.run(M);
    return std::make_unique<SmallVectorMemoryBuffer>(
        std::exchange(Code, {}), M.getModuleIdentifier() + "-jitted-objectbuffer",
        /*RequiresNullTerminator=*/false);
  }

private:
  struct Keeper {
    std::unique_ptr<Pipeline> Kept;
    void operator()(TargetMachine *) { Kept.reset(); }
  };

  std::shared_ptr<TargetMachine> Machine;
  SmallVector<char, 0> Code;
  raw_svector_ostream Stream{Code};
  legacy::PassManager Passes;
  bool CanEmit;
};

Object compile(orc::TMOwningSimpleCompiler *Compiler, Module &M) {
  // Another thread could share the compiler, or free what it uses, and that must be seen.
  if (!&__libc_single_threaded || !__libc_single_threaded)
    return RealCompile(Compiler, M);
  Unchecked WorkingMemory;
  auto IsSkipped = [](const Function &F) { return F.isDeclaration() || F.hasOptNone(); };
  if (!all_of(M, IsSkipped))
    return RealCompile(Compiler, M);
  // Otherwise a hundred passes are set up, only for each to skip every function.
  SaveAndRestore Level(Compiler->TM->OptLevel, CodeGenOptLevel::None);
  // Module flags and debug information could leave state in a pass.
  if (Compiler->ObjCache || !M.named_metadata_empty())
    return RealCompile(Compiler, M);
  Pipeline &Passes = Pipeline::keptWith(Compiler->TM);
  return Passes.canEmit() ? Passes.run(M) : RealCompile(Compiler, M);
}

/// Once in the warden, and not in each of its forks. A target is still the submission's to
/// register.
[[gnu::constructor]] void registerPasses() { initializeCodeGen(*PassRegistry::getPassRegistry()); }

} // namespace

/// LLVM binds its own calls, so the way in is a virtual table.
void hastenCodeGeneration() {
  auto **Table =
      static_cast<Compile **>(dlsym(RTLD_DEFAULT, "_ZTVN4llvm3orc22TMOwningSimpleCompilerE"));
  RealCompile = reinterpret_cast<Compile *>(
      dlsym(RTLD_DEFAULT, "_ZN4llvm3orc14SimpleCompilerclERNS_6ModuleE"));
  // It comes after an offset, the type and two destructors.
  if (!Table || Table[4] != RealCompile)
    return;
  uintptr_t Page = alignDown(reinterpret_cast<uintptr_t>(&Table[4]), uintptr_t(getpagesize()));
  if (mprotect(reinterpret_cast<void *>(Page), 1, PROT_READ | PROT_WRITE) == 0)
    Table[4] = compile;
}
