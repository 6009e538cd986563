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

StringRef irName(StringRef Symbol) {
  static const bool IsMachO = Triple(sys::getProcessTriple()).isOSBinFormatMachO();
  return unmangled(Symbol, IsMachO);
}

enum class Fault : uint8_t { NotFound, Duplicate, Other };

struct Listener {
  const void *State;
  /// Returns the unit's number, which is negative for a unit of LLJIT's own.
  int64_t (*Compiled)(const void *State, LLVMModuleRef M);
  void (*Failed)(const void *State, Fault Kind, const char *Text, size_t Length);
  void (*Noted)(const void *State, const char *Json, size_t Length);

  /// Passes on a `Detail`, as src/insight.rs defines it.
  void note(StringRef Kind, std::initializer_list<json::Object::KV> Fields) const {
    std::string Json = formatv("{0}", json::Value(json::Object{{Kind, json::Object(Fields)}}));
    Noted(State, Json.data(), Json.size());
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
    auto Tell = [&](Fault Kind, StringRef Text) { Failed(State, Kind, Text.data(), Text.size()); };
    handleAllErrors(
        std::move(E),
        [&](const SymbolsNotFound &Missing) {
          for (const SymbolStringPtr &Name : Missing.getSymbols())
            Tell(Fault::NotFound, irName(*Name));
        },
        [&](const DuplicateDefinition &Twice) {
          Tell(Fault::Duplicate, irName(Twice.getSymbolName()));
        },
        [&](const ErrorInfoBase &Other) { Tell(Fault::Other, Other.message()); });
    return false;
  }
};
