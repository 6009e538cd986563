//! Whatever works as part of an executable works as a submission, in a test and in a replay.

use std::process::Command;

use crate::folder::Folder;
use crate::harness::Run;

/// Each defines `works`.
const PROGRAMS: [&str; 7] = [
    "thread_local char Big[1 << 16] = \"x\"; bool works() { return *Big; }",
    "[[gnu::tls_model(\"initial-exec\")]] thread_local char Big[1 << 16] = \"x\";
     bool works() { return *Big; }",
    // The C++ library's own code allocates this string, and ours frees it.
    "int Calls;
     void *operator new(size_t N) { ++Calls; return malloc(N); }
     void operator delete(void *P) noexcept { free(P); }
     bool works() { int Before = Calls; std::runtime_error It(\"why\"); std::vector<int> V(9); return Calls > Before + 1; }",
    "alignas(16) char Arena[1 << 24]; size_t Used;
     void *operator new(size_t N) { return Arena + std::exchange(Used, Used + (N + 15) / 16 * 16); }
     void operator delete(void *) noexcept {}
     bool works() { std::ostringstream Out; Out << std::string(99, 'x'); return Out.str().size() == 99; }",
    // The thread needs the loader's lock, which `dlopen` holds while it runs initializers.
    "bool Done = [] { std::thread([] { thread_local std::string Own = \"x\"; }).join(); return true; }();
     bool works() { return Done; }",
    "extern \"C\" { int stime = 7; } bool works() { return stime == 7; }",
    "bool Ready; [[gnu::constructor]] void prepare() { Ready = true; } bool works() { return Ready; }",
];

#[test]
fn allocators_thread_locals_and_initializers_behave_as_in_an_executable() {
    let folder = Folder::with(&[("tests/cli/data/greeting-lab", "labs/greeting")]);
    let flags = "clang++, flags: [\"-fsanitize=address,undefined\"],";
    folder.edit("labs/greeting/lab.yaml", "clang++,", flags);
    let headers = ["cstdlib", "sstream", "stdexcept", "thread", "utility", "vector"];
    let headers = headers.map(|it| format!("#include <{it}>\n")).concat();
    for program in PROGRAMS {
        let greeting = "const char *greeting() { return works() ? \"hello\" : \"\"; }";
        folder.write("my work/src/a.cpp", format!("{headers}{program}\n{greeting}\n"));
        folder.course(["test", "greeting", "my work"]).run().exits(0);
        Command::new(folder.path("my work/build/replay"))
            .arg("length/1/plain")
            .run()
            .exits(0)
            .prints("5");
        Command::new(folder.path("my work/build/greet")).run().exits(0).prints("5");
    }
}
