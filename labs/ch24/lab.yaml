# docs/writing-a-lab.md describes each key. Steps are described in README.md.
version: 1
id: "24"
aliases: ["24.2"]
title: Lab 24.2, pebble-jit
code: pebble-jit
labels: [ch24, star]
seed: 1

build:
  compiler: clang++
  flags: [-std=c++23, -fno-exceptions]
  programs: [pebble-jit]
  precompile:
    - headers: [llvm/ExecutionEngine/Orc/LLJIT.h, pebblejit/JIT.h, cmath]
      warm_up: [harness/WarmUp.h, harness/WarmUpSession.h]
    - headers: [llvm/ExecutionEngine/Orc/LLJIT.h]
      warm_up: [harness/WarmUp.h]
    - headers: [llvm/ExecutionEngine/Orc/Core.h]
    - headers: [llvm/IR/Module.h]

requirements:
  - { id: R1, points: 15, title: runtime symbols }
  - { id: R2, points: 20, title: many modules }
  - { id: R3, points: 25, title: eager and lazy }
  - { id: R4, points: 20, title: counting and tracing }
  - { id: R5, points: 20, title: errors and traps }

milestones: [Eager, Counting, Lazy, REPL]

modes:
  - { name: eager -O0, flags: [-O0] }
  - { name: eager -O1, flags: [-O1] }
  - { name: eager -O2, flags: [-O2] }
  - { name: lazy -O0, flags: [--lazy, -O0], milestone: 3 }
  - { name: lazy -O1, flags: [--lazy, -O1], milestone: 3 }
  - { name: lazy -O2, flags: [--lazy, -O2], milestone: 3 }

stderr:
  # The driver writes these two, perhaps after a line that the session has left unfinished.
  - name: count
    line: '.*pebble-jit: compiled (\d+) function\(s\)'
  - name: trap
    line: '.*pebble: trap: (.*)'
  - name: trace
    # The lazy JIT renames a local function, and a session may or may not undo that.
    line: 'pebble-jit: compiled (?:__orc_lcl\.(\S+)\.\d+|(\S+))'
    # ORC's own, which it compiles for a session that calls deinitialize.
    except: '__lljit.*|atexit|__cxa_atexit'
    wording:
      extra: should not have been compiled
      missing: should have been compiled

# Left out where a student's stderr is shown: prompts, and what the channels above report.
noise: 'pebble> |   \.\.\.> |pebble-jit: compiled (\S+|\d+ function\(s\))'

tests:
  - name: ch24.JIT.EagerRunsAndCompilesEverything
    about: An eager session compiles all four functions, called or not.
    requirements: [R3]
    milestone: 2
    cases:
      - run: session
        modes: [eager]
        steps: [create, run four.pbl => result 42, count => 4]

  - name: ch24.JIT.LazyCompilesOnlyWhatIsCalled
    about: A lazy session compiles only the two functions that are called.
    requirements: [R3, R4]
    cases:
      - run: session
        # Above -O0 the callee is inlined, which jit.pbl covers.
        modes: [lazy -O0]
        steps: [create, run four.pbl => result 42, count => 2]

  - name: ch24.JIT.ManyModulesInOneSession
    about: Modules that define the same names live side by side.
    requirements: [R2]
    milestone: 1
    cases:
      - run: session
        steps:
          - create
          - run ten.pbl => result 10
          - run twenty.pbl => result 20
          - run thirty.pbl => result 30

  - name: ch24.JIT.MissingEntryIsAnError
    about: run returns an error for an entry that the module lacks.
    requirements: [R5]
    milestone: 1
    cases:
      - run: session
        modes: [-O0]
        steps: [create, run four.pbl no_such_function => error, destroy]

  - name: jit.pbl
    about: pebble-jit prints, counts, traces and traps as the handout says.
    requirements: [R1, R3, R4, R5]
    milestone: 1
    cases:
      - run: pebble-jit jit.pbl
        modes: [eager -O0]
        requirements: [R1]
        expect: { stdout: ["42", "3.5"] }
      - run: pebble-jit --jit-stats jit.pbl
        modes: [eager]
        requirements: [R3, R4]
        milestone: 2
        expect: { stdout: ["42", "3.5"], stderr: { count: ["4"] } }
      - run: pebble-jit --jit-stats --jit-trace jit.pbl
        modes: [lazy -O0]
        requirements: [R3, R4]
        expect: { stdout: ["42", "3.5"], stderr: { count: ["2"], trace: [pebble_main, used] } }
      - run: pebble-jit --jit-stats --jit-trace jit.pbl
        modes: [lazy -O1, lazy -O2]
        requirements: [R3, R4]
        expect: { status: 0, stdout: ["42", "3.5"] }
        # What is left to compile depends on the optimizer.
        transcript: true
      - run: pebble-jit trap.pbl
        requirements: [R5]
        expect:
          status: 101
          stdout: ["5"]
          stderr: { trap: ["division by zero at trap.pbl:2:57"] }

  - name: repl.test
    about: The REPL evaluates each line of session.txt in one session.
    requirements: [R2]
    milestone: 4
    cases:
      - run: pebble-jit --repl
        stdin: session.txt

  - name: ch24.JIT.EveryRuntimeFunctionResolves
    about: Each runtime function and fmod is reached, also by a later session and a later run.
    requirements: [R1]
    milestone: 1
    cases:
      - run: session
        modes: [-O0]
        steps: [create, destroy, create, run slice.ll => result 0, run runtime.pbl => result 0]
        expect: { stdout: [sliced, "-9000000000", "0.125", "true", "false", pebble, "3.5"] }

  - name: ch24.JIT.EntryHasAnyName
    about: run calls the function that Entry names, and Entry need not end at a NUL.
    requirements: [R2]
    milestone: 1
    cases:
      - run: session
        modes: [-O0]
        steps:
          - create
          - run entries.ll main => result 2
          - run entries.ll Entry.with$an-unusual_and_rather_long_name => result 3

  - name: ch24.JIT.AnyResultIsReturned
    about: Every int64_t is a result, and none is an error.
    requirements: [R2]
    milestone: 1
    cases:
      - run: session
        modes: [-O0]
        steps:
          - create
          - run-constant 0 => result 0
          - run-constant -1 => result -1
          - run-constant 9223372036854775807 => result 9223372036854775807
          - run-constant -9223372036854775808 => result -9223372036854775808

  - name: ch24.JIT.ManyRunsInOneSession
    about: A session is as good after two dozen runs as after one.
    requirements: [R2]
    milestone: 1
    generate: many-runs

  - name: ch24.JIT.InternalFunctionsRunAndCount
    about: Internal and private functions run, and count like any other.
    requirements: [R2, R4]
    milestone: 2
    cases:
      - run: session
        modes: [-O0]
        steps: [create traced, run internal.ll => result 42, count => 3]
        expect: { stderr: { trace: [pebble_main, twice, step] }, any_order: [trace] }
      - run: session
        modes: [eager -O0]
        steps: [create, run unreferenced.ll => result 1, count => 2]

  - name: ch24.JIT.ModulesWithData
    about: Each run has its own variables. Data is not a body, and an address is not a call.
    requirements: [R3, R4]
    milestone: 2
    cases:
      - run: session
        modes: [eager -O0]
        steps: [create, run data.ll => result 122, count => 3, run data.ll => result 122]
      - run: session
        modes: [lazy -O0]
        steps: [create, run data.ll => result 122, count => 2, run data.ll => result 122]

  - name: ch24.JIT.OnlyEagerLinksUncalledCode
    about: >-
      A function that is never called mentions a symbol that nothing defines. An eager run fails to
      link it and returns the error. A lazy run never touches it.
    requirements: [R3]
    milestone: 1
    cases:
      - run: session
        modes: [eager -O0]
        steps: [create, run unlinkable.ll => error, run-constant 8 => result 8]
      - run: session
        modes: [lazy -O0]
        steps: [create, run unlinkable.ll => result 7]

  - name: ch24.JIT.CountsAccumulate
    about: The count starts at 0, and grows by what each run really compiles.
    requirements: [R4]
    milestone: 2
    cases:
      - run: session
        modes: [-O0]
        steps:
          - create
          - count => 0
          - run ten.pbl => result 10
          - count => 2
          - count => 2
          - run-constant 5 => result 5
          - run thirty.pbl => result 30
          - count => 5
      - run: session
        modes: [-O0]
        steps: [create, run four.pbl no_such_function => error, count => 0]
      - run: session
        modes: [eager -O0]
        steps: [create, run unlinkable.ll => error, count => 2]

  - name: ch24.JIT.SessionsAreIndependent
    about: Each session has its own count and options.
    requirements: [R4]
    milestone: 3
    cases:
      - run: session
        modes: [eager -O0]
        steps:
          - use A
          - create from-temporary
          - use B
          - create other-engine traced from-temporary
          - use A
          - run four.pbl => result 42
          - count => 4
          - use B
          - count => 0
          - use A
          - destroy
          - use B
          - run four.pbl => result 42
          - count => 2
        expect: { stderr: { trace: [pebble_main, used] } }
      - run: session
        modes: [lazy -O0]
        steps:
          - create traced
          - run four.pbl => result 42
          - destroy
          - create other-engine
          - run four.pbl => result 42
          - count => 4
        expect: { stderr: { trace: [pebble_main, used] } }

  - name: ch24.JIT.TraceOnlyWhenAsked
    about: With Trace, one line for each body goes to stderr. Without it, none does.
    requirements: [R4]
    milestone: 2
    cases:
      - run: pebble-jit --jit-trace four.pbl
        modes: [eager -O0]
        expect:
          status: 42
          stdout: []
          stderr: { trace: [used, unused, also_unused, pebble_main] }
      - run: pebble-jit ten.pbl
        modes: [-O0]
        expect: { status: 10, stdout: [], stderr: { trace: [] } }

  - name: ch24.JIT.SessionGoesOnAfterAnError
    about: A failed run spoils no later one, and an earlier run's entry is never found.
    requirements: [R5]
    milestone: 1
    cases:
      - run: session
        modes: [-O0]
        steps:
          - create
          - run ten.pbl no_such_function => error
          - run twenty.pbl => result 20
          - run declared.ll => error
          - run thirty.pbl => result 30
          - run entries.ll answer => error
          - destroy

  - name: ch24.JIT.GeneratedPrograms
    about: Programs made from the seed give the right results, counts and order.
    requirements: [R3, R4]
    milestone: 2
    generate: programs

# The first hint that fits a failure names its cause.
hints:
  - cause: not started
    when: [{ said: 'TODO\(ch24\)' }]
    brief: true
    help: >-
      Session::create is still the one in src/Stub.cpp. Read README.md, and begin with milestone 1.

  - cause: Stub.cpp is still there
    when: [{ build: '(?s)duplicate symbol: pebblejit::Session::create.*\bStub\.cpp' }]
    help: >-
      Every source below src/ is compiled, and the starter's also defines Session::create. Delete
      src/Stub.cpp.
  - cause: the runtime is defined twice
    when: [{ build: 'duplicate symbol: pebble_' }]
    help: >-
      The driver supplies the pebble_* functions. Include "pebble/runtime.h" and take their
      addresses, but do not define them.
  - cause: two files define the same thing
    when: [{ build: duplicate symbol }]
    help: >-
      Every source below src/ is compiled, a backup copy too: move the copy out of src/. If the
      definition is in a header, mark it inline.
  - cause: Session::create is not defined
    when: [{ build: 'undefined symbol: pebblejit::Session::create' }]
    help: >-
      Define it as pebblejit::Session::create(const Options &). A create of your own subclass is a
      different function.
  - cause: a runtime function is declared as C++
    when: [{ build: 'undefined symbol: .*pebble_\w+\(' }]
    help: Include "pebble/runtime.h", which declares them extern "C", and drop your declarations.
  - cause: something is declared and not defined
    when: [{ build: undefined symbol }]
    help: The linker names it. Define it in a .cpp file below src/.
  - cause: createJITDylib returns an Expected
    when: [{ build: '^.*error: .*Expected<(llvm::orc::)?JITDylib ?&>' }]
    help: >-
      Its type is Expected<JITDylib &>. Test it, return its takeError() as a pebble::Error if it is
      false, and reach the dylib through * or ->.
  - cause: lookup returns an Expected<ExecutorAddr>
    when:
      - { build: '^.*error: .*Expected<(llvm::orc::)?ExecutorAddr>' }
      - { build: '^.*error: .*getAddress.*ExecutorAddr' }
    help: >-
      LLJIT::lookup gives the address itself, not an ExecutorSymbolDef. Test it, and then call
      ->toPtr<int64_t (*)()>().
  - cause: TargetSelect.h is not included
    when: [{ build: '^.*error: .*InitializeNativeTarget' }]
    help: InitializeNativeTarget and its siblings are in "llvm/Support/TargetSelect.h".
  - cause: runtime.h is not included
    when: [{ build: '^.*error: .*(undeclared identifier .pebble_|pebble_\w+. was not declared)' }]
    help: The runtime's functions are declared in "pebble/runtime.h".
  - cause: there are two types named Error
    when:
      - { build: '^.*error: .*Error.{0,3} is ambiguous' }
      - { build: '^.*error: .*returned value of type .Error.' }
      - { build: '^.*error: .*llvm::Error.*pebble::Error|^.*error: .*pebble::Error.*llvm::Error' }
    help: >-
      ORC returns llvm::Error, and you return pebble::Error. Convert with
      std::unexpected(pebble::Error{llvm::toString(std::move(Err))}).
  - cause: this C++ library has no <format> or <print>
    when: [{ build: '^.*error: .?(format|print).? ?(file not found|: No such file)' }]
    help: Write to llvm::errs(), and join strings with + and std::to_string.
  - cause: exceptions are switched off
    when: [{ build: '^.*error: .*(exceptions|exception handling) disabled' }]
    help: LLVM is built without them. Return failures in std::expected.

  - cause: it hangs
    when: [{ ending: ran out of }]
    help: >-
      Replay the case under gdb and interrupt it. ORC waits for ever if a transform looks up a
      symbol of the unit that it holds, or if a ResourceTracker outlives its JIT.
  - cause: no target is initialized
    when: [{ said: no targets are registered }]
    help: >-
      Call llvm::InitializeNativeTarget() and llvm::InitializeNativeTargetAsmPrinter(), from
      "llvm/Support/TargetSelect.h", before you create the JIT.
  - cause: the asm printer is not initialized
    when: [{ said: Target does not support MC emission }]
    help: >-
      Call llvm::InitializeNativeTargetAsmPrinter() too, or LLVM cannot emit machine code. The lazy
      JIT finds that out inside a call, where it can only crash.
  - cause: main is not linked, or holds no runtime
    when: [{ said: 'Symbols not found: \[ [^\]]*pebble_print_int, pebble_print_newline' }]
    help: >-
      None of the runtime is within the module's reach (R1, R2). Define it in getMainJITDylib() with
      absoluteSymbols and the flag Exported, and call addToLinkOrder(Main) on every run's dylib.
      Searching the process cannot find it. In lazy mode the same mistake is a SIGSEGV.
    explains: [a runtime function is not published]
  - cause: a runtime function is not published
    when: [{ said: 'Symbols not found: \[ (pebble_(print|trap)|fmod)' }]
    help: >-
      `Symbols not found` below names it. Each session must publish all of pebble/runtime.h and
      fmod (R1). An eager lookup returns this as an error. A lazy call has no way to, so there it is
      a SIGSEGV.
  - cause: a run's symbols are defined already
    when: [{ said: '(?i)duplicate definition of symbol' }]
    help: >-
      Every module defines pebble_main, so every run needs a new JITDylib (R2), also after a run
      that failed. To free a finished run, clear its dylib: in lazy mode removeJITDylib makes a
      later run fail in this way.
  - cause: Entry is read past its end
    when: [{ said: 'beyond_the_view', expected: result }]
    help: >-
      A std::string_view need not end at a NUL, so Entry.data() is not a C string. Pass Entry
      itself, or std::string(Entry).
  - cause: the entry is not found
    when:
      - { actual: '^error.*Symbols not found: \[ pebble_main' }
      - { said: 'pebble-jit: error: .*Symbols not found: \[ pebble_main' }
    help: >-
      lookup(Name) searches only the main dylib. Look in this run's: lookup(Dylib, Entry) (R2).

  - cause: an error ends the process
    when:
      - { expected: ^error$, ending: exited|SIGABRT }
      - { said: 'cantFail|Cannot get value when an error exists' }
    help: >-
      lookup returns an Expected, which can hold an error. Test it before you use it, and return
      std::unexpected(pebble::Error{...}). cantFail and ExitOnError end the process (R5).
  - cause: the lazy JIT compiles what is not called
    when:
      - { test: OnlyEagerLinks, mode: lazy, said: defined_nowhere }
      - { test: 'LazyCompiles', actual: '^4$' }
      - { mode: lazy, stream: trace, actual: unused, amount: more, test: jit.pbl }
    help: >-
      Create an LLLazyJIT and add with addLazyIRModule. Its addIRModule is eager, and so is a
      partition of the whole module (R3).
    explains: [the count is too high, the trace is wrong]
  - cause: an ordinary run crashes
    when: [{ test: ManyModules, step: ^run, ending: crashed }]
    help: >-
      Replay the case under gdb and ask for a backtrace. The usual cause is a transform that
      captures a local of create by reference, as [&] does. Others are a JIT that was destroyed or
      moved from, and the use of M after std::move.
    explains: [a context is destroyed before its module, a crash]
  - cause: a context is destroyed before its module
    when:
      - { expected: ^error$, ending: SIGSEGV|SIGBUS }
      - { step: ^destroy, ending: crashed, test: MissingEntry|GoesOn }
    help: >-
      A module must die before its context (R5). Make ThreadSafeModule(std::move(M),
      std::move(Ctx)) the first line of run. If run returns while M is still its own, the two
      parameters may be destroyed in the wrong order. If Ctx is not in that pair, it dies when run
      returns, while ORC still holds the module. If all that is in order, look for a null pointer,
      such as getFunction gives for a missing name.
    explains: [a crash]
  - cause: a missing entry is not an error
    when: [{ step: no_such_function, actual: ^result }]
    help: >-
      Look up the name in Entry, and return std::unexpected(pebble::Error{...}) if that fails (R5).
      Any number is a valid result, so none can stand for an error.
    explains: [an earlier run is reached, the eager JIT leaves functions out]
  - cause: an earlier run is reached
    when:
      - { test: GoesOn, expected: ^error$, actual: ^result }
      - { test: ManyModules, actual: '^result (10|20)$' }
    help: >-
      Look the entry up anew at each run, and only in that run's dylib (R2, R5).
    explains: [the output is wrong, a result is changed, the count is too low, a wrong result]
  - cause: the wrong function runs
    when: [{ test: EntryHasAnyName, actual: . }]
    follows_others: true
    help: Call the function that Entry names. It is not always pebble_main (R2).
  - cause: a result is changed
    when: [{ test: AnyResult, actual: . }]
    help: >-
      Call the entry as int64_t (*)(), and return what it returns. Only lookup and add can fail.

  - cause: ORC's own functions are counted
    when: [{ amount: more, said: 'compiled __lljit' }]
    help: >-
      initialize and deinitialize make ORC compile helpers of its own, in a module named
      __standard_lib. Pebble needs neither call. If you keep them, skip that module (R4).
    explains: [the count is too high, the trace is wrong]
  - cause: nothing is counted
    when: [{ step: ^count, actual: ^0$ }, { stream: count, actual: ^0$ }]
    help: >-
      Count the bodies in a transform, installed with getIRTransformLayer().setTransform (R4). It
      must add to the session's own counter: capture `this`, or a pointer to it.
    explains: [the trace is wrong, the count is too low]
  - cause: the trace goes to stdout
    when: [{ stream: stdout, actual: 'pebble-jit: compiled' }]
    help: Write it to stderr, with llvm::errs() or std::cerr (R4). stdout is the program's.
    explains: [the trace is wrong]
  - cause: the trace cannot be switched off
    when: [{ test: TraceOnly, stream: trace, expected: ^$ }]
    help: Print it only if Options::Trace is set (R4).
  - cause: sessions share state
    when: [{ test: SessionsAreIndependent }]
    follows_others: true
    help: >-
      Keep the count, the JIT and a copy of the Options in the session. A static is shared with
      other sessions, and a reference to create's argument dangles once create returns.
  - cause: the eager JIT leaves functions out
    when:
      - { test: EagerRuns, step: ^count, actual: '^[23]$' }
      - { test: OnlyEagerLinks, mode: eager, expected: ^error$, actual: ^result }
    help: >-
      Without Options::Lazy, add with addIRModule, so that the lookup compiles and links the whole
      module (R3). Count every body in it.
    explains: [the count is too low, the trace is wrong]
  - cause: the count is too high
    when: [{ step: ^count, amount: more }, { stream: count, amount: more }]
    help: >-
      Count in the transform layer, when a body is really compiled, and skip each function that
      isDeclaration(). Count bodies and not units: a lazy unit may hold none, or several (R4).
    explains: [the trace is wrong]
  - cause: the count is too low
    when: [{ step: ^count, amount: fewer }, { stream: count, amount: fewer }]
    help: >-
      Add one for every body that reaches the transform layer, internal ones and names seen before
      included, and never reset the count (R4).
    explains: [the trace is wrong]
  - cause: the trace is wrong
    when: [{ stream: ^trace$ }]
    help: >-
      For each body, as the transform layer meets it, write exactly `pebble-jit: compiled NAME` and
      a newline to stderr (R4).
  - cause: a trap is not the runtime's
    when: [{ stream: ^trap$ }, { test: jit.pbl, ending: exited, said: trap }]
    help: >-
      Publish the runtime's own pebble_trap, which prints the message and exits with 101 (R5).
  - cause: a wrong result
    when: [{ expected: ^result, actual: ^result }]
    follows_others: true
    help: Each run must call the entry of its own module once, and return what that returns (R2).
  - cause: the output is wrong
    when: [{ stream: stdout }]
    help: >-
      Check that each runtime function is published under its own name (R1), that the entry is
      called once, and that your own messages go to stderr.
  - cause: a crash
    when: [{ ending: crashed }]
    help: >-
      Replay the case under gdb and ask for a backtrace. Look for a JIT or a context that is
      destroyed while it is still needed, and for an object that is used after std::move.
