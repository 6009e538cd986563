#include "llvm/Plugins/PassPlugin.h"

void registerPasses(llvm::PassBuilder &);

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Pow2", "1", registerPasses};
}
