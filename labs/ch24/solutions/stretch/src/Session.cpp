// The reference session with the three stretch goals. Their mutants are patches on this file.

#include "pebble/runtime.h"
#include "pebblejit/JIT.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/JITLinkRedirectableSymbolManager.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/ReOptimizeLayer.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <string>
#include <thread>

using namespace llvm;
using namespace llvm::orc;

namespace {

std::unexpected<pebble::Error> failure(Error Err) {
  return std::unexpected(pebble::Error{toString(std::move(Err))});
}

bool isOn(const char *Switch) {
  const char *Value = std::getenv(Switch);
  return Value && StringRef(Value) == "1";
}

Expected<std::unique_ptr<LLJIT>> makeJIT(bool Lazy) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  if (!Lazy)
    return LLJITBuilder().create();
  // Otherwise two threads would compile with one TargetMachine.
  return LLLazyJITBuilder().setSupportConcurrentCompilation(isOn("PEBBLE_SPECULATE")).create();
}

Error publishRuntime(LLJIT &JIT) {
  SymbolMap Symbols;
  auto Publish = [&](StringRef Name, auto *Address) {
    Symbols[JIT.mangleAndIntern(Name)] = {ExecutorAddr::fromPtr(Address),
                                          JITSymbolFlags::Exported | JITSymbolFlags::Callable};
  };
  Publish("pebble_print_int", &pebble_print_int);
  Publish("pebble_print_float", &pebble_print_float);
  Publish("pebble_print_bool", &pebble_print_bool);
  Publish("pebble_print_str", &pebble_print_str);
  Publish("pebble_print_newline", &pebble_print_newline);
  Publish("pebble_trap", &pebble_trap);
  Publish("fmod", static_cast<double (*)(double, double)>(&std::fmod));
  return JIT.getMainJITDylib().define(absoluteSymbols(std::move(Symbols)));
}

void optimize(Module &M) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Cycles;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Cycles);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Cycles, Modules);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(M, Modules);
}

/// ReOptimizeLayer renames each body, and its recursive calls with it. Those would never leave
/// the first tier, so they are sent to the stub, which keeps the old name.
void recurseThroughStubs(Module &Unit) {
  for (Function &F : Unit) {
    auto [Name, Version] = F.getName().rsplit(".__def__.");
    if (Version == "0" && !F.use_empty())
      F.replaceAllUsesWith(Unit.getOrInsertFunction(Name, F.getFunctionType()).getCallee());
  }
}

/// LLLazyJIT has no place for another layer, so its top two are built again above this one.
struct Tiers {
  static Expected<std::unique_ptr<Tiers>> create(LLJIT &JIT) {
    auto Redirects = JITLinkRedirectableSymbolManager::Create(
        cast<ObjectLinkingLayer>(JIT.getObjLinkingLayer()));
    if (!Redirects)
      return Redirects.takeError();
    auto Calls = createLocalLazyCallThroughManager(JIT.getTargetTriple(), JIT.getExecutionSession(),
                                                   ExecutorAddr());
    if (!Calls)
      return Calls.takeError();
    auto It = std::make_unique<Tiers>(JIT, std::move(*Redirects), std::move(*Calls));
    if (Error Err = It->Reopt.addOrcRTLiteSupport(JIT.getMainJITDylib(), It->Layout))
      return Err;
    if (Error Err = It->Reopt.registerRuntimeFunctions(JIT.getMainJITDylib()))
      return Err;
    return It;
  }

  Tiers(LLJIT &JIT, std::unique_ptr<RedirectableSymbolManager> GivenRedirects,
        std::unique_ptr<LazyCallThroughManager> GivenCalls)
      : Layout(JIT.getDataLayout()), Redirects(std::move(GivenRedirects)),
        Calls(std::move(GivenCalls)),
        Reopt(JIT.getExecutionSession(), Layout, JIT.getIRTransformLayer(), *Redirects),
        Partition(JIT.getExecutionSession(), Reopt),
        OnDemand(JIT.getExecutionSession(), Partition, *Calls,
                 createLocalIndirectStubsManagerBuilder(JIT.getTargetTriple())) {
    Reopt.setReoptimizeFunc([](auto &, auto, auto, auto, ThreadSafeModule &Unit) {
      Unit.withModuleDo(optimize);
      return Error::success();
    });
  }

  DataLayout Layout;
  std::unique_ptr<RedirectableSymbolManager> Redirects;
  std::unique_ptr<LazyCallThroughManager> Calls;
  ReOptimizeLayer Reopt;
  IRPartitionLayer Partition;
  CompileOnDemandLayer OnDemand;
};

class OrcSession final : public pebblejit::Session {
public:
  OrcSession(const pebblejit::Options &Given, std::unique_ptr<LLJIT> Engine)
      : Opts(Given), JIT(std::move(Engine)) {
    JIT->getIRTransformLayer().setTransform(
        [this](ThreadSafeModule Unit, MaterializationResponsibility &) {
          Unit.withModuleDo([this](Module &M) {
            record(M);
            recurseThroughStubs(M);
          });
          return Expected<ThreadSafeModule>(std::move(Unit));
        });
  }

  ~OrcSession() override {
    for (std::thread &Speculation : Speculations)
      Speculation.join();
  }

  Error addTiers() { return Tiers::create(*JIT).moveInto(Tiered); }

  std::expected<int64_t, pebble::Error> run(std::unique_ptr<Module> M,
                                            std::unique_ptr<LLVMContext> Ctx,
                                            std::string_view Entry) override {
    M->setDataLayout(JIT->getDataLayout());
    std::vector<std::string> Bodies;
    for (const Function &F : *M)
      if (!F.isDeclaration() && !F.hasLocalLinkage())
        Bodies.push_back(F.getName().str());
    ThreadSafeModule Owned(std::move(M), std::move(Ctx));

    Expected<JITDylib &> Dylib = JIT->createJITDylib("pebble." + std::to_string(Runs++));
    if (!Dylib)
      return failure(Dylib.takeError());
    Dylib->addToLinkOrder(JIT->getMainJITDylib());

    if (Error Err = add(*Dylib, std::move(Owned)))
      return failure(std::move(Err));

    Expected<ExecutorAddr> Address = JIT->lookup(*Dylib, Entry);
    if (!Address)
      return failure(Address.takeError());
    int64_t Result = Address->toPtr<int64_t (*)()>()();

    if (isOn("PEBBLE_FORGET")) {
      if (Error Err = forget(*Dylib))
        return failure(std::move(Err));
    } else if (Opts.Lazy && isOn("PEBBLE_SPECULATE")) {
      speculate(*bodiesOf(*Dylib), std::move(Bodies));
    }
    return Result;
  }

  unsigned compiledFunctions() const override { return Compiled; }

private:
  Error add(JITDylib &Dylib, ThreadSafeModule M) {
    if (Tiered)
      return Tiered->OnDemand.add(Dylib, std::move(M));
    if (Opts.Lazy)
      return static_cast<LLLazyJIT &>(*JIT).addLazyIRModule(Dylib, std::move(M));
    return JIT->addIRModule(Dylib, std::move(M));
  }

  /// A lazy dylib holds only stubs.
  JITDylib *bodiesOf(JITDylib &Dylib) { return JIT->getJITDylibByName(Dylib.getName() + ".impl"); }

  Error forget(JITDylib &Dylib) {
    if (!Opts.Lazy)
      return JIT->getExecutionSession().removeJITDylib(Dylib);
    // The on-demand layer knows a dylib by its address, which a removed one would pass on.
    return joinErrors(Dylib.clear(), bodiesOf(Dylib)->clear());
  }

  void speculate(JITDylib &Dylib, std::vector<std::string> Bodies) {
    Speculations.emplace_back([this, &Dylib, Bodies = std::move(Bodies)] {
      // A body that cannot be linked does no harm until it is called.
      for (const std::string &Name : Bodies)
        consumeError(JIT->lookup(Dylib, Name).takeError());
    });
  }

  void record(const Module &Unit) {
    for (const Function &F : Unit) {
      if (F.isDeclaration())
        continue;
      ++Compiled;
      if (Opts.Trace)
        errs() << ("pebble-jit: compiled " + F.getName() + "\n").str();
    }
  }

  const pebblejit::Options Opts;
  unsigned Runs = 0;
  std::atomic<unsigned> Compiled = 0;
  std::unique_ptr<LLJIT> JIT;
  // After the JIT, and so destroyed before it: a ResourceTracker must not outlive its session.
  std::unique_ptr<Tiers> Tiered;
  std::vector<std::thread> Speculations;
};

} // namespace

std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>
pebblejit::Session::create(const Options &Opts) {
  Expected<std::unique_ptr<LLJIT>> JIT = makeJIT(Opts.Lazy);
  if (!JIT)
    return failure(JIT.takeError());
  if (llvm::Error Err = publishRuntime(**JIT))
    return failure(std::move(Err));
  auto Created = std::make_unique<OrcSession>(Opts, std::move(*JIT));
  if (Opts.Lazy && isOn("PEBBLE_REOPT"))
    if (llvm::Error Err = Created->addTiers())
      return failure(std::move(Err));
  return Created;
}
