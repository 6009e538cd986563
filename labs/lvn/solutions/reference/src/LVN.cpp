#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <map>
#include <vector>

using namespace llvm;

namespace {

/// All that decides what an instruction computes, but for its flags.
using Expression = std::vector<uintptr_t>;

Expression expressionOf(Instruction &I) {
  Expression Parts;
  for (Value *Operand : I.operand_values())
    Parts.push_back(uintptr_t(Operand));
  if (isa<BinaryOperator>(I) && I.isCommutative() && Parts[0] > Parts[1])
    std::swap(Parts[0], Parts[1]);
  Parts.push_back(I.getOpcode());
  Parts.push_back(uintptr_t(I.getType()));
  if (auto *Compare = dyn_cast<CmpInst>(&I))
    Parts.push_back(Compare->getPredicate());
  if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    Parts.push_back(uintptr_t(Address->getSourceElementType()));
  return Parts;
}

class Numbering {
  std::map<Expression, Instruction *> Computed;
  /// What a load of this pointer and type would give.
  DenseMap<std::pair<Value *, Type *>, Value *> Memory;

  Value *compute(Instruction &I) {
    if (Constant *Folded = ConstantFoldInstruction(&I, I.getDataLayout()))
      return Folded;
    Instruction *First = Computed.emplace(expressionOf(I), &I).first->second;
    First->andIRFlags(&I);
    return First;
  }

public:
  /// The value that can take the place of `I`, which may be `I` itself.
  Value *visit(Instruction &I) {
    if (isa<BinaryOperator, CmpInst, CastInst, SelectInst, GetElementPtrInst>(I))
      return compute(I);
    if (I.mayWriteToMemory())
      Memory.clear();
    auto *Load = dyn_cast<LoadInst>(&I);
    if (Load && Load->isSimple())
      return Memory.insert({{Load->getPointerOperand(), I.getType()}, &I}).first->second;
    auto *Store = dyn_cast<StoreInst>(&I);
    if (Store && Store->isSimple()) {
      Value *Stored = Store->getValueOperand();
      Memory[{Store->getPointerOperand(), Stored->getType()}] = Stored;
    }
    return &I;
  }
};

} // namespace

static bool numberValues(BasicBlock &Block) {
  Numbering Known;
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(Block)) {
    Value *Same = Known.visit(I);
    if (Same == &I)
      continue;
    I.replaceAllUsesWith(Same);
    I.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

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
