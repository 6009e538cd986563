# A lab small enough to build in a moment. It asks for a word's length, and leaves its case open.
version: 1
id: greeting
title: Greeting
seed: 1
build: { compiler: clang++, programs: [greet] }
requirements:
  - { id: R1, points: 10, title: five letters }
modes:
  - { name: plain }
tests:
  - name: length
    requirements: [R1]
    cases:
      - { run: greet, expect: { stdout: ["5"] } }
