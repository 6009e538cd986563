//! The launcher, in a checkout of its own, on a machine whose tools are stand-ins.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::TempDir;
use toolchain::MAJOR;

use crate::harness::{Finished, Run, root};

const BUILT: &str = "cargo built against";

struct Machine(TempDir);

impl Machine {
    /// Has Rust and a C++ compiler, and no LLVM.
    fn new() -> Self {
        let machine = Self(tempfile::Builder::new().prefix("a space").tempdir().unwrap());
        for file in ["course", "Cargo.toml", "scripts/setup.sh", "common/toolchain/install.txt"] {
            let text = fs::read_to_string(root().join(file)).unwrap();
            machine.write(&format!("checkout/{file}"), &text);
        }
        for file in ["Cargo.lock", "build.rs", "src", "drills", "grader", "packaging", "quizzes"] {
            machine.write(&format!("checkout/{file}"), "");
        }
        for folder in ["checkout/labs", "checkout/runtime"] {
            fs::create_dir(machine.path(folder)).unwrap();
        }
        machine.script("checkout/target/release/course", r#"echo "$COURSE_DIR: $*""#);
        machine.script("bin/cargo", &format!("echo {BUILT}; printenv | sed -n '/^LLVM_SYS/p'"));
        for tool in ["cc", "c++", "find", "mkdir", "mv", "printenv", "readlink", "rm", "sed"] {
            let real = toolchain::on_path(tool).unwrap();
            symlink(real, machine.path("bin").join(tool)).unwrap();
        }
        machine.script("bin/id", "echo 1000");
        machine
    }

    /// Puts an LLVM in `prefix`, whose `llvm-config` is `config`.
    fn with_llvm(self, major: &str, prefix: &str, config: &str) -> Self {
        let folder = self.path(prefix);
        self.script(config, &format!("[ $1 = --version ] && echo {major}.1.0 || echo {folder:?}"));
        for file in ["include/llvm/IR/Module.h", "bin/clang++"] {
            self.write(&format!("{prefix}/{file}"), "");
        }
        self.write("bin/ld.lld", "");
        self
    }

    fn ready() -> Self {
        Self::new().with_llvm(MAJOR, "llvm", &format!("bin/llvm-config-{MAJOR}"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    fn script(&self, name: &str, body: &str) {
        self.write(name, &format!("#!/bin/sh\n{body}\n"));
    }

    fn launch_by(&self, launcher: &str) -> Finished {
        self.launch_with(launcher, &[])
    }

    fn launch_with(&self, launcher: &str, flags: &[&str]) -> Finished {
        let mut command = Command::new("/bin/sh");
        command
            .arg(self.path(launcher))
            .args(["test", "24"])
            .args(flags)
            .current_dir("/")
            .env_clear();
        command.env("PATH", self.path("bin")).env("HOME", self.path("home")).run()
    }

    fn launch(&self) -> Finished {
        self.launch_by("checkout/course")
    }
}

#[test]
fn it_builds_once_and_then_runs_from_anywhere_without_cargo() {
    let machine = Machine::ready();
    let ran = format!("{}: test 24\n", machine.path("checkout").display());
    assert_eq!(machine.launch().exits(0).tells(BUILT).stdout, ran);
    symlink(machine.path("checkout/course"), machine.path("link")).unwrap();
    let again = machine.launch_by("link");
    assert_eq!((again.stdout, again.stderr), (ran, String::new()));
}

#[test]
fn it_says_by_which_path_it_was_called() {
    let machine = Machine::ready();
    machine.script("checkout/target/release/course", r#"echo "$COURSE_COMMAND""#);
    symlink(machine.path("checkout/course"), machine.path("link")).unwrap();
    let called = machine.launch_by("link").exits(0).stdout;
    assert_eq!(called, format!("{}\n", machine.path("link").display()));
}

#[test]
fn it_builds_again_only_for_what_the_command_takes_from_the_binary() {
    for (file, is_built_in) in [
        ("runtime/engines/shim/shim.cpp", true),
        ("labs/ch24/code/mod.rs", true),
        ("labs/ch24/lab.yaml", true),
        ("labs/ch24/starter/src/Stub.cpp", true),
        ("snapshots/labs/ch24/transcripts/jit.pbl.snap", true),
        ("snapshots/drills/seed-2.snap", false),
        ("labs/ch24/solutions/reference/src/Session.cpp", false),
        ("labs/ch24/mutants/eager.patch", false),
        ("work/ch24/src/Stub.cpp", false),
    ] {
        let (machine, file) = (Machine::ready(), format!("checkout/{file}"));
        machine.write(&file, "");
        machine.launch().exits(0);
        let later = SystemTime::now() + Duration::from_secs(5);
        File::open(machine.path(&file)).unwrap().set_modified(later).unwrap();
        let is_code = file.ends_with("shim.cpp") || file.ends_with(".rs");
        assert_eq!(machine.launch().exits(0).stderr.contains(BUILT), is_code, "{file}");
        let elsewhere = machine.launch_with("checkout/course", &["--course", "mine"]);
        assert_eq!(elsewhere.exits(0).stderr.contains(BUILT), is_built_in, "{file}");
    }
}

#[test]
fn a_failed_build_runs_nothing_and_is_tried_again() {
    let machine = Machine::ready();
    machine.script("bin/cargo", "exit 101");
    for _ in 0..2 {
        assert_eq!(machine.launch().exits(3).tells("course did not build").stdout, "");
    }
}

#[test]
fn it_finds_homebrews_llvm_and_one_in_the_home_folder() {
    for prefix in
        [format!("brew/opt/llvm@{MAJOR}"), format!("home/.local/share/course/llvm-{MAJOR}")]
    {
        let machine =
            Machine::new().with_llvm(MAJOR, &prefix, &format!("{prefix}/bin/llvm-config"));
        machine.script("bin/brew", &format!("echo {:?}", machine.path("brew")));
        machine.launch().exits(0).tells(&format!("_PREFIX={}\n", machine.path(&prefix).display()));
    }
}

#[test]
fn someone_with_only_a_newer_llvm_is_told_how_to_get_ours_beside_it() {
    let newer = (MAJOR.parse::<u32>().unwrap() + 1).to_string();
    let machine = Machine::new().with_llvm(&newer, "llvm", "bin/llvm-config");
    machine.script("bin/apt-get", "exit 100");
    let told = machine.launch().exits(3).tells(&format!("sudo apt-get install llvm-{MAJOR}-dev"));
    told.tells("beside").tells(&format!("conda-forge llvmdev={MAJOR}"));
}

#[test]
fn root_is_told_what_apt_will_install_before_it_does() {
    let machine = Machine::new().with_llvm(MAJOR, "llvm", "packaged");
    let (from, to) = (machine.path("packaged"), machine.path("bin/llvm-config"));
    machine.script("bin/id", "echo 0");
    machine.script("bin/apt-cache", "");
    machine.script("bin/apt-get", &format!("[ $2 = install ] && echo $* && mv {from:?} {to:?}"));
    symlink("/usr/bin/env", machine.path("bin/env")).unwrap();
    let told = machine.launch().exits(0).tells(BUILT).stderr;
    let place = |text: &str| told.find(text).unwrap_or_else(|| panic!("no {text} in {told}"));
    assert!(place("About to run: apt-get install llvm") < place("--no-install-recommends llvm"));
}
