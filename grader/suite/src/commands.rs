//! The surroundings of the commands that run on a stage.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output};
use std::{env, fs, io};

use contain::STAND_INS;
use support::{Context, Result, text};

use crate::stage::{Stage, files};

const REPORTS: &str = "sanitizer";

impl Stage {
    /// Runs in the build folder, if there is one. Compilers link with lld, which every machine has.
    pub(crate) fn command(&self, program: &Path) -> io::Result<Command> {
        let (temporary, mut command) = (self.temporary(), Command::new(program));
        if let Some(lld) = toolchain::on_path("ld.lld").filter(|_| !temporary.join("ld").exists()) {
            symlink(lld, temporary.join("ld"))?;
        }
        fs::write(temporary.join("sitecustomize.py"), include_str!("sitecustomize.py"))?;
        command
            .envs(["HOME", "TMPDIR", "COMPILER_PATH", "PYTHONPATH"].map(|name| (name, &temporary)));
        command.env_remove("PWD").env("PYTHONDONTWRITEBYTECODE", "1");
        command.current_dir(if self.build().is_dir() { self.build() } else { self.project() });
        Ok(command)
    }

    /// The same for a program on the `PATH`.
    pub(crate) fn tool(&self, name: &str) -> io::Result<Command> {
        let missing = || io::Error::other(format!("there is no `{name}`"));
        self.command(&toolchain::on_path(name).ok_or_else(missing)?)
    }

    /// Runs an instructor's `line` in the project's folder.
    pub(crate) fn shell(&self, line: &str) -> io::Result<Command> {
        let mut shell = self.tool("bash")?;
        shell.args(["-o", "pipefail", "-c", line]).current_dir(self.project());
        Ok(shell)
    }

    /// How `command` ends, and all that it prints.
    pub(crate) fn run(&self, command: &mut Command) -> Result<(ExitStatus, String)> {
        let Output { status, stdout, stderr } = command.output().or_machine("run a test")?;
        Ok((status, self.shorten(&[stdout, stderr].concat())))
    }

    pub(crate) fn test_environment(&self) -> BTreeMap<String, String> {
        let mut environment = self.orders.for_tests.clone();
        for (name, value) in &mut environment {
            if name.ends_with("_OPTIONS") {
                *value += &format!(":log_path=\"{}\"", self.temporary().join(REPORTS).display());
            } else if let Some(own) = env::var(name).ok().filter(|_| name == "LD_PRELOAD") {
                *value += &format!(":{own}");
            }
        }
        if let Ok(stand_ins) = Path::new(STAND_INS).canonicalize() {
            let path = format!("{}:{}", stand_ins.display(), env::var("PATH").unwrap_or_default());
            environment.insert("PATH".into(), path);
        }
        environment
    }

    pub(crate) fn sanitizers_report(&self) -> Option<String> {
        let is_report = |path: &PathBuf| path.file_stem().is_some_and(|it| it == REPORTS);
        Some(text::decode(&fs::read(files(&self.temporary()).find(is_report)?).ok()?))
    }

    /// Has `file_check.sh` run wherever a test calls FileCheck.
    pub(crate) fn guard_file_check(&self) -> io::Result<()> {
        let (Some(real), folder) = (toolchain::on_path("FileCheck"), Path::new(STAND_INS)) else {
            return Ok(());
        };
        // A replay's folder is used again.
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        for name in ["FileCheck".into(), format!("FileCheck-{}", toolchain::MAJOR)] {
            self.write(&folder.join::<String>(name), include_bytes!("file_check.sh").into())?;
        }
        symlink(real, folder.join("real-file-check"))
    }
}
