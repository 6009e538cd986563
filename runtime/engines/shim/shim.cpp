// What LLVM's C API lacks: LLLazyJIT, link orders, typed errors, and a view of what MCJIT compiles.
// src/shim.rs declares these functions for Rust. A function that returns false or null has told
// its Listener why.

#include "llvm-c/Core.h"
#include "llvm/ExecutionEngine/ExecutionEngine.h"
#include "llvm/ExecutionEngine/ObjectCache.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

#include <atomic>
#include <chrono>
#include <csetjmp>
#include <cstdio>

using namespace llvm;
using namespace llvm::orc;

enum class Fault : uint8_t { NotFound, Duplicate, Other };

struct Listener {
  const void *State;
  void (*Compiled)(const void *State, LLVMModuleRef M);
  void (*Failed)(const void *State, Fault Kind, const char *Text, size_t Length);

  void compiling(const Module &M) const {
    // On an error such as bad inline assembly, the default handler calls exit(1), which looks
    // just like the program doing so.
    LLVMContextSetDiagnosticHandler(
        wrap(&M.getContext()),
        [](LLVMDiagnosticInfoRef Info, void *) {
          if (LLVMGetDiagInfoSeverity(Info) == LLVMDSError)
            report_fatal_error(LLVMGetDiagInfoDescription(Info), false);
        },
        nullptr);
    Compiled(State, wrap(&M));
  }

  /// Reports E, and returns whether it was a success.
  bool check(Error E) const {
    if (!E)
      return true;
    auto Tell = [&](Fault Kind, StringRef Text) { Failed(State, Kind, Text.data(), Text.size()); };
    handleAllErrors(
        std::move(E),
        [&](const SymbolsNotFound &Missing) {
          for (const SymbolStringPtr &Name : Missing.getSymbols())
            Tell(Fault::NotFound, *Name);
        },
        [&](const DuplicateDefinition &Twice) { Tell(Fault::Duplicate, Twice.getSymbolName()); },
        [&](const ErrorInfoBase &Other) { Tell(Fault::Other, Other.message()); });
    return false;
  }
};

struct Settings {
  bool Lazy;
  bool WholeModules;
  bool Initializers;
  uint8_t CodeGenLevel;
};

struct Session {
  Listener Events;
  bool Lazy;
  std::shared_ptr<TargetMachine> Machine;
  std::atomic<uint64_t> CompileNanos{0};
  // LLJIT's destructor is virtual, so this may be an LLLazyJIT.
  std::unique_ptr<LLJIT> JIT;
  // Last, and so destroyed first: a tracker that outlives its JIT hangs the process.
  std::vector<ResourceTrackerSP> Trackers;
};

namespace {

/// Runs ORC's tasks in place, as LLJIT's default dispatcher does, and adds up their time.
class TimingDispatcher : public TaskDispatcher {
public:
  explicit TimingDispatcher(std::atomic<uint64_t> &Nanos) : Nanos(Nanos) {}

  void dispatch(std::unique_ptr<Task> T) override {
    static thread_local unsigned Depth = 0;
    auto Start = std::chrono::steady_clock::now();
    ++Depth;
    T->run();
    if (--Depth == 0)
      Nanos += std::chrono::nanoseconds(std::chrono::steady_clock::now() - Start).count();
  }

  void shutdown() override {}

private:
  std::atomic<uint64_t> &Nanos;
};

/// Where the call that this thread is making into compiled code gives up.
thread_local std::jmp_buf *Escape = nullptr;

/// Runs in place of a function that could not be compiled lazily. By then ORC has reported the
/// error and left the stack. Its default is to jump to address zero.
[[noreturn]] void abandonCall() {
  if (!Escape)
    report_fatal_error("a function called from another thread could not be compiled", false);
  std::longjmp(*Escape, 1);
}

template <typename Body> bool unlessAbandoned(Body Run) {
  std::jmp_buf Here;
  std::jmp_buf *const Outer = std::exchange(Escape, &Here);
  if (setjmp(Here)) {
    Escape = Outer;
    return false;
  }
  bool Succeeded = Run();
  Escape = Outer;
  return Succeeded;
}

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
  Builder.SupportConcurrentCompilation = false;
  auto Level = static_cast<CodeGenOptLevel>(Wanted.CodeGenLevel);
  Builder.CreateCompileFunction =
      [&S, Level](
          JITTargetMachineBuilder Target) -> Expected<std::unique_ptr<IRCompileLayer::IRCompiler>> {
    if (Error E = sharedMachine(Target, Level).moveInto(S.Machine))
      return E;
    return std::make_unique<SimpleCompiler>(*S.Machine);
  };
  if (!Wanted.Initializers)
    Builder.SetUpPlatform = setUpInactivePlatform;
  auto Dispatcher = std::make_unique<TimingDispatcher>(S.CompileNanos);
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
  auto JIT = Builder.setLazyCompileFailureAddr(ExecutorAddr::fromPtr(&abandonCall)).create();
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
  S->JIT->getIRTransformLayer().setTransform(
      [Events](ThreadSafeModule TSM, MaterializationResponsibility &) {
        TSM.withModuleDo([&](Module &M) { Events.compiling(M); });
        return TSM;
      });
  return S.release();
}

void engines_orc_destroy(Session *S) { delete S; }

uint64_t engines_orc_compile_nanos(const Session *S) { return S->CompileNanos; }

JITDylib *engines_orc_main(Session *S) { return &S->JIT->getMainJITDylib(); }

JITDylib *engines_orc_create_dylib(Session *S, const char *Name, size_t Length) {
  Expected<JITDylib &> Dylib = S->JIT->createJITDylib(std::string(Name, Length));
  return S->Events.check(Dylib.takeError()) ? &*Dylib : nullptr;
}

void engines_orc_clear_link_order(JITDylib *Dylib) { Dylib->setLinkOrder({}); }

void engines_orc_add_to_link_order(JITDylib *Dylib, JITDylib *Next) {
  Dylib->addToLinkOrder(*Next);
}

bool engines_orc_define(Session *S, JITDylib *Dylib, const char *Name, size_t Length,
                        const void *Address) {
  ExecutorSymbolDef Symbol(ExecutorAddr::fromPtr(Address),
                           JITSymbolFlags::Exported | JITSymbolFlags::Callable);
  return S->Events.check(
      Dylib->define(absoluteSymbols({{S->JIT->mangleAndIntern({Name, Length}), Symbol}})));
}

bool engines_orc_add(Session *S, JITDylib *Dylib, LLVMModuleRef M) {
  if (S->Lazy)
    return S->Events.check(static_cast<LLLazyJIT &>(*S->JIT).addLazyIRModule(*Dylib, adopt(M)));
  return S->Events.check(S->JIT->addIRModule(*Dylib, adopt(M)));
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

bool engines_orc_lookup(Session *S, JITDylib *Dylib, const char *Name, size_t Length,
                        uint64_t *Address) {
  Expected<ExecutorAddr> Found = S->JIT->lookup(*Dylib, {Name, Length});
  if (!Found)
    return S->Events.check(Found.takeError());
  *Address = Found->getValue();
  return true;
}

bool engines_orc_initialize(Session *S, JITDylib *Dylib) {
  return unlessAbandoned([&] { return S->Events.check(S->JIT->initialize(*Dylib)); });
}

bool engines_orc_deinitialize(Session *S, JITDylib *Dylib) {
  return unlessAbandoned([&] { return S->Events.check(S->JIT->deinitialize(*Dylib)); });
}

/// The C calling conventions let a function ignore arguments after its own, so one type serves
/// every function of up to eight integers.
bool engines_call(uint64_t Address, const int64_t (&A)[8], int64_t *Result) {
  using I = int64_t;
  auto *Function = ExecutorAddr(Address).toPtr<I(I, I, I, I, I, I, I, I)>();
  return unlessAbandoned([&] {
    *Result = Function(A[0], A[1], A[2], A[3], A[4], A[5], A[6], A[7]);
    return true;
  });
}

/// Unlike the C API's functions for this, it does not first compile every module.
void engines_run_structors(LLVMExecutionEngineRef Engine, bool Destructors) {
  unwrap(Engine)->runStaticConstructorsDestructors(Destructors);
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
