// How the shim reports to Rust. Like the other headers here, only shim.cpp includes it.

#pragma once

#include "llvm-c/Core.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace llvm::orc;

/// A linker's symbol as the IR names it. Mach-O puts an underscore before each.
constexpr std::string_view unmangled(std::string_view Symbol, bool IsMachO) {
  return IsMachO && Symbol.substr(0, 1) == "_" ? Symbol.substr(1) : Symbol;
}
static_assert(unmangled("__f", true) == "_f" && unmangled("_f", false) == "_f");

/// JSON can hold only UTF-8.
std::string text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

std::string irName(StringRef Symbol) {
  static const bool IsMachO = Triple(sys::getProcessTriple()).isOSBinFormatMachO();
  return text(unmangled(Symbol, IsMachO));
}

struct Listener {
  const void *State;
  /// Returns the unit's number, which is negative for a unit of LLJIT's own.
  int64_t (*Compiled)(const void *State, LLVMModuleRef M);
  void (*Noted)(const void *State, const char *Json);

  /// Passes on a `Note`, as src/shim.rs defines it.
  void note(StringRef Kind, json::Value Content) const {
    std::string Json = formatv("{0}", json::Value(json::Object{{Kind, std::move(Content)}}));
    Noted(State, Json.c_str());
  }

  int64_t compiling(const Module &M) const {
    // On an error such as bad inline assembly, the default handler calls exit(1), which looks
    // just like the program doing so.
    LLVMContextSetDiagnosticHandler(
        wrap(&M.getContext()),
        [](LLVMDiagnosticInfoRef Info, void *) {
          if (LLVMGetDiagInfoSeverity(Info) == LLVMDSError)
            report_fatal_error(LLVMGetDiagInfoDescription(Info), false);
        },
        nullptr);
    return Compiled(State, wrap(&M));
  }

  /// Reports E, and returns whether it was a success.
  bool check(Error E) const {
    if (!E)
      return true;
    handleAllErrors(
        std::move(E),
        [&](const SymbolsNotFound &Missing) {
          for (const SymbolStringPtr &Name : Missing.getSymbols())
            note("NotFound", json::Array{irName(*Name)});
        },
        [&](const DuplicateDefinition &Twice) { note("Duplicate", irName(Twice.getSymbolName())); },
        [&](const ErrorInfoBase &Other) { note("Other", text(Other.message())); });
    return false;
  }
};
