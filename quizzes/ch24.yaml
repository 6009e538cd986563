# The quiz for Lab 24.2. docs/quiz.md describes this format.
version: 1
title: Quiz 24

values:
  in_main: { between: [10, 39] }
  in_first: { between: [40, 69] }
  in_second: { between: [70, 99] }
  callee:
    - { name: step, line: "declare i64 @step()", shared: <<in_first>>, oldest: fails }
    - { name: ticks, line: "declare i64 @ticks()", shared: <<in_main>>, oldest: <<in_main>> }
    - { name: step, line: "define i64 @step() { ret i64 <<in_second>> }", shared: <<in_second>>, oldest: <<in_first>> }
  entry:
    - { name: ticks, linked: <<in_main>> }
    - { name: pebble_main, linked: <<in_second>> }
  later:
    - { entry: pebble_main, helper: twice }
    - { entry: line2, helper: step }
    - { entry: line2, helper: twice }
  spare: ["declare i64 @spare()", "define i64 @spare() { ret i64 0 }"]
  extra: ["declare i64 @extra()", "define internal i64 @extra() { ret i64 0 }"]
  again: ["declare i64 @idle()", "define i64 @idle() { ret i64 0 }"]
  amount: [3, 8, 30, 75]
  linkage:
    - { word: internal, rule: "`discount` is `internal`, so it has no stub, and is compiled with `price`, which mentions it." }
    - { word: dso_local, rule: "Every function here is external, so only those that run are counted." }
  kept:
    - { area: noinline, border: nounwind }
    - { area: nounwind, border: noinline }
    - { area: noinline, border: noinline }
    - { area: nounwind, border: nounwind }
  linker:
    - { name: LLJIT, engine: lljit }
    - { name: LLLazyJIT, engine: lazy }
  detour: [plain, broken]
  ownership:
    - { one: "ThreadSafeModule Both(std::move(M), std::move(Ctx));", two: "return refusal();", key: a, naive: a }
    - { one: "auto Context = std::move(Ctx);", two: "auto Module = std::move(M); return refusal();", key: a, naive: a }
    - { one: "auto Module = std::move(M);", two: "auto Context = std::move(Ctx); return refusal();", key: b, naive: a }
    - { one: "Ctx.reset();", two: "return refusal();", key: b, naive: a }
    - { one: "ThreadSafeModule Both(std::move(M), std::move(Ctx));", two: "if (!M->getFunction(Entry)) return refusal();", key: c, naive: c }
  capture:
    - { how: "[&Opts]", owner: "Opts", key: b }
    - { how: "[Opts]", owner: "Opts", key: a }
    - { how: "[Raw = Made.get()]", owner: "Raw->OwnOptions", key: a }
    - { how: "[&Made]", owner: "Made->OwnOptions", key: b }
  forgetting:
    - { mode: eager, action: "removes the run's dylib with `removeJITDylib`", key: a, naive: a }
    - { mode: lazy, action: "removes the run's dylib with `removeJITDylib`", key: c, naive: a }
    - { mode: lazy, action: "calls `clear` on the run's dylib, and on no other", key: b, naive: a }
    - { mode: lazy, action: "calls `clear` on the run's dylib and on its twin, `.impl`", key: a, naive: a }
  hot:
    - { calls: "A loop in `pebble_main` calls `f` 5 times.", key: a, naive: a }
    - { calls: "A loop in `pebble_main` calls `f` 500 times.", key: b, naive: b }
    - { calls: "`pebble_main` calls `f` once, and `f` calls itself 500 times.", key: a, naive: b }
  orphan:
    - { linkage: internal, last: report, externals: 2 }
    - { linkage: dso_local, last: orphan, externals: 3 }

questions:
  - id: run-dylib
    tags: [dylibs]
    text: >-
      The first module is in the main dylib. Each of the two runs gets a dylib of its own, with main
      in its link order, and calls its `pebble_main` on LLJIT.
    modules:
      - &main
        name: main
        ir: |
          define i64 @ticks() { ret i64 <<in_main>> }
      - &run1
        name: run1
        ir: |
          define i64 @step() { ret i64 <<in_first>> }
          define i64 @pebble_main() { ret i64 0 }
      - name: run2
        ir: |
          <<callee.line>>
          define i64 @pebble_main() {
            %r = call i64 @<<callee.name>>()
            ret i64 %r
          }
    own_dylibs: true
    calls: [pebble_main(), pebble_main()]
    ask: What does the second run return? Answer `fails` if it gives an error.
    kind: choice
    key: { returned-by: lljit }
    options:
      - { name: "<<in_main>>" }
      - { name: "<<in_first>>" }
      - { name: "<<in_second>>" }
      - { name: fails, aliases: [fail, error] }
    hints:
      - A reference is looked for in its own dylib, and then along that dylib's link order.
    misconceptions:
      - id: runs-see-each-other
        idea: a run can call what an earlier run defined
        truth: An earlier run's dylib is not in the link order of a later one.
        answer: { given: "<<callee.shared>>" }
      - id: first-definition-stays
        idea: a name keeps the first definition that the session saw
        truth: Each dylib has its own table of names, and looks there first.
        answer: { given: "<<callee.oldest>>" }
    explanation: A run sees its own definitions and main's, and none of another run's.

  - id: one-dylib
    tags: [dylibs]
    text: >-
      A session skips R2, and adds both modules to the main dylib of one LLJIT. It then looks up and
      calls `<<later.entry>>`.
    modules:
      - *run1
      - name: run2
        ir: |
          define i64 @<<later.helper>>() { ret i64 0 }
          define i64 @<<later.entry>>() { ret i64 <<in_second>> }
    calls: [<<later.entry>>()]
    ask: What does that call return? Answer `fails` if any step gives an error.
    kind: choice
    key: { returned-by: lljit }
    options:
      - { name: "0" }
      - { name: "<<in_second>>" }
      - { name: fails, aliases: [fail, error] }
    hints:
      - Compare all the names that the two modules define, and not only their entries.
    misconceptions:
      - id: redefines
        idea: a later module's definition replaces an earlier one
        truth: A dylib refuses a whole module if any of its external names is taken.
        answer: { given: "<<in_second>>" }
    explanation: Modules can share a dylib only while no external name repeats. That is why each run gets its own.

  - id: entry-lookup
    tags: [dylibs]
    text: >-
      The first module is in the main dylib. The second is in the run's own, which has main in its
      link order. The session calls `lookup(RunDylib, "<<entry.name>>")`, and then the function.
    modules:
      - *main
      - name: run
        ir: |
          define i64 @pebble_main() { ret i64 <<in_second>> }
    own_dylibs: true
    calls: [<<entry.name>>()]
    ask: What does the run return? Answer `fails` if it gives an error.
    kind: choice
    key: { returned-by: lljit }
    options:
      - { name: "<<in_main>>" }
      - { name: "<<in_second>>" }
      - { name: fails, aliases: [fail, error] }
    hints:
      - A link order is for the references in a dylib's code.
    misconceptions:
      - id: lookup-follows-links
        idea: "`LLJIT::lookup` searches the dylib's link order"
        truth: It searches only the dylib that it is given.
        answer: { given: "<<entry.linked>>" }
    explanation: "`LLJIT::lookup` finds only what that very dylib defines, which is what R5 wants of an entry."

  - id: eager-count
    tags: [count]
    text: >-
      The first module is in the main dylib. An eager session makes two runs, each in its own dylib,
      and calls each `pebble_main`.
    modules:
      - *main
      - name: run1
        ir: |
          <<spare>>
          <<extra>>
          define i64 @pebble_main() { ret i64 1 }
      - name: run2
        ir: |
          <<again>>
          define i64 @used() { ret i64 2 }
          define i64 @pebble_main() {
            %r = call i64 @used()
            ret i64 %r
          }
    own_dylibs: true
    calls: [pebble_main(), pebble_main()]
    ask: What is `compiledFunctions()` afterwards?
    kind: number
    key: { compiled-by: lljit }
    hints:
      - The count is of function bodies, and belongs to the session.
    misconceptions:
      - id: counts-calls
        idea: an eager session counts the functions that ran
        truth: Its lookup sends the whole module through the transform layer.
        answer: { compiled-by: lazy }
      - id: counts-modules
        idea: the count goes up by one for each module
        truth: It goes up by one for each body in the module.
        answer: { given: "2" }
    explanation: Each `define` of both runs counts, called or not. A `declare` has no body.

  - id: lazy-count
    tags: [count]
    text: A lazy session runs this module, unoptimized. `dso_local` changes nothing here.
    modules:
      - name: run
        ir: |
          define i64 @pebble_main() {
            %r = call i64 @price(i64 <<amount>>)
            ret i64 %r
          }
          define i64 @price(i64 %n) {
            %bulk = icmp sgt i64 %n, 20
            br i1 %bulk, label %many, label %few
          many:
            %a = call i64 @discount(i64 %n)
            ret i64 %a
          few:
            ret i64 %n
          }
          define <<linkage.word>> i64 @discount(i64 %n) {
            %a = call i64 @round_down(i64 %n)
            ret i64 %a
          }
          define i64 @round_down(i64 %n) { ret i64 20 }
          define i64 @refund(i64 %n) { ret i64 0 }
    calls: [pebble_main()]
    ask: What is `compiledFunctions()` afterwards?
    kind: number
    key: { compiled-by: lazy }
    hints:
      - Which functions get a stub?
    misconceptions:
      - id: counts-at-add
        idea: a lazy session counts every body that it is given
        truth: A body counts only when it passes through the transform layer.
        answer: { compiled-by: lljit }
    explanation: >-
      An external function is compiled at its first call. <<linkage.rule>>

  - id: optimized-trace
    tags: [count]
    text: The driver optimizes this module at `-O2`, and a lazy session then runs it.
    modules:
      - name: run
        ir: |
          @log = global i64 0
          define void @area() <<kept.area>> {
            store volatile i64 1, ptr @log
            ret void
          }
          define void @border() <<kept.border>> {
            store volatile i64 2, ptr @log
            ret void
          }
          define i64 @pebble_main() {
            call void @area()
            call void @border()
            ret i64 0
          }
    passes: default<O2>
    calls: [pebble_main()]
    ask: Which functions does the trace name?
    kind: set
    key: { compiled-by: lazy }
    hints:
      - The optimizer inlines a small function, unless it is `noinline`.
    misconceptions:
      - id: source-decides
        idea: the calls in the source decide what is compiled, at every level
        truth: The JIT sees only the optimized module, and an inlined call goes through no stub.
        answer: { compiled-by: lazy }
        passes: ""
    explanation: A function whose every call was inlined is never called, and so never compiled.

  - id: missing-symbol
    tags: [errors]
    text: >-
      Nothing defines `absent`. Each of `plain()`, `caller()` and `broken()` is the entry of a run of
      this module on <<linker.name>>, in a process of its own.
    modules:
      - name: run
        ir: |
          declare i64 @absent()
          define i64 @plain() { ret i64 1 }
          define i64 @caller() {
            %r = call i64 @<<detour>>()
            ret i64 %r
          }
          define i64 @broken() {
            %r = call i64 @absent()
            ret i64 %r
          }
    calls: [plain(), caller(), broken()]
    ask: Which of the three return a result?
    kind: set
    key: { runs-on: <<linker.engine>> }
    hints:
      - How much is linked before the entry starts?
    misconceptions:
      - id: fails-when-reached
        idea: a missing symbol matters only to the code that reaches it
        truth: That is so when lazy. An eager lookup links the whole module first.
        answer: { runs-on: lazy }
      - id: fails-up-front
        idea: a missing symbol always fails the whole module
        truth: That is so when eager. A lazy JIT links each function at its first call.
        answer: { runs-on: lljit }
    explanation: LLJIT links the module at the lookup. LLLazyJIT links a function when it is first called.

  - id: context-order
    tags: [ownership]
    text: "`run` has the parameters `std::unique_ptr<Module> M` and `std::unique_ptr<LLVMContext> Ctx`. It starts so:"
    code: |
      <<ownership.one>>
      <<ownership.two>>
    ask: What happens?
    kind: choice
    key: { given: <<ownership.key>> }
    options:
      - { name: a, text: "It returns, and the module and the context are each freed once." }
      - { name: b, text: "The context dies first and takes the module along, which is then destroyed again." }
      - { name: c, text: It follows a null pointer. }
      - { name: d, text: "It returns, and the module leaks.", reason: Something owns the module at every moment. }
    hints:
      - Local variables die in the reverse of their order. What does a `unique_ptr` hold after a move?
    misconceptions:
      - id: any-order
        idea: a module and its context may be destroyed in any order
        truth: A context deletes the modules that are still in it, so each must go before it.
        answer: { given: <<ownership.naive>> }
    explanation: >-
      The module must die before its context. A `ThreadSafeModule` sees to that, and leaves `M` and
      `Ctx` null.

  - id: transform-capture
    tags: [ownership]
    text: >-
      `create(const Options &Opts)` makes the session in a local `unique_ptr` called `Made`, copies
      `Opts` to its `OwnOptions`, installs this transform, and returns the session. The caller's
      `Options` were a temporary.
    code: |
      Layer.setTransform(<<capture.how>>(ThreadSafeModule TSM, auto &) {
        if (<<capture.owner>>.Trace) trace(TSM);
        return TSM;
      });
    ask: What happens at the first `run`?
    kind: choice
    key: { given: <<capture.key>> }
    options:
      - { name: a, text: The transform reads the option as it was given. }
      - { name: b, text: The transform reads memory that is no longer alive. }
      - { name: c, text: "Nothing, because the transform has already run in `create`.", reason: It runs when a module is compiled. }
    hints:
      - What does the capture refer to, and when does that die?
    misconceptions:
      - id: captures-live-on
        idea: a lambda keeps alive whatever it captures
        truth: A capture by reference keeps nothing alive.
        answer: { given: a }
    explanation: The transform outlives `create`, so it may hold only copies, or pointers into the session.

  - id: forget
    tags: [stretch]
    text: To free each run's code, a session in <<forgetting.mode>> mode <<forgetting.action>>.
    ask: What happens over many runs?
    kind: choice
    key: { given: <<forgetting.key>> }
    options:
      - { name: a, text: "Each run works, and its function bodies are freed." }
      - { name: b, text: "Each run works, and its function bodies stay in memory." }
      - { name: c, text: A later run fails. }
    hints:
      - In lazy mode the run's dylib holds only the stubs.
    misconceptions:
      - id: one-dylib-for-a-run
        idea: all of a lazy run's code is in the dylib that it was added to
        truth: The bodies are in a twin, which the lazy layer remembers by the first dylib's address.
        answer: { given: <<forgetting.naive>> }
    explanation: >-
      An eager run's dylib can be removed. A lazy run has two dylibs: clear both, and remove neither.

  - id: reopt
    tags: [stretch]
    text: >-
      A `ReOptimizeLayer` compiles a function again at `-O2` once it has been called ten times, and
      nothing else rewrites the IR. <<hot.calls>>
    ask: Which code do the calls of `f` run?
    kind: choice
    key: { given: <<hot.key>> }
    options:
      - { name: a, text: All run the first tier. }
      - { name: b, text: "The first ten or so run the first tier, and the rest the optimized code." }
      - { name: c, text: All run the optimized code., reason: Nothing is optimized before it has been called. }
    hints:
      - The layer changes where a stub points. Which calls go through the stub?
    misconceptions:
      - id: recursion-uses-stub
        idea: a recursive call goes through the function's stub
        truth: The layer renames the body, and the body's own calls follow the new name.
        answer: { given: <<hot.naive>> }
    explanation: Only a call through the stub, after the tenth, can reach the new code.

  - id: speculate
    tags: [stretch]
    text: >-
      A lazy session runs this module. Its thread then compiles every body that is not local.
      `dso_local` changes nothing here.
    modules:
      - name: run
        ir: |
          define i64 @pebble_main() { ret i64 0 }
          define i64 @report() {
            %r = call i64 @format()
            ret i64 %r
          }
          define internal i64 @format() { ret i64 1 }
          define <<orphan.linkage>> i64 @orphan() { ret i64 2 }
    calls: [pebble_main()]
    ahead: [report(), <<orphan.last>>()]
    ask: What is `compiledFunctions()` once that thread is done?
    kind: number
    key: { compiled-by: lazy }
    hints:
      - A local function is compiled only with something that mentions it.
    misconceptions:
      - id: locals-never
        idea: speculation compiles no local function
        truth: One that a compiled body mentions is needed to link that body.
        answer: { given: "<<orphan.externals>>" }
      - id: only-what-ran
        idea: the count has only what the run itself compiled
        truth: Every body that passes through the transform layer counts, on any thread.
        answer: { compiled-by: lazy }
        calls: [pebble_main()]
    explanation: Each external body counts, and each local one that those mention.
