//! The jobs that build a project and test it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use contain::{
    Content, End, Input, Isolation, Job, Limit, Limits, MachineFault, Outcome, Output, Program,
};
use cxx::{Builder, Built, Compiler, Made, Observer, Progress, Rejection, Tree};
use support::cache::Key;
use support::text;
use support::{Context, Problem, Result};

use crate::host::Plain;
use crate::objects::{self, Objects};
use crate::runners::Listed;
use crate::setup::{Orders, Setup};
use crate::stage::{self, ARCHIVE, GIVEN, OBJECTS, OUTPUT, STAGED, STUDENTS};
use crate::tools::Tools;
use crate::verdict::{Verdict, answer_in};

const LIMITS: Limits = Limits {
    cpu: Duration::from_mins(15),
    wall: Duration::from_mins(20),
    memory: 2 << 30,
    processes: 256,
    file_size: 2 << 30,
    output: 16 << 20,
};

#[derive(Debug, Clone)]
pub struct Project {
    /// All that is not the student's.
    files: Tree,
    starter: Tree,
    key: Key,
    /// Each job starts as this one.
    pattern: Job,
}

impl Project {
    /// `host` are the arguments with which `course` enters [`crate::serve`].
    pub fn new(
        setup: &Setup,
        [files, starter]: [Tree; 2],
        tools: &Tools,
        compiler: &Compiler,
        host: Vec<String>,
    ) -> Result<Self> {
        let (llvm, sanitizers) = (compiler.llvm, compiler.active_sanitizers());
        let with_llvm = |it: &String| it.replace("{llvm}", &llvm.prefix.to_string_lossy());
        let mut options = vec![
            format!("-DCMAKE_PREFIX_PATH={}", llvm.prefix.display()),
            format!("-DLLVM_DIR={}/cmake/llvm", llvm.lib_dir.display()),
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON".into(),
            "--no-warn-unused-cli".into(),
        ];
        options.extend(tools.lit().map(|lit| format!("-DLLVM_EXTERNAL_LIT={}", lit.display())));
        options.extend(setup.options.iter().map(with_llvm));
        let symbolizer = compiler.symbolizer().ok();
        let checked = sanitizers.map(|it| it.environment_of_children(symbolizer.as_deref()));
        let orders = Orders {
            setup: Setup {
                student: Vec::new(),
                generated: Vec::new(),
                command: setup.command.as_ref().map(with_llvm),
                options,
                lit_parameters: setup.lit_parameters.iter().map(with_llvm).collect(),
                folders: setup.folders.clone(),
            },
            for_tests: checked.into_iter().flatten().collect(),
        };

        let mut pattern = Job::new(Program::Course, LIMITS);
        pattern.args = [host, vec![ARCHIVE.into()]].concat();
        pattern.inputs = vec![Input::folder(stage::FOLDER)];
        pattern.readable = tools.readable();
        pattern.env = vec![
            ("PATH".into(), tools.path()),
            ("CC".into(), llvm.tool("clang")?.display().to_string()),
            ("CXX".into(), llvm.tool("clang++")?.display().to_string()),
            (Orders::VARIABLE.into(), serde_json::to_string(&orders).or_machine("write JSON")?),
            // A build may run what it has built.
            ("ASAN_OPTIONS".into(), "detect_leaks=0:verify_asan_link_order=0".into()),
        ];
        if let Some(sanitizers) = sanitizers {
            let checks = Vec::from_iter(sanitizers.flags().chain(["-g"])).join(" ");
            pattern.env.extend(["CFLAGS", "CXXFLAGS"].map(|name| (name.into(), checks.clone())));
            pattern.env.push(("LDFLAGS".into(), sanitizers.link_flags().join(" ")));
        }
        let key = tools.key(compiler.key.clone()).all(pattern.env.iter().map(|(_, value)| value));
        Ok(Self { key: key.files(&files).files(&starter), files, starter, pattern })
    }

    /// Builds it from nothing and runs all of its tests, `commands` too, as its authors would: as
    /// this user, and with nothing of ours around it. So `reference` must be theirs, and
    /// `original` is the whole path of their folder.
    pub fn try_plainly(
        &self,
        builder: &Builder,
        original: &Path,
        reference: &Tree,
        commands: &[String],
    ) -> Result<Plain> {
        let mut job = Job { isolation: Isolation::LimitsOnly, ..self.pattern.clone() };
        job.args.extend(["plain".into(), original.display().to_string()]);
        job.args.extend_from_slice(commands);
        job.inputs.extend(inside(GIVEN, &self.files).chain(inside(STUDENTS, reference)));
        let outcome = builder.runner().run(&job)?;
        answer_in(&outcome.report).ok_or_else(|| {
            let said = String::from_utf8_lossy(&outcome.stderr);
            match outcome.end {
                End::Exited(1) => Problem::input(format!(
                    "the project does not build:\n{}",
                    cxx::shorten(&said)
                ))
                .help("it must build with LLVM's own clang. `-D NAME=VALUE` gives CMake an option"),
                end => unlisted(end, &said),
            }
        })
    }

    /// The project with its starter, configured, and with the objects that compile.
    fn base(&self, builder: &Builder) -> Result<PathBuf, MachineFault> {
        let made = builder.cache().get_or_make(&self.key, |archive| {
            let mut job = self.building("configure", &[], archive);
            job.inputs.extend(inside(GIVEN, &self.files).chain(inside(STUDENTS, &self.starter)));
            make(builder, &job)
        });
        made?.map_err(|rejection| {
            let cause =
                format!("CMake cannot configure the lab's project with its starter:\n{rejection}");
            Problem::input(cause)
                .help("it may need an option, as `-D NAME=VALUE` or in `build.project.options`")
                .into()
        })
    }

    /// The archive of the project as `submission` completes it.
    pub fn build(
        &self,
        builder: &Builder,
        submission: &Tree,
        observer: &Observer<'_>,
    ) -> Made<Built> {
        self.make_with("build", builder, submission, observer)
    }

    /// The same as far as it goes, for `files` that need not compile.
    pub fn attempt(&self, builder: &Builder, files: &Tree) -> Made<Built> {
        self.make_with("attempt", builder, files, &drop)
    }

    fn make_with(
        &self,
        command: &str,
        builder: &Builder,
        submission: &Tree,
        observer: &Observer<'_>,
    ) -> Made<Built> {
        let (base, submission) = (self.base(builder)?, self.completed(submission));
        let gone: Vec<_> = self.starter.keys().filter(|it| !submission.contains_key(*it)).collect();
        let Objects { files: objects, warnings } =
            objects::compile(builder, &base, &submission, &gone, observer)?;
        let key = self.key.clone().with(command).files(&submission);
        let made = builder.cache().get_or_make(&key, |archive| {
            observer(Progress::Compiling);
            // CMake may read any file that it does not compile.
            let is_news = |name: &&String| match self.starter.get(*name) {
                Some(old) => !cxx::sources::is_code(name) && *old != submission[*name],
                None => true,
            };
            let changes = Vec::from_iter(submission.keys().filter(is_news).chain(gone).cloned());
            let mut job = self.building(command, &changes, archive);
            job.inputs.extend(inside(STUDENTS, &submission).chain([Input::lent(ARCHIVE, &base)]));
            let lent =
                |(name, path): &(String, PathBuf)| Input::lent(&format!("{OBJECTS}/{name}"), path);
            job.inputs.extend(objects.iter().map(lent));
            make(builder, &job)
        });
        Ok(made?.map(|path| Built { path, warnings }))
    }

    /// With the starter's copy of each missing file that the project's own files name.
    fn completed(&self, submission: &Tree) -> Tree {
        let is_named = |name: &str| {
            let name = text::file_name(name).as_bytes();
            self.files.values().any(|content| memchr::memmem::find(content, name).is_some())
        };
        let mut files = self.starter.clone();
        files.retain(|name, _| is_named(name));
        files.extend(submission.clone());
        files
    }

    /// A job on a built `archive`, which lacks only its command.
    pub fn job(&self, archive: &Path) -> Job {
        let mut job = self.pattern.clone();
        job.inputs.push(Input::lent(ARCHIVE, archive));
        job
    }

    /// The tests that a built `archive` has.
    pub fn list(&self, builder: &Builder, archive: &Path) -> Result<Vec<Listed>> {
        let mut job = self.job(archive);
        job.args.push("list".into());
        let outcome = builder.runner().run(&job)?;
        answer_in(&outcome.report)
            .ok_or_else(|| unlisted(outcome.end, &String::from_utf8_lossy(&outcome.stderr)))
    }

    /// What is certain of the gtest cases of `group` once they have run in one process. `job` is a
    /// test's that lacks its command.
    pub fn together(
        builder: &Builder,
        mut job: Job,
        group: &[String],
    ) -> Result<BTreeMap<String, Verdict>, MachineFault> {
        job.args.extend(["together".to_owned()].into_iter().chain(group.iter().cloned()));
        allow_for_unpacking(&mut job);
        let is_final = |it: &Outcome| {
            matches!(it.end, End::Exited(_) | End::Exceeded(_)) && Self::check_staging(it).is_ok()
        };
        let outcome = builder.runner().run_or_retry(&job, &is_final)?;
        Self::check_staging(&outcome)?;
        Ok(answer_in(&outcome.report).unwrap_or_default())
    }

    /// Whether the job failed before the student's code had any part in it.
    pub fn check_staging(outcome: &Outcome) -> Result<(), MachineFault> {
        if outcome.report.starts_with(STAGED.as_bytes()) {
            return Ok(());
        }
        let (end, said) = (outcome.end, String::from_utf8_lossy(outcome.stderr.trim_ascii()));
        Err(Problem::machine(format!("cannot set up the project: it {end}. {said}")).into())
    }

    fn building(&self, command: &str, arguments: &[String], archive: &Path) -> Job {
        let mut job = self.pattern.clone();
        job.args.extend([command.to_owned()].into_iter().chain(arguments.iter().cloned()));
        job.outputs = vec![Output { name: OUTPUT.into(), to: archive.to_owned() }];
        job
    }
}

/// Raises the limits of a test's `job` by what unpacking its archive takes, which is not the test's doing.
pub fn allow_for_unpacking(job: &mut Job) {
    const BYTES_A_MILLISECOND: u64 = 50 << 10;
    let size = |input: &Input| match &input.content {
        Content::File(path) => path.metadata().map_or(0, |file| file.len()),
        Content::Bytes(_) => 0,
    };
    let size: u64 = job.inputs.iter().map(size).sum();
    let time = Duration::from_millis(size / BYTES_A_MILLISECOND);
    job.limits.file_size += 2 * size + (16 << 20);
    job.limits.cpu += time;
    job.limits.wall += time;
}

fn inside(folder: &str, files: &Tree) -> impl Iterator<Item = Input> {
    files.iter().map(move |(name, content)| Input::bytes(&format!("{folder}/{name}"), &content[..]))
}

fn unlisted(end: End, said: &str) -> Problem {
    Problem::input(format!("cannot list the tests, since the job {end}: {}", said.trim()))
}

/// A failure is the code's if it is blamed on a place or a symbol, or comes twice on a sound machine.
fn make(builder: &Builder, job: &Job) -> Made<()> {
    let blames_code = |outcome: &Outcome| {
        let said = String::from_utf8_lossy(&outcome.stderr);
        said.lines().any(|line| cxx::is_error_at_a_place(line) || line.contains(" symbol: "))
    };
    let is_final = |outcome: &Outcome| outcome.end == End::Exited(0) || blames_code(outcome);
    let outcome = builder.runner().run_or_retry(job, &is_final)?;
    Project::check_staging(&outcome)?;
    let (said, rejection) = (String::from_utf8_lossy(&outcome.stderr), Rejection::from(&outcome));
    match outcome.end {
        End::Exited(0) => return Ok(Ok(())),
        End::Exited(1) if blames_code(&outcome) => {}
        End::Exited(1) | End::Exceeded(Limit::Cpu | Limit::Memory | Limit::Output)
            if !said.contains("Killed") =>
        {
            builder.runner().affords(&Limits { file_size: 512 << 20, ..job.limits })?;
        }
        end => {
            return Err(Problem::machine(format!("the build {end}: {}", rejection.errors)).into());
        }
    }
    Ok(Err(rejection))
}

#[test]
fn a_time_out_is_the_students_only_once_the_project_is_unpacked() {
    let timed_out = |report: &str| Outcome {
        end: End::Exceeded(Limit::Wall),
        stdout: Vec::new(),
        stderr: Vec::new(),
        report: report.into(),
        wall: Duration::ZERO,
    };
    assert_eq!(
        ["", STAGED].map(|it| Project::check_staging(&timed_out(it)).is_ok()),
        [false, true]
    );
}
