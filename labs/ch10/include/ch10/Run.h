// The contract of Lab 10.3. README.md has the requirements. Grading uses its own copy of this file.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace ch10 {

/// The most arguments that a function which the host calls may take.
inline constexpr std::size_t MaxArguments = 4;

/// A verified module, and the context that only it lives in.
struct Program {
  // Members are destroyed from the last to the first.
  std::unique_ptr<llvm::LLVMContext> Ctx;
  std::unique_ptr<llvm::Module> M;
};

/// Parses the textual IR in the file at Path into Ctx, and verifies it (R1, R2).
llvm::Expected<std::unique_ptr<llvm::Module>> loadModule(llvm::StringRef Path,
                                                         llvm::LLVMContext &Ctx);

/// Calls the function Name with Args on LLVM's interpreter (R3, R4, R5, R8).
llvm::Expected<std::int64_t> runInterpreter(Program P, llvm::StringRef Name,
                                            llvm::ArrayRef<std::int64_t> Args);

/// Calls it on LLJIT (R3, R6, R7, R8).
llvm::Expected<std::int64_t> runLLJIT(Program P, llvm::StringRef Name,
                                      llvm::ArrayRef<std::int64_t> Args);

/// Calls it on LLLazyJIT (R9, the starred part).
llvm::Expected<std::int64_t> runLazyJIT(Program P, llvm::StringRef Name,
                                        llvm::ArrayRef<std::int64_t> Args);

} // namespace ch10
