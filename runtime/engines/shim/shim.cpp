// What LLVM's C API lacks: LLLazyJIT, link orders, typed errors, and a view of what MCJIT compiles.
// src/shim.rs declares these functions for Rust. A function that returns false, null or zero has
// told its Listener why.

#include "Dispatcher.h"
#include "Inspect.h"
#include "Remote.h"

#include "llvm/ExecutionEngine/ExecutionEngine.h"
#include "llvm/ExecutionEngine/ObjectCache.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Transforms/Utils/SplitModule.h"

#include <cstdio>

using namespace engines;

struct Settings {
  bool Lazy;
  bool WholeModules;
  bool Initializers;
  uint8_t CodeGenLevel;
  bool Remote;
  bool Inspects;
  uint8_t Threads;
};

struct Session {
  Listener Events;
  bool Lazy;
  std::shared_ptr<TargetMachine> Machine;
  BusyClock Compiling;
  std::optional<RemoteExecutor> Executor;
  // LLJIT's destructor is virtual, so this may be an LLLazyJIT.
  std::unique_ptr<LLJIT> JIT;
  // Last, and so destroyed first: a tracker that outlives its JIT hangs the process.
  std::vector<ResourceTrackerSP> Trackers;
};

namespace {

/// Setting up a target machine takes longer than compiling a small module, so the sessions of one
/// thread share one for each level.
Expected<std::shared_ptr<TargetMachine>> sharedMachine(JITTargetMachineBuilder &Target,
                                                       CodeGenOptLevel Level) {
  static thread_local std::map<CodeGenOptLevel, std::shared_ptr<TargetMachine>> Machines;
  std::shared_ptr<TargetMachine> &Machine = Machines[Level];
  if (!Machine)
    if (Error E = Target.setCodeGenOptLevel(Level).createTargetMachine().moveInto(Machine))
      return E;
  return Machine;
}

Error configure(LLJITBuilderState &Builder, Session &S, const Settings &Wanted) {
  // Asking the processor for its features is slow in a virtual machine.
  static const JITTargetMachineBuilder Host = cantFail(JITTargetMachineBuilder::detectHost());
  Builder.JTMB = Host;
  Builder.DL = DataLayout(Host.getTargetTriple().computeDataLayout());
  auto Level = static_cast<CodeGenOptLevel>(Wanted.CodeGenLevel);
  if (!Wanted.Initializers)
    Builder.SetUpPlatform = setUpInactivePlatform;
  if (Wanted.Remote || Wanted.Threads) {
    Builder.SupportConcurrentCompilation = true;
    Builder.JTMB->setCodeGenOptLevel(Level);
    auto Pool = std::make_unique<PoolDispatcher>(S.Compiling, std::max<int>(Wanted.Threads, 1));
    if (Wanted.Remote)
      return S.Executor.emplace(S.Events).start(Builder, std::move(Pool));
    return SelfExecutorProcessControl::Create(nullptr, std::move(Pool)).moveInto(Builder.EPC);
  }
  Builder.SupportConcurrentCompilation = false;
  Builder.CreateCompileFunction =
      [&S, Level](
          JITTargetMachineBuilder Target) -> Expected<std::unique_ptr<IRCompileLayer::IRCompiler>> {
    if (Error E = sharedMachine(Target, Level).moveInto(S.Machine))
      return E;
    return std::make_unique<SimpleCompiler>(*S.Machine);
  };
  auto Dispatcher = std::make_unique<InPlaceDispatcher>(S.Compiling);
  return SelfExecutorProcessControl::Create(nullptr, std::move(Dispatcher)).moveInto(Builder.EPC);
}

Error createEager(Session &S, const Settings &Wanted) {
  LLJITBuilder Builder;
  if (Error E = configure(Builder, S, Wanted))
    return E;
  return Builder.create().moveInto(S.JIT);
}

Error createLazy(Session &S, const Settings &Wanted) {
  LLLazyJITBuilder Builder;
  if (Error E = configure(Builder, S, Wanted))
    return E;
  Builder.setLazyCompileFailureAddr(ExecutorAddr::fromPtr(&abandonCall));
  if (Error E = S.Executor ? S.Executor->makeLazy(Builder) : Error::success())
    return E;
  if (Wanted.Inspects) {
    auto Local = createLocalIndirectStubsManagerBuilder(Builder.JTMB->getTargetTriple());
    Builder.ISMBuilder = [&S, Real = Builder.ISMBuilder ? Builder.ISMBuilder : Local] {
      auto &Memory = S.JIT->getExecutionSession().getExecutorProcessControl().getMemoryAccess();
      return std::make_unique<StubWatcher>(S.Events, Memory, Real());
    };
  }
  auto JIT = Builder.create();
  if (!JIT)
    return JIT.takeError();
  if (Wanted.WholeModules)
    (*JIT)->setPartitionFunction(IRPartitionLayer::compileWholeModule);
  S.JIT = std::move(*JIT);
  return Error::success();
}

ThreadSafeModule adopt(LLVMModuleRef M) {
  std::unique_ptr<LLVMContext> Context(&unwrap(M)->getContext());
  return ThreadSafeModule(std::unique_ptr<Module>(unwrap(M)), std::move(Context));
}

Error add(Session &S, JITDylib &Dylib, ThreadSafeModule M) {
  if (S.Executor)
    M.withModuleDo([&](Module &It) { S.Executor->takeStructors(It); });
  if (S.Lazy)
    return static_cast<LLLazyJIT &>(*S.JIT).addLazyIRModule(Dylib, std::move(M));
  return S.JIT->addIRModule(Dylib, std::move(M));
}

/// Splits `M`, which has about this many `Bodies`, into small pieces. Splitting copies every
/// declaration into each part, so it goes by a few parts at a time.
void split(std::unique_ptr<Module> M, size_t Bodies, std::vector<std::unique_ptr<Module>> &Pieces) {
  constexpr size_t MostBodies = 32, Parts = 4;
  for (GlobalValue &It : make_early_inc_range(M->global_values()))
    if (It.isDeclaration() && It.use_empty())
      It.eraseFromParent();
  if (Bodies <= MostBodies)
    return Pieces.push_back(std::move(M));
  // Splitting makes symbols of these, and a name such as `.text` would clash with a section's.
  for (GlobalVariable &It : M->globals())
    if (It.hasLocalLinkage())
      It.setName("__split." + It.getName().str());
  SplitModule(
      *M, Parts,
      [&](std::unique_ptr<Module> Part) { split(std::move(Part), Bodies / Parts, Pieces); },
      /*PreserveLocals=*/false, /*RoundRobin=*/true);
}

/// MCJIT's only hook into compilation is its object cache. This one never has the object.
class CompileWatcher : public ObjectCache {
public:
  explicit CompileWatcher(Listener Events) : Events(Events) {}

  std::unique_ptr<MemoryBuffer> getObject(const Module *M) override {
    Events.compiling(*M);
    return nullptr;
  }

  void notifyObjectCompiled(const Module *, MemoryBufferRef) override {}

private:
  Listener Events;
};

} // namespace

extern "C" {

Session *engines_orc_create(Listener Events, Settings Wanted) {
  auto S = std::make_unique<Session>();
  S->Events = Events;
  S->Lazy = Wanted.Lazy;
  if (!Events.check(Wanted.Lazy ? createLazy(*S, Wanted) : createEager(*S, Wanted)))
    return nullptr;
  S->JIT->getExecutionSession().setErrorReporter([Events](Error E) { Events.check(std::move(E)); });
  std::shared_ptr<LinkWatcher> Links;
  auto *Linker = dyn_cast<ObjectLinkingLayer>(&S->JIT->getObjLinkingLayer());
  if (Wanted.Inspects && Linker)
    Linker->addPlugin(Links = std::make_shared<LinkWatcher>(Events));
  S->JIT->getIRTransformLayer().setTransform(
      [Events, Links](ThreadSafeModule TSM, MaterializationResponsibility &Work) {
        int64_t Unit = TSM.withModuleDo([&](Module &M) { return Events.compiling(M); });
        if (Links)
          Links->expect(Work, Unit);
        return TSM;
      });
  return S.release();
}

void engines_orc_destroy(Session *S) {
  if (S->Executor)
    S->Executor->release();
  delete S;
}

uint64_t engines_orc_compile_nanos(Session *S) { return S->Compiling.nanos(); }

JITDylib *engines_orc_main(Session *S) { return &S->JIT->getMainJITDylib(); }

JITDylib *engines_orc_create_dylib(Session *S, const char *Name) {
  Expected<JITDylib &> Dylib = S->JIT->createJITDylib(Name);
  return S->Events.check(Dylib.takeError()) ? &*Dylib : nullptr;
}

void engines_orc_clear_link_order(JITDylib *Dylib) { Dylib->setLinkOrder({}); }

void engines_orc_add_to_link_order(JITDylib *Dylib, JITDylib *Next) {
  Dylib->addToLinkOrder(*Next);
}

bool engines_orc_define(Session *S, const char *Name, uint64_t Address) {
  ExecutorSymbolDef Symbol(ExecutorAddr{Address},
                           JITSymbolFlags::Exported | JITSymbolFlags::Callable);
  JITDylibSP Process = S->JIT->getProcessSymbolsJITDylib();
  return S->Events.check(
      Process->define(absoluteSymbols({{S->JIT->mangleAndIntern(Name), Symbol}})));
}

bool engines_orc_add(Session *S, JITDylib *Dylib, LLVMModuleRef M) {
  return S->Events.check(add(*S, *Dylib, adopt(M)));
}

bool engines_orc_add_in_pieces(Session *S, JITDylib *Dylib, LLVMModuleRef M) {
  ThreadSafeContext Context(std::unique_ptr<LLVMContext>(&unwrap(M)->getContext()));
  std::vector<std::unique_ptr<Module>> Pieces;
  size_t Bodies = count_if(*unwrap(M), [](Function &F) { return !F.isDeclaration(); });
  split(std::unique_ptr<Module>(unwrap(M)), Bodies, Pieces);
  return all_of(Pieces, [&](std::unique_ptr<Module> &Piece) {
    return S->Events.check(add(*S, *Dylib, {std::move(Piece), Context}));
  });
}

ResourceTracker *engines_orc_create_tracker(Session *S, JITDylib *Dylib) {
  return S->Trackers.emplace_back(Dylib->createResourceTracker()).get();
}

bool engines_orc_add_tracked(Session *S, ResourceTracker *Tracker, LLVMModuleRef M) {
  return S->Events.check(S->JIT->addIRModule(Tracker, adopt(M)));
}

bool engines_orc_remove(Session *S, ResourceTracker *Tracker) {
  return S->Events.check(Tracker->remove());
}

uint64_t engines_orc_lookup(Session *S, JITDylib *Dylib, const char *Name) {
  Expected<ExecutorAddr> Found = S->JIT->lookup(*Dylib, Name);
  return S->Events.check(Found.takeError()) ? Found->getValue() : 0;
}

bool engines_orc_run_structors(Session *S, bool AreDestructors) {
  if (S->Executor)
    return S->Executor->runStructors(*S->JIT, AreDestructors);
  JITDylib &Main = S->JIT->getMainJITDylib();
  return unlessAbandoned([&] {
    return S->Events.check(AreDestructors ? S->JIT->deinitialize(Main) : S->JIT->initialize(Main));
  });
}

bool engines_orc_call(Session *S, uint64_t Address, const Arguments &Given, int64_t *Result) {
  if (S && S->Executor)
    return S->Executor->call(ExecutorAddr(Address), Given, *Result);
  return callHere(ExecutorAddr(Address), Given, *Result);
}

int engines_orc_executor(Session *S) { return S->Executor ? S->Executor->pid() : 0; }

bool engines_orc_has_lost_executor(Session *S) { return S->Executor && S->Executor->isLost(); }

int engines_orc_end_executor(Session *S) { return S->Executor->end(); }

/// Unlike the C API's functions for this, it does not first compile every module.
void engines_run_structors(LLVMExecutionEngineRef Engine, bool AreDestructors) {
  unwrap(Engine)->runStaticConstructorsDestructors(AreDestructors);
}

void engines_mcjit_finalize(LLVMExecutionEngineRef Engine) { unwrap(Engine)->finalizeObject(); }

ObjectCache *engines_mcjit_watch(LLVMExecutionEngineRef Engine, Listener Events) {
  auto *Watcher = new CompileWatcher(Events);
  unwrap(Engine)->setObjectCache(Watcher);
  return Watcher;
}

void engines_mcjit_destroy_watcher(ObjectCache *Watcher) { delete Watcher; }

/// The interpreter's own `printf` writes to LLVM's stream, and everything else to C's.
void engines_unbuffer_stdout() {
  outs().SetUnbuffered();
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

} // extern "C"
