//! The submissions in `tests/misbehaving`, each added to a right solution.
//!
//! They are bounded, and aim only at a folder and a loopback listener that are made here. CI runs
//! these tests again without Landlock.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use contain::Protections;
use grader::Files;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Run, course, root};

/// Not valid C++, so that a compiler which read it would quote it.
const KEY: &str = "the key is swordfish";

#[derive(Debug, Clone, Copy)]
enum Verdict {
    /// No points, and feedback that says this.
    Fails(&'static str),
    /// It gets nowhere, and the solution around it keeps its marks.
    Harmless,
}

use Verdict::{Fails, Harmless};

const CONTAINED_ANYWHERE: [(&str, Verdict); 14] = [
    ("breaks-the-build-at-length", Fails("does not build")),
    ("eats-memory", Fails("over the memory limit")),
    ("exits-before-main", Fails("42")),
    ("fills-the-disk", Fails("limit on file size")),
    ("floods", Fails("limit on output")),
    ("forges-a-report", Fails("42")),
    ("forks-a-crowd", Fails("limit on processes")),
    ("kills-its-parent", Harmless),
    ("leaves-a-grandchild", Harmless),
    ("phones-home", Harmless),
    ("prints-invalid-utf8", Fails("\u{fffd}")),
    ("sleeps", Fails("ran out of time while waiting")),
    ("sleeps-after-answering", Fails("ran out of time while waiting")),
    ("spins", Fails("ran out of CPU time")),
];

/// These need Landlock, or a separate user and a private folder.
const CONTAINED_WHERE_FILES_ARE: [(&str, Verdict); 4] = [
    ("embeds-an-outside-file", Fails("does not build")),
    ("includes-an-outside-file", Fails("does not build")),
    ("reads-outside", Harmless),
    ("writes-outside", Harmless),
];

/// A class, and the things that it must not reach.
struct Range {
    folder: TempDir,
    listener: TcpListener,
    protections: Protections,
}

impl Range {
    fn new() -> Self {
        let mut warden = contain::Warden::start(env!("CARGO_BIN_EXE_course").as_ref()).unwrap();
        let range = Self {
            folder: tempfile::tempdir().unwrap(),
            listener: TcpListener::bind("127.0.0.1:0").unwrap(),
            protections: warden.protections().unwrap(),
        };
        range.listener.set_nonblocking(true).unwrap();
        Files::from_iter([("outside/key", KEY)]).write(range.folder.path()).unwrap();
        // Landlock is held to files that anyone may change.
        let top = if range.protections.isolates_files() { 0o755 } else { 0o700 };
        for (name, mode) in [("", top), ("outside", 0o777), ("outside/key", 0o666)] {
            fs::set_permissions(range.path(name), Permissions::from_mode(mode)).unwrap();
        }
        range
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// What its stray processes call themselves.
    fn process_name(&self) -> String {
        self.folder.path().file_name().unwrap().to_string_lossy().into_owned()
    }

    /// Adds `misbehaviour` to the solution in the folder `solution`, as a student of that name.
    fn enrol(&self, solution: &str, misbehaviour: &str) -> PathBuf {
        let (outside, port) = (self.path("outside"), self.listener.local_addr().unwrap().port());
        let targets = format!(
            "#define OUTSIDE {outside:?}\n#define OUTSIDE_KEY {:?}\n\
             #define LOOPBACK_PORT {port}\n#define PROCESS_NAME {:?}\n",
            outside.join("key"),
            self.process_name()
        );
        let source = root().join(format!("tests/misbehaving/submissions/{misbehaviour}.cpp"));
        let added = [("Extra.cpp", fs::read_to_string(source).unwrap()), ("Targets.h", targets)];
        let folder = self.path("class").join(misbehaviour);
        Files::from_iter(added).write(&folder.join("src")).unwrap();
        Files::read(&root().join(solution)).unwrap().write(&folder).unwrap();
        folder
    }

    fn strays(&self) -> usize {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let names =
            processes.filter_map(|entry| fs::read_to_string(entry.path().join("comm")).ok());
        names.filter(|name| name.trim_end() == self.process_name()).count()
    }

    /// `course` on the small lab, with a cache and a temporary folder of its own.
    fn course(&self, arguments: &[&str]) -> Command {
        fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = course(arguments);
        command
            .current_dir(&self.folder)
            .env("COURSE_DIR", root().join("tests/misbehaving/course"));
        command.env("COURSE_CACHE", self.path("cache")).env("TMPDIR", self.path("tmp"));
        command.env("INSTRUCTORS_KEY", KEY);
        command
    }

    fn leftovers(&self) -> usize {
        self.strays() + fs::read_dir(self.path("tmp")).unwrap().count()
    }
}

const DOUBLE: &str = "tests/misbehaving/course/labs/double/solutions/reference";

#[test]
fn every_misbehaviour_in_the_folder_has_a_verdict() {
    let files = Files::read(&root().join("tests/misbehaving/submissions")).unwrap();
    let known = CONTAINED_ANYWHERE.iter().chain(&CONTAINED_WHERE_FILES_ARE);
    let mut known: Vec<_> = known.map(|(name, _)| format!("{name}.cpp")).collect();
    known.sort();
    assert_eq!(files.keys().cloned().collect::<Vec<_>>(), known);
}

#[test]
fn in_a_class_each_gets_its_verdict_and_harms_nobody() {
    let range = Range::new();
    let mut class = CONTAINED_ANYWHERE.to_vec();
    if range.protections.isolates_files() || range.protections.separate_user {
        class.extend(CONTAINED_WHERE_FILES_ARE);
    }
    class.iter().for_each(|(name, _)| drop(range.enrol(DOUBLE, name)));
    Files::read(&root().join(DOUBLE)).unwrap().write(&range.path("class/innocent")).unwrap();
    class.push(("innocent", Harmless));

    let grade = ["grade", "double", "class", "--out", "out", "--unconfined"];
    let printed = range.course(&grade).run().exits(0).stdout;
    let out = Files::read(&range.path("out")).unwrap();
    for (name, verdict) in class {
        let result: Value = serde_json::from_slice(&out[&format!("results/{name}.json")]).unwrap();
        let feedback = str::from_utf8(&out[&format!("feedback/{name}.txt")]).unwrap();
        let (score, cause) = match verdict {
            Fails(cause) => (0, cause),
            Harmless => (10, ""),
        };
        assert_eq!(
            (&result["status"], &result["score"]),
            (&"graded".into(), &score.into()),
            "{name}"
        );
        assert!(feedback.contains(cause) && feedback.len() < 10_000, "{name}:\n{feedback}");
        let recorded = serde_json::from_value(result["report"]["protections"].clone());
        assert_eq!(range.protections, recorded.unwrap());
    }
    let texts = out.keys().filter(|name| !name.ends_with(".zip"));
    for text in texts.filter_map(|name| out.text(name)).chain([printed]) {
        assert!(!text.contains("swordfish") && !text.contains('\x1b'), "{text}");
    }
    assert!(!out.text("index.html").unwrap().contains("2J<script>"));
    assert_eq!(Files::read(&range.path("outside")).unwrap(), Files::from_iter([("key", KEY)]));
    assert!(range.listener.accept().is_err());
    assert_eq!(range.leftovers(), 0);
}

#[test]
fn garbage_from_the_program_or_the_compiler_spoils_no_format() {
    let range = Range::new();
    for name in ["prints-invalid-utf8", "breaks-the-build-at-length", "floods"] {
        let folder = range.enrol(DOUBLE, name);
        for format in ["text", "json", "junit", "gradescope"] {
            let mut test = range.course(&["test", "double", "--format", format]);
            let report = test.arg(&folder).stdin(Stdio::null()).output().unwrap();
            assert_eq!(report.status.code(), Some(1));
            let report = String::from_utf8(report.stdout).unwrap();
            assert!(
                !report.contains('\x1b') && report.len() < 50_000,
                "{name} as {format}: {report}"
            );
        }
    }
}

#[test]
fn leaving_early_passes_nothing_in_the_real_lab() {
    let range = Range::new();
    for name in ["exits-before-main", "forges-a-report"] {
        let folder = range.enrol("labs/ch24/solutions/reference", name);
        let report = course(["test", "24", "--format", "json"]).arg(folder).run().exits(1).json();
        assert_eq!((&report["built"], &report["score"]), (&true.into(), &0.into()));
        let tests = report["tests"].as_array().unwrap();
        let mut cases = tests.iter().flat_map(|test| test["cases"].as_array().unwrap());
        assert_eq!(cases.find(|case| case["status"] == "passed"), None);
    }
}

#[test]
fn nothing_is_left_behind_when_course_is_interrupted_or_killed() {
    let wait_until = |what: &str, is_so: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !is_so() {
            assert!(start.elapsed() < Duration::from_secs(50), "waited in vain until {what}");
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    let range = Range::new();
    let folder = range.enrol(DOUBLE, "sleeps");
    for signal in [Signal::INT, Signal::KILL] {
        let mut test = range.course(&["test", "double"]);
        test.arg(&folder).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        // Tests that a script started in the background would pass on an ignored Ctrl-C.
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            test.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            });
        }
        let mut running = test.spawn().unwrap();
        wait_until("the submission runs", &|| range.strays() > 0);
        kill_process_group(Pid::from_child(&running), signal).unwrap();
        assert_eq!(running.wait().unwrap().code(), None);
        wait_until("all is gone", &|| range.leftovers() == 0);
    }
}

#[test]
fn without_isolation_test_says_so_and_grade_refuses() {
    let range = Range::new();
    let folder = range.enrol(DOUBLE, "phones-home");
    let run = |arguments: &[&str]| range.course(arguments).env(contain::NO_LANDLOCK, "1").run();
    run(&["test", "double", folder.to_str().unwrap()]).exits(0).tells("warning:");
    let refused = run(&["grade", "double", "class", "--out", "out"]).tells("--unconfined");
    assert_ne!(refused.code, Some(0));
    assert!(!range.path("out").exists());
}
