/* A right solution, saved on Windows. Its dylibs are bare, it looks up through the
   ExecutionSession, it strips ORC's prefix from local names, and it frees each finished run. */
#include <cmath>
#include <cstdio>

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"
#include "pebble/runtime.h"
#include "pebblejit/JIT.h"

namespace orc = llvm::orc;

namespace pebblejit {

struct Tidy : Session {
  Options options;
  unsigned compiled = 0, runs = 0;
  std::unique_ptr<orc::LLJIT> jit;
  orc::LLLazyJIT *lazy = nullptr;

  static std::unexpected<pebble::Error> fail(llvm::Error error) {
    return std::unexpected(pebble::Error{"jit: " + llvm::toString(std::move(error))});
  }

  void count(llvm::Module &unit) {
    for (llvm::Function &function : unit.functions()) {
      if (function.isDeclaration())
        continue;
      llvm::StringRef name = function.getName();
      if (name.consume_front("__orc_lcl."))
        name = name.rsplit('.').first;
      if (options.Trace)
        std::fprintf(stderr, "pebble-jit: compiled %s\n", name.str().c_str());
      compiled++;
    }
  }

  std::expected<int64_t, pebble::Error> call(orc::JITDylib &dylib, std::string_view entry) {
    auto symbol = jit->getExecutionSession().lookup({&dylib}, jit->mangleAndIntern(entry));
    if (!symbol)
      return fail(symbol.takeError());
    return symbol->getAddress().toPtr<int64_t()>()();
  }

  std::expected<int64_t, pebble::Error> run(std::unique_ptr<llvm::Module> module,
                                            std::unique_ptr<llvm::LLVMContext> context,
                                            std::string_view entry) override {
    orc::ExecutionSession &session = jit->getExecutionSession();
    std::string name = "pebble." + std::to_string(++runs);
    orc::JITDylib &dylib = session.createBareJITDylib(name);
    dylib.addToLinkOrder(jit->getMainJITDylib());
    orc::ThreadSafeModule owned(std::move(module), std::move(context));
    if (auto error = lazy ? lazy->addLazyIRModule(dylib, std::move(owned))
                          : jit->addIRModule(dylib, std::move(owned)))
      return fail(std::move(error));
    auto result = call(dylib, entry);
    llvm::consumeError(dylib.clear());
    if (orc::JITDylib *bodies = session.getJITDylibByName(name + ".impl"))
      llvm::consumeError(bodies->clear());
    return result;
  }

  unsigned compiledFunctions() const override { return compiled; }
};

std::expected<std::unique_ptr<Session>, pebble::Error> Session::create(const Options &options) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto self = std::make_unique<Tidy>();
  self->options = options;
  if (options.Lazy) {
    auto made = orc::LLLazyJITBuilder().setLinkProcessSymbolsByDefault(false)
                    .setPlatformSetUp(orc::setUpInactivePlatform).create();
    if (!made)
      return Tidy::fail(made.takeError());
    self->lazy = made->get();
    self->jit = std::move(*made);
  } else if (auto error = orc::LLJITBuilder().setLinkProcessSymbolsByDefault(false)
                              .setPlatformSetUp(orc::setUpInactivePlatform).create()
                              .moveInto(self->jit)) {
    return Tidy::fail(std::move(error));
  }

  const std::pair<const char *, void *> runtime[] = {
      {"pebble_print_int", (void *)pebble_print_int},
      {"pebble_print_float", (void *)pebble_print_float},
      {"pebble_print_bool", (void *)pebble_print_bool},
      {"pebble_print_str", (void *)pebble_print_str},
      {"pebble_print_newline", (void *)pebble_print_newline},
      {"pebble_trap", (void *)pebble_trap},
      {"fmod", (void *)(double (*)(double, double))std::fmod}};
  for (auto [name, address] : runtime) {
    auto symbol = orc::ExecutorSymbolDef::fromPtr(address, llvm::JITSymbolFlags::Exported);
    auto unit = orc::absoluteSymbols({{self->jit->mangleAndIntern(name), symbol}});
    if (auto error = self->jit->getMainJITDylib().define(std::move(unit)))
      return Tidy::fail(std::move(error));
  }
  self->jit->getIRTransformLayer().setTransform(
      [tidy = self.get()](orc::ThreadSafeModule unit, orc::MaterializationResponsibility &) {
        unit.withModuleDo([tidy](llvm::Module &module) { tidy->count(module); });
        return llvm::Expected<orc::ThreadSafeModule>(std::move(unit));
      });
  return self;
}

} // namespace pebblejit
