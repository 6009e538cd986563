# The stretch goals. A goal is met if all of its cases pass, and then earns its points as a bonus.
# docs/writing-a-lab.md describes each key.
version: 1

requirements:
  - { id: reopt, points: 0, title: a second tier }
  - { id: forget, points: 0, title: forgetting }
  - { id: speculate, points: 0, title: speculation }

# `course grade` tries a goal's first case before its others, so that one fails quickly if the
# switch does nothing.
tests:
  - name: ch24.Reopt.HotCodeIsOptimized
    about: From a few calls after its tenth, a function runs as optimized code, and not before.
    requirements: [reopt]
    cases:
      - run: session --reopt
        modes: [lazy -O0]
        steps:
          - create
          - tier tiers.ll hot => on time
          - tier tiers.ll cold_beside_hot => never
          - tier tiers.ll second_hot => on time
          - destroy

  - name: ch24.Reopt.ResultsStayRight
    about: Both tiers share a module's variables, and recursion and traps work in each.
    requirements: [reopt]
    cases:
      - run: session --reopt
        modes: [-O0]
        steps: [create, run hot-state.ll => result 338355, run hot-state.ll => result 338355]
      - run: pebble-jit --reopt hot-calls.pbl
        modes: [-O0]
        expect: { status: 101, stdout: ["6765", "false"] }

  - name: ch24.Reopt.History
    about: Errors and destruction are as safe as without the switch.
    requirements: [reopt]
    generate: errors-under-reopt

  - name: ch24.Forget.CodeIsFreed
    about: Once run has returned, no function that it called is left in memory.
    requirements: [forget]
    cases:
      - run: session --forget
        modes: [-O0]
        steps:
          - create
          - code whereabouts.ll entry => gone
          - code whereabouts.ll callee => gone

  - name: ch24.Forget.HundredsOfRuns
    about: Later runs still work, and are forgotten too.
    requirements: [forget]
    generate: many-forgotten

  - name: ch24.Forget.History
    about: Counts, traces, errors and destruction are as without the switch.
    requirements: [forget]
    generate: everything-under-forget

  - name: ch24.Speculate.TheRestIsCompiled
    about: Once the entry has returned, and not before, every other body is really compiled.
    requirements: [speculate]
    cases:
      - run: session --speculate
        modes: [lazy -O0]
        steps:
          - create
          - run witnessed.ll witnesses_so_far => result 0
          - witnesses => 4
          - count => 6
          - defer four.pbl
          - settle
          - count => 11
          - call => result 42
          - count => 11

  - name: ch24.Speculate.NobodyWaits
    about: >-
      run returns while the compiler is held in another body. It is safe to run again or to destroy
      the session meanwhile.
    requirements: [speculate]
    cases:
      - run: session --speculate
        modes: [lazy -O0]
        steps:
          - create
          - run gated.ll => result 7
          - gate => reached
          - open-gate
          - run four.pbl => result 42
          - settle
      - run: session --speculate
        modes: [lazy -O0]
        steps: [create, run gated.ll => result 7, gate => reached, open-gate, destroy, settle]

  - name: ch24.Speculate.UnlinkableBodies
    about: A body that cannot be linked still does no harm until it is called.
    requirements: [speculate]
    cases:
      - run: session --speculate
        modes: [lazy -O0]
        steps: [create, run unlinkable.ll => result 7, settle, run four.pbl => result 42, destroy]

  - name: ch24.Speculate.History
    about: Errors and destruction are as safe as without the switch.
    requirements: [speculate]
    generate: errors-under-speculate

# These come before those of lab.yaml. A goal that fails with a brief one counts as not attempted.
hints:
  - cause: no optimized code ever runs
    when: [{ step: ^tier, actual: ^never }]
    brief: true
    help: >-
      PEBBLE_REOPT may not be read yet. If it is, the second tier may be compiled with no pass run
      on it, or calls may not be redirected to it.
  - cause: optimized code runs too early
    when: [{ step: ^tier, actual: ^early }]
    help: >-
      A function must run as it was given until its own tenth call. One counter may serve a whole
      module, or the first tier may be optimized too.
  - cause: optimized code runs too late
    when: [{ step: ^tier, actual: ^(late|unsteady) }]
    help: It must run by the sixteenth call, and at every call from then on.
  - cause: a run's code stays in memory
    when: [{ step: ^code, actual: ^still, mode: eager }]
    brief: true
    explains: [a lazy run's code stays in memory]
    help: PEBBLE_FORGET may not be read yet. If it is, free the code before run returns.
  - cause: a lazy run's code stays in memory
    when: [{ step: ^code, actual: ^still }]
    help: A lazy dylib holds only stubs. The bodies are in its twin, whose name ends in ".impl".
  - cause: a lazy run fails after others were forgotten
    when:
      - { test: HundredsOfRuns, mode: lazy, expected: ^result }
      - { test: HundredsOfRuns, mode: lazy, expected: ^result, ending: . }
    help: >-
      If you remove lazy dylibs, clear them instead. The on-demand layer knows each by its address,
      which a later dylib may get.
  - cause: bodies are compiled before the entry returns
    when: [{ step: witnesses_so_far, actual: '^result [1-9]' }]
    help: Start the thread after the call. ORC's Speculator does another job.
  - cause: no other body is compiled
    when: [{ step: ^witnesses$, actual: ^0$ }]
    brief: true
    explains: [the compiler is not in the other body]
    help: >-
      PEBBLE_SPECULATE may not be read yet. If it is, mind that a lookup in a lazy dylib makes only
      a stub. The bodies are in its twin, whose name ends in ".impl".
  - cause: the compiler is not in the other body
    when: [{ step: ^gate }]
    help: No thread has come to compile `held`. Each body that is not local must be looked up.
  - cause: run waits for the speculation
    when: [{ step: gated, ending: ran out of }]
    help: >-
      The compiler is held in `held` until a later step, so run must not compile it or join the
      thread that does.
  - cause: it crashes while another thread compiles
    when: [{ test: NobodyWaits|Unlinkable|Speculate.History, ending: crashed|sanitizer }]
    help: >-
      The thread may outlive the JIT: join it in the destructor. Or two threads may share one
      compiler: build the JIT with setSupportConcurrentCompilation(true).
