version: 1
facts:
  about:
    files: ''
    forms: ''
  input:
    cases/one.in: 6280de69187d
    cases/one.out: 72c2412633b3
    cases/ten.in: 866ad50e7c48
    cases/ten.out: 20d735f900d5
    shape.check: f67bf024e563
  llvm:
    version: 22.1.8
  setting:
    build: deda33fe5fc0
    id: 8a6fbe6c4df8
    title: 2d2a786ca8c2
    version: 10b942172aa3
  specimen:
    reference: d81f10c884df
    starter: 9e24088db58d
  test:
    files: 3e390268af2f
    forms: 2c45aa2d56fe
  title:
    files.one: files.one
    files.ten: files.ten
    forms/1: forms/1
    forms/2: forms/2
    forms/3: forms/3
