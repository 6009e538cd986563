// The stretch goals by other means: counters of its own in place of ReOptimizeLayer, a second
// tier that is compiled in the background, a JIT for each forgotten run, and ORC's own threads.

#include "pebble/runtime.h"
#include "pebblejit/JIT.h"

#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cmath>
#include <deque>
#include <future>

using namespace llvm;
using namespace llvm::orc;

namespace {

class HandSession;

struct Profile {
  void *Fast = nullptr;
  unsigned Calls = 0;
  HandSession *Owner;
  JITDylib *Dylib;
  std::string Name;
  ThreadSafeModule Copy;
};

class HandSession final : public pebblejit::Session {
public:
  explicit HandSession(pebblejit::Options Given) : Opts(Given) {}

  std::expected<int64_t, pebble::Error> run(std::unique_ptr<Module> M,
                                            std::unique_ptr<LLVMContext> Ctx,
                                            std::string_view Entry) override {
    Expected<int64_t> Result = tryRun({std::move(M), std::move(Ctx)}, Entry);
    if (Forgets) {
      Background.clear();
      JIT.reset();
    }
    if (!Result)
      return std::unexpected(pebble::Error{toString(Result.takeError())});
    return *Result;
  }

  unsigned compiledFunctions() const override { return Compiled; }

private:
  Error start() {
    if (Error Err = Opts.Lazy ? LLLazyJITBuilder()
                                    .setNumCompileThreads(Speculates || Reoptimizes ? 2 : 0)
                                    .create()
                                    .moveInto(JIT)
                              : LLJITBuilder().create().moveInto(JIT))
      return Err;
    JIT->getIRTransformLayer().setTransform([this](ThreadSafeModule Unit, auto &R) {
      observe(Unit, R.getTargetJITDylib());
      return Unit;
    });
    SymbolMap Runtime;
#define PUBLISH(F)                                                                                 \
  Runtime[JIT->mangleAndIntern(#F)] = {ExecutorAddr::fromPtr(&F), JITSymbolFlags::Exported}
    PUBLISH(pebble_print_int), PUBLISH(pebble_print_float), PUBLISH(pebble_print_bool);
    PUBLISH(pebble_print_str), PUBLISH(pebble_print_newline), PUBLISH(pebble_trap);
    double (&fmod)(double, double) = std::fmod;
    PUBLISH(fmod);
    return JIT->getMainJITDylib().define(absoluteSymbols(Runtime));
  }

  Expected<int64_t> tryRun(ThreadSafeModule M, StringRef Entry) {
    if (Error Err = JIT ? Error::success() : start())
      return Err;
    SymbolLookupSet Bodies;
    M.withModuleDo([&](Module &It) {
      for (Function &F : It)
        if (!F.isDeclaration() && !F.hasLocalLinkage())
          Bodies.add(JIT->mangleAndIntern(F.getName()));
    });
    std::string Name = "run " + std::to_string(++Runs);
    JITDylib &Dylib = cantFail(JIT->createJITDylib(Name));
    Dylib.addToLinkOrder(JIT->getMainJITDylib());
    if (Error Err = Opts.Lazy ? static_cast<LLLazyJIT &>(*JIT).addLazyIRModule(Dylib, std::move(M))
                              : JIT->addIRModule(Dylib, std::move(M)))
      return Err;
    Expected<ExecutorAddr> Address = JIT->lookup(Dylib, Entry);
    if (!Address)
      return Address.takeError();
    int64_t Result = Address->toPtr<int64_t()>()();
    if (Speculates)
      Background.push_back(std::async(std::launch::async, [=, this] {
        auto Order = makeJITDylibSearchOrder(JIT->getJITDylibByName(Name + ".impl"),
                                             JITDylibLookupFlags::MatchAllSymbols);
        consumeError(JIT->getExecutionSession().lookup(Order, Bodies).takeError());
      }));
    return Result;
  }

  void observe(ThreadSafeModule &Unit, JITDylib &Dylib) {
    std::vector<Function *> Bodies;
    Unit.withModuleDo([&](Module &M) {
      for (Function &F : M)
        if (!F.isDeclaration())
          Bodies.push_back(&F);
    });
    for (Function *F : Bodies) {
      ++Compiled;
      if (Opts.Trace)
        fprintf(stderr, "pebble-jit: compiled %s\n", F->getName().str().c_str());
    }
    if (!Reoptimizes || Bodies.size() != 1 || Bodies[0]->getName().ends_with(".fast"))
      return;
    std::lock_guard Lock(Mutex);
    Profiles.push_back(
        {nullptr, 0, this, &Dylib, Bodies[0]->getName().str(), cloneToNewContext(Unit)});
    Unit.withModuleDo([&](Module &) { divert(*Bodies[0], Profiles.back()); });
  }

  /// Starts F with `if (auto *Fast = tick(&It)) return Fast(...);`.
  static void divert(Function &F, Profile &It) {
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    auto Pointer = [&](auto *P) { return B.CreateIntToPtr(B.getInt64(uint64_t(P)), B.getPtrTy()); };
    Value *Fast = B.CreateCall(FunctionType::get(B.getPtrTy(), {B.getPtrTy()}, false),
                               Pointer(&tick), {Pointer(&It)});
    Instruction *End = SplitBlockAndInsertIfThen(B.CreateIsNotNull(Fast), B.GetInsertPoint(), true);
    B.SetInsertPoint(End);
    SmallVector<Value *> Arguments(make_pointer_range(F.args()));
    Value *Result = B.CreateCall(F.getFunctionType(), Fast, Arguments);
    Result->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Result);
    End->eraseFromParent();
  }

  static void *tick(Profile *It) {
    if (++It->Calls == 10)
      It->Owner->Background.push_back(std::async(std::launch::async, promote, It));
    return std::atomic_ref(It->Fast).load();
  }

  static void promote(Profile *It) {
    It->Copy.withModuleDo([&](Module &M) {
      M.getFunction(It->Name)->setName(It->Name + ".fast");
      LLVMPassBuilderOptionsRef Options = LLVMCreatePassBuilderOptions();
      LLVMRunPasses(wrap(&M), "default<O2>", nullptr, Options);
      LLVMDisposePassBuilderOptions(Options);
    });
    LLJIT &JIT = *It->Owner->JIT;
    cantFail(JIT.addIRModule(*It->Dylib, std::move(It->Copy)));
    std::atomic_ref(It->Fast) =
        cantFail(JIT.lookup(*It->Dylib, It->Name + ".fast")).toPtr<void *>();
  }

  const pebblejit::Options Opts;
  const bool Forgets = getenv("PEBBLE_FORGET");
  const bool Reoptimizes = Opts.Lazy && getenv("PEBBLE_REOPT");
  const bool Speculates = Opts.Lazy && getenv("PEBBLE_SPECULATE");
  unsigned Runs = 0;
  std::atomic<unsigned> Compiled = 0;
  std::mutex Mutex;
  std::deque<Profile> Profiles;
  std::unique_ptr<LLJIT> JIT;
  // The destructor of each waits for its thread.
  std::vector<std::future<void>> Background;
};

} // namespace

std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>
pebblejit::Session::create(const Options &Opts) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  return std::make_unique<HandSession>(Opts);
}
