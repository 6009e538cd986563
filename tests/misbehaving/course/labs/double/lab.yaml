# A lab that compiles in no time and has tight limits, for misbehaving in.
version: 1
id: double
title: Double a number
seed: 1
build: { compiler: clang++, programs: [double] }
limits: { cpu_ms: 300, wall_ms: 500, memory_mib: 96, processes: 16, file_mib: 1, output_kib: 64 }
requirements:
  - { id: R1, points: 10, title: doubling }
modes:
  - name: plain
tests:
  - name: doubles
    requirements: [R1]
    cases:
      - run: double
        stdin: small.txt
        expect: { stdout: ["42"] }
  - name: doubles-in-secret
    requirements: [R1]
    hidden: true
    cases:
      - run: double
        stdin: secret.txt
        expect: { stdout: ["1234567890"] }
