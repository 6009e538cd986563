//! `course edition`.

use std::path::{Path, PathBuf};

use packaging::Checkout;
use support::{Result, text};

use crate::exit::Exit;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A new folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub fn run(self, course: Option<&Path>) -> Result<Exit> {
        let checkout = self.sources.find(course)?;
        let labs = packaging::edition::write(&checkout, course, &self.folder)?;
        output::print(format_args!(
            "Wrote the student edition to {}.\nIts labs: {}.\n",
            text::printable(&self.folder.to_string_lossy()),
            text::list(labs)
        ))?;
        Ok(Exit::Success)
    }
}

/// Where the sources of `course` are, for the commands that hand them on.
#[derive(Debug, clap::Args)]
pub struct Sources {
    /// The sources of `course`, if they are not in the course folder
    #[arg(long, value_name = "DIR", env = "COURSE_CHECKOUT")]
    checkout: Option<PathBuf>,
}

impl Sources {
    pub fn find(&self, course: Option<&Path>) -> Result<Checkout> {
        Checkout::find(self.checkout.as_deref().or(course))
    }
}
