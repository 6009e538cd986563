version: 1
facts:
  about:
    Twice.Five: ''
    Twice.Later: ''
    emits.test: ''
    free.test: ''
    gpu.test: ''
    secret.test: ''
    smoke: ''
  file:
    project/CMakeLists.txt: 2bcdbcb43cd1
    project/checks/ir/emits.test: 6b2b592f023b
    project/checks/ir/free.test: dfe8347093aa
    project/checks/ir/gpu.test: 550be87d81f9
    project/checks/ir/lit.site.cfg.py.in: 6813eed0dfd5
    project/checks/ir/secret.test: 90140d12b6d3
    project/checks/unit.cpp: 2e6cf6f3f36f
    project/tools/calc.c: 7da68256616e
  llvm:
    version: 22.1.8
  setting:
    build: 2bbf68359374
    id: f9ce6f503c90
    limits: 58c84e14a60a
    title: f9ce6f503c90
    version: 10b942172aa3
  specimen:
    reference: aaa5c28677d3
    starter: 7d49d8e1b69e
  test:
    Twice.Five: 935f9fca3179
    Twice.Later: 8f2d6217d305
    emits.test: 5949a9cac1ef
    free.test: 7a156b1376f3
    gpu.test: 99c3f022bec7
    secret.test: 94479f4bbda1
    smoke: 258d1e6b592f
  title:
    Twice.Five: Twice.Five
    Twice.Later: Twice.Later
    emits.test: emits.test
    free.test: free.test
    gpu.test: gpu.test
    secret.test: secret.test
    smoke: smoke
