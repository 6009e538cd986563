//! `course grade`: a whole class, from the download to the gradebook.

use std::path::{Path, PathBuf};

use class::{Download, Gradebook, Round, Rules, Shard, Store, Summary, Terms, Upload, Work};
use grader::{Grader, Lab, Settings};
use support::{Problem, Result, progress};

use crate::exit::Exit;
use crate::{control, grading, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The lab, such as 24
    lab: String,

    /// A folder of students' folders or git clones, or the bulk download of Canvas, Moodle or Gradescope
    submissions: PathBuf,

    /// Where the results go. A rerun grades only what changed
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Generate the cases from this [default: as before in DIR, else one that nobody has seen]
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

    /// Take this much of the maximum for each started day late [default: as before in DIR]
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    late_penalty: Option<f64>,

    /// Forgive work that is no later than this [default: as before in DIR]
    #[arg(long, value_name = "MINUTES")]
    grace: Option<u32>,

    /// Grade this tag or branch of each git clone, or with '' its working tree [default: as before in DIR]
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
    pub(crate) fn run(&self, course: Option<&Path>) -> Result<Exit> {
        let lab = labs::find(course, &self.lab)?;
        let mut store = Store::open(&self.out, &lab)?;
        let mut gradebook = match &self.gradebook {
            Some(path) => Some(Gradebook::of_lab(path, self.column.as_deref(), &lab)?),
            None => store.gradebook(&lab)?,
        };
        let git_ref = self.git_ref.as_deref().or(store.git_ref()).filter(|it| !it.is_empty());
        let git_ref = git_ref.map(str::to_owned);
        let mut download =
            Download::read(&self.submissions, &self.out, lab.layout(), gradebook.as_ref())?;
        let mut others = labs::readable(course);
        others.retain(|other| other.folder_name() != lab.folder_name());
        download.know_of(&others);
        if let Some(name) = &git_ref {
            download.take_ref(name)?;
        }
        let uploads = self.chosen(&download)?;
        let mut rules =
            Rules::read(&lab, &download, gradebook.as_mut(), &store, self.terms(&uploads))?;

        let grader = self.begin(&lab, &mut store)?;
        // Shards leave the control to the last run.
        let objection = self.shard.map_or_else(|| control::objection(&lab, &grader), |_| None);
        rules.prove(grader.fingerprint(), self.shard.is_none() && objection.is_none());
        if !self.dry_run {
            if !rules.is_regrade() || store.is_new() {
                store.define(grader.settings().seed, git_ref.as_deref());
            }
            if let Some(gradebook) = &gradebook {
                store.keep_gradebook(gradebook)?;
            }
            rules.keep(&mut store)?;
        }

        let round = Round { lab: &lab, grader: &grader, store: &store, rules: &rules };
        let works = self.grade(&round, &uploads)?;
        if !self.dry_run && self.shard.is_none() {
            let summary = Summary::new(&round, &download)?;
            self.publish(&summary, &works, gradebook.as_ref(), objection.is_none())?;
        }
        if let Some((problem, _)) = &objection {
            output::tell(problem.styled());
        }
        Ok(match objection {
            _ if works.contains(&Work::Failed) => Exit::Broken,
            Some((_, exit)) => exit,
            None => Exit::Success,
        })
    }

    fn grade(&self, round: &Round<'_>, uploads: &[&Upload]) -> Result<Vec<Work>> {
        let bar = progress::bar("Grading", uploads.len());
        bar.tick();
        if self.dry_run {
            let (works, told) = round.preview(uploads, || bar.inc(1))?;
            drop(bar);
            return output::print(told).map(|()| works);
        }
        let works = round.all(uploads, || bar.inc(1))?;
        drop(bar);
        if let Some(shard) = self.shard {
            output::print(format_args!("Shard {shard}: {}\n", Work::tally(&works)))?;
        }
        Ok(works)
    }

    fn publish(
        &self,
        summary: &Summary<'_>,
        works: &[Work],
        gradebook: Option<&Gradebook>,
        may_send: bool,
    ) -> Result<()> {
        summary.publish()?;
        // With --only, a gradebook that is given anew is for those students alone.
        let is_for_all = self.gradebook.is_none();
        let filled = if may_send { summary.send(gradebook, is_for_all)? } else { None };
        output::print(summary.styled(works, filled.as_ref()))?;
        if summary.penalizes() {
            output::warn(
                "the late penalty is in the final scores. Your LMS may deduct for lateness again, \
                 so turn its late policy off for this assignment",
            );
        }
        Ok(())
    }

    fn terms(&self, uploads: &[&Upload]) -> Terms<'_> {
        let only = uploads.iter().filter(|_| !self.only.is_empty()).map(|it| it.student.id.clone());
        let (due, late_penalty, grace) = (self.due.as_deref(), self.late_penalty, self.grace);
        Terms { due, late_penalty, grace, only: only.collect() }
    }

    /// Starts a grader, and then makes the folder, which a refusal must not leave behind.
    fn begin<'a>(&self, lab: &'a Lab, store: &mut Store) -> Result<Grader<'a>> {
        let seed = self.seed.or(store.seed()).map_or_else(grading::unseen_seed, Ok)?;
        let grader = self.start(lab, seed)?;
        if !self.dry_run {
            store.create(seed)?;
        }
        match self.seed.or(store.seed()) {
            // Another shard drew its seed first.
            Some(first) if first != seed => self.start(lab, first),
            _ => Ok(grader),
        }
    }

    fn start<'a>(&self, lab: &'a Lab, seed: u64) -> Result<Grader<'a>> {
        let defaults = grading::settings(lab)?;
        let jobs = self.jobs.map_or(defaults.jobs, usize::from);
        let settings = Settings { jobs, seed, hidden: true, ..defaults };
        let way_on = "to grade without them, pass --unsanitized";
        let grader = match self.unsanitized {
            true => grading::start(lab, settings)?,
            false => grading::start_sanitized(lab, settings, way_on)?,
        };
        self.require_isolation(&grader).map(|()| grader)
    }

    fn chosen<'a>(&self, download: &'a Download) -> Result<Vec<&'a Upload>> {
        match self.shard {
            Some(shard) => Ok(shard.of(&download.uploads).collect()),
            None if self.only.is_empty() => Ok(download.uploads.iter().collect()),
            None => self.only.iter().map(|id| download.find(id)).collect(),
        }
    }

    fn require_isolation(&self, grader: &Grader<'_>) -> Result<()> {
        let protections = grader.protections();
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
