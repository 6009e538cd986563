version: 1
facts:
  about:
    ch10.Call.NeedsAnExportedFunction: A name that is missing, only declared, internal or a variable's is an error.
    ch10.Call.NeedsTheRightSignature: The function must take one i64 for each argument, at most four, and return an i64.
    ch10.Interp.LinksNothing: It is the interpreter that runs, also in a process where a JIT could.
    ch10.Interp.RefusesIntrinsics: A module that declares an intrinsic is refused, whether or not the call would reach it.
    ch10.Interp.RunsGeneratedCalls: Up to four arguments arrive whole and in order, and so does the result.
    ch10.Interp.RunsTheInputs: runInterpreter returns what each function of exec.ll does.
    ch10.LLJIT.CompilesTheWholeModule: Intrinsics and the C library work, and a function that is never called is linked too.
    ch10.LLJIT.ReturnsLinkErrors: A symbol that nothing defines is an error, and the next run works.
    ch10.LLJIT.RunsGeneratedCalls: Up to four arguments arrive whole and in order, and so does the result.
    ch10.LLJIT.RunsTheInputs: runLLJIT returns what each function of exec.ll does.
    ch10.Lazy.CompilesOnlyWhatIsCalled: A function that cannot be linked does no harm for as long as nothing calls it.
    ch10.Lazy.RunsAsLLJITDoes: runLazyJIT returns the same results, refuses the same calls and frees the same things.
    ch10.Lifetime.ContextOutlivesEngine: By the end of a run or a refusal the module is destroyed, and after it the context.
    ch10.Load.ParsesOrFails: loadModule gives the module, or an error if the file is missing or malformed.
    ch10.Load.Verifies: loadModule refuses a module that parses and does not verify.
    ch10.Shapes.Interpreter: A function of any other linkage or name runs, and each run starts afresh.
    ch10.Shapes.Intrinsics: Any intrinsic is refused, wherever it is declared, and nothing else is.
    ch10.Shapes.LLJIT: A function of any other linkage or name runs, and each run starts afresh.
    ch10.Shapes.Lazy: runLazyJIT does all this too, and links no function that is not called.
    ch10.Shapes.Lifetimes: Each kind of error frees the program too.
    ch10.Shapes.LinkErrors: A missing function or variable is an error, whatever refers to it.
    ch10.Shapes.Load: Any module that parses is loaded, and a mistake anywhere in a file is an error.
    ch10.Shapes.Refusals: Every local linkage, every other type and every other number of arguments is an error.
    ch10.Shapes.Verify: The whole module is verified, with its variables, aliases and declarations.
  file:
    harness/Steps.cpp: 62e33308ba0a
    include/ch10/Run.h: 65920e1b2fed
  hint:
    a call that R3 forbids was made: getFunction also finds declarations, and internal and private functions. Types are unique in a context, so you can build the FunctionType that the call needs, and compare the pointers.
    a context is destroyed while it is in use: A context destroys the modules that it still has, so it must outlive the engine (R8).
    a failure to load is not an error: parseIRFile gives null when it fails, and puts the reason in the SMDiagnostic. Return that as an error.
    a function is defined twice: Every source file below src/ is built. Delete the starter's version of the function, or the backup copy of your file.
    a function of the contract is missing: All four functions of ch10/Run.h need a definition, in namespace ch10 and with the header's own parameters. Keep the starter's for any that you have not written.
    a link error ended the process: lookup returns an Expected, which fails when the module cannot be linked (R7). Test it before you use * or ->, return its takeError(), and use neither cantFail nor ExitOnError.
    a module was not verified: The parser checks only syntax and types. verifyModule returns true for a broken module.
    a null pointer is followed: It may be what getFunction gives for a missing name (R3), or P.M once an engine has it.
    a sound call is refused: The message below is yours or LLVM's. Your check of the call may be too strict (R3). Only the interpreter may refuse a module, and only for a function that isIntrinsic() (R4, R5).
    a wrong result: A value may pass through something narrower than an int64_t or an APInt of 64 bits, or the arguments may be out of order for one number of them.
    an error ends the process: This step must fail by returning an error. Test each Expected before you use * or ->, and use neither cantFail nor ExitOnError.
    an intrinsic was let through: Look at every function of the module, and not only at those that the call would reach.
    memory is used after it was freed: Something still points to an object that its owner has destroyed. The context must outlive the engine (R8), and a JIT must outlive the call of its code.
    no target is registered: Call InitializeNativeTarget() and InitializeNativeTargetAsmPrinter(), from llvm/Support/TargetSelect.h, before you create a JIT.
    not started: loadModule is still the starter's, in src/Run.cpp. Read README.md, and begin with milestone 1.
    runInterpreter is not written: That is milestone 2 in README.md.
    runLLJIT is not written: That is milestone 3 in README.md.
    runLazyJIT is not written: That is milestone 4 in README.md, the starred part.
    the context died before the engine: The engine owns the module, and the module needs its context until the end. Hold the engine in a std::unique_ptr, and leave the context in the Program, which outlives your locals. For ORC, move both into the ThreadSafeModule.
    the engine is MCJIT: Once a target is registered, EngineBuilder prefers a JIT. Ask for the interpreter with setEngineKind(EngineKind::Interpreter).
    the interpreter met an intrinsic: That abort cannot be caught. Before you make the engine, return an error if any function of the module isIntrinsic().
    the lazy JIT was eager: LLLazyJIT inherits addIRModule, which stays eager. Call addLazyIRModule.
    the process crashes: The stack shows where. If that is inside LLVM, look at what you gave it, and for how long that lives.
    the program was leaked: EngineBuilder::create() returns a pointer that is yours to delete, and a JIT frees its modules only when it is destroyed itself. Make a new engine for each run, and release nothing.
  input:
    abs.ll: 423a94e6e237
    declared.ll: 9e2b6381a8d9
    exec.ll: 839cd7a799c6
    libc.ll: 8bcb5554e943
    lookalike.ll: a1faa171c2b9
    malformed.ll: 805ecc85067b
    signatures.ll: 316d2dc8bc34
    unlinkable.ll: 1971abd6200f
    unverifiable.ll: d245619930f9
  llvm:
    version: 22.1.8
  setting:
    aliases: 7af743acdb6a
    build: 0f07d6eb6d20
    code: 27be816ad244
    hints: 5d027015b46d
    id: 89ec6842d355
    labels: 48687df28dd7
    milestones: 1d2574568d62
    modes: 761e46bfb31f
    seed: 10b942172aa3
    title: e9fcba1ddc9b
    version: 10b942172aa3
  specimen:
    allows-unused-intrinsics: 48797fd43e01
    any-engine-kind: 8bb064d0a933
    calls-a-declaration: fc93fd91f795
    calls-private: a8f77c2a0e5a
    context-dies-first: 0e01396f59c3
    lazy-adds-eagerly: f0c8da8a2b64
    leaks-the-engine: 95c51dda8004
    lookup-cannot-fail: a008549ff868
    narrow-arguments: 3c17a0b378e6
    never-verifies: 65f3c4617e78
    no-target: abc2a2a49067
    null-for-malformed: b23ad46caa7c
    only-counts-parameters: a21e5c3b235d
    reference: a5a1803a1daf
    refuses-all-declarations: 904179ad040b
    refuses-weak: 66a3902c4a6b
    repeats-third-argument: 6f2706576555
    runs-intrinsics: ae01faca667f
    split: 5f1db71d9508
    starter: 16f9de7df221
    verifies-only-bodies: 49d44822bea5
  test:
    ch10.Call.NeedsAnExportedFunction: df5c56a2e785
    ch10.Call.NeedsTheRightSignature: 322941bee7c4
    ch10.Interp.LinksNothing: b4719a597f8b
    ch10.Interp.RefusesIntrinsics: 26f1d7ced09d
    ch10.Interp.RunsGeneratedCalls: 6d474a13e3af
    ch10.Interp.RunsTheInputs: fda44688051d
    ch10.LLJIT.CompilesTheWholeModule: 76215e4fa369
    ch10.LLJIT.ReturnsLinkErrors: 6ea552810e19
    ch10.LLJIT.RunsGeneratedCalls: 1de6a39523a6
    ch10.LLJIT.RunsTheInputs: 3bca6506dc20
    ch10.Lazy.CompilesOnlyWhatIsCalled: b4b31b50dbe5
    ch10.Lazy.RunsAsLLJITDoes: 3f36c2428def
    ch10.Lifetime.ContextOutlivesEngine: 8661bcfd79c3
    ch10.Load.ParsesOrFails: 310d91a7d8a0
    ch10.Load.Verifies: a32514715a05
    ch10.Shapes.Interpreter: 11cd93e08083
    ch10.Shapes.Intrinsics: d6cfbda0c788
    ch10.Shapes.LLJIT: 9e6eec36242b
    ch10.Shapes.Lazy: 6bc22e912c81
    ch10.Shapes.Lifetimes: efc50de17050
    ch10.Shapes.LinkErrors: a294018551a1
    ch10.Shapes.Load: 1a218eaf0855
    ch10.Shapes.Refusals: 5ff82ce799e5
    ch10.Shapes.Verify: 1b8564aa04c5
  title:
    R1: parsing
    R2: verifying
    R3: checking the call
    R4: the interpreter
    R5: refusing intrinsics
    R6: LLJIT
    R7: link errors
    R8: lifetimes
    R9: LLLazyJIT, starred
