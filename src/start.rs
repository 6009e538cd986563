//! `course start`

use std::path::{Path, PathBuf};

use grader::working_copy;
use support::style::CODE;
use support::{Result, text};

use crate::exit::Exit;
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The lab, such as 24
    lab: String,

    /// Where to write it [default: a folder in work/]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        let folder = self.dir.clone().unwrap_or_else(|| working_copy::default_folder(&lab));
        working_copy::start(&lab, &folder)?;

        let named = self.dir.iter().map(|dir| dir.display().to_string());
        let test =
            text::command(["test".to_owned(), lab.manifest.id.clone()].into_iter().chain(named));
        let path = |name| text::printable(&folder.join(name).to_string_lossy()).into_owned();
        output::print(format_args!(
            "{} is ready.\n\n  Read   {}\n  Write  {}\n  Test   {CODE}{}{CODE:#}\n",
            text::printable(&lab.manifest.title),
            path("README.md"),
            path("src/"),
            text::printable(&crate::next_step(course, &test)),
        ))?;
        Ok(Exit::Success)
    }
}
