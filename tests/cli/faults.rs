//! The machine's faults, injected into a real `course grade`. None may cost a point, and a rerun
//! must leave the files of a clean run.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use grader::Files;
use rustix::process::{Pid, Signal, kill_process};

use crate::folder::Folder;
use crate::harness::{Finished, Run};

/// A part of the command line of each stage's process.
const STAGES: [&str; 5] =
    ["harness/Main.cpp -o", "c++-header", "-c src/ana.cpp", "src/ana.cpp.o", "case"];

/// A class of one, whose compiler and case wait at the stage that `hold` names.
struct Rig(Folder);

impl Rig {
    fn new(more_code: &str) -> Self {
        let folder = Folder::with(&[("grader/class/tests/course/labs", "labs")]);
        fs::set_permissions(folder.top(), fs::Permissions::from_mode(0o755)).unwrap();
        let (hold, hold_case) = (folder.path("tools/bin/hold"), folder.path("tools/bin/hold-case"));
        let clang = toolchain::Llvm::find().unwrap().tool("clang++").unwrap();
        let script = format!(
            "#!/bin/sh\nwhile {{ read -r stage <{hold:?}; }} 2>/dev/null &&\n\
             case $* in *\"$stage\"*) ;; *) false ;; esac; do sleep 0.02; done\nexec {clang:?} \"$@\"\n"
        );
        folder.write("tools/bin/held-clang++", script);
        let executable = fs::Permissions::from_mode(0o755);
        fs::set_permissions(folder.path("tools/bin/held-clang++"), executable).unwrap();
        let build = "held-clang++\n  precompile: [{ headers: [stdio.h] }]";
        folder.edit("labs/double/lab.yaml", "clang++", build);
        folder.edit("labs/double/lab.yaml", "modes:", "limits: { wall_ms: 60000 }\nmodes:");
        let solution = format!(
            "#include <stdio.h>\n#include <sys/prctl.h>\n#include <unistd.h>\nint twice(int N) {{\n\
             prctl(PR_SET_NAME, \"case\"); while (!access({hold_case:?}, F_OK)) usleep(9000);\n\
             {more_code}\nreturn 2 * N; }}\n"
        );
        folder.write("class/ana.cpp", solution);
        Self(folder)
    }

    /// `course grade`, after `shell` has run in the process that it replaces.
    fn grade(&self, shell: &str) -> Command {
        let course = self.0.course("grade 7 class --out out --unconfined --seed 1".split(' '));
        let mut command = Command::new("bash");
        command.args(["-c", &format!("{shell} \"$0\" \"$@\""), env!("CARGO_BIN_EXE_course")]);
        command.args(course.get_args()).current_dir(self.0.top()).env("COURSE_DIR", self.0.top());
        let path = format!("{}:/usr/bin:/bin", self.0.path("tools/bin").display());
        command.env("PATH", path).env("COURSE_CACHE", self.0.path("cache"));
        command
    }

    fn start_afresh(&self) {
        for made in ["cache", "out"].map(|name| self.0.path(name)).iter().filter(|it| it.exists()) {
            fs::remove_dir_all(made).unwrap();
        }
    }

    /// The results of a run that nothing disturbs.
    fn results(&self) -> Files {
        self.grade("exec").run().exits(0);
        assert_eq!(self.row(), "ana,,10,10,graded");
        let mut files = Files::read(&self.0.path("out")).unwrap();
        files.insert(".state".into(), self.0.read("out/.state").into());
        files
    }

    fn row(&self) -> String {
        let grades = self.0.read("out/grades.csv");
        grades.lines().nth(1).unwrap().split(',').take(5).collect::<Vec<_>>().join(",")
    }

    /// Grades, and kills the process of `stage` or else its warden, at most `times` times.
    fn grade_killing(&self, stage: &str, warden: bool, times: usize) {
        let hold = if stage == "case" { "tools/bin/hold-case" } else { "tools/bin/hold" };
        self.0.write(hold, format!("{stage}\n"));
        let mut running =
            self.grade("exec").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut killed = Vec::new();
        while killed.len() < times && running.try_wait().unwrap().is_none() {
            let mut jobs = jobs_of(running.id() as i32).into_iter();
            if let Some((job, parent, _)) =
                jobs.find(|(job, _, name)| name.contains(stage) && !killed.contains(job))
            {
                // It may have died with an earlier victim.
                let _ = kill_process(
                    Pid::from_raw(if warden { parent } else { job }).unwrap(),
                    Signal::KILL,
                );
                killed.push(job);
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        fs::remove_file(self.0.path(hold)).unwrap();
        running.wait().unwrap();
        assert!(!killed.is_empty(), "{stage} never ran");
    }

    #[track_caller]
    fn is_an_error_that_a_rerun_mends(&self, shell: &str, cause: &str) {
        let clean = self.results();
        self.start_afresh();
        let Finished { code, stdout, .. } = self.grade(shell).run();
        assert_eq!((code, &*self.row()), (Some(3), "ana,,,10,error"), "{stdout}");
        assert!(self.0.read("out/grades.csv").contains(cause), "{stdout}");
        assert_eq!(self.results(), clean);
    }
}

/// The grandchildren of `course`, each with its parent and its name and command line.
fn jobs_of(course: i32) -> Vec<(i32, i32, String)> {
    let read = |pid: i32, file| fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    let pids = fs::read_dir("/proc").unwrap().flatten().flat_map(|it| it.file_name().into_string());
    let parent = |pid| read(pid, "stat")?.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok();
    let parents: BTreeMap<i32, i32> =
        pids.flat_map(|pid| pid.parse()).filter_map(|pid| Some((pid, parent(pid)?))).collect();
    let jobs = parents.iter().filter(|(_, warden)| parents.get(warden) == Some(&course));
    let name = |pid| Some(read(pid, "comm")? + &read(pid, "cmdline")?.replace('\0', " "));
    jobs.filter_map(|(&job, &warden)| Some((job, warden, name(job)?))).collect()
}

fn survives_killings(warden: bool) {
    let rig = Rig::new("");
    let clean = rig.results();
    for (stage, times) in STAGES.into_iter().flat_map(|stage| [(stage, 1), (stage, usize::MAX)]) {
        rig.start_afresh();
        rig.grade_killing(stage, warden, times);
        let gets_by = times == 1 || stage == "c++-header";
        let expected = if gets_by { "ana,,10,10,graded" } else { "ana,,,10,error" };
        assert_eq!(rig.row(), expected, "{stage}, {times} times");
        assert_eq!(rig.results(), clean, "{stage}, {times} times");
    }
}

#[test]
fn a_job_that_is_killed_is_tried_again_and_then_is_an_error() {
    survives_killings(false);
}

#[test]
fn a_warden_that_is_killed_is_replaced() {
    survives_killings(true);
}

/// Each needs 3 MB: to compile, only to link, and to run.
const NEEDS_ROOM: [&str; 3] = [
    "static volatile char Table[3000000] = {1}; N *= Table[0];",
    r#"asm(".pushsection .data.big,\"aw\",@nobits\n.zero 3000000\n.popsection");"#,
    r#"static char Block[3000000]; if (fwrite(Block, sizeof Block, 1, fopen("f", "w")) != 1) return 0;"#,
];

#[test]
fn a_limit_of_the_shell_is_an_error() {
    for code in NEEDS_ROOM {
        Rig::new(code).is_an_error_that_a_rerun_mends("ulimit -f 2000; exec", "ulimit -f");
    }
    let hungry = "if (!__builtin_malloc(900 << 20)) return 0;";
    Rig::new(hungry).is_an_error_that_a_rerun_mends("ulimit -v 900000; exec", "ulimit -v");
}

#[test]
#[ignore = "mounts a disk, which needs root or user namespaces; .ci/run runs it"]
fn a_full_disk_is_an_error() {
    let small_disk = r#"mkdir tmp; TMPDIR=$PWD/tmp exec unshare -rm sh -c 'mount -t tmpfs -o size=2m none tmp && exec "$@"' -"#;
    for code in NEEDS_ROOM {
        Rig::new(code).is_an_error_that_a_rerun_mends(small_disk, "is full");
    }
}

#[test]
fn code_that_kills_itself_or_the_compiler_is_still_graded() {
    let suicide = "extern int kill(int, int) asm(\"kill\"); kill(0, 9);";
    for code in [suicide, "\n#pragma clang __debug crash"] {
        let rig = Rig::new(code);
        rig.grade("exec").run().exits(0);
        assert_eq!(rig.row(), "ana,,0,10,graded", "{code}");
    }
}
