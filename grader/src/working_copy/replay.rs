//! Sets up one case to run in the open, where a debugger can see it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use contain::{Content, Job, Program};
use cxx::sanitizer::{self, Detail};
use support::{Context, Problem, Result, text};

use crate::case::Case;
use crate::manifest::Part;
use crate::plan::Plan;
use crate::{Artifact, Lab};

const STDIN: &str = "stdin.txt";

#[derive(Debug)]
pub struct Replay<'a> {
    pub lab: &'a Lab,
    /// What a build has left.
    pub product: &'a Path,
    pub case: &'a str,
    pub seed: u64,
    /// Of a history, only the steps at these places.
    pub kept: Option<Vec<usize>>,
    /// Of a pass's input, only the function that this leads to.
    pub shrunk: Option<Vec<usize>>,
    pub detail: Detail,
}

impl Replay<'_> {
    /// The very job that a test runs, with its files in a folder beside the product. Also what it
    /// does and must do, for whoever watches it.
    pub fn set_up(&self) -> Result<(Command, String)> {
        let [bonus, scored] =
            [Part::Bonus, Part::Score].map(|it| Plan::new(self.lab, it, self.seed, true));
        let case = self.find(&[bonus?, scored?])?;
        let (compiler, format) = (self.lab.compiler()?, &self.lab.format);
        if self.detail == Detail::Full {
            let not_asked = || {
                Problem::input("this lab is built without sanitizers")
                    .help(format!("its author can add {} to `build.flags`", sanitizer::FLAG))
            };
            compiler.sanitizers.clone().ok_or_else(not_asked)?.or_machine("use the sanitizers")?;
        }
        let built = Artifact::bare(self.product.into(), format.launch(&compiler, self.product)?);
        let job = format.job(&built, &case);
        let folder = self.product.with_file_name("case");
        let mut command = in_the_open(job, &folder).or_machine("set up the case")?;
        if format.product().is_library() {
            command.envs(compiler.environment_in_the_open(self.detail));
        }

        let mut lines =
            vec![format!("{}, with its inputs in {}", case.command(), folder.display())];
        let expected = case.checks.iter().flat_map(|check| check.describe());
        lines.extend(expected.map(|line| format!("expected {line}")));
        // Two checks may expect the same, and so may two steps, of which each is taken.
        lines.dedup_by(|line, above| line == above && !line.starts_with("expected step"));
        Ok((command, lines.join("\n")))
    }

    fn find<'p>(&self, plans: &[Plan<'p>]) -> Result<std::sync::Arc<Case<'p>>> {
        let (id, cases) =
            (self.case, plans.iter().flat_map(|plan| plan.cases().map(move |it| (plan, it))));
        let Some((plan, case)) = cases.clone().find(|(_, case)| case.id == id) else {
            let help = match text::closest(id, cases.map(|(_, case)| case.id.as_str())) {
                Some(near) => format!("the closest is `{near}`"),
                None => "`course test` prints a case's name beside its failure".into(),
            };
            return Err(Problem::input(format!("there is no case `{id}`")).help(help));
        };
        if let Some(way) = &self.shrunk {
            return case.shrunk(way).map(Into::into).ok_or_else(|| {
                Problem::input(format!("that is no function of {id}"))
                    .help("leave out --shrunk, or copy it from the report with its --seed")
            });
        }
        let Some(kept) = &self.kept else { return Ok(case.clone()) };
        plan.shorten(case, kept).ok_or_else(|| {
            Problem::input(format!("those steps of {id} are not a history"))
                .help("leave out --steps, or copy it from the report with its --seed")
        })
    }
}

fn in_the_open(mut job: Job, folder: &Path) -> io::Result<Command> {
    fs::create_dir_all(folder)?;
    for input in job.inputs.iter().filter(|input| !input.name.ends_with('/')) {
        let path = folder.join(&input.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let _ = fs::remove_file(&path);
        match &input.content {
            Content::Bytes(bytes) => fs::write(path, bytes)?,
            Content::File(source) => {
                symlink(source, path)?;
                // A debugger would look for a library from its own folder.
                for word in job.args.iter_mut().filter(|it| **it == format!("./{}", input.name)) {
                    *word = source.display().to_string();
                }
            }
        }
    }
    fs::write(folder.join(STDIN), job.stdin)?;
    let mut command = Command::new(match job.program {
        Program::Executable(path) => path,
        Program::Course => std::env::current_exe()?,
    });
    command.args(job.args).envs(job.env).env(suite::IN_THE_OPEN, "1");
    command.current_dir(folder).stdin(File::open(folder.join(STDIN))?);
    Ok(command)
}
