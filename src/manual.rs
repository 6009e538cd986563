//! `course completions` and `course man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;
use support::{Context, Result};

use crate::exit::Exit;
use crate::{Cli, output};

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "course", &mut script);
        output::print(String::from_utf8_lossy(&script))?;
        Ok(Exit::Success)
    }
}

/// Write the man pages
#[derive(Debug, clap::Args)]
pub(crate) struct Man {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Man {
    pub(crate) fn run(self) -> Result<Exit> {
        let folder = self.folder.display();
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.folder))
            .or_input(format_args!("write to {folder}"))?;
        output::print(format_args!("Wrote course.1 and a page for each command to {folder}.\n"))?;
        Ok(Exit::Success)
    }
}
