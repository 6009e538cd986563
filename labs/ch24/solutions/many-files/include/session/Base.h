// A right solution in many files, with folders, equal and spaced names, and its own header.
#ifndef SESSION_BASE_H
#define SESSION_BASE_H

#include <pebblejit/JIT.h>

#include <llvm/ExecutionEngine/Orc/LLJIT.h>

using Created = std::expected<std::unique_ptr<pebblejit::Session>, pebble::Error>;

std::unexpected<pebble::Error> report(llvm::Error E);
llvm::Error addRuntime(llvm::orc::LLJIT &J);
Created createEager(bool Trace);
Created createLazy(bool Trace);

class Base : public pebblejit::Session {
public:
  Base(std::unique_ptr<llvm::orc::LLJIT> J, bool Trace);
  std::expected<int64_t, pebble::Error> run(std::unique_ptr<llvm::Module> M,
                                            std::unique_ptr<llvm::LLVMContext> Ctx,
                                            std::string_view Entry) final;
  unsigned compiledFunctions() const final { return Bodies; }

protected:
  virtual llvm::Error add(llvm::orc::JITDylib &JD, llvm::orc::ThreadSafeModule TSM) = 0;

  unsigned Bodies = 0;
  std::vector<llvm::orc::ThreadSafeContext> Contexts;
  std::unique_ptr<llvm::orc::LLJIT> J;
};

#endif
