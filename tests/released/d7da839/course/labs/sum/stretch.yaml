# Uses every key of version 1 that a lab with no code of its own can.
version: 1
requirements:
  - { id: saturate, points: 5, title: no overflow }
tests:
  - name: saturates
    about: A sum that is too large is the largest int.
    requirements: [saturate]
    labels: [hard]
    cases:
      - { run: sum, stdin: huge.txt, expect: { stdout: ["2147483647"] } }
  - name: saturates-in-secret
    hidden: true
    requirements: [saturate]
    cases:
      - { run: sum, stdin: huger.txt, expect: { status: 0, stdout: ["2147483647"] } }
hints:
  - cause: the sum wraps
    when: [{ actual: ^- }]
    brief: true
    help: Add in a wider type.
