// Stands between LLJIT and its default compiler while a case is screened. Most of a case's time
// goes to the code generator, which runs nothing of the submission's.

#include "QuickHeap.h"

#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassRegistry.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

/// Missing before glibc 2.32.
extern "C" [[gnu::weak]] char __libc_single_threaded;

namespace {

using Compile = Expected<std::unique_ptr<MemoryBuffer>>(orc::SimpleCompiler *, Module &);
Compile *RealCompile;

Expected<std::unique_ptr<MemoryBuffer>> compile(orc::SimpleCompiler *Compiler, Module &M) {
  // Another thread could share the compiler, or free what it uses, and that must be seen.
  if (!&__libc_single_threaded || !__libc_single_threaded)
    return RealCompile(Compiler, M);
  // Otherwise a hundred passes are set up, only for each to skip every function.
  auto IsSkipped = [](const Function &F) { return F.isDeclaration() || F.hasOptNone(); };
  CodeGenOptLevel Level = Compiler->TM.getOptLevel();
  if (all_of(M, IsSkipped))
    Compiler->TM.setOptLevel(CodeGenOptLevel::None);
  Unchecked WorkingMemory;
  auto Object = RealCompile(Compiler, M);
  Compiler->TM.setOptLevel(Level);
  return Object;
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
