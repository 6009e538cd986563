//! The jobs that build a CMake project and test it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use contain::{Content, End, Input, Job, Limit, Limits, MachineFault, Outcome, Output, Program};
use cxx::{Builder, Built, Compiler, Made, Observer, Progress, Rejection, Tree};
use serde::{Deserialize, Serialize};
use support::cache::Key;
use support::{Context, Problem, Result};

use crate::runners::{LIT_PARAMETERS, TEST_ENVIRONMENT};
use crate::stage::{ARCHIVE, GIVEN, OBJECTS, OUTPUT, STAGED};
use crate::{Listing, Tools, objects, stage};

const LIMITS: Limits = Limits {
    cpu: Duration::from_mins(15),
    wall: Duration::from_mins(20),
    memory: 2 << 30,
    processes: 256,
    file_size: 2 << 30,
    output: 16 << 20,
};

/// `build.cmake` in `lab.yaml`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cmake {
    /// The files, and the folders ending in `/`, that students write.
    pub student: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lit_parameters: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Project {
    /// All that is not the student's, and no hidden test.
    files: Tree,
    starter: Tree,
    options: Vec<String>,
    key: Key,
    /// Each job starts as this one.
    pattern: Job,
}

impl Project {
    /// `host` are the arguments with which `course` enters [`crate::serve`].
    pub fn new(
        cmake: &Cmake,
        [files, starter]: [Tree; 2],
        tools: &Tools,
        compiler: &Compiler,
        host: Vec<String>,
    ) -> Result<Self> {
        let (llvm, sanitizers) = (compiler.llvm, compiler.active_sanitizers());
        let with_llvm = |it: &String| it.replace("{llvm}", &llvm.prefix.to_string_lossy());
        let checks = sanitizers
            .map(|it| it.flags().collect::<Vec<_>>().join(" ") + " -g")
            .unwrap_or_default();
        let linking = sanitizers.map(|it| it.link_flags().join(" ")).unwrap_or_default();
        let mut options = vec![
            format!("-DCMAKE_C_COMPILER={}", llvm.tool("clang")?.display()),
            format!("-DCMAKE_CXX_COMPILER={}", llvm.tool("clang++")?.display()),
            format!("-DCMAKE_PREFIX_PATH={}", llvm.prefix.display()),
            format!("-DLLVM_DIR={}/cmake/llvm", llvm.lib_dir.display()),
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON".into(),
            "--no-warn-unused-cli".into(),
        ];
        options.extend(tools.lit().map(|lit| format!("-DLLVM_EXTERNAL_LIT={}", lit.display())));
        options.extend(["C", "CXX"].map(|it| format!("-DCMAKE_{it}_FLAGS={checks}")));
        options.extend(
            ["EXE", "SHARED", "MODULE"].map(|it| format!("-DCMAKE_{it}_LINKER_FLAGS={linking}")),
        );
        options.extend(cmake.options.iter().map(with_llvm));

        let symbolizer = compiler.symbolizer().ok();
        let checked = sanitizers.map(|it| it.environment_of_children(symbolizer.as_deref()));
        let checked: BTreeMap<_, _> = checked.into_iter().flatten().collect();
        let parameters: Vec<_> = cmake.lit_parameters.iter().map(with_llvm).collect();
        let mut pattern = Job::new(Program::Course, LIMITS);
        pattern.args = [host, vec![ARCHIVE.into()]].concat();
        pattern.inputs = vec![Input::folder(stage::FOLDER)];
        pattern.readable = tools.readable();
        // The sanitizers read their own process's maps.
        pattern.readable.extend(sanitizers.map(|_| "/proc".into()));
        pattern.env = vec![
            ("PATH".into(), tools.path()),
            (LIT_PARAMETERS.into(), serde_json::to_string(&parameters).or_machine("write JSON")?),
            (TEST_ENVIRONMENT.into(), serde_json::to_string(&checked).or_machine("write JSON")?),
            // A build may run what it has built.
            ("ASAN_OPTIONS".into(), "detect_leaks=0".into()),
        ];
        let key = tools.key(compiler.key.clone()).all(&options).files(&files).files(&starter);
        Ok(Self { files, starter, options, key, pattern })
    }

    /// The project with its starter, configured, and built as far as it goes.
    pub fn base(&self, builder: &Builder) -> Result<PathBuf, MachineFault> {
        let made = builder.cache().get_or_make(&self.key, |archive| {
            let mut job = self.building("configure", &self.options, archive);
            job.inputs.extend(given(&self.files).chain(given(&self.starter)));
            make(builder, &job)
        });
        made?.map_err(|rejection| {
            let cause =
                format!("CMake cannot configure the lab's project with its starter:\n{rejection}");
            Problem::input(cause)
                .help("it may need an option, as `-D NAME=VALUE` or in `build.cmake.options`")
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
        let (base, submission) = (self.base(builder)?, self.completed(submission));
        let gone: Vec<_> = self.starter.keys().filter(|it| !submission.contains_key(*it)).collect();
        let objects = objects::compile(builder, &base, &submission, &gone, observer)?;
        let made = builder.cache().get_or_make(&self.key.clone().files(&submission), |archive| {
            observer(Progress::Compiling);
            let new = submission.keys().filter(|name| !self.starter.contains_key(*name));
            let mut job =
                self.building("build", &Vec::from_iter(new.chain(gone).cloned()), archive);
            job.inputs.extend(given(&submission).chain([Input::lent(ARCHIVE, &base)]));
            let lent =
                |(name, path): &(String, PathBuf)| Input::lent(&format!("{OBJECTS}/{name}"), path);
            job.inputs.extend(objects.files.iter().map(lent));
            make(builder, &job)
        });
        Ok(made?.map(|path| Built { path, warnings: objects.warnings }))
    }

    /// With the starter's copy of each missing file that the project's own files name.
    fn completed(&self, submission: &Tree) -> Tree {
        let is_named = |name: &str| {
            let name = name.rsplit('/').next().unwrap_or(name).as_bytes();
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

    /// The tests that the project has once `submission` is built.
    pub fn list(&self, builder: &Builder, submission: &Tree) -> Result<Listing> {
        // Only a whole build still has the rules that call lit.
        let whole = Self {
            starter: submission.clone(),
            key: self.key.clone().with("whole").files(submission),
            ..self.clone()
        };
        let mut job = self.job(&whole.base(builder)?);
        job.args.push("list".into());
        let outcome = builder.runner().run(&job)?;
        let listing = outcome.report.strip_prefix(STAGED.as_bytes()).unwrap_or_default();
        serde_json::from_slice(listing).map_err(|_| {
            Problem::input(format!(
                "cannot list the tests: {}",
                String::from_utf8_lossy(&outcome.stderr).trim()
            ))
        })
    }

    /// Whether the job failed before the student's code had any part in it.
    pub fn check_staging(outcome: &Outcome) -> Result<(), MachineFault> {
        if outcome.report.starts_with(STAGED.as_bytes()) {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&outcome.stderr);
        Err(Problem::machine(format!(
            "cannot set up the project: it {}. {}",
            outcome.end,
            said.trim()
        ))
        .into())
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

fn given(files: &Tree) -> impl Iterator<Item = Input> {
    files.iter().map(|(name, content)| Input::bytes(&format!("{GIVEN}/{name}"), &content[..]))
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
    let said = String::from_utf8_lossy(&outcome.stderr);
    match outcome.end {
        End::Exited(0) => return Ok(Ok(())),
        End::Exited(1) if blames_code(&outcome) => {}
        End::Exited(1) | End::Exceeded(Limit::Cpu | Limit::Memory | Limit::Output)
            if !said.contains("Killed") =>
        {
            builder.runner().affords(&Limits { file_size: 512 << 20, ..job.limits })?;
        }
        end => {
            return Err(
                Problem::machine(format!("the build {end}: {}", cxx::shorten(&said))).into()
            );
        }
    }
    Ok(Err(Rejection { end: outcome.end, errors: cxx::shorten(&said), miscased: None }))
}

#[test]
fn a_time_out_is_the_students_only_once_the_project_is_unpacked() {
    let timed_out = |report: &str| Outcome {
        end: End::Exceeded(Limit::Wall),
        stdout: Vec::new(),
        stderr: Vec::new(),
        report: report.into(),
        cpu: Duration::ZERO,
        wall: Duration::ZERO,
    };
    assert_eq!(
        ["", STAGED].map(|it| Project::check_staging(&timed_out(it)).is_ok()),
        [false, true]
    );
}
