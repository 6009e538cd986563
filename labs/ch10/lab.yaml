# docs/writing-a-lab.md describes each key. Steps are described in README.md.
version: 1
id: "10.3"
aliases: ["10"]
title: Lab 10.3, the interpreter and LLJIT
code: engines
labels: [ch10]
seed: 1

build:
  compiler: clang++
  flags: [-std=c++23, -fno-exceptions, "-fsanitize=address,undefined"]
  precompile:
    - headers: [llvm/ExecutionEngine/Orc/LLJIT.h]
    - headers: [llvm/IR/Module.h]

requirements:
  - { id: R1, points: 5, title: parsing }
  - { id: R2, points: 5, title: verifying }
  - { id: R3, points: 15, title: checking the call }
  - { id: R4, points: 15, title: the interpreter }
  - { id: R5, points: 10, title: refusing intrinsics }
  - { id: R6, points: 20, title: LLJIT }
  - { id: R7, points: 10, title: link errors }
  - { id: R8, points: 10, title: lifetimes }
  - { id: R9, points: 10, title: "LLLazyJIT, starred" }

milestones: [Load, Interpreter, LLJIT, Lazy]

modes:
  - { name: load, milestone: 1 }
  - { name: interpreter, flags: [interpreter], milestone: 2 }
  - { name: lljit, flags: [lljit], milestone: 3 }
  - { name: lazy, flags: [lazy], milestone: 4 }

tests:
  - name: ch10.Load.ParsesOrFails
    about: loadModule gives the module, or an error if the file is missing or malformed.
    requirements: [R1]
    cases:
      - run: steps
        modes: [load]
        steps:
          - load exec.ll => functions 6
          - load malformed.ll => error
          - load no-such-file => error
          - load abs.ll => functions 3

  - name: ch10.Load.Verifies
    about: loadModule refuses a module that parses and does not verify.
    requirements: [R2]
    cases:
      - run: steps
        modes: [load]
        steps: [load exec.ll => functions 6, load unverifiable.ll => error]

  - name: ch10.Interp.RunsTheInputs
    about: runInterpreter returns what each function of exec.ll does.
    requirements: [R4]
    cases:
      - run: steps
        modes: [interpreter]
        steps: &exec
          - run exec.ll answer => result 42
          - run exec.ll fib 10 => result 55
          - run exec.ll fibrec 15 => result 610
          - run exec.ll collatz 837799 => result 524
          - run exec.ll gcd 1071 462 => result 21
          - run exec.ll clamp -50 -7 9 => result -7
          - run exec.ll fib 92 => result 7540113804746346429

  - name: ch10.Interp.RunsGeneratedCalls
    about: Up to four arguments arrive whole and in order, and so does the result.
    requirements: [R4]
    generate: interpreted-calls

  - name: ch10.Interp.LinksNothing
    about: It is the interpreter that runs, also in a process where a JIT could.
    requirements: [R4]
    cases:
      - run: steps
        modes: [interpreter]
        steps:
          - register-target
          - run exec.ll gcd 1071 462 => result 21
          - run unlinkable.ll risky 5 => result 5

  - name: ch10.Interp.RefusesIntrinsics
    about: A module that declares an intrinsic is refused, whether or not the call would reach it.
    requirements: [R5]
    cases:
      - run: steps
        modes: [interpreter]
        steps:
          - run abs.ll magnitude -7 => error
          - run abs.ll same 7 => error
          - run declared.ll same 7 => error
          - run lookalike.ll llvm_double 7 => result 14

  - name: ch10.Call.NeedsAnExportedFunction
    about: A name that is missing, only declared, internal or a variable's is an error.
    requirements: [R3]
    cases:
      - run: steps
        modes: [interpreter, lljit]
        steps: &names
          - run signatures.ll absent 1 => error
          - run signatures.ll labs 1 => error
          - run signatures.ll local 1 => error
          - run signatures.ll variable => error
          - run signatures.ll fits 1 => result 1

  - name: ch10.Call.NeedsTheRightSignature
    about: The function must take one i64 for each argument, at most four, and return an i64.
    requirements: [R3]
    cases:
      - run: steps
        modes: [interpreter, lljit]
        steps: &signatures
          - run signatures.ll fits => error
          - run signatures.ll fits 1 2 => error
          - run signatures.ll takes_narrow 1 2 => error
          - run signatures.ll returns_narrow 1 => error
          - run signatures.ll returns_nothing 1 => error
          - run signatures.ll variadic 1 => error
          - run signatures.ll takes_five 1 2 3 4 5 => error
          - run signatures.ll fits 1 => result 1

  - name: ch10.LLJIT.RunsTheInputs
    about: runLLJIT returns what each function of exec.ll does.
    requirements: [R6]
    cases:
      - { run: steps, modes: [lljit], steps: *exec }

  - name: ch10.LLJIT.RunsGeneratedCalls
    about: Up to four arguments arrive whole and in order, and so does the result.
    requirements: [R6]
    generate: eager-calls

  - name: ch10.LLJIT.CompilesTheWholeModule
    about: Intrinsics and the C library work, and a function that is never called is linked too.
    requirements: [R6]
    cases:
      - run: steps
        modes: [lljit]
        steps: &native
          - run abs.ll magnitude -7 => result 7
          - run libc.ll parsed => result 1234
      - run: steps
        modes: [lljit]
        steps: [run exec.ll answer => result 42, run unlinkable.ll sound 5 => error]

  - name: ch10.LLJIT.ReturnsLinkErrors
    about: A symbol that nothing defines is an error, and the next run works.
    requirements: [R7]
    cases:
      - run: steps
        modes: [lljit]
        steps: [run unlinkable.ll risky -1 => error, run exec.ll answer => result 42]

  - name: ch10.Lifetime.ContextOutlivesEngine
    about: By the end of a run or a refusal the module is destroyed, and after it the context.
    requirements: [R8]
    cases:
      - run: steps
        modes: [interpreter, lljit]
        steps: &lifetimes
          - watch exec.ll fib 10 => result 55
          - watch exec.ll absent => error

  - name: ch10.Lazy.RunsAsLLJITDoes
    about: runLazyJIT returns the same results, refuses the same calls and frees the same things.
    requirements: [R9]
    labels: [star]
    cases:
      - { run: steps, modes: [lazy], steps: *exec }
      - { run: steps, modes: [lazy], steps: *native }
      - { run: steps, modes: [lazy], steps: *names }
      - { run: steps, modes: [lazy], steps: *signatures }
      - { run: steps, modes: [lazy], steps: *lifetimes }
    generate: lazy-calls

  - name: ch10.Lazy.CompilesOnlyWhatIsCalled
    about: A function that cannot be linked does no harm for as long as nothing calls it.
    requirements: [R9]
    labels: [star]
    cases:
      - { run: steps, modes: [lazy], steps: [run unlinkable.ll sound 5 => result 5] }

  - name: ch10.Shapes.Load
    about: Any module that parses is loaded, and a mistake anywhere in a file is an error.
    requirements: [R1]
    generate: loading

  - name: ch10.Shapes.Verify
    about: The whole module is verified, with its variables, aliases and declarations.
    requirements: [R2]
    generate: verifying

  - name: ch10.Shapes.Refusals
    about: Every local linkage, every other type and every other number of arguments is an error.
    requirements: [R3]
    generate: refused-calls

  - name: ch10.Shapes.Interpreter
    about: A function of any other linkage or name runs, and each run starts afresh.
    requirements: [R4]
    generate: interpreted-shapes

  - name: ch10.Shapes.Intrinsics
    about: Any intrinsic is refused, wherever it is declared, and nothing else is.
    requirements: [R5]
    generate: intrinsics

  - name: ch10.Shapes.LLJIT
    about: A function of any other linkage or name runs, and each run starts afresh.
    requirements: [R6]
    generate: eager-shapes

  - name: ch10.Shapes.LinkErrors
    about: A missing function or variable is an error, whatever refers to it.
    requirements: [R7]
    generate: link-errors

  - name: ch10.Shapes.Lifetimes
    about: Each kind of error frees the program too.
    requirements: [R8]
    generate: lifetimes

  - name: ch10.Shapes.Lazy
    about: runLazyJIT does all this too, and links no function that is not called.
    requirements: [R9]
    labels: [star]
    generate: lazy-shapes

hints:
  - cause: not started
    when: [{ said: 'TODO\(ch10\): implement ch10::loadModule' }]
    brief: true
    explains: [runInterpreter is not written, runLLJIT is not written, runLazyJIT is not written]
    help: >-
      loadModule is still the starter's, in src/Run.cpp. Read README.md, and begin with milestone 1.

  - cause: runInterpreter is not written
    when: [{ said: 'TODO\(ch10\): implement ch10::runInterpreter' }]
    brief: true
    explains: [runLLJIT is not written, runLazyJIT is not written]
    help: That is milestone 2 in README.md.

  - cause: runLLJIT is not written
    when: [{ said: 'TODO\(ch10\): implement ch10::runLLJIT' }]
    brief: true
    explains: [runLazyJIT is not written]
    help: That is milestone 3 in README.md.

  - cause: runLazyJIT is not written
    when: [{ said: 'TODO\(ch10\): implement ch10::runLazyJIT' }]
    brief: true
    help: That is milestone 4 in README.md, the starred part.

  - cause: a function is defined twice
    when: [{ build: duplicate symbol }]
    help: >-
      Every source file below src/ is built. Delete the starter's version of the function, or the
      backup copy of your file.

  - cause: a function of the contract is missing
    when: [{ build: 'undefined symbol: ch10::' }]
    help: >-
      All four functions of ch10/Run.h need a definition, in namespace ch10 and with the header's
      own parameters. Keep the starter's for any that you have not written.

  - cause: no target is registered
    when:
      - { said: no targets are registered|does not support MC emission }
    help: >-
      Call InitializeNativeTarget() and InitializeNativeTargetAsmPrinter(), from
      llvm/Support/TargetSelect.h, before you create a JIT.

  - cause: the engine is MCJIT
    when: [{ mode: interpreter, said: 'MCJIT::runFunction' }]
    help: >-
      Once a target is registered, EngineBuilder prefers a JIT. Ask for the interpreter with
      setEngineKind(EngineKind::Interpreter).

  - cause: the interpreter met an intrinsic
    when: [{ said: does not support intrinsic function }]
    help: >-
      That abort cannot be caught. Before you make the engine, return an error if any function of
      the module isIntrinsic().

  - cause: the context died before the engine
    when: [{ said: context was destroyed before its module }]
    explains: [memory is used after it was freed, the process crashes]
    help: >-
      The engine owns the module, and the module needs its context until the end. Hold the engine
      in a std::unique_ptr, and leave the context in the Program, which outlives your locals. For
      ORC, move both into the ThreadSafeModule.

  - cause: the program was leaked
    when: [{ said: (module|context) was not destroyed }]
    help: >-
      EngineBuilder::create() returns a pointer that is yours to delete, and a JIT frees its
      modules only when it is destroyed itself. Make a new engine for each run, and release nothing.

  - cause: a link error ended the process
    when: [{ mode: lljit, expected: ^(error|ok)$, step: link|watched-jit1, ending: exited|SIGABRT }]
    help: >-
      lookup returns an Expected, which fails when the module cannot be linked (R7). Test it before
      you use * or ->, return its takeError(), and use neither cantFail nor ExitOnError.

  - cause: an error ends the process
    when: [{ expected: ^error$, ending: exited|SIGABRT }]
    help: >-
      This step must fail by returning an error. Test each Expected before you use * or ->, and use
      neither cantFail nor ExitOnError.

  - cause: the lazy JIT was eager
    when: [{ mode: lazy, step: unlinkable|idle|watched-jit1, said: Symbols not found }]
    help: LLLazyJIT inherits addIRModule, which stays eager. Call addLazyIRModule.

  - cause: a module was not verified
    when: [{ step: unverifiable|verify\d, actual: ^functions }]
    help: The parser checks only syntax and types. verifyModule returns true for a broken module.

  - cause: a failure to load is not an error
    when: [{ said: a null module }]
    help: >-
      parseIRFile gives null when it fails, and puts the reason in the SMDiagnostic. Return that as
      an error.

  - cause: a call that R3 forbids was made
    when: [{ step: signatures|refused, expected: error, actual: ^result }]
    help: >-
      getFunction also finds declarations, and internal and private functions. Types are unique in
      a context, so you can build the FunctionType that the call needs, and compare the pointers.

  - cause: an intrinsic was let through
    when: [{ test: Intrinsics, expected: error, actual: ^result }]
    help: Look at every function of the module, and not only at those that the call would reach.

  - cause: a sound call is refused
    when: [{ expected: ^result, actual: ^error }]
    help: >-
      The message below is yours or LLVM's. Your check of the call may be too strict (R3). Only the
      interpreter may refuse a module, and only for a function that isIntrinsic() (R4, R5).

  - cause: a wrong result
    when: [{ expected: ^result, actual: ^result }]
    help: >-
      A value may pass through something narrower than an int64_t or an APInt of 64 bits, or the
      arguments may be out of order for one number of them.

  # These add to what the sanitizers say.
  - cause: a context is destroyed while it is in use
    when: []
    help: A context destroys the modules that it still has, so it must outlive the engine (R8).
    explains: [the context died before the engine, a null pointer is followed]

  - cause: memory is used after it was freed
    when: []
    help: >-
      Something still points to an object that its owner has destroyed. The context must outlive
      the engine (R8), and a JIT must outlive the call of its code.

  - cause: a null pointer is followed
    when: []
    help: >-
      It may be what getFunction gives for a missing name (R3), or P.M once an engine has it.

  - cause: the process crashes
    when: []
    help: >-
      The stack shows where. If that is inside LLVM, look at what you gave it, and for how long that lives.
