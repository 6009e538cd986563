# The quiz for Lesson 10.8. docs/quiz.md describes this format.
version: 1
title: Quiz 10

values:
  compile_ms: [6, 9, 12, 15, 18, 24]
  interpreted_ns: [35, 45, 55, 65, 80]
  native_ns: [4, 5, 10]
  signed: [-9, -4, 3, 8]
  width: [3, 8, 40, 70]
  depth: [2, 6, 15, 30]
  level: [1, 4, 12, 25]
  entry: [parse, render]
  component: [remarks, binaryformat, asmparser, bitreader]
  standard: [c++20, c++23]
  rtti: { llvm-config: [--has-rtti] }
  llvm_std: { llvm-config: [--cxxflags], word: -std= }

questions:
  - id: interp-crossover
    tags: [interpreter]
    text: >-
      On some machine the interpreter takes <<interpreted_ns>> ns for each IR instruction that it
      executes. LLJIT first spends <<compile_ms>> ms compiling, and its code then takes
      <<native_ns>> ns for each.
    ask: Beyond how many executed instructions is LLJIT the faster? Within 2% will do.
    kind: number
    unit: instructions
    tolerance: 0.02
    key:
      crossover:
        compile_ms: <<compile_ms>>
        interpreted_ns: <<interpreted_ns>>
        native_ns: <<native_ns>>
    hints:
      - Write each engine's total time for I instructions, and set the two equal.
      - A millisecond is a million nanoseconds.
    misconceptions:
      - id: native-is-free
        idea: compiled code takes no time
        truth: Each instruction saves only the difference between the two speeds.
        answer:
          crossover: { compile_ms: <<compile_ms>>, interpreted_ns: <<interpreted_ns>>, native_ns: 0 }
      - id: wrong-unit
        idea: a millisecond is a thousand nanoseconds
        truth: That is a microsecond. A millisecond is a million.
        answer:
          crossover:
            compile_ms: <<compile_ms>>e-3
            interpreted_ns: <<interpreted_ns>>
            native_ns: <<native_ns>>
    explanation: >-
      The JIT has to win its <<compile_ms>> ms back at <<interpreted_ns>> - <<native_ns>> ns an
      instruction (Proposition 10.8.12).

  - id: interp-intrinsics
    tags: [interpreter]
    text: >-
      The interpreter can lower `llvm.ctpop` and cannot lower `llvm.abs`. Each of `bits(7)`,
      `size(7)`, `gap(7)`, `guarded(<<signed>>)` and `twice(7)` is run in a process of its own.
    modules:
      - name: m
        ir: |
          define i64 @bits(i64 %x) {
            %r = call i64 @llvm.ctpop.i64(i64 %x)
            ret i64 %r
          }
          define i64 @size(i64 %x) {
            %r = call i64 @llvm.abs.i64(i64 %x, i1 false)
            ret i64 %r
          }
          define i64 @gap(i64 %x) {
            %r = call i64 @size(i64 %x)
            ret i64 %r
          }
          define i64 @guarded(i64 %x) {
            %negative = icmp slt i64 %x, 0
            br i1 %negative, label %flip, label %keep
          flip:
            %r = call i64 @llvm.abs.i64(i64 %x, i1 false)
            ret i64 %r
          keep:
            ret i64 %x
          }
          define i64 @twice(i64 %x) {
            %r = add i64 %x, %x
            ret i64 %r
          }
    calls: [bits(7), size(7), gap(7), guarded(<<signed>>), twice(7)]
    ask: Which of the five functions return a result under the interpreter?
    kind: set
    key: { runs-on: interpreter }
    options:
      - { name: bits, reason: "`llvm.ctpop` is lowered to plain instructions." }
      - { name: size, reason: It executes `llvm.abs`. }
      - { name: gap, reason: "It calls `size`, which executes `llvm.abs`." }
      - { name: guarded, reason: It executes `llvm.abs` only when `%x` is negative. }
      - { name: twice, reason: "It executes no intrinsic, whatever else its module holds." }
    hints:
      - The interpreter looks at an instruction only when it comes to execute it.
    misconceptions:
      - id: checks-up-front
        idea: the interpreter refuses a module that uses an intrinsic it lacks
        truth: It checks nothing in advance. That is the job of Lab 10.3's `runInterpreter`.
        answer: { given: none }
      - id: like-a-jit
        idea: the interpreter can run whatever a JIT can
        truth: Only a JIT has the code generator, which knows every intrinsic.
        answer: { runs-on: lljit }
    explanation: >-
      The interpreter aborts the whole process, with no error to catch, at the moment when it
      executes an intrinsic that it cannot lower.

  - id: mcjit-status
    tags: [mcjit]
    ask: Where does MCJIT stand in today's LLVM?
    kind: choice
    key: { given: c }
    options:
      - name: a
        text: It has been removed, and `EngineBuilder` now builds an LLJIT.
        reason: "`lli -jit-kind=mcjit` still runs it, and so does `course jit --engine mcjit`."
      - name: b
        text: It is the layer of ORC that turns IR into machine code.
        reason: That is `IRCompileLayer`. ORC is not built on MCJIT.
      - name: c
        text: It still works, but ORC supersedes it and gets the new features.
      - name: d
        text: It is the engine to choose for lazy or concurrent compilation.
        reason: It compiles whole modules, one at a time. Laziness and concurrency are ORC's.
    hints:
      - It is called the legacy JIT, and yet the lesson measures it.
    explanation: Keep MCJIT for code that already uses it, and start new code on LLJIT.

  - id: mcjit-compile-set
    tags: [mcjit]
    text: >-
      Three modules are added to MCJIT. The host calls `getFunctionAddress("<<entry>>")`, and then
      the function.
    modules:
      - name: m1
        ir: |
          declare i64 @scan()
          declare i64 @render()
          define i64 @parse() { ret i64 1 }
          define i64 @retry() {
            %r = call i64 @scan()
            ret i64 %r
          }
      - name: m2
        ir: |
          define i64 @scan() { ret i64 2 }
          define i64 @peek() { ret i64 3 }
      - name: m3
        ir: |
          declare i64 @peek()
          define i64 @render() {
            %r = call i64 @peek()
            ret i64 %r
          }
          define i64 @clear() { ret i64 4 }
    calls: [<<entry>>()]
    ask: Which functions does MCJIT compile?
    kind: set
    key: { compiled-by: mcjit }
    hints:
      - MCJIT compiles a module whole or not at all.
      - Which symbols does the machine code of that module need? A declaration alone needs none.
    misconceptions:
      - &only-what-ran
        id: only-what-ran
        idea: only the functions that run are compiled
        truth: That is LLLazyJIT. An eager engine compiles whole modules, before any call.
        answer: { compiled-by: lazy }
      - &everything
        id: everything
        idea: every module that was added is compiled
        truth: A module is compiled only when a lookup, or compiled code, needs a symbol of it.
        answer: { given: all }
    explanation: >-
      MCJIT compiles the whole module that defines `<<entry>>`, and then each module that the
      machine code refers to, even from a function that never runs (Algorithm 10.8.3).

  - id: lljit-compile-set
    tags: [lljit]
    text: Four modules are added to LLJIT. The host looks up `layout`, and calls `layout(<<width>>)`.
    modules:
      - name: m1
        ir: |
          declare i64 @wrap(i64)
          declare i64 @trace(i64)
          define i64 @layout(i64 %x) {
            %wide = icmp sgt i64 %x, 20
            br i1 %wide, label %long, label %short
          long:
            %r = call i64 @wrap(i64 %x)
            ret i64 %r
          short:
            ret i64 %x
          }
      - name: m2
        ir: |
          declare i64 @split(i64)
          define i64 @wrap(i64 %x) { ret i64 20 }
          define i64 @hyphen(i64 %x) {
            %r = call i64 @split(i64 %x)
            ret i64 %r
          }
      - name: m3
        ir: |
          define i64 @split(i64 %x) { ret i64 2 }
      - name: m4
        ir: |
          define i64 @trace(i64 %x) { ret i64 0 }
    calls: [layout(<<width>>)]
    ask: Which functions does LLJIT compile?
    kind: set
    key: { compiled-by: lljit }
    options:
      - { name: layout, reason: It is the function that is looked up. }
      - { name: wrap, reason: "`layout` refers to it, whichever branch is taken." }
      - { name: hyphen, reason: It shares `m2` with `wrap`. }
      - { name: split, reason: "`hyphen` refers to it, though `hyphen` never runs." }
      - { name: trace, reason: "`m1` declares it, but no instruction uses it." }
    hints:
      - All the compiling happens in the lookup, so the argument cannot matter.
      - Follow references from whole modules, and not only from the functions that run.
    misconceptions: [*only-what-ran, *everything]
    explanation: >-
      The lookup compiles `m1`. Linking it needs `m2`, and linking that needs `m3`
      (Algorithm 10.8.5).

  - id: llvm-where-addlazy
    tags: [lljit, lazyjit]
    text: Find `class LLLazyJIT` in `llvm/ExecutionEngine/Orc/LLJIT.h`.
    ask: >-
      Which method adds a module lazily, and which JITDylib does its one-argument overload add the
      module to?
    kind: choice
    key: { given: b }
    options:
      - name: a
        text: "`addIRModule`, to the main JITDylib"
        reason: LLLazyJIT inherits that method from LLJIT, and it stays eager.
      - name: b
        text: "`addLazyIRModule`, to the main JITDylib"
      - name: c
        text: "`addLazyIRModule`, to a new JITDylib for each module"
        reason: Only `createJITDylib` gives you another dylib to add to.
      - name: d
        text: "`setPartitionFunction`, to the process's own JITDylib"
        reason: That method chooses how much is compiled at once. It adds nothing.
    hints:
      - The overload is defined in the header, and its body is one line.
    explanation: Its whole body is `return addLazyIRModule(*Main, std::move(M));`.

  - id: lazy-order
    tags: [lazyjit]
    text: This module is added to LLLazyJIT. The host looks up `plan`, and calls `plan(<<depth>>)`.
    modules:
      - name: m
        ir: |
          define i64 @cost(i64 %x) { ret i64 %x }
          define i64 @prune(i64 %x) { ret i64 10 }
          define i64 @expand(i64 %x) {
            %r = call i64 @cost(i64 %x)
            ret i64 %r
          }
          define i64 @choose(i64 %x) {
            %deep = icmp sgt i64 %x, 10
            br i1 %deep, label %cut, label %grow
          cut:
            %a = call i64 @prune(i64 %x)
            ret i64 %a
          grow:
            %b = call i64 @expand(i64 %x)
            ret i64 %b
          }
          define i64 @plan(i64 %x) {
            %a = call i64 @choose(i64 %x)
            %b = call i64 @cost(i64 %a)
            ret i64 %b
          }
    calls: [plan(<<depth>>)]
    ask: Which functions does LLLazyJIT compile, in order?
    kind: order
    key: { compiled-by: lazy }
    options:
      - { name: plan, reason: "The host calls it, before anything else runs." }
      - { name: choose, reason: It is the first function that `plan` calls. }
      - { name: prune, reason: "`choose` calls it only when `%x` is over 10." }
      - { name: expand, reason: "`choose` calls it only when `%x` is 10 or less." }
      - { name: cost, reason: "It is compiled at its first call, and never again." }
    hints:
      - Run the program by hand, and note each function as it is first entered.
    misconceptions:
      - id: whole-module
        idea: the first call compiles the whole module, from the top down
        truth: That is LLJIT, or `compileWholeModule`. By default each function has its own stub.
        answer: { compiled-by: mcjit }
    explanation: >-
      An external function is compiled when its stub is first called, so the order is that of the
      first calls (Theorem 10.8.10).

  - id: lazy-internal
    tags: [lazyjit]
    text: >-
      This module is added to LLLazyJIT. The host looks up `report`, and calls `report(<<level>>)`.
      Note which functions are `internal`.
    modules:
      - name: m
        ir: |
          define i64 @report(i64 %x) {
            %fatal = icmp sgt i64 %x, 99
            br i1 %fatal, label %stop, label %go
          stop:
            %a = call i64 @panic(i64 %x)
            ret i64 %a
          go:
            %b = call i64 @note(i64 %x)
            ret i64 %b
          }
          define internal i64 @panic(i64 %x) {
            %a = call i64 @dump(i64 %x)
            %b = call i64 @halt(i64 %a)
            ret i64 %b
          }
          define internal i64 @dump(i64 %x) { ret i64 %x }
          define internal i64 @spare(i64 %x) { ret i64 %x }
          define i64 @halt(i64 %x) { ret i64 1 }
          define i64 @note(i64 %x) { ret i64 0 }
    calls: [report(<<level>>)]
    ask: Which functions does LLLazyJIT really compile? Theorem 10.8.10 does not hold here.
    kind: set
    key: { compiled-by: lazy }
    options:
      - { name: report, reason: The host calls it. }
      - { name: panic, reason: "It has no stub, so linking `report` needs its body." }
      - { name: dump, reason: "It has no stub, so linking `panic` needs its body." }
      - { name: spare, reason: Nothing that is compiled mentions it. }
      - { name: halt, reason: "It is external, so `panic` links to its stub, which is never called." }
      - { name: note, reason: "It is external, and its stub is called." }
    hints:
      - The theorem's proof assumes that every call goes through a stub. Which functions get one?
      - A caller cannot be linked without an address for each function that it mentions.
    misconceptions:
      - id: theorem-for-all
        idea: a function is compiled if and only if it is called
        truth: That holds only for functions that are not `internal` or `private`.
        answer: { given: "report, note" }
      - id: whole-module
        idea: one internal function makes the whole module eager
        truth: Only the internal functions that compiled code mentions come along with it.
        answer: { given: all }
    explanation: >-
      A local function gets no stub. It is compiled when code that mentions it is linked, whether
      or not it is ever called.

  - id: cmake-rtti
    tags: [cmake-llvm]
    text: >-
      For the LLVM installed here, `llvm-config --has-rtti` prints `<<rtti>>`. A client is compiled
      with RTTI, as C++ is by default, and derives a class from `llvm::ObjectCache`.
    ask: What happens?
    kind: choice
    key: { llvm-config: [--has-rtti] }
    options:
      - name: a
        text: It does not compile, because LLVM's headers check the setting.
        reason: The headers check nothing. A mismatch shows only when the program is linked.
      - name: b
        text: It does not link, for lack of `typeinfo for llvm::ObjectCache`.
        when: "NO"
        reason: That needs an LLVM that was built without RTTI.
      - name: c
        text: It links, and crashes at the first virtual call.
        reason: A vtable has the same layout with RTTI and without.
      - name: d
        text: It builds and runs.
        when: "YES"
        reason: That needs an LLVM that was built with RTTI.
    hints:
      - A derived class's type information points at its base's. Who would define the base's?
    explanation: >-
      The client needs the base class's type information, which only an LLVM with RTTI defines.
      Builds of LLVM differ, so read `LLVM_ENABLE_RTTI` and follow it (Proposition 10.8.11).

  - id: cxxflags-std
    tags: [cmake-llvm]
    text: Among the flags that `llvm-config --cxxflags` prints here is `<<llvm_std>>`.
    code: clang++ -std=<<standard>> $(llvm-config --cxxflags) -c jit.cpp
    ask: Which C++ standard does this command compile `jit.cpp` as?
    kind: choice
    key: { llvm-config: [--cxxflags] }
    options:
      - { name: a, text: C++17, aliases: ["17", -std=c++17], when: -std=c++17 }
      - { name: b, text: C++20, aliases: ["20", -std=c++20], when: -std=c++20 }
      - { name: c, text: C++23, aliases: ["23", -std=c++23], when: -std=c++23 }
      - name: d
        text: None, because two `-std` flags are an error.
        reason: The compiler takes them without a word.
    hints:
      - Write the command out as the shell expands it.
    misconceptions:
      - id: own-flag-wins
        idea: the first `-std`, or the newest, wins
        truth: The last one does.
        answer: { given: <<standard>> }
    explanation: The last `-std` on the line wins, so put your own after `llvm-config`'s flags.

  - id: cmake-closure
    tags: [cmake-llvm]
    text: These are some of LLVM's static libraries, each with those that it requires directly.
    code: |
      AsmParser        BinaryFormat, Core, Support, TargetParser
      BinaryFormat     Support, TargetParser
      BitReader        BitstreamReader, Core, Support, TargetParser
      BitstreamReader  Support
      Core             BinaryFormat, Demangle, Remarks, Support, TargetParser
      Demangle
      Remarks          BitstreamReader, Support
      Support          Demangle
      TargetParser     Support
    ask: Which of them does `llvm-config --link-static --libs <<component>>` list?
    kind: set
    key: { llvm-config: [--link-static, --libs, <<component>>] }
    options:
      - { name: AsmParser, aliases: [LLVMAsmParser], when: -lLLVMAsmParser }
      - { name: BinaryFormat, aliases: [LLVMBinaryFormat], when: -lLLVMBinaryFormat }
      - { name: BitReader, aliases: [LLVMBitReader], when: -lLLVMBitReader }
      - { name: BitstreamReader, aliases: [LLVMBitstreamReader], when: -lLLVMBitstreamReader }
      - { name: Core, aliases: [LLVMCore], when: -lLLVMCore }
      - { name: Demangle, aliases: [LLVMDemangle], when: -lLLVMDemangle }
      - { name: Remarks, aliases: [LLVMRemarks], when: -lLLVMRemarks }
      - { name: Support, aliases: [LLVMSupport], when: -lLLVMSupport }
      - { name: TargetParser, aliases: [LLVMTargetParser], when: -lLLVMTargetParser }
    hints:
      - Start with the component's own library, and keep following the requirements.
    misconceptions:
      - id: no-closure
        idea: a static library brings its own requirements with it
        truth: It is only an archive of objects, so the link line must name all that it needs.
        answer: { given: <<component>> }
    explanation: >-
      A complete link line has the component's closure: its own library, and every one that can be
      reached from it (Definition 10.8.7).
