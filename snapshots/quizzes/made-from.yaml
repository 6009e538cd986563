version: 1
facts:
  llvm:
    version: 22.1.8
  quiz:
    ch10: 21635503c195
    ch24: 02463dfb7e64
