version: 1
facts:
  about:
    ch24.History.Counts: After each run, and at a trap, the count and the trace are those of what was compiled.
    ch24.History.Errors: A failed run is an error and spoils nothing, and a session can be destroyed at any time.
    ch24.History.Everything: Counts and traces stay right among failures, output and destroyed sessions.
    ch24.History.Laziness: A lazy session never links a function that is not called.
    ch24.History.Long: A session is as good after hundreds of runs as after one.
    ch24.History.Output: Each run of each session prints what its module says, before it returns.
    ch24.History.Results: Entry may be any name, however long or familiar, and its result is returned.
    ch24.History.ReusedMemory: Runs still work once the memory of earlier ones is handed out again.
    ch24.JIT.AnyResultIsReturned: Every int64_t is a result, and none is an error.
    ch24.JIT.CountsAccumulate: The count starts at 0, and grows by what each run really compiles.
    ch24.JIT.EagerRunsAndCompilesEverything: An eager session compiles all four functions, called or not.
    ch24.JIT.EntryHasAnyName: run calls the function that Entry names, and Entry need not end at a NUL.
    ch24.JIT.EveryRuntimeFunctionResolves: Each runtime function and fmod is reached, also by a later session and a later run.
    ch24.JIT.GeneratedPrograms: Programs made from the seed give the right results, counts and order.
    ch24.JIT.InternalFunctionsRunAndCount: Internal and private functions run, and count like any other.
    ch24.JIT.LazyCompilesOnlyWhatIsCalled: A lazy session compiles only the two functions that are called.
    ch24.JIT.ManyModulesInOneSession: Modules that define the same names live side by side.
    ch24.JIT.ManyRunsInOneSession: A session is as good after two dozen runs as after one.
    ch24.JIT.MissingEntryIsAnError: run returns an error for an entry that the module lacks.
    ch24.JIT.ModulesWithData: Each run has its own variables. Data is not a body, and an address is not a call.
    ch24.JIT.OnlyEagerLinksUncalledCode: A function that is never called mentions a symbol that nothing defines. An eager run fails to link it and returns the error. A lazy run never touches it.
    ch24.JIT.SessionGoesOnAfterAnError: A failed run spoils no later one, and an earlier run's entry is never found.
    ch24.JIT.SessionsAreIndependent: Each session has its own count and options.
    ch24.JIT.TraceOnlyWhenAsked: With Trace, one line for each body goes to stderr. Without it, none does.
    ch24.Shapes.Counts: An unnamed function counts, and no other kind of global does.
    ch24.Shapes.Errors: An entry that is only declared, or is an earlier module's weak function, is an error.
    ch24.Shapes.Linking: An eager run links even what nothing mentions. A lazy one links nothing before its call.
    ch24.Shapes.Results: A module may have any linkage, aliases and unnamed globals, and keeps its own weak names.
    ch24.Shapes.Traces: A body is counted and traced whatever its linkage, and an alias is not.
    jit.pbl: pebble-jit prints, counts, traces and traps as the handout says.
    repl.test: The REPL evaluates each line of session.txt in one session.
  file:
    harness/Adapter.cpp: fdb496c07e12
    harness/Exit.cpp: b765e529a7ce
    harness/WarmUp.h: deca7dc06000
    harness/WarmUpSession.h: 5924c04fe3f7
    include/pebble/Error.h: 24ae85fd9955
    include/pebble/runtime.h: c1665ecb6055
    include/pebblejit/JIT.h: f5552410d4e3
    stretch.yaml: 0f1086fee519
  hint:
    Entry is read past its end: A std::string_view need not end at a NUL, so Entry.data() is not a C string. Pass Entry itself, or std::string(Entry).
    ORC's own functions are counted: initialize and deinitialize make ORC compile helpers of its own, in a module named __standard_lib. Pebble needs neither call. If you keep them, skip that module (R4).
    Session::create is not defined: Define it as pebblejit::Session::create(const Options &). A create of your own subclass is a different function.
    Stub.cpp is still there: Every source below src/ is compiled, and the starter's also defines Session::create. Delete src/Stub.cpp.
    TargetSelect.h is not included: InitializeNativeTarget and its siblings are in "llvm/Support/TargetSelect.h".
    a context is destroyed while it is in use: A context destroys the modules that it still has. Start run by moving M and Ctx into one ThreadSafeModule, which keeps the context for as long as the JIT needs it (R5). If run returns before that, Ctx may die before M.
    a lazy call cannot be linked: '`Symbols not found` below names what is missing. A lazy call has no way to return that error, so it is a SIGSEGV. Each run must reach all that its own module defines, and the runtime (R2).'
    a missing entry is not an error: Look up the name in Entry, and return std::unexpected(pebble::Error{...}) if that fails (R5). Any number is a valid result, so none can stand for an error.
    a null pointer is followed: It may be M or the JIT after std::move, what getFunction gives for a missing name, or an address that was never looked up.
    a run that must fail gives a result: Either the module does not define this entry, or it cannot be linked (R5). The lookup may have gone beyond this run's dylib, to the runtime, the C library or an earlier module. Or an eager run may have left out a function, such as a weak one or one that nothing mentions (R3).
    a run's symbols are defined already: 'Every run needs a new JITDylib that holds only its module (R2). This one may have served an earlier run, perhaps one that failed, or hold the runtime. If you free finished runs, clear their dylibs: in lazy mode removeJITDylib makes a later run fail in this way.'
    a runtime function is declared as C++: Include "pebble/runtime.h", which declares them extern "C", and drop your declarations.
    a runtime function is not found: '`Symbols not found` below names it. Each session must publish all of pebble/runtime.h and fmod (R1). An eager lookup returns this as an error. A lazy call has no way to, so there it is a SIGSEGV.'
    a trap ends wrongly: The runtime's own pebble_trap prints the message and exits with 101 (R5). Another function may be published under that name.
    a wrong result: Each run must call the function that Entry names in its own module, once, as int64_t (*)(), and return what that returns (R2). Another function or variable of that name, even a weak one, a second call or a narrower type may be behind this.
    an earlier run is reached: That result is an earlier module's. Look the entry up anew at each run, and only in that run's dylib (R2, R5).
    an error ends the process: This run must fail by returning std::unexpected(pebble::Error{...}) (R5). Test an Expected before you use * or -> on it. cantFail, ExitOnError, abort and exit all end the process.
    an object is used after it was destroyed: LLVM only borrows a cache, a layer or a memory manager. Each must outlive the JIT.
    createJITDylib returns an Expected: Its type is Expected<JITDylib &>. Test it, return its takeError() as a pebble::Error if it is false, and reach the dylib through * or ->.
    exceptions are switched off: LLVM is built without them. Return failures in std::expected.
    it does not finish in time: Replay the case under gdb and interrupt it. ORC may wait for ever if a transform looks up a symbol of the unit that it holds, or if a ResourceTracker outlives its JIT.
    lookup returns an Expected<ExecutorAddr>: LLJIT::lookup gives the address itself, not an ExecutorSymbolDef. Test it, and then call ->toPtr<int64_t (*)()>().
    memory is used after it was freed: Something still points to an object that its owner has destroyed. The JIT must die before whatever it borrows, and after its resource trackers and symbols. Members die in the reverse order of their declarations.
    no target is initialized: Call llvm::InitializeNativeTarget() and llvm::InitializeNativeTargetAsmPrinter(), from "llvm/Support/TargetSelect.h", before you create the JIT.
    not started: Session::create is still the one in src/Stub.cpp. Read README.md, and begin with milestone 1.
    runtime.h is not included: The runtime's functions are declared in "pebble/runtime.h".
    something is declared and not defined: The linker names it. Define it in a .cpp file below src/.
    the asm printer is not initialized: Call llvm::InitializeNativeTargetAsmPrinter() too, or LLVM cannot emit machine code. The lazy JIT finds that out inside a call, where it can only crash.
    the count is too high: It must be the number of bodies that have passed this session's transform layer (R4). Yours may include declarations, units with no body, functions that were only added, or another session's, through a static. Or the session may be eager when it should be lazy.
    the count is too low: It must be the number of bodies that have passed this session's transform layer (R4). Yours may leave out local, weak or unnamed functions, names seen before, or all but one body of a unit. It may be reset, or too narrow. Or the session may be lazy when it should be eager.
    the count stays at 0: The transform may not be installed, with getIRTransformLayer().setTransform, or it may add to a copy of the counter and not to the session's own (R4).
    the counter has no initial value: That number is the filling of fresh memory, plus what you counted. Start the count at 0 (R4).
    the eager JIT leaves functions out: This module has a function that cannot be linked, and it ran. Without Options::Lazy, add all of it with addIRModule, so that the lookup compiles and links every function (R3).
    the entry is not found: 'Compare the name in the message with the step''s (R2). If it differs, Entry has been cut or changed. If not, the module may be missing from the dylib that is searched: lookup(Name) searches only main, and lookup(Dylib, Name) only Dylib.'
    the lazy JIT links what is not called: Only a function that never runs mentions defined_nowhere (R3). The module may have been added with addIRModule, which is eager on an LLLazyJIT too. A partition of several functions, and speculation that is always on, do the same.
    the output is wrong: A runtime function may be published under another's name (R1), the entry may be called twice, or a message of yours may have gone to stdout.
    the process crashes: The stack shows where. If that is inside LLVM, look at what you gave it, and for how long that lives.
    the runtime is defined twice: The driver supplies the pebble_* functions. Include "pebble/runtime.h" and take their addresses, but do not define them.
    the runtime is out of the module's reach: Several of its functions are not found (R1, R2). They may not be defined in this session's getMainJITDylib(), with absoluteSymbols and the flag Exported, or this run's dylib may lack addToLinkOrder(Main). Searching the process cannot find them. In lazy mode this is a SIGSEGV.
    the trace goes to stdout: Write it to stderr, with llvm::errs() or std::cerr (R4). stdout is the program's.
    the trace is wrong: 'For each body, as the transform layer meets it, write exactly `pebble-jit: compiled NAME` and a newline to stderr (R4). Yours may change or cut a name, hold lines back until later, or follow Options that are not this session''s own copy.'
    there are two types named Error: ORC returns llvm::Error, and you return pebble::Error. Convert with std::unexpected(pebble::Error{llvm::toString(std::move(Err))}).
    there is a trace that was not asked for: Print it only if Options::Trace is set (R4).
    this C++ library has no <format> or <print>: Write to llvm::errs(), and join strings with + and std::to_string.
    two files define the same thing: 'Every source below src/ is compiled, a backup copy too: move the copy out of src/. If the definition is in a header, mark it inline.'
  input:
    address.ll: b468fbe62cd2
    bench-fib.pbl: 0fdf08edfefc
    bench-reopt.pbl: 5fec14b1ca98
    bench-speculate.pbl: b8811a4c1d8a
    bench-stages.txt: 238b63be77f2
    data.ll: 0b3ac98aa8f8
    declared.ll: f5e8f187af67
    entries.ll: 4d58ff57703c
    four.pbl: 7d3dfe918b1f
    gated.ll: cd807e5f898d
    hot-calls.pbl: 3f7c15783405
    hot-state.ll: f6e811c29d26
    internal.ll: 4c467eb300d6
    jit.pbl: 59f4c09fb054
    runtime.pbl: 9d83746a53c8
    session.txt: 32f25a57cd23
    slice.ll: d2faf8204210
    ten.pbl: 0e591c644d85
    thirty.pbl: f473e6d0abf0
    tiers.ll: 41460ecdd66e
    trap.pbl: 8b02ff3ba127
    twenty.pbl: 1f19544a9f36
    unlinkable.ll: ac651b36f972
    unreferenced.ll: 3ec5f425ef8b
    whereabouts.ll: ffcce0bea8e2
    witnessed.ll: 46c8a02cd86b
  llvm:
    version: 22.1.8
  setting:
    aliases: ff11e40d499c
    build: 31505fc6892a
    code: 92f16ee446aa
    hints: 9e5c6d8ebf66
    id: 57fd89b73892
    labels: 0814cfaa1595
    milestones: 0f9b8f7271ec
    modes: 2570b8afd0e8
    noise: ef39c8a061b2
    seed: 10b942172aa3
    stderr: 95d669a462b0
    title: 9d255a247a2f
    version: 10b942172aa3
  specimen:
    aborts-on-link-error: 0ade5f4ab5a3
    always-lazy: 70777338985d
    always-traces: 24e4c94feb4b
    bare-and-tidy: fa2750581290
    bare-without-fmod: 7e0e43141a06
    bool-prints-as-int: 8b134697ca2a
    borrows-a-freed-machine: 6d80e8744b68
    borrows-options: beba1159279b
    cache-keeps-views: cc00badafb26
    caches-entry: 36573c7472fa
    calls-twice: e39fcd6a24b6
    cannot-fail: a5769508ced9
    captures-a-local: 6a5408d84d80
    compiles-likely-callees: e67334564c8a
    constant-count: 9bbf092aed68
    context-dies-first: c90bf6e81161
    count-resets: 819b4452f970
    count-skips-entry: cec6f3d202f3
    count-unset: a94b19cc477e
    counts-at-add: 088b1f1ca19e
    counts-declarations: 9d15879c290a
    counts-lazy-units: a94733e424d3
    counts-names: 7de613d14a76
    counts-nothing: 9dfe8ffd4ddd
    cuts-long-entry: ef5fcd78c277
    eager-prunes: 1bcb19a76d37
    entry-as-c-string: 994474ac7ea7
    error-as-result: 96266f84dcdc
    exits-on-error: f1de5b1be129
    finds-earlier-entry: cb0f914fa606
    fixed-entry: 174fa7c72ca1
    forgets-print-bool: bb0050a56a0b
    int-result: 9be2abb9f892
    keeps-an-object-buffer: f8673effd2f9
    links-main-once: 3ed9407fe51a
    looks-in-main: 2ff99f529db9
    looks-in-main-first: 746865a70952
    many-files: 1dbf1a381ea8
    name-overflows: a48ba167f460
    negative-is-error: 7be2a9da38f4
    never-lazy: 9ea73ee8449a
    never-links-main: 3f7f4cabbb18
    no-asm-printer: 111651b12be1
    no-target: df694b82ac2d
    one-dylib: 1eaffc05a844
    one-engine: b31d1184edd5
    own-trap: 6b7fad422c42
    promoting: 54644fdba864
    prunes-statically: 003aedc8cfb6
    publishes-once: 8368c5df2063
    recycles-dylibs: 7758dff25f53
    reference: ff1880753e1b
    returns-early: 6d7f253827d7
    reuses-failed-dylib: e3b710016a90
    searches-process: 2e71dd1ad4d7
    shares-weak-variables: 430624b37f8d
    skips-local: 457ba14f6471
    skips-unnamed: 216c511d9b3d
    starter: e2806e79fdde
    static-count: 81b5707e39d3
    str-as-c-string: cc1df01340e7
    stretch: 21fe16c67d26
    stretch-by-hand: 19c5bdc91d05
    takes-sure-callees: 2c8bf89717a1
    trace-after-run: 8453a6114c48
    trace-cut-at-dot: 73a5c801f88b
    trace-on-stdout: 03e03bb6ae01
    trace-sorted: 56a358fd9ec9
    trackers-outlive-jit: bb0a6345e8e0
    unchecked-lookup: 566b3506bdee
    uses-dead-jit: 6a5d65be3772
    whole-module: 19f35858cc5c
  test:
    ch24.History.Counts: 526dd4259e39
    ch24.History.Errors: ec1ced8d79a2
    ch24.History.Everything: 65bbc6db8895
    ch24.History.Laziness: 106cefe054ca
    ch24.History.Long: 937a015b6f0c
    ch24.History.Output: 3d5b81084d28
    ch24.History.Results: 078f85d57f87
    ch24.History.ReusedMemory: d12295defeac
    ch24.JIT.AnyResultIsReturned: 5241ef468cb8
    ch24.JIT.CountsAccumulate: 7dc9ad84e0f7
    ch24.JIT.EagerRunsAndCompilesEverything: 12b60749bc83
    ch24.JIT.EntryHasAnyName: 0636fd254628
    ch24.JIT.EveryRuntimeFunctionResolves: 20c0b1fd7abe
    ch24.JIT.GeneratedPrograms: 5dca8fd1b2eb
    ch24.JIT.InternalFunctionsRunAndCount: 09e1384ded7d
    ch24.JIT.LazyCompilesOnlyWhatIsCalled: 351e557e1a36
    ch24.JIT.ManyModulesInOneSession: 93cb10f22c7d
    ch24.JIT.ManyRunsInOneSession: 34ca108dd4b8
    ch24.JIT.MissingEntryIsAnError: 3df6916a4793
    ch24.JIT.ModulesWithData: 1399feaa7dc4
    ch24.JIT.OnlyEagerLinksUncalledCode: ac1cd05a395b
    ch24.JIT.SessionGoesOnAfterAnError: 29d7a38bdde9
    ch24.JIT.SessionsAreIndependent: '938349942085'
    ch24.JIT.TraceOnlyWhenAsked: 26a806868983
    ch24.Shapes.Counts: e60b6cfa096e
    ch24.Shapes.Errors: a4b9d6c306c4
    ch24.Shapes.Linking: 85df53059f38
    ch24.Shapes.Results: c8416b18d5d6
    ch24.Shapes.Traces: 12515198ec5c
    jit.pbl: 6ae7cf9cbf7c
    repl.test: 2a5effd962ba
  title:
    R1: runtime symbols
    R2: many modules
    R3: eager and lazy
    R4: counting and tracing
    R5: errors and traps
