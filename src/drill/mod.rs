//! `course drill`: one question, a class set, or homework.

mod kit;

use std::path::PathBuf;

use drills::render::{Format, text};
use drills::{DRILLS, Difficulty, Drill, Variant};
use support::style::{CODE, HEADING};
use support::{Problem, Result, program};

use crate::exit::Exit;
use crate::{output, paper};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The drill. Without one, they are listed
    name: Option<String>,
    /// Which variant [default: a random one]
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
    /// The generator's version. A seed means the same question for as long as this is the same
    #[arg(long, value_name = "N", default_value_t = 1)]
    generator: usize,
    #[command(flatten)]
    handout: paper::Handout,
}

impl Args {
    pub(crate) fn run(&self) -> Result<Exit> {
        let Some(name) = &self.name else { return self.list().map(|()| Exit::Success) };
        let Self { generator, difficulty, .. } = *self;
        let family = Variant { drill: Drill::find(name)?, generator, difficulty, seed: 0 };
        let seed = self.seed.as_deref();
        if let Some(format) = self.handout.single() {
            let seed = paper::seed_or_random(seed, &self.options)?;
            return self.single(family.with_seed(seed), format);
        }
        let kit = |seed, paper: &drills::Paper| {
            let folder = self.emit.as_ref().map(|all| all.join(format!("seed-{seed}")));
            kit::offer(family.with_seed(seed), &paper.exercise, self.ir, folder.as_deref())
        };
        self.handout.run(&family.series(), seed, &self.options, kit).map(|()| Exit::Success)
    }

    fn list(&self) -> Result<()> {
        // The list exits with 0, which a script would take for a right answer or a finished set.
        let Some(format) = self.handout.single().filter(|_| !self.options.has_answers()) else {
            return Err(Problem::input("no drill is named").help("`course drill` lists the drills"));
        };
        if format == Format::Json {
            let entry =
                |drill: &&Drill| serde_json::json!({"name": drill.name, "summary": drill.summary});
            let drills: Vec<_> = DRILLS.iter().map(entry).collect();
            return output::print_json(&serde_json::json!({"version": 1, "drills": drills}));
        }
        let width = DRILLS.iter().map(|drill| drill.name.len()).max().unwrap_or(0);
        for Drill { name, summary, .. } in DRILLS {
            let label = format!("{HEADING}{name:width$}{HEADING:#} ");
            output::print(text::paragraph("", &label, summary))?;
        }
        let start = program::command(format_args!("drill {}", DRILLS[0].name));
        output::print(format!("\nTo start: {CODE}{start}{CODE:#}\n"))
    }

    fn single(&self, variant: Variant, format: Format) -> Result<Exit> {
        let paper = variant.paper()?;
        let kit = kit::offer(variant, &paper.exercise, self.ir, self.emit.as_deref())?;
        if kit.is_empty() && self.options.is_interactive(format) {
            return paper::ask(paper, variant.seed, |seed| variant.with_seed(seed).paper());
        }
        let exit = paper::present(&paper, &variant.arguments(), format, &self.options)?;
        match format {
            Format::Text => output::print(kit)?,
            _ => output::tell(kit),
        }
        Ok(exit)
    }
}
