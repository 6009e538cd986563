version: 1
facts:
  about:
    large: ''
    negative: ''
    small: Two small numbers are added.
  file:
    harness/Main.cpp: 65683387ba4b
    include/Add.h: b2225aca8568
    stretch.yaml: 1e1eb568637c
  hint:
    a wrong sum: Mind the sign.
  input:
    example.txt: f3adfa592238
    huge.txt: d041ad027717
    huger.txt: cd76b7c917da
    large.txt: bfb5c64ae9c1
    negative.txt: 68ac61f3d745
    small.txt: 2a058e8ed152
    unused.txt: a59bdd73b37a
  llvm:
    version: 22.1.8
  setting:
    build: 5e074b9394a1
    hints: 65ac7e7685b3
    id: f716680c758f
    modes: 9ead92f33bbd
    seed: 10b942172aa3
    title: c78d343eb021
    version: 10b942172aa3
  specimen:
    bounded: 721aa035c5ce
    drops-sign: 1d13ac74900e
    narrow: f97fd152920b
    reference: 4e239b89bf58
    starter: 5f4ab9d92a93
    stepwise: 73e7a0de9417
    stretch: a9dab0d3a01f
  test:
    large: ba71a891b3f1
    negative: 0d1498ffd371
    small: 7c7c0d68cc51
  title:
    R1: small numbers
    R2: other numbers
