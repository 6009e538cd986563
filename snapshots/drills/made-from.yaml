version: 1
facts:
  llvm:
    version: 22.1.8
