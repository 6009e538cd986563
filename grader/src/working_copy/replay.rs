//! Sets up one case in this very process, where a debugger can see it.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use contain::{Content, Program};
use support::{Context, Problem, Result};

use crate::artifact::Launch;
use crate::lab::Kind;
use crate::plan::Plan;
use crate::{Artifact, Caller, Lab};

const STDIN: &str = "stdin.txt";

#[derive(Debug)]
pub struct Replay {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// What the case does and must do, for whoever watches it.
    pub description: String,
}

impl Replay {
    /// Writes the case's inputs into `folder`, moves there, and points stdin at its input.
    /// Of a history, it takes only the steps at `kept`.
    pub fn enter_steps(
        lab: &Lab,
        seed: u64,
        id: &str,
        kept: Option<&[usize]>,
        folder: &Path,
    ) -> Result<Self> {
        let plan = Plan::new(lab, seed, true);
        let (test, case) = plan.case(id)?;
        let case = kept.map_or(Some(case.clone()), |kept| case.with_steps(lab, test, seed, kept));
        let case = case.ok_or_else(|| {
            Problem::input(format!("those steps of {id} are not a history"))
                .help("leave out --steps, or copy it from the report with its --seed")
        })?;
        let mut files = case.inputs.clone();
        files.insert(STDIN.to_owned(), case.stdin.clone());
        files.write(folder)?;

        let mut lines = vec![format!("{}, with its inputs in {}", case.command, folder.display())];
        lines.extend(
            case.steps
                .iter()
                .map(|step| format!("expected step: {} => {}", step.action, step.answer)),
        );
        for expected in
            case.expected.iter().filter(|_| case.may_skip.is_none()).filter_map(|all| all.last())
        {
            let streams = expected.streams.iter();
            lines.extend(
                streams.map(|(name, lines)| format!("expected {name}: {}", lines.join(" | "))),
            );
            lines.extend(expected.status.map(|status| format!("expected status: {status}")));
        }

        std::env::set_current_dir(folder)
            .and_then(|()| Ok(rustix::stdio::dup2_stdin(File::open(STDIN)?)?))
            .or_machine(format_args!("enter {}", folder.display()))?;
        let command = [&case.program].into_iter().chain(&case.arguments).cloned().collect();
        Ok(Self { command, description: lines.join("\n") })
    }
}

/// What runs the case `id` on the build at `path`, once [`Replay::enter_steps`] has set it up.
/// `None` for a library, which this very process is to load.
pub fn command_in_the_open(
    lab: &Lab,
    caller: &dyn Caller,
    seed: u64,
    id: &str,
    path: &Path,
) -> Result<Option<Command>> {
    if matches!(lab.kind(), Kind::Harness) {
        return Ok(None);
    }
    let launch = Launch::of(lab, &lab.compiler()?, caller)?;
    let job = Artifact::at(path.into(), launch).job(Plan::new(lab, seed, true).case(id)?.1);
    for input in &job.inputs {
        let (Content::File(source), link) = (&input.content, Path::new(&input.name)) else {
            continue;
        };
        let _ = std::fs::remove_file(link);
        let folder = std::fs::create_dir_all(link.parent().unwrap_or(link));
        folder
            .and_then(|()| std::os::unix::fs::symlink(source, link))
            .or_machine("set up the case")?;
    }
    let mut command = Command::new(match job.program {
        Program::Executable(path) => path,
        Program::Course => std::env::current_exe().or_machine("find this program")?,
    });
    command.args(job.args).envs(job.env).env(suite::IN_THE_OPEN, "1");
    Ok(Some(command))
}
