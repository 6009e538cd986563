// Reads what the linker really wrote: machine code, the address of each reference, and the stubs.

#pragma once

#include "Listener.h"

#include "llvm-c/Disassembler.h"
#include "llvm/ExecutionEngine/Orc/LinkGraphLinkingLayer.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

namespace engines {

/// The named symbol behind an entry of the GOT or the PLT, which has no name of its own.
jitlink::Symbol *named(jitlink::Symbol &Target) {
  if (Target.hasName())
    return &Target;
  bool IsIndirection = Target.isDefined() && Target.getSection().getName().starts_with("$__");
  return IsIndirection && !Target.getBlock().edges_empty()
             ? named(Target.getBlock().edges().begin()->getTarget())
             : nullptr;
}

class LinkWatcher : public LinkGraphLinkingLayer::Plugin {
public:
  explicit LinkWatcher(Listener Events) : Events(Events) {}

  /// The transform layer and the linker are given the same `Work` for one unit.
  void expect(MaterializationResponsibility &Work, int64_t Unit) {
    std::lock_guard Lock(Mutex);
    Units[&Work] = Unit;
  }

  void modifyPassConfig(MaterializationResponsibility &Work, jitlink::LinkGraph &,
                        jitlink::PassConfiguration &Passes) override {
    std::lock_guard Lock(Mutex);
    auto Known = Units.extract(&Work);
    if (!Known || Known.mapped() < 0)
      return;
    // The first pass precedes any that another unit can link against.
    Passes.PostAllocationPasses.push_back([this, Unit = Known.mapped()](jitlink::LinkGraph &Graph) {
      json::Array Addresses;
      for (jitlink::Symbol *It : Graph.defined_symbols())
        if (It->hasName())
          Addresses.push_back(It->getAddress().getValue());
      Events.note("Placed", json::Object{{"unit", Unit}, {"addresses", std::move(Addresses)}});
      return Error::success();
    });
    Passes.PostFixupPasses.push_back([this, Unit = Known.mapped()](jitlink::LinkGraph &Graph) {
      Events.note("Linked",
                  json::Object{{"unit", Unit}, {"asm", code(Graph)}, {"links", links(Graph)}});
      return Error::success();
    });
  }

  Error notifyFailed(MaterializationResponsibility &) override { return Error::success(); }
  Error notifyRemovingResources(JITDylib &, ResourceKey) override { return Error::success(); }
  void notifyTransferringResources(JITDylib &, ResourceKey, ResourceKey) override {}

private:
  static json::Array links(jitlink::LinkGraph &Graph) {
    std::map<std::string, ExecutorAddr> Targets;
    for (jitlink::Block *From : Graph.blocks())
      // Unwinding and debugging tables mention every function.
      if (StringRef Section = From->getSection().getName();
          !Section.contains("eh_frame") && !Section.contains("debug"))
        for (jitlink::Edge &Reference : From->edges())
          if (jitlink::Symbol *To = named(Reference.getTarget()))
            Targets[irName(*To->getName())] = To->getAddress();
    json::Array Links;
    for (auto &[Name, Address] : Targets) {
      Dl_info Found;
      json::Value Library = nullptr;
      if (dladdr(Address.toPtr<void *>(), &Found))
        Library = text(sys::path::filename(Found.dli_fname));
      Links.push_back(json::Array{Name, Address.getValue(), std::move(Library)});
    }
    return Links;
  }

  static std::string code(jitlink::LinkGraph &Graph) {
    std::map<ExecutorAddr, jitlink::Symbol *> Functions;
    for (jitlink::Symbol *It : Graph.defined_symbols())
      if (It->isCallable() && It->hasName())
        Functions[It->getAddress()] = It;
    std::string Listing;
    raw_string_ostream Out(Listing);
    // With any way to look names up, a branch shows its target's address and not its distance.
    auto NoName = [](void *, uint64_t, uint64_t *Kind, uint64_t, const char **) -> const char * {
      *Kind = LLVMDisassembler_ReferenceType_InOut_None;
      return nullptr;
    };
    LLVMDisasmContextRef Reader =
        LLVMCreateDisasm(Graph.getTargetTriple().str().c_str(), nullptr, 0, nullptr, NoName);
    for (auto [Address, Function] : Functions) {
      Out << irName(*Function->getName()) << ":\n";
      disassemble(Reader, *Function, Out);
    }
    LLVMDisasmDispose(Reader);
    return Listing;
  }

  static void disassemble(LLVMDisasmContextRef Reader, jitlink::Symbol &Function,
                          raw_ostream &Out) {
    jitlink::Block &Block = Function.getBlock();
    std::map<uint64_t, jitlink::Symbol *> Targets;
    for (jitlink::Edge &Reference : Block.edges())
      if (jitlink::Symbol *To = named(Reference.getTarget()))
        Targets[Reference.getOffset()] = To;
    auto *Bytes = reinterpret_cast<uint8_t *>(const_cast<char *>(Block.getContent().data()));
    for (uint64_t At = Function.getOffset(), End = At + Function.getSize(), Size; At < End;
         At += Size) {
      char Line[256] = "(not an instruction)";
      uint64_t Address = Block.getAddress().getValue() + At;
      Size = std::max<size_t>(
          LLVMDisasmInstruction(Reader, Bytes + At, End - At, Address, Line, sizeof(Line)), 1);
      auto [Mnemonic, Operands] = StringRef(Line).trim().split('\t');
      std::string Instruction = formatv("{0,-7} {1}", Mnemonic, Operands);
      Out << "  " << format_hex(Address, 0) << "  " << StringRef(Instruction).rtrim();
      if (auto To = Targets.lower_bound(At); To != Targets.end() && To->first < At + Size)
        Out << "  # " << irName(*To->second->getName());
      Out << "\n";
    }
  }

  Listener Events;
  std::mutex Mutex;
  std::map<MaterializationResponsibility *, int64_t> Units;
};

/// Passes everything on to ORC's own manager, and reads each pointer back from where it runs.
class StubWatcher : public IndirectStubsManager {
public:
  StubWatcher(Listener Events, MemoryAccess &Memory, std::unique_ptr<IndirectStubsManager> Real)
      : Events(Events), Memory(Memory), Real(std::move(Real)) {}

  Error createStub(StringRef Name, ExecutorAddr Target, JITSymbolFlags Flags) override {
    return createStubs({{Name, {Target, Flags}}});
  }

  Error createStubs(const StubInitsMap &Stubs) override {
    Error E = Real->createStubs(Stubs);
    std::set<StringRef> InOrder(Stubs.keys().begin(), Stubs.keys().end());
    for (StringRef Name : InOrder)
      if (!E)
        report(Name, nullptr);
    return E;
  }

  Error updatePointer(StringRef Name, ExecutorAddr Target) override {
    json::Value Before = read(Name);
    Error E = Real->updatePointer(Name, Target);
    report(Name, std::move(Before));
    return E;
  }

  ExecutorSymbolDef findStub(StringRef Name, bool ExportedOnly) override {
    return Real->findStub(Name, ExportedOnly);
  }

  ExecutorSymbolDef findPointer(StringRef Name) override { return Real->findPointer(Name); }

private:
  /// `readPointers` would crash a remote executor, which is not told where that function is.
  uint64_t read(StringRef Name) {
    auto Read = expectedToOptional(Memory.readUInt64s({findPointer(Name).getAddress()}));
    return Read ? Read->front() : 0;
  }

  void report(StringRef Name, json::Value Before) {
    Events.note("Stub", json::Object{{"function", irName(Name)},
                                     {"address", findStub(Name, false).getAddress().getValue()},
                                     {"before", std::move(Before)},
                                     {"target", read(Name)}});
  }

  Listener Events;
  MemoryAccess &Memory;
  std::unique_ptr<IndirectStubsManager> Real;
};

} // namespace engines
