#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

struct Pow2 : PassInfoMixin<Pow2> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (I.getOpcode() != Instruction::Mul)
        continue;
      auto *Factor = dyn_cast<ConstantInt>(I.getOperand(1));
      if (!Factor || !Factor->getValue().isPowerOf2())
        continue;
      Value *By = ConstantInt::get(I.getType(), Factor->getValue().logBase2());
      auto *Shift = BinaryOperator::CreateShl(I.getOperand(0), By, "shift", I.getIterator());
      I.replaceAllUsesWith(Shift);
      I.eraseFromParent();
    }
    return PreservedAnalyses::none();
  }
};

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        Passes.addPass(Pow2());
        return Name == "pow2";
      });
}
