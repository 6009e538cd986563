# The mechanical mutants that pass, and why each is right. `course lab verify LAB --mutate` reads this.
version: 1
equivalent:
  - why: The two statements or declarations do not depend on each other.
    mutants:
      - "reference/src/Run.cpp: swap: InitializeNativeTarget();"
      - "reference/src/Run.cpp: swap: raw_string_ostream Stream(Message);"
      - "reference/src/Run.cpp: swap: Diagnostic.print(nullptr, Stream, /*ShowColors=*/false);"
      - "reference/src/Run.cpp: swap: std::string Message; (2)"
      - "split/src/front.cc: swap: std::printf(\"checking %s\\n\", name.str().c_str());"
      - "split/src/front.cc: swap: LLVMValueRef function = llvm::wrap(program.M->getFunction(name));"
      - "split/src/front.cc: swap: LLVMLinkInInterpreter();"
      - "split/src/front.cc: swap: LLVMExecutionEngineRef engine;"
      - "split/src/front.cc: swap: program.Ctx.reset();"
      - "split/src/jit/orc.cc: swap: builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), \"\", wrapper));"
      - "split/src/jit/orc.cc: swap: add_wrapper(*program.M, name, args);"
      - "split/src/jit/orc.cc: swap: llvm::orc::LLLazyJIT &jit = **made;"
  - why: Only the wording of an error, or a line that nothing reads, changes. Neither is graded.
    mutants:
      - "reference/src/Run.cpp: drop: Diagnostic.print(nullptr, Stream, /*ShowColors=*/false);"
      - "reference/src/Run.cpp: flip: Diagnostic.print(nullptr, Stream, /*ShowColors=*/false);"
      - "split/src/front.cc: drop: std::printf(\"checking %s\\n\", name.str().c_str());"
  - why: A 64-bit value is the same whether it is taken as signed or not.
    mutants:
      - "reference/src/Run.cpp: flip: Values.emplace_back().IntVal = APInt(64, Argument, /*isSigned=*/true);"
      - "split/src/front.cc: flip: values.push_back(LLVMCreateGenericValueOfInt(LLVMInt64TypeInContext(llvm::wrap(program.Ctx.get())), arg, true));"
      - "split/src/front.cc: flip: int64_t result = LLVMGenericValueToInt(values.back(), true);"
  - why: That call does not fail on any module that has been verified.
    mutants:
      - "reference/src/Run.cpp: skip: if (!Engine)"
      - "reference/src/Run.cpp: drop: return createStringError(Message); (2)"
      - "reference/src/Run.cpp: skip: if (!JIT)"
      - "reference/src/Run.cpp: drop: return JIT.takeError();"
      - "reference/src/Run.cpp: drop: return Err;"
      - "reference/src/Run.cpp: skip: if (!JIT) (2)"
      - "reference/src/Run.cpp: drop: return JIT.takeError(); (2)"
      - "reference/src/Run.cpp: drop: return Err; (2)"
  - why: The variable is set before it is read, or is static already.
    mutants:
      - "split/src/front.cc: leave unset: char *message = nullptr;"
      - "split/src/jit/orc.cc: keep: static const bool unsupported = llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();"
  - why: The interpreter is in LLVM's shared library all the same.
    mutants:
      - "split/src/front.cc: drop: LLVMLinkInInterpreter();"
  - why: The context is freed a moment later all the same.
    mutants:
      - "split/src/front.cc: drop: program.Ctx.reset();"
  - why: A wrapper that is passed no arguments may as well be variadic.
    mutants:
      - "split/src/jit/orc.cc: flip: auto *type = llvm::FunctionType::get(builder.getInt64Ty(), false);"
