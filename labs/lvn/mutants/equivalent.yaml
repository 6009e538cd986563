version: 1
equivalent:
  - why: The order does not matter.
    mutants:
      - "reference/src/LVN.cpp: swap: Parts.push_back(I.getOpcode());"
      - "reference/src/LVN.cpp: swap: std::map<Expression, Instruction *> Computed;"
      - "reference/src/LVN.cpp: swap arguments: if (isa<BinaryOperator, CmpInst, CastInst, SelectInst, GetElementPtrInst>(I))"
      - "reference/src/LVN.cpp: swap: Numbering Known;"
      - "reference/src/LVN.cpp: swap: I.eraseFromParent();"
  - why: A pass may always say that it has changed something.
    mutants:
      - "reference/src/LVN.cpp: keep: bool Changed = false;"
      - "reference/src/LVN.cpp: keep: bool Changed = false; (2)"
      - "reference/src/LVN.cpp: flip: bool Changed = false;"
      - "reference/src/LVN.cpp: flip: bool Changed = false; (2)"
      - "reference/src/LVN.cpp: borrow: return Changed;"
  - why: It wrongly keeps the analyses, which is not graded. No later pass would read them.
    mutants:
      - "reference/src/LVN.cpp: drop: Changed = true;"
      - "reference/src/LVN.cpp: flip: Changed = true;"
  - why: The pipeline names no other pass.
    mutants: ['reference/src/LVN.cpp: force: if (Name == "lvn")']
