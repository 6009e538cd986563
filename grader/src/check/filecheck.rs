//! Stdout must satisfy FileCheck.

use contain::{End, Input, Job, MachineFault, Program, Runner};
use itertools::Itertools;
use support::Problem;
use toolchain::Llvm;

use super::judgement::{Check, Judgement};
use crate::manifest::Limits;
use crate::observation::Observation;

#[derive(Debug)]
pub(super) struct FileCheck {
    /// In `inputs/`.
    pub name: String,
    pub directives: Vec<u8>,
}

impl FileCheck {
    /// The program may be given the very file that has them, and each would match its own copy.
    fn without_directives(&self, output: &[u8]) -> Vec<u8> {
        let mut output = String::from_utf8_lossy(output).into_owned();
        for line in String::from_utf8_lossy(&self.directives).lines() {
            let directive = line.find("CHECK").map_or("", |at| line[at..].trim_end());
            if directive.contains(':') {
                output = output.replace(directive, "");
            }
        }
        output.into()
    }
}

impl Check for FileCheck {
    fn judge(&self, seen: &Observation, tools: &dyn Runner) -> Result<Judgement, MachineFault> {
        let name = &self.name;
        let job = Job {
            args: ["--allow-empty", "--dump-input=never", name].map(Into::into).into(),
            inputs: vec![Input::bytes(name, &self.directives[..])],
            stdin: self.without_directives(&seen.stdout),
            readable: vec![Llvm::find()?.prefix.clone()],
            ..Job::new(Program::Executable(suite::file_check()?), Limits::default().into())
        };
        let outcome = tools.run_or_retry(&job, &|it| matches!(it.end, End::Exited(_)))?;
        let said = String::from_utf8_lossy(&outcome.stderr);
        match outcome.end {
            End::Exited(0) => Ok(Judgement::PASSED),
            End::Exited(1) => {
                let place = said.split(':').take(2).join(":");
                let directive = said.lines().nth(1).unwrap_or_default().trim();
                Ok(Judgement::unmet(format!("{directive} ({place})"), seen))
            }
            end => {
                Err(Problem::input(format!("FileCheck {end} on inputs/{name}: {}", said.trim()))
                    .into())
            }
        }
    }

    fn describe(&self) -> Vec<String> {
        vec![format!("by FileCheck: inputs/{}", self.name)]
    }
}
