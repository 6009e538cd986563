#include "ch10/Run.h"

#include "llvm/ExecutionEngine/ExecutionEngine.h"
#include "llvm/ExecutionEngine/GenericValue.h"
#include "llvm/ExecutionEngine/Interpreter.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace llvm::orc;

namespace {

/// The function that Name names, if the host can call it with Args.
Expected<Function *> findCallee(Module &M, StringRef Name, ArrayRef<int64_t> Args) {
  Function *F = M.getFunction(Name);
  if (!F || F->isDeclaration() || F->hasLocalLinkage())
    return createStringError("the module exports no function '" + Name + "'");
  if (Args.size() > ch10::MaxArguments)
    return createStringError("too many arguments for '" + Name + "'");
  Type *Int = Type::getInt64Ty(M.getContext());
  SmallVector<Type *> Parameters(Args.size(), Int);
  if (F->getFunctionType() != FunctionType::get(Int, Parameters, /*isVarArg=*/false))
    return createStringError("'" + Name + "' does not map " + Twine(Args.size()) + " i64 to one");
  return F;
}

Error refuseIntrinsics(const Module &M) {
  for (const Function &F : M)
    if (F.isIntrinsic())
      return createStringError("the interpreter may abort on '" + F.getName() + "'");
  return Error::success();
}

void registerTarget() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
}

Expected<int64_t> call(LLJIT &JIT, StringRef Name, ArrayRef<int64_t> A) {
  Expected<ExecutorAddr> Address = JIT.lookup(Name);
  if (!Address)
    return Address.takeError();
  using I = int64_t;
  switch (A.size()) {
  case 0:
    return Address->toPtr<I()>()();
  case 1:
    return Address->toPtr<I(I)>()(A[0]);
  case 2:
    return Address->toPtr<I(I, I)>()(A[0], A[1]);
  case 3:
    return Address->toPtr<I(I, I, I)>()(A[0], A[1], A[2]);
  default:
    return Address->toPtr<I(I, I, I, I)>()(A[0], A[1], A[2], A[3]);
  }
}

} // namespace

Expected<std::unique_ptr<Module>> ch10::loadModule(StringRef Path, LLVMContext &Ctx) {
  std::string Message;
  raw_string_ostream Stream(Message);
  SMDiagnostic Diagnostic;
  std::unique_ptr<Module> M = parseIRFile(Path, Diagnostic, Ctx);
  if (!M) {
    Diagnostic.print(nullptr, Stream, /*ShowColors=*/false);
    return createStringError(Message);
  }
  if (verifyModule(*M, &Stream))
    return createStringError(Path + ": " + Message);
  return M;
}

Expected<int64_t> ch10::runInterpreter(Program P, StringRef Name, ArrayRef<int64_t> Args) {
  Expected<Function *> Callee = findCallee(*P.M, Name, Args);
  if (!Callee)
    return Callee.takeError();
  if (Error Refusal = refuseIntrinsics(*P.M))
    return Refusal;

  // The engine takes only the module. P keeps the context, and outlives every local.
  std::string Message;
  EngineBuilder Builder(std::move(P.M));
  Builder.setEngineKind(EngineKind::Interpreter);
  std::unique_ptr<ExecutionEngine> Engine(Builder.setErrorStr(&Message).create());
  if (!Engine)
    return createStringError(Message);

  SmallVector<GenericValue, MaxArguments> Values;
  for (int64_t Argument : Args)
    Values.emplace_back().IntVal = APInt(64, Argument, /*isSigned=*/true);
  return Engine->runFunction(*Callee, Values).IntVal.getSExtValue();
}

Expected<int64_t> ch10::runLLJIT(Program P, StringRef Name, ArrayRef<int64_t> Args) {
  if (Error Refusal = findCallee(*P.M, Name, Args).takeError())
    return Refusal;
  registerTarget();
  Expected<std::unique_ptr<LLJIT>> JIT = LLJITBuilder().create();
  if (!JIT)
    return JIT.takeError();
  if (Error Err = (*JIT)->addIRModule({std::move(P.M), std::move(P.Ctx)}))
    return Err;
  return call(**JIT, Name, Args);
}

Expected<int64_t> ch10::runLazyJIT(Program P, StringRef Name, ArrayRef<int64_t> Args) {
  if (Error Refusal = findCallee(*P.M, Name, Args).takeError())
    return Refusal;
  registerTarget();
  Expected<std::unique_ptr<LLLazyJIT>> JIT = LLLazyJITBuilder().create();
  if (!JIT)
    return JIT.takeError();
  if (Error Err = (*JIT)->addLazyIRModule({std::move(P.M), std::move(P.Ctx)}))
    return Err;
  return call(**JIT, Name, Args);
}
