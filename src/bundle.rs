//! `course lab bundle`.

use std::path::{Path, PathBuf};

use grader::{Part, Settings};
use support::{Context, Result, text};

use crate::edition::Sources;
use crate::exit::Exit;
use crate::{control, grading, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The lab, such as 24
    lab: String,

    /// Where to write the zip [default: one named after the lab, in this folder]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Generate the cases from this [default: one that nobody has seen]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    sources: Sources,
}

impl Args {
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let checkout = self.sources.find(course)?;
        let mut lab = labs::find(course, &self.lab)?;
        lab.manifest.limits.cap_memory(packaging::gradescope::CASE_MIB);
        let seed = self.seed.map_or_else(grading::unseen_seed, Ok)?;
        let settings = Settings { seed, hidden: true, ..grading::settings(&lab)? };
        control::clear_for_shipping(&mut lab, settings)?;
        let zip = packaging::gradescope::bundle(&checkout, &lab, seed)?;

        let default = PathBuf::from(format!("{}-autograder.zip", lab.folder_name()));
        let path = self.out.as_ref().unwrap_or(&default);
        let name = path.to_string_lossy();
        std::fs::write(path, zip).or_input(format_args!("write {name}"))?;
        let points = lab.points(Part::Score);
        output::print(format_args!(
            "Wrote {}, with seed {seed}.\n\
             Upload it to an assignment of {points} autograder points, on Ubuntu 22.04.\n",
            text::printable(&name)
        ))?;
        for item in &lab.manifest.by_hand {
            let (title, points) =
                (text::one_line(&item.title), text::count(item.points.into(), "point"));
            output::print(format_args!(
                "Add a question of {points} for {title}, with manual grading.\n"
            ))?;
        }
        Ok(Exit::Success)
    }
}
