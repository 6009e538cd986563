//! `course drill`: one question, a class set, or homework.

mod folder;
mod homework;
mod kit;
mod set;

use std::path::PathBuf;

use drills::render::{Format, text};
use drills::{DRILLS, Difficulty, Drill, Variant, class_set};
use support::style::{CODE, HEADING};
use support::{Problem, Result, program};

use self::set::SetPrinter;
use crate::exit::Exit;
use crate::{output, paper};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The drill. Without one, they are listed
    name: Option<String>,
    /// Which variant [default: a random one]. With --roster, a secret phrase
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    difficulty: Difficulty,
    #[command(flatten)]
    options: paper::Options,
    /// Also show the modules as LLVM IR
    #[arg(long, conflicts_with = "roster")]
    ir: bool,
    /// Write the modules into DIR, and show the commands that run them
    #[arg(long, value_name = "DIR", conflicts_with = "roster")]
    emit: Option<PathBuf>,
    /// Make N different variants, from the seed onward
    #[arg(long, value_name = "N", conflicts_with_all = ["answer", "answers", "roster"],
          value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: Option<u32>,
    /// Make a worksheet for each student in FILE. With --answers, mark a CSV of their replies
    #[arg(long, value_name = "FILE", conflicts_with = "answer")]
    roster: Option<PathBuf>,
    /// With --roster, also write a file for each student into DIR
    #[arg(long, value_name = "DIR", requires = "roster")]
    out: Option<PathBuf>,
    /// With --answers and --out, fill in a copy of this Canvas gradebook or Moodle grading worksheet
    #[arg(long, value_name = "FILE", requires_all = ["answers", "out"])]
    gradebook: Option<PathBuf>,
    /// The gradebook's column to fill [default: the only one, or the one named for this drill]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The generator's version. A seed means the same question for as long as this is the same
    #[arg(long, value_name = "N", default_value_t = 1)]
    generator: usize,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

impl Args {
    pub fn run(&self) -> Result<Exit> {
        let Some(name) = &self.name else { return self.list().map(|()| Exit::Success) };
        let Self { generator, difficulty, .. } = *self;
        let family = Variant { drill: Drill::find(name)?, generator, difficulty, seed: 0 };
        if let Some(roster) = &self.roster {
            return homework::run(self, family, roster).map(|()| Exit::Success);
        }
        let seed = self.seed.as_deref().map(number).transpose()?;
        let variant = family.with_seed(paper::seed_or_random(seed, &self.options)?);
        match self.count {
            Some(count) => self.class_set(variant, count as usize).map(|()| Exit::Success),
            None => self.single(variant),
        }
    }

    fn list(&self) -> Result<()> {
        // The list exits with 0, which a script would take for a right answer or a finished set.
        if self.options.has_answers() || self.count.is_some() || self.roster.is_some() {
            return Err(Problem::input("no drill is named").help("`course drill` lists the drills"));
        }
        if self.format == Format::Json {
            let entry =
                |drill: &&Drill| serde_json::json!({"name": drill.name, "summary": drill.summary});
            let drills: Vec<_> = DRILLS.iter().map(entry).collect();
            return output::print_json(&serde_json::json!({"version": 1, "drills": drills}));
        }
        let width = DRILLS.iter().map(|drill| drill.name.len()).max().unwrap_or(0);
        for Drill { name, summary, .. } in DRILLS {
            output::print(text::paragraph(
                "",
                &format!("{HEADING}{name:width$}{HEADING:#} "),
                summary,
            ))?;
        }
        let start = program::command(format_args!("drill {}", DRILLS[0].name));
        output::print(format!("\nTo start: {CODE}{start}{CODE:#}\n"))
    }

    fn single(&self, mut variant: Variant) -> Result<Exit> {
        let paper = variant.paper()?;
        let kit = kit::offer(variant, &paper.exercise, self.ir, self.emit.as_deref())?;
        if kit.is_empty() && self.options.is_interactive(self.format) {
            return paper::ask(paper, || {
                variant = variant.next();
                variant.paper()
            });
        }
        let exit = paper::present(&paper, &variant.arguments(), self.format, &self.options)?;
        match self.format {
            Format::Text => output::print(kit)?,
            _ => output::tell(kit),
        }
        Ok(exit)
    }

    fn class_set(&self, first: Variant, count: usize) -> Result<()> {
        let cover = first.seedless_cover().with("seed", first.seed);
        let mut printer = SetPrinter::new(self.format, &cover, count);
        let render = |variant: Variant, paper: drills::Paper| {
            let folder = self.emit.as_ref().map(|all| all.join(format!("seed-{}", variant.seed)));
            let kit = kit::offer(variant, &paper.exercise, self.ir, folder.as_deref())?;
            let item = self.format.item(&paper, self.options.solution)?;
            Ok(if self.format == Format::Text { item + &kit } else { item })
        };
        class_set::distinct(first, count, render, |item| printer.print(&item))?;
        printer.finish()
    }
}

fn number(seed: &str) -> Result<u64> {
    seed.trim().parse().map_err(|_| {
        Problem::input(format!("`{seed}` is not a seed"))
            .help(format!("give a whole number from 0 to {}", u64::MAX))
    })
}
