//! Many papers at once: a class set, homework or a question bank.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use drills::render::{Format, Frame, qti};
use drills::{Cover, Paper, Series};
use support::progress::{self, ProgressBar};
use support::{Problem, Result, file, text};

use super::homework::Homework;
use super::{Options, seed_or_random};
use crate::{STAFF, output};

/// A bank is put together in memory.
const LARGEST_BANK: usize = 5000;

#[derive(Debug, clap::Args)]
pub(crate) struct Handout {
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Export,
    /// Make N different variants, from the seed onward
    #[arg(long, value_name = "N", conflicts_with_all = ["answer", "answers", "roster"], help_heading = STAFF,
          value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Make a worksheet for each student in FILE, with a secret phrase as the seed. With --answers,
    /// mark a CSV of their replies
    #[arg(long, value_name = "FILE", conflicts_with = "answer", help_heading = STAFF)]
    roster: Option<PathBuf>,
    /// With --roster, the folder for each student's files. With --format qti, the zip
    #[arg(long, value_name = "PATH", help_heading = STAFF)]
    pub(super) out: Option<PathBuf>,
    /// With --answers and --out, fill in a copy of this Canvas gradebook or Moodle grading worksheet
    #[arg(long, value_name = "FILE", requires_all = ["answers", "out"], help_heading = STAFF)]
    pub(super) gradebook: Option<PathBuf>,
    /// The gradebook's column to fill [default: the only one, or the one named for this paper]
    #[arg(long, value_name = "NAME", requires = "gradebook", help_heading = STAFF)]
    pub(super) column: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
enum Export {
    #[default]
    Text,
    Json,
    /// One self-contained page, which prints as worksheets
    Html,
    /// A question bank in Moodle XML
    Moodle,
    /// A question bank for Canvas and PrairieLearn
    Qti,
    /// Flashcards, for Anki to import
    Anki,
}

impl Handout {
    /// `None` for a package, which is written and not printed.
    fn format(&self) -> Option<Format> {
        Some(match self.format {
            Export::Text => Format::Text,
            Export::Json => Format::Json,
            Export::Html => Format::Html,
            Export::Moodle => Format::Moodle,
            Export::Anki => Format::Anki,
            Export::Qti => return None,
        })
    }

    /// The format, if no more than one paper is wanted.
    pub(crate) fn single(&self) -> Option<Format> {
        self.format()
            .filter(|_| self.count.is_none() && self.roster.is_none() && self.out.is_none())
    }

    /// `appendix` is what follows a seed's paper in a set that is text.
    pub(crate) fn run(
        &self,
        series: &Series<'_>,
        seed: Option<&str>,
        options: &Options,
        appendix: impl Fn(u64, &Paper) -> Result<String> + Sync,
    ) -> Result<()> {
        let count = self.count.unwrap_or(1) as usize;
        match (self.format(), &self.roster, &self.out) {
            (Some(format), Some(roster), _) => {
                let secret = seed.unwrap_or_default();
                Homework { series, secret, format, handout: self, options }.run(roster)
            }
            (Some(format), None, None) => {
                let seed = seed_or_random(seed, options)?;
                let mut printer =
                    SetPrinter::new(format, &series.cover.clone().with("seed", seed), count);
                let render = |seed, paper: Paper| {
                    let (appendix, item) =
                        (appendix(seed, &paper)?, format.item(&paper, options.solution)?);
                    Ok(if format == Format::Text { item + &appendix } else { item })
                };
                series.distinct(seed, count, render, |item| printer.print(&item))?;
                printer.finish()
            }
            (None, None, Some(zip)) if !options.has_answers() && count <= LARGEST_BANK => {
                write_bank(series, seed_or_random(seed, options)?, count, options.solution, zip)
            }
            (None, ..) => {
                Err(Problem::input(format!("a QTI bank is a zip of up to {LARGEST_BANK} variants"))
                    .help("give `--count N --out FILE.zip`, and no roster or answers"))
            }
            (Some(_), None, Some(_)) => {
                Err(Problem::input("`--out` is for `--roster` or `--format qti`")
                    .help("other results go to stdout, so write `> FILE`"))
            }
        }
    }
}

fn write_bank(
    series: &Series<'_>,
    seed: u64,
    count: usize,
    solution: bool,
    zip: &Path,
) -> Result<()> {
    let (mut bank, bar) = (qti::Bank::new(&series.cover), progress::bar("Running the JITs", count));
    let add = |paper| {
        bar.inc(1);
        bank.add(&paper, solution).map(ControlFlow::Continue)
    };
    series.distinct(seed, count, |_, paper| Ok(paper), add)?;
    bar.finish_and_clear();
    file::write(zip, bank.zip()?)?;
    let (variants, zip) = (text::count(count, "variant"), zip.to_string_lossy());
    output::print(format!("Wrote {variants}, from seed {seed}, to {}.\n", text::printable(&zip)))
}

/// Prints papers as they come, so that memory does not grow with their number.
pub(super) struct SetPrinter {
    frame: Frame,
    bar: ProgressBar,
}

impl SetPrinter {
    pub(super) fn new(format: Format, cover: &Cover, count: usize) -> Self {
        Self { frame: format.frame(cover), bar: progress::bar("Running the JITs", count) }
    }

    /// Breaks off once nobody is reading.
    pub(super) fn print(&mut self, item: &str) -> Result<ControlFlow<()>> {
        let before =
            if self.bar.position() == 0 { &self.frame.opening } else { self.frame.between };
        self.bar.inc(1);
        output::print_beside(&self.bar, format_args!("{before}{item}"))
    }

    pub(super) fn finish(self) -> Result<()> {
        self.bar.finish_and_clear();
        output::print(self.frame.closing)
    }
}
