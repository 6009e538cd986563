version: 1
facts:
  about:
    constants: An instruction whose operands are all constants does not run.
    correct: Each function still does what it did, on every input for which it was defined.
    loads: A block does not load what it has just loaded or stored.
    programs: Whole programs print the same, before and after.
    repeats: A block does not compute the same thing twice.
  hint:
    a value from memory is out of date: Two pointers with different names may be the same pointer, and a call may write anywhere. Forget what you know of memory at whatever `mayWriteToMemory`.
    a volatile access is lost: Each volatile load must still happen. `isSimple` tells whether a load is an ordinary one.
    memory is used after it was freed: An instruction is freed as it is erased. Walk the block with `make_early_inc_range`, and keep no erased instruction in a table.
    the output costs too much: Compare the function below with the handout's three rules. An instruction costs until it is erased.
    the output does something else: 'Look at what the two instructions that were merged do not share: the order of the operands, the predicate, the type that a `getelementptr` counts in, or what was in memory as each ran.'
    the output has new poison: Two instructions may differ only in a flag such as `nsw` or `exact`. The one that stays may keep only the flags that both have, which `andIRFlags` sees to.
    the output is not valid IR: A value can stand in for another only if it has the same type, and comes before it on every path. So start each block with empty tables.
  input:
    constants.ll: fef06d03bbdd
    loads.ll: ebf38e2ccc35
    matrix.c: 31bfe5d5ac76
    repeats.ll: dc038f34f427
    traps.ll: 1cb8d7177ae1
  llvm:
    version: 22.1.8
  setting:
    build: 0c775d59c4c3
    hints: 8a9a003ae9d8
    id: f7bfadf83c6f
    title: f4be6f925a74
    version: 10b942172aa3
  specimen:
    all-commute: c0797ce9097e
    calls-never-write: f1c8f0d49ebf
    erases-under-itself: 430d2c35dad6
    forgets-stores: c15d996c5118
    ignores-load-type: 47237dd9f251
    keeps-flags: dc24324d1837
    library: cb240ea677bd
    never-folds: f1eb9736ac83
    order-matters: 28e1035f43c2
    pairwise: 4d1c3d4cc653
    reference: 036a95c2ff93
    starter: acf43f314e4c
  test:
    constants: d0191192700a
    correct: 16cbd958d81d
    loads: a5c0554831b6
    programs: 6738619e4a9d
    repeats: 9c3badeaee2a
  title:
    R1: the code still does the same
    R2: constants are folded
    R3: repeated computations are gone
    R4: redundant loads are gone
