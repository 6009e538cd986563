//! `course grade`: a whole class, from the download to the gradebook.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use class::{Download, Gradebook, Round, Rules, Shard, Store, Summary, Terms, Upload, Work};
use grader::{Grader, Lab, Settings};
use support::{Problem, Result, progress, text};

use crate::control::warn_if_reference_fails;
use crate::exit::Exit;
use crate::{grading, next_step, output};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The lab, such as 24
    lab: String,

    /// A folder of students' folders or git clones, or the bulk download of Canvas, Moodle or Gradescope
    submissions: PathBuf,

    /// Where the results go. A rerun grades only what changed
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Generate cases that students have not seen [default: as before in DIR, else the lab's own]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Grade this student again, and nobody else
    #[arg(long, value_name = "ID")]
    only: Vec<String>,

    /// Grade the Kth of N parts, counted from 1. A last run without it writes the summary
    #[arg(long, value_name = "K/N", conflicts_with_all = ["only", "gradebook"])]
    shard: Option<Shard>,

    /// Fill in a copy of this Canvas gradebook or Moodle grading worksheet [default: as before in DIR]
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,

    /// The gradebook's column to fill [default: the only one, or the one named for this lab]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,

    /// The deadline, such as '2026-03-01 23:59 Europe/Paris' [default: as before in DIR]
    #[arg(long, value_name = "TIME")]
    due: Option<String>,

    /// Take this much of the maximum for each started 24 hours late [default: as before in DIR]
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    late_penalty: Option<f64>,

    /// Grade this tag or branch of each git clone, and not its working tree
    #[arg(long = "ref", value_name = "REF")]
    git_ref: Option<String>,

    /// List whose score would move and why, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Grade even where students' code cannot be kept from your files
    #[arg(long)]
    unconfined: bool,

    /// Grade even where the lab's sanitizers cannot run, so that memory errors may pass
    #[arg(long)]
    unsanitized: bool,

    /// Run this many processes at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,
}

impl Args {
    pub fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        let mut store = Store::open(&self.out, &lab)?;
        let mut gradebook = match &self.gradebook {
            Some(path) => Some(Gradebook::of_lab(path, self.column.as_deref(), &lab)?),
            None => store.gradebook(&lab)?,
        };
        let download = self.download(&lab, gradebook.as_ref(), course)?;
        let uploads = self.chosen(&download)?;
        let regrade = !self.only.is_empty();
        let only = uploads.iter().filter(|_| regrade).map(|it| it.student.id.clone()).collect();
        let terms = Terms { due: self.due.as_deref(), late_penalty: self.late_penalty, only };
        let mut rules = Rules::read(&lab, &download, gradebook.as_mut(), &store, terms)?;

        let defaults = grading::settings(&lab)?;
        let jobs = self.jobs.map_or(defaults.jobs, usize::from);
        let seed = self.seed.or(store.seed()).unwrap_or(defaults.seed);
        let settings = Settings { jobs, seed, hidden: true, ..defaults };
        let grader = match self.unsanitized {
            true => grading::start(&lab, settings)?,
            false => grading::start_sanitized(
                &lab,
                settings,
                "to grade without them, pass --unsanitized",
            )?,
        };
        self.require_isolation(&grader)?;

        if let (Some(earlier), None) = (store.swap_git_ref(self.git_ref.clone()), &self.git_ref) {
            output::warn(&format!(
                "this grades the working trees, and the last run had --ref {earlier}"
            ));
        }
        if !self.dry_run {
            // One student's regrade does not change the seed of the class.
            store.create(self.seed.filter(|_| !regrade))?;
            gradebook.iter().try_for_each(|it| store.remember_gradebook(it))?;
            rules.keep(&mut store)?;
        }
        let run = Round { lab: &lab, grader: &grader, store: &store, seed, regrade };
        let bar = progress::bar("Grading", uploads.len());
        bar.tick();
        if self.dry_run {
            let preview = run.preview(&uploads, &rules, jobs, || bar.inc(1))?;
            drop(bar);
            output::print(preview.styled())?;
            warn_of_doubts(&run, &preview.uncounted(), course);
            return Ok(exit(&preview.works()));
        }
        let works = run.all(&uploads, jobs, || bar.inc(1))?;
        drop(bar);

        if let Some(shard) = self.shard {
            output::print(format_args!("Shard {shard}: {}\n", Work::tally(&works)))?;
        } else {
            let summary = Summary::new(&run, &download, &rules)?;
            class::publish(&summary, &store)?;
            // Filled for one student, an old export would undo the grades of the others.
            let gradebook = gradebook.filter(|_| self.gradebook.is_some() || !regrade);
            let filled = gradebook.map(|it| class::fill(&it, &summary, &store)).transpose()?;
            output::print(summary.styled(&works, filled.as_ref(), &store))?;
            if regrade {
                output::print(summary.regraded(&uploads))?;
            }
            if summary.penalizes() {
                output::warn(
                    "the late penalty is in the final scores. Your LMS may deduct for lateness \
                     again, so turn its late policy off for this assignment",
                );
            }
            warn_of_doubts(&run, summary.uncounted(), course);
        }
        Ok(exit(&works))
    }

    fn download(
        &self,
        lab: &Lab,
        gradebook: Option<&Gradebook>,
        course: Option<&Path>,
    ) -> Result<Download> {
        let mut download = Download::read(&self.submissions, &self.out, lab.layout(), gradebook)?;
        let mut others = labs::readable(course);
        others.retain(|other| other.folder_name() != lab.folder_name());
        download.know_of(&others);
        self.git_ref.iter().try_for_each(|name| download.take_ref(name))?;
        Ok(download)
    }

    fn chosen<'a>(&self, download: &'a Download) -> Result<Vec<&'a Upload>> {
        match self.shard {
            Some(shard) => Ok(shard.of(&download.uploads).collect()),
            None if self.only.is_empty() => Ok(download.uploads.iter().collect()),
            None => self.only.iter().map(|id| download.find(id)).collect(),
        }
    }

    fn require_isolation(&self, grader: &Grader<'_>) -> Result<()> {
        let protections = grader.protections()?;
        if protections.isolates_files() || self.unconfined {
            return Ok(());
        }
        let cause =
            format!("students' code could reach your files, since here it has only {protections}");
        Err(Problem::machine(cause)
            .help("grade on Linux 5.13 or later with Landlock, or in a throwaway machine with --unconfined"))
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent.filter(|it| (0.0..=100.0).contains(it)).ok_or("give a number from 0 to 100")
}

fn exit(works: &[Work]) -> Exit {
    if works.contains(&Work::Failed) { Exit::Broken } else { Exit::Success }
}

/// Said last and on stderr, since the scores look sound and may be bound for a gradebook.
fn warn_of_doubts(run: &Round<'_>, uncounted: &BTreeSet<String>, course: Option<&Path>) {
    if !uncounted.is_empty() {
        output::warn(&format!(
            "these scores leave out cases of {}, for want of an accepted transcript. Run `{}`, \
             accept it, and grade again",
            text::list(uncounted),
            next_step(course, "snapshots check"),
        ));
    }
    warn_if_reference_fails(run.lab, run.grader);
}
