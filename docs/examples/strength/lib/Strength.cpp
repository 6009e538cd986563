#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

struct Strength : PassInfoMixin<Strength> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      Value *Operand;
      const APInt *Factor;
      if (!match(&I, m_c_Mul(m_Value(Operand), m_Power2(Factor))))
        continue;
      I.replaceAllUsesWith(IRBuilder<>(&I).CreateShl(Operand, Factor->logBase2()));
      I.eraseFromParent();
    }
    return PreservedAnalyses::none();
  }
};

bool addPass(StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "strength")
    Passes.addPass(Strength());
  return Name == "strength";
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Strength", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(addPass); }};
}
