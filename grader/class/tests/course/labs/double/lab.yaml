# A lab that needs no LLVM header, so that a class of them is graded in a moment.
version: 1
id: "7"
aliases: ["7.1"]
title: Lab 7.1, twice
seed: 1

build:
  compiler: clang++
  programs: [twice]

requirements:
  - { id: R1, points: 6, title: positive numbers }
  - { id: R2, points: 4, title: negative numbers }

modes:
  - name: plain

tests:
  - name: positive
    requirements: [R1]
    cases:
      - { run: twice 21, expect: { stdout: ["42"] } }
  - name: negative
    requirements: [R2]
    cases:
      - { run: twice -4, expect: { stdout: ["-8"] } }

hints:
  - cause: the sign is lost
    when: [{ actual: "^8$" }]
    help: Twice a negative number is negative.
