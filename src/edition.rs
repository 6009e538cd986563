//! `course edition`.

use std::path::{Path, PathBuf};

use grader::lab::require_hidden_apart;
use packaging::Checkout;
use packaging::edition::Edition;
use support::{Result, text};

use crate::exit::Exit;
use crate::{control, grading, output, quiz, start};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A new folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Refresh the edition in DIR, and leave its work/ and .git alone
    #[arg(long)]
    update: bool,

    /// Hold only this lab, and any other that is named [default: all, or with --update those in DIR]
    #[arg(long, value_name = "ID")]
    lab: Vec<String>,

    /// Hold only this quiz, and any other that is named [default: all, or with --update those in DIR]
    #[arg(long, value_name = "N", value_parser = quiz::chapter)]
    quiz: Vec<String>,

    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub(crate) fn run(self, course: Option<&Path>) -> Result<Exit> {
        let checkout = self.sources.find(course)?;
        let mut edition =
            Edition::plan(&checkout, course, &self.folder, &self.lab, &self.quiz, self.update)?;
        for lab in &mut edition.labs {
            require_hidden_apart(lab, grading::settings(lab)?)?;
            control::clear_for_shipping(lab, grading::settings(lab)?)?;
        }
        let delivered = edition.write()?;
        let folder = text::printable(&self.folder.to_string_lossy()).into_owned();
        output::print(match self.update {
            true => start::news(&self.folder, &delivered),
            false => format!("Wrote the student edition to {folder}.\n"),
        })?;
        let ids = text::list(edition.labs.iter().map(|lab| &lab.manifest.id));
        output::print(format_args!("Its labs: {}.\n", text::printable(&ids)))?;
        output::print(format_args!("Its quizzes: {}.\n", text::list(edition.quizzes())))?;
        Ok(Exit::Success)
    }
}

/// Where the sources of `course` are, for the commands that hand them on.
#[derive(Debug, clap::Args)]
pub(crate) struct Sources {
    /// The sources of `course`, if they are not in the course folder
    #[arg(long, value_name = "DIR", env = "COURSE_CHECKOUT")]
    checkout: Option<PathBuf>,
}

impl Sources {
    pub(crate) fn find(&self, course: Option<&Path>) -> Result<Checkout> {
        Checkout::find(self.checkout.as_deref().or(course))
    }
}
