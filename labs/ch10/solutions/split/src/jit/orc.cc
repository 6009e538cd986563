// One LLLazyJIT serves both modes. The host calls a wrapper that has the arguments built in.

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include "../common.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/TargetSelect.h>

static void add_wrapper(llvm::Module &module, llvm::StringRef name, llvm::ArrayRef<int64_t> args) {
    llvm::IRBuilder<> builder(module.getContext());
    auto *type = llvm::FunctionType::get(builder.getInt64Ty(), false);
    auto *wrapper = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "host.entry", module);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", wrapper));
    std::vector<llvm::Value *> values;
    for (int64_t arg : args) values.push_back(builder.getInt64(arg));
    builder.CreateRet(builder.CreateCall(module.getFunction(name), values));
}

static llvm::Expected<int64_t> run(bool lazy, ch10::Program &program, llvm::StringRef name, llvm::ArrayRef<int64_t> args) {
    static const bool unsupported = llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
    if (unsupported) return fail("no native target");
    if (auto error = check_call(*program.M, name, args.size())) return error;
    add_wrapper(*program.M, name, args);

    auto made = llvm::orc::LLLazyJITBuilder().create();
    if (!made) return made.takeError();
    llvm::orc::LLLazyJIT &jit = **made;
    llvm::orc::ThreadSafeContext context(std::move(program.Ctx));
    llvm::orc::ThreadSafeModule module(std::move(program.M), context);
    if (auto error = lazy ? jit.addLazyIRModule(std::move(module)) : jit.addIRModule(std::move(module))) return error;

    auto symbol = jit.getExecutionSession().lookup({&jit.getMainJITDylib()}, jit.mangleAndIntern("host.entry"));
    if (!symbol) return fail(llvm::toString(symbol.takeError()));
    return symbol->getAddress().toPtr<int64_t (*)()>()();
}

llvm::Expected<int64_t> ch10::runLLJIT(Program program, llvm::StringRef name, llvm::ArrayRef<int64_t> args) {
    return run(false, program, name, args);
}

llvm::Expected<int64_t> ch10::runLazyJIT(Program program, llvm::StringRef name, llvm::ArrayRef<int64_t> args) {
    return run(true, program, name, args);
}
