// The JIT's side of a run in another process.
//
// The executor is a fork of this process, so what was here before it started, such as a function
// of ours or `argv`, has the same address in both. All that is compiled goes through the socket.

#pragma once

#include "Executor.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/EHFrameRegistrationPlugin.h"
#include "llvm/ExecutionEngine/Orc/EPCIndirectionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SimpleRemoteEPC.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/SourceMgr.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace engines {

/// What a native linker would add to the program.
constexpr const char *StandardLib = R"(
  @__dso_handle = global i8 0
  declare i32 @__cxa_atexit(ptr, ptr, ptr)
  declare void @__cxa_finalize(ptr)
  define i32 @atexit(ptr %handler) {
    %status = call i32 @__cxa_atexit(ptr %handler, ptr null, ptr @__dso_handle)
    ret i32 %status
  }
  define void @__lljit_run_atexits() {
    call void @__cxa_finalize(ptr @__dso_handle)
    ret void
  }
)";

class RemoteExecutor {
public:
  explicit RemoteExecutor(Listener Events) : Events(Events) {}

  /// This process must have no other thread.
  Error start(LLJITBuilderState &Builder, std::unique_ptr<TaskDispatcher> Dispatcher) {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, Ends) != 0 || (Pid = fork()) < 0)
      return errorCodeToError(errnoAsErrorCode());
    int Own = Ends[Pid == 0];
    close(Ends[Pid != 0]);
    fcntl(Own, F_SETFD, FD_CLOEXEC);
    if (Pid == 0)
      executor::serve(Own);
    auto Control =
        SimpleRemoteEPC::Create<FDSimpleRemoteEPCTransport>(std::move(Dispatcher), {}, Own);
    if (!Control)
      return Control.takeError();
    Builder.ES = std::make_unique<ExecutionSession>(std::move(*Control));
    ES = Builder.ES.get();
    Builder.SetUpPlatform = setUpPlatform;
    return Error::success();
  }

  /// Puts the stubs and the trampolines in the executor, and has those call back here.
  Error makeLazy(LLLazyJITBuilderState &Builder) {
    ExecutorProcessControl &Control = ES->getExecutorProcessControl();
    auto [Dispatch, Context] = Control.getJITDispatchInfo();
    if (Error E = Control.getMemoryAccess().writePointers(
            {{ExecutorAddr::fromPtr(&executor::DispatchToJIT), Dispatch}}))
      return E;
    if (Error E = EPCIndirectionUtils::Create(Control).moveInto(Indirection))
      return E;
    if (Error E =
            Indirection->writeResolverBlock(ExecutorAddr::fromPtr(&executor::reenter), Context)
                .takeError())
      return E;
    Builder.ISMBuilder = [this] { return Indirection->createIndirectStubsManager(); };
    Builder.LCTMgr = std::make_unique<LazyCallThroughManager>(*ES, Builder.LazyCompileFailureAddr,
                                                              &Indirection->getTrampolinePool());

    JITDylib &Tags = ES->createBareJITDylib("<Tags>");
    SymbolStringPtr Tag = ES->intern("reentry");
    cantFail(Tags.define(absoluteSymbols(
        {{Tag, {ExecutorAddr::fromPtr(&executor::ReentryTag), JITSymbolFlags::Exported}}})));
    ExecutionSession::JITDispatchHandlerAssociationMap Handlers;
    Handlers[Tag] = ES->wrapAsyncWithSPS<executor::ReentrySignature>(
        [Calls = Builder.LCTMgr.get()](unique_function<void(ExecutorAddr)> Reply,
                                       ExecutorAddr From) {
          auto Shared = std::make_shared<decltype(Reply)>(std::move(Reply));
          Calls->resolveTrampolineLandingAddress(From,
                                                 [Shared](ExecutorAddr To) { (*Shared)(To); });
        });
    return ES->registerJITDispatchHandlers(Tags, std::move(Handlers));
  }

  /// LLJIT's own platform would call constructors in this process. As it does, this makes one
  /// function of each of the module's two lists.
  void takeStructors(Module &M) {
    gather(M, "llvm.global_ctors", getConstructors(M), "__orc_init_func.", Constructors);
    gather(M, "llvm.global_dtors", getDestructors(M), "__orc_deinit_func.", Destructors);
  }

  bool runStructors(LLJIT &JIT, bool AreDestructors) {
    if (!AreDestructors)
      return callAll(JIT, JIT.getMainJITDylib(), Constructors);
    return callAll(JIT, *JIT.getPlatformJITDylib(), {"__lljit_run_atexits"}) &&
           callAll(JIT, JIT.getMainJITDylib(), Destructors);
  }

  bool call(ExecutorAddr Function, const Arguments &Given, int64_t &Result) {
    std::pair<bool, int64_t> Reply;
    Error E = ES->callSPSWrapper<executor::CallSignature>(
        ExecutorAddr::fromPtr(&executor::serveCall), Reply, Function,
        std::vector<int64_t>(Given.begin(), Given.end()));
    Result = Reply.second;
    IsLost |= bool(E);
    return Events.check(std::move(E)) && Reply.first;
  }

  int pid() const { return Pid; }
  bool isLost() const { return IsLost; }

  /// Has the executor exit, if it still can, and returns its wait status.
  int end() {
    int64_t Never;
    int Status = 0;
    if (!IsLost)
      call(ExecutorAddr::fromPtr(&std::exit), {}, Never);
    waitpid(Pid, &Status, 0);
    return Status;
  }

  void release() {
    if (Indirection)
      consumeError(Indirection->cleanup());
  }

private:
  static Expected<JITDylibSP> setUpPlatform(LLJIT &JIT) {
    auto Frames = EHFrameRegistrationPlugin::Create(JIT.getExecutionSession());
    if (!Frames)
      return Frames.takeError();
    cast<ObjectLinkingLayer>(JIT.getObjLinkingLayer()).addPlugin(std::move(*Frames));
    JITDylib &Platform = JIT.getExecutionSession().createBareJITDylib("<Platform>");
    Platform.addToLinkOrder(*JIT.getProcessSymbolsJITDylib());
    auto Context = std::make_unique<LLVMContext>();
    SMDiagnostic Unused;
    std::unique_ptr<Module> M = parseAssemblyString(StandardLib, Unused, *Context);
    M->setModuleIdentifier("__standard_lib");
    if (Error E = JIT.addIRModule(Platform, {std::move(M), std::move(Context)}))
      return E;
    return &Platform;
  }

  static void gather(Module &M, StringRef List, iterator_range<CtorDtorIterator> Entries,
                     StringRef Prefix, std::vector<std::string> &Gathered) {
    std::vector<std::pair<unsigned, Function *>> InOrder;
    for (CtorDtorIterator::Element Entry : Entries)
      if (Entry.Func)
        InOrder.emplace_back(Entry.Priority, Entry.Func);
    if (InOrder.empty())
      return;
    llvm::stable_sort(InOrder, less_first());
    Gathered.push_back((Prefix + Twine(Gathered.size())).str());
    IRBuilder<> Builder(M.getContext());
    auto *All = Function::Create(FunctionType::get(Builder.getVoidTy(), false),
                                 GlobalValue::ExternalLinkage, Gathered.back(), M);
    Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", All));
    for (auto [Priority, Callee] : InOrder)
      Builder.CreateCall(Callee);
    Builder.CreateRetVoid();
    M.getNamedGlobal(List)->eraseFromParent();
  }

  bool callAll(LLJIT &JIT, JITDylib &Dylib, const std::vector<std::string> &Names) {
    return all_of(Names, [&](const std::string &Name) {
      Expected<ExecutorAddr> Function = JIT.lookup(Dylib, Name);
      int64_t Unused;
      return Events.check(Function.takeError()) && call(*Function, {}, Unused);
    });
  }

  Listener Events;
  pid_t Pid = 0;
  bool IsLost = false;
  ExecutionSession *ES = nullptr;
  std::unique_ptr<EPCIndirectionUtils> Indirection;
  std::vector<std::string> Constructors, Destructors;
};

} // namespace engines
