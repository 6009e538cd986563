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
  flags: [-std=c++23, -fno-exceptions, "-fsanitize=address,undefined"]
  programs: [pebble-jit, session]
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
    line: 'pebble-jit: compiled (?:__orc_lcl\.(\S+)\.\d+|(\S+))|.*session: (\(end of run \d+\))'
    # ORC's own, which it compiles for a session that calls deinitialize.
    except: '__lljit.*|atexit|__cxa_atexit'
    wording:
      extra: should not have been compiled
      missing: should have been compiled

# Left out where a student's stderr is shown: prompts, and what the channels above report.
noise: 'pebble> |   \.\.\.> |pebble-jit: compiled (\S+|\d+ function\(s\))|session: \(end of run \d+\)'

# Only R4's cases look at counts and traces, and only R5's at errors and destruction, wherever
# the test allows. A mistake then costs the points of its own requirement.
tests:
  - name: ch24.JIT.EagerRunsAndCompilesEverything
    about: An eager session compiles all four functions, called or not.
    requirements: [R3, R4]
    milestone: 2
    cases:
      - run: session
        modes: [eager]
        requirements: [R4]
        steps: [create, run four.pbl => result 42, count => 4]
      - run: session
        modes: [eager -O0]
        requirements: [R3]
        steps: [create, run unlinkable.ll => error]
      - run: session
        modes: [eager -O0]
        requirements: [R3]
        steps: [create, run four.pbl => result 42]

  - name: ch24.JIT.LazyCompilesOnlyWhatIsCalled
    about: A lazy session compiles only the two functions that are called.
    requirements: [R3, R4]
    cases:
      - run: session
        # Above -O0 the callee is inlined, which jit.pbl covers.
        modes: [lazy -O0]
        requirements: [R4]
        steps: [create, run four.pbl => result 42, count => 2, wait, count => 2]
      - run: session
        modes: [lazy -O0]
        requirements: [R3]
        steps: [create, run address.ll => result 9]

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
        requirements: [R4]
        milestone: 2
        expect: { stdout: ["42", "3.5"], stderr: { count: ["4"] } }
      - run: pebble-jit --jit-stats --jit-trace jit.pbl
        modes: [lazy -O0]
        requirements: [R4]
        expect: { stdout: ["42", "3.5"], stderr: { count: ["2"], trace: [pebble_main, used] } }
      - run: pebble-jit --jit-stats --jit-trace jit.pbl
        modes: [lazy -O1, lazy -O2]
        requirements: [R4]
        expect: { status: 0, stdout: ["42", "3.5"] }
        # What is left to compile depends on the optimizer.
        transcript: true
      - run: pebble-jit trap.pbl
        requirements: [R5]
        expect:
          status: 101
          stdout: ["5"]
          stderr: { trap: ["division by zero at trap.pbl:2:57"] }
      - run: pebble-jit jit.pbl
        modes: [lazy -O0]
        requirements: [R3]
        expect: { stdout: ["42", "3.5"] }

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
        steps: [create, use B, create, run slice.ll => result 0, run runtime.pbl => result 0]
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
    requirements: [R4]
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
    requirements: [R4]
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
    requirements: [R3, R5]
    milestone: 1
    cases:
      - run: session
        modes: [eager -O0]
        requirements: [R5]
        steps: [create, run unlinkable.ll => error, run-constant 8 => result 8]
      - run: session
        modes: [lazy -O0]
        requirements: [R3]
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
          - run four.pbl => result 42
          - count => 2
        expect: { stderr: { trace: [pebble_main, used] } }
      - run: session
        modes: [lazy -O0]
        steps:
          - create traced
          - run four.pbl => result 42
          - use B
          - create other-engine
          - run four.pbl => result 42
          - count => 4
        expect: { stderr: { trace: [pebble_main, used] } }
      - run: session
        modes: [-O0]
        steps:
          - use A
          - create
          - use B
          - create
          - run-constant 1 => result 1
          - use A
          - count => 0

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

  - name: ch24.JIT.GeneratedPrograms
    about: Programs made from the seed give the right results, counts and order.
    requirements: [R4]
    milestone: 2
    generate: programs

  - name: ch24.History.Output
    about: Each run of each session prints what its module says, before it returns.
    requirements: [R1]
    milestone: 1
    generate: history-of-output

  - name: ch24.History.Results
    about: Entry may be any name, however long or familiar, and its result is returned.
    requirements: [R2]
    milestone: 1
    generate: history-of-results

  - name: ch24.History.Long
    about: A session is as good after hundreds of runs as after one.
    requirements: [R2]
    milestone: 1
    generate: long-history

  - name: ch24.History.Laziness
    about: A lazy session never links a function that is not called.
    requirements: [R3]
    generate: history-of-laziness

  - name: ch24.History.Counts
    about: After each run, and at a trap, the count and the trace are those of what was compiled.
    requirements: [R4]
    milestone: 3
    generate: history-of-counts

  - name: ch24.History.Errors
    about: A failed run is an error and spoils nothing, and a session can be destroyed at any time.
    requirements: [R5]
    milestone: 1
    generate: history-of-errors

  - name: ch24.History.Everything
    about: Counts and traces stay right among failures, output and destroyed sessions.
    requirements: [R4]
    milestone: 3
    generate: history-of-everything

  - name: ch24.History.ReusedMemory
    about: Runs still work once the memory of earlier ones is handed out again.
    requirements: [R2]
    milestone: 3
    generate: reused-memory

  - name: ch24.Shapes.Results
    about: A module may have any linkage, aliases and unnamed globals, and keeps its own weak names.
    requirements: [R2]
    milestone: 1
    generate: shapes-of-results

  - name: ch24.Shapes.Linking
    about: An eager run links even what nothing mentions. A lazy one links nothing before its call.
    requirements: [R3]
    milestone: 1
    generate: shapes-of-linking

  - name: ch24.Shapes.Counts
    about: An unnamed function counts, and no other kind of global does.
    requirements: [R4]
    milestone: 2
    generate: shapes-of-counts

  - name: ch24.Shapes.Traces
    about: A body is counted and traced whatever its linkage, and an alias is not.
    requirements: [R4]
    milestone: 2
    generate: shapes-of-traces

  - name: ch24.Shapes.Errors
    about: An entry that is only declared, or is an earlier module's weak function, is an error.
    requirements: [R5]
    milestone: 1
    generate: shapes-of-errors

# The first hint that fits a failure names its cause. A label says only what its clues prove, and
# the help offers what may lie behind that.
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

  - cause: it does not finish in time
    when: [{ ending: ran out of }]
    help: >-
      Replay the case under gdb and interrupt it. ORC may wait for ever if a transform looks up a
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
  - cause: the runtime is out of the module's reach
    when: [{ said: 'session error: Symbols not found: \[ (_?fmod, )?_?pebble_\w+, _?pebble_(print|trap)' }]
    help: >-
      Several of its functions are not found (R1, R2). They may not be defined in this session's
      getMainJITDylib(), with absoluteSymbols and the flag Exported, or this run's dylib may lack
      addToLinkOrder(Main). Searching the process cannot find them. In lazy mode this is a SIGSEGV.
    explains: [a runtime function is not found]
  - cause: a runtime function is not found
    when: [{ said: 'session error: Symbols not found: \[ _?(pebble_(print|trap)|fmod)' }]
    help: >-
      `Symbols not found` below names it. Each session must publish all of pebble/runtime.h and
      fmod (R1). An eager lookup returns this as an error. A lazy call has no way to, so there it is
      a SIGSEGV.
  - cause: a run's symbols are defined already
    when: [{ said: '(?i)duplicate definition of symbol' }]
    help: >-
      Every run needs a new JITDylib that holds only its module (R2). This one may have served an
      earlier run, perhaps one that failed, or hold the runtime. If you free finished runs, clear
      their dylibs: in lazy mode removeJITDylib makes a later run fail in this way.
  - cause: Entry is read past its end
    when: [{ said: 'beyond_the_view', expected: result }]
    help: >-
      A std::string_view need not end at a NUL, so Entry.data() is not a C string. Pass Entry
      itself, or std::string(Entry).
  - cause: the entry is not found
    when:
      - { expected: ^result, actual: '^error.*Symbols not found' }
      - { actual: '^error.*Symbols not found: \[ _?pebble_main', test: pbl$|repl }
      - { said: 'pebble-jit: error: .*Symbols not found: \[ _?pebble_main' }
    help: >-
      Compare the name in the message with the step's (R2). If it differs, Entry has been cut or
      changed. If not, the module may be missing from the dylib that is searched: lookup(Name)
      searches only main, and lookup(Dylib, Name) only Dylib.
  - cause: an error ends the process
    when: [{ expected: ^error$, ending: exited|SIGABRT }]
    help: >-
      This run must fail by returning std::unexpected(pebble::Error{...}) (R5). Test an Expected
      before you use * or -> on it. cantFail, ExitOnError, abort and exit all end the process.

  - cause: the lazy JIT links what is not called
    when:
      - { test: OnlyEagerLinks|LazyCompiles|Laziness|Linking, mode: lazy, said: defined_nowhere }
    help: >-
      Only a function that never runs mentions defined_nowhere (R3). The module may have been added
      with addIRModule, which is eager on an LLLazyJIT too. A partition of several functions, and
      speculation that is always on, do the same.
    explains: [the count is too high, the trace is wrong]
  - cause: a missing entry is not an error
    when: [{ step: no_such_function, actual: ^result }]
    help: >-
      Look up the name in Entry, and return std::unexpected(pebble::Error{...}) if that fails (R5).
      Any number is a valid result, so none can stand for an error.
    explains:
      - an earlier run is reached
      - the eager JIT leaves functions out
      - a run that must fail gives a result
  - cause: an earlier run is reached
    when:
      - { test: GoesOn, expected: ^error$, actual: '^result [123]0$' }
      - { test: ManyModules, actual: '^result (10|20)$' }
    help: >-
      That result is an earlier module's. Look the entry up anew at each run, and only in that
      run's dylib (R2, R5).
    explains:
      - the output is wrong
      - the count is too low
      - the trace is wrong
      - the eager JIT leaves functions out
      - a run that must fail gives a result
  - cause: the eager JIT leaves functions out
    when: [{ mode: eager, step: unlinkable, expected: ^error$, actual: ^result 7$ }]
    help: >-
      This module has a function that cannot be linked, and it ran. Without Options::Lazy, add all
      of it with addIRModule, so that the lookup compiles and links every function (R3).
    explains: [the count is too low, the trace is wrong, a run that must fail gives a result]
  - cause: a run that must fail gives a result
    when: [{ expected: ^error$, actual: ^result }]
    help: >-
      Either the module does not define this entry, or it cannot be linked (R5). The lookup may
      have gone beyond this run's dylib, to the runtime, the C library or an earlier module. Or an
      eager run may have left out a function, such as a weak one or one that nothing mentions (R3).

  - cause: the counter has no initial value
    when:
      - { step: ^count, actual: '^(320017|286331)\d{4}$' }
      - { stream: count, actual: '^(320017|286331)\d{4}$' }
    help: >-
      That number is the filling of fresh memory, plus what you counted. Start the count at 0 (R4).
  - cause: ORC's own functions are counted
    when: [{ amount: more, said: 'compiled __lljit' }]
    help: >-
      initialize and deinitialize make ORC compile helpers of its own, in a module named
      __standard_lib. Pebble needs neither call. If you keep them, skip that module (R4).
    explains: [the count is too high, the trace is wrong]
  - cause: the count stays at 0
    when: [{ test: EagerRuns|LazyCompiles, step: ^count, actual: ^0$ }]
    help: >-
      The transform may not be installed, with getIRTransformLayer().setTransform, or it may add to
      a copy of the counter and not to the session's own (R4).
    explains: [the trace is wrong, the count is too low]
  - cause: the trace goes to stdout
    when: [{ stream: stdout, actual: 'pebble-jit: compiled' }]
    help: Write it to stderr, with llvm::errs() or std::cerr (R4). stdout is the program's.
    explains: [the trace is wrong]
  - cause: there is a trace that was not asked for
    when: [{ test: TraceOnly, stream: trace, expected: ^$ }]
    help: Print it only if Options::Trace is set (R4).
    explains: [the trace is wrong]
  - cause: the count is too high
    when: [{ step: ^count, amount: more }, { stream: count, amount: more }]
    help: >-
      It must be the number of bodies that have passed this session's transform layer (R4). Yours
      may include declarations, units with no body, functions that were only added, or another
      session's, through a static. Or the session may be eager when it should be lazy.
    explains: [the trace is wrong]
  - cause: the count is too low
    when: [{ step: ^count, amount: fewer }, { stream: count, amount: fewer }]
    help: >-
      It must be the number of bodies that have passed this session's transform layer (R4). Yours
      may leave out local, weak or unnamed functions, names seen before, or all but one body of a
      unit. It may be reset, or too narrow. Or the session may be lazy when it should be eager.
    explains: [the trace is wrong]
  - cause: the trace is wrong
    when: [{ stream: ^trace$ }]
    help: >-
      For each body, as the transform layer meets it, write exactly `pebble-jit: compiled NAME` and
      a newline to stderr (R4). Yours may change or cut a name, hold lines back until later, or
      follow Options that are not this session's own copy.
  - cause: a trap ends wrongly
    when: [{ stream: ^trap$ }, { test: jit.pbl|Counts, ending: exited, said: trap }]
    help: >-
      The runtime's own pebble_trap prints the message and exits with 101 (R5). Another function
      may be published under that name.
  - cause: a wrong result
    when: [{ expected: ^result, actual: ^result }]
    follows_others: true
    help: >-
      Each run must call the function that Entry names in its own module, once, as int64_t (*)(),
      and return what that returns (R2). Another function or variable of that name, even a weak one,
      a second call or a narrower type may be behind this.
  - cause: the output is wrong
    when: [{ stream: stdout }]
    help: >-
      A runtime function may be published under another's name (R1), the entry may be called twice,
      or a message of yours may have gone to stdout.

  - cause: a lazy call cannot be linked
    when: [{ mode: lazy, said: 'JIT session error: Symbols not found', ending: SIGSEGV }]
    follows_others: true
    help: >-
      `Symbols not found` below names what is missing. A lazy call has no way to return that error,
      so it is a SIGSEGV. Each run must reach all that its own module defines, and the runtime (R2).
  - cause: an object is used after it was destroyed
    when: [{ said: pure virtual method called }]
    help: LLVM only borrows a cache, a layer or a memory manager. Each must outlive the JIT.

  # These add to what the sanitizers say.
  - cause: a context is destroyed while it is in use
    when: []
    help: >-
      A context destroys the modules that it still has. Start run by moving M and Ctx into one
      ThreadSafeModule, which keeps the context for as long as the JIT needs it (R5). If run
      returns before that, Ctx may die before M.
    explains: [a null pointer is followed, the process crashes, memory is used after it was freed]
  - cause: memory is used after it was freed
    when: []
    help: >-
      Something still points to an object that its owner has destroyed. The JIT must die before
      whatever it borrows, and after its resource trackers and symbols. Members die in the reverse
      order of their declarations.
  - cause: a null pointer is followed
    when: []
    help: >-
      It may be M or the JIT after std::move, what getFunction gives for a missing name, or an
      address that was never looked up.
  - cause: the process crashes
    when: []
    help: >-
      The stack shows where. If that is inside LLVM, look at what you gave it, and for how long that lives.
