//! `course start`

use std::path::{Path, PathBuf};

use grader::delivery::Delivered;
use grader::lab::require_hidden_apart;
use grader::lab::shipped::hides_tests_in_project;
use grader::working_copy;
use support::style::CODE;
use support::{Context, Result, text};

use crate::exit::Exit;
use crate::{grading, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The lab, such as 24
    lab: String,

    /// Where to write it [default: a folder in work/]
    dir: Option<PathBuf>,

    /// Refresh a working copy's handout, headers and inputs, and add new starter files
    #[arg(long)]
    update: bool,
}

impl Args {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        if hides_tests_in_project(&lab) {
            output::warn(&format!(
                "the working copy gets nothing of project/ until the hidden tests are moved from \
                 there to labs/{}/hidden/",
                lab.folder_name()
            ));
        } else {
            require_hidden_apart(&lab, grading::settings(&lab)?)?;
        }
        if self.update {
            let here = std::env::current_dir().or_machine("find the current directory")?;
            let found = self.dir.clone().or_else(|| working_copy::find(&lab, &here));
            let folder = found.unwrap_or_else(|| working_copy::default_folder(&lab));
            output::print(news(&folder, &working_copy::update(&lab, &folder)?))?;
            return Ok(Exit::Success);
        }
        let folder = self.dir.clone().unwrap_or_else(|| working_copy::default_folder(&lab));
        working_copy::start(&lab, &folder)?;

        let named = self.dir.iter().map(|dir| dir.display().to_string());
        let test =
            text::command(["test".to_owned(), lab.manifest.id.clone()].into_iter().chain(named));
        let path = |name: &str| text::printable(&folder.join(name).to_string_lossy()).into_owned();
        let (title, handout) = (text::printable(&lab.manifest.title), path("README.md"));
        let own = text::list(lab.layout().paths().iter().map(|it| path(it)));
        let test = text::printable(&crate::next_step(course, &test)).into_owned();
        output::print(format_args!(
            "{title} is ready.\n\n  Read   {handout}\n  Write  {own}\n  Test   {CODE}{test}{CODE:#}\n"
        ))?;
        Ok(Exit::Success)
    }
}

/// What an update did to `folder`.
pub(crate) fn news(folder: &Path, delivered: &Delivered) -> String {
    let set_aside: Vec<_> = delivered.set_aside.iter().map(|it| it.display().to_string()).collect();
    let kinds =
        [("Refreshed", &delivered.written), ("Removed", &delivered.removed), ("Kept", &set_aside)];
    let line = |(label, names): (&str, &Vec<String>)| {
        let names = text::printable(&text::some_of(names, 12)).into_owned();
        (!names.is_empty()).then(|| text::wrap(&format!("  {label:11}"), &names) + "\n")
    };
    let lines: String = kinds.into_iter().filter_map(line).collect();
    let gap = if lines.is_empty() { "" } else { "\n" };
    let why = set_aside.first().map(|_| "\nWhat is kept may have had edits. Merge or delete it.\n");
    let folder = text::printable(&folder.to_string_lossy()).into_owned();
    format!("{folder} is up to date.\n{gap}{lines}{}", why.unwrap_or_default())
}
