#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

/// Erases what is redundant in one block. Returns whether it changed anything.
static bool numberValues(BasicBlock &Block) {
  // TODO: fold constants (R2), reuse computations (R3) and reuse loads (R4).
  (void)Block;
  return false;
}

// The rest makes `opt -passes=lvn` call it.
namespace {

struct LocalValueNumbering : PassInfoMixin<LocalValueNumbering> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (BasicBlock &Block : F)
      Changed |= numberValues(Block);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

bool addPass(StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "lvn")
    Passes.addPass(LocalValueNumbering());
  return Name == "lvn";
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "LVN", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(addPass); }};
}
