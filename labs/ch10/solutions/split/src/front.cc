// Reads the text itself, and interprets through the C API.

#include "common.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdio>
#include <vector>

llvm::Error check_call(const llvm::Module &module, llvm::StringRef name, size_t count) {
    std::printf("checking %s\n", name.str().c_str());
    const llvm::Function *f = module.getFunction(name);
    if (f == nullptr || f->empty()) return fail("no such function");
    if (f->hasInternalLinkage() || f->hasPrivateLinkage()) return fail("not exported");
    if (f->isVarArg() || f->arg_size() != count || count > ch10::MaxArguments) return fail("arity");
    for (const llvm::Argument &argument : f->args())
        if (!argument.getType()->isIntegerTy(64)) return fail("parameter type");
    return f->getReturnType()->isIntegerTy(64) ? llvm::Error::success() : fail("return type");
}

namespace ch10 {

llvm::Expected<std::unique_ptr<llvm::Module>> loadModule(llvm::StringRef path, llvm::LLVMContext &context) {
    llvm::SMDiagnostic diagnostic;
    auto module = llvm::parseAssemblyFile(path, diagnostic, context);
    if (!module) return fail(diagnostic.getMessage().str());
    if (LLVMVerifyModule(llvm::wrap(module.get()), LLVMPrintMessageAction, nullptr)) return fail("broken module");
    return module;
}

llvm::Expected<int64_t> runInterpreter(Program program, llvm::StringRef name, llvm::ArrayRef<int64_t> args) {
    for (const llvm::Function &f : program.M->functions())
        if (f.getName().starts_with("llvm.")) return fail("intrinsic");
    if (auto error = check_call(*program.M, name, args.size())) return error;

    LLVMValueRef function = llvm::wrap(program.M->getFunction(name));
    LLVMLinkInInterpreter();
    LLVMExecutionEngineRef engine;
    char *message = nullptr;
    if (LLVMCreateInterpreterForModule(&engine, llvm::wrap(program.M.release()), &message)) return fail(message);

    std::vector<LLVMGenericValueRef> values;
    for (int64_t arg : args)
        values.push_back(LLVMCreateGenericValueOfInt(LLVMInt64TypeInContext(llvm::wrap(program.Ctx.get())), arg, true));
    values.push_back(LLVMRunFunction(engine, function, values.size(), values.data()));
    int64_t result = LLVMGenericValueToInt(values.back(), true);
    for (LLVMGenericValueRef value : values) LLVMDisposeGenericValue(value);
    LLVMDisposeExecutionEngine(engine);
    program.Ctx.reset();
    return result;
}

} // namespace ch10
