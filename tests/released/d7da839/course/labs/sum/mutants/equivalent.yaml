version: 1
equivalent:
  - why: Nothing reads it.
    mutants: ["stepwise/src/Add.cpp: drop: Unread++;"]
