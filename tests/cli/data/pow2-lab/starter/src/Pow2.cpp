namespace llvm {
class PassBuilder;
}

void registerPasses(llvm::PassBuilder &) {}
