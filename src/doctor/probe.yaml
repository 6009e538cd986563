version: 1
id: probe
title: The doctor's probe
seed: 1
build: { compiler: clang++, flags: ["-fsanitize=address,undefined"], programs: [probe] }
requirements: [{ id: R1, points: 1, title: no memory error }]
modes: [{ name: plain }]
tests: [{ name: probe, requirements: [R1], cases: [{ run: probe, expect: { status: 0 } }] }]
