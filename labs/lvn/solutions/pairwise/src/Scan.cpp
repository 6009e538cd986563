// No tables: each instruction looks back through its block, and a twin that stays loses its flags.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
using namespace llvm;

static bool same(Instruction *a, Instruction *b) {
  if (a->isIdenticalToWhenDefined(b)) return true;
  return a->isCommutative() && a->isSameOperationAs(b) && a->getOperand(0) == b->getOperand(1) &&
         a->getOperand(1) == b->getOperand(0);
}

static Value *earlierLoad(LoadInst *load) {
  for (Instruction *at = load->getPrevNode(); at; at = at->getPrevNode()) {
    if (getLoadStorePointerOperand(at) == load->getPointerOperand() && !at->isVolatile() &&
        getLoadStoreType(at) == load->getType())
      return isa<LoadInst>(at) ? at : at->getOperand(0);
    if (at->mayWriteToMemory()) break;
  }
  return nullptr;
}

static Value *earlier(Instruction *inst) {
  if (auto *load = dyn_cast<LoadInst>(inst)) return load->isSimple() ? earlierLoad(load) : nullptr;
  if (!isa<BinaryOperator, CmpInst, CastInst, SelectInst, GetElementPtrInst>(inst)) return nullptr;
  if (Value *folded = ConstantFoldInstruction(inst, inst->getDataLayout())) return folded;
  for (Instruction *at = inst->getPrevNode(); at; at = at->getPrevNode())
    if (same(at, inst)) {
      at->dropPoisonGeneratingFlags();
      if (isa<FPMathOperator>(at)) at->copyFastMathFlags(FastMathFlags());
      return at;
    }
  return nullptr;
}

struct Scan : PassInfoMixin<Scan> {
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    for (Function &function : module)
      for (BasicBlock &block : function)
        for (auto it = block.begin(); it != block.end();) {
          Value *value = earlier(&*it);
          if (value) it->replaceAllUsesWith(value);
          it = value ? it->eraseFromParent() : std::next(it);
        }
    return PreservedAnalyses::none();
  }
};

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Scan", "0", [](PassBuilder &builder) {
            builder.registerPipelineParsingCallback(
                [](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
                  if (name == "lvn") passes.addPass(Scan());
                  return name == "lvn";
                });
          }};
}
