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
    - { header: llvm/ExecutionEngine/Orc/LLJIT.h, through: harness/WarmUp.h }
    - { header: llvm/ExecutionEngine/Orc/Core.h }
    - { header: llvm/IR/Module.h }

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
  - name: count
    line: 'pebble-jit: compiled (\d+) function\(s\)'
  - name: trap
    line: 'pebble: trap: (.*)'
  - name: trace
    # The lazy JIT renames a local function, and a session may or may not undo that.
    line: 'pebble-jit: compiled (?:__orc_lcl\.(.+)\.\d+|(.+))'
    # ORC's own, which it compiles for a session that calls deinitialize.
    except: '__lljit.*|atexit|__cxa_atexit'
    wording:
      extra: should not have been compiled
      missing: should have been compiled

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
        expect: { stdout: ["42", "3.5"] }
      - run: pebble-jit --jit-stats jit.pbl
        modes: [eager]
        milestone: 2
        expect: { stdout: ["42", "3.5"], stderr: { count: ["4"] } }
      - run: pebble-jit --jit-stats --jit-trace jit.pbl
        modes: [lazy -O0]
        expect: { stdout: ["42", "3.5"], stderr: { count: ["2"], trace: [pebble_main, used] } }
      - run: pebble-jit --jit-stats --jit-trace jit.pbl
        modes: [lazy -O1, lazy -O2]
        expect: { status: 0, stdout: ["42", "3.5"] }
        # What is left to compile depends on the optimizer.
        transcript: true
      - run: pebble-jit trap.pbl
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
    about: Each runtime function and fmod is reached under its own name, also by a later run.
    requirements: [R1]
    milestone: 1
    cases:
      - run: session
        modes: [-O0]
        steps: [create, run-constant 1 => result 1, run runtime.pbl => result 0]
        expect: { stdout: ["-9000000000", "0.125", "true", "false", pebble, "3.5"] }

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
          - run twenty.pbl => result 20
          - count => 5
      - run: session
        modes: [-O0]
        steps: [create, run four.pbl no_such_function => error, count => 0]

  - name: ch24.JIT.SessionsAreIndependent
    about: Each session has its own count, options and runtime symbols.
    requirements: [R1, R4]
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
          - run entries.ll answer => error
          - run-constant 30 => result 30
          - destroy

  - name: ch24.JIT.GeneratedPrograms
    about: Programs made from the seed give the right results, counts and order.
    requirements: [R3, R4]
    milestone: 2
    generate: programs

hints:
  - cause: not started
    when: [{ said: 'TODO\(ch24\)' }]
    brief: true
    help: >-
      Session::create is still the one in src/Stub.cpp. Read README.md beside it, and begin with
      milestone 1.
