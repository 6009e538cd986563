//! What names one question for good: a drill, a generator, a level and a seed.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use strum::Display;
use support::dice::Dice;
use support::{Problem, Result, text};

use crate::{Cover, DRILLS, Exercise, Paper, Part, Series};

#[derive(Debug)]
pub struct Drill {
    pub name: &'static str,
    /// One line, for the list of drills.
    pub summary: &'static str,
    /// Version 1 comes first. Students quote seeds in regrade requests, so a released generator
    /// never changes its questions: a better one is added after it.
    pub generators: &'static [fn(Variant) -> Result<Exercise>],
    /// The first generator's parts by the model alone, at a fraction of the cost of running it.
    pub foresee: fn(Variant) -> Vec<Part>,
}

impl Drill {
    pub fn find(name: &str) -> Result<&'static Self> {
        let found = DRILLS.iter().find(|drill| drill.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let problem = Problem::input(format!("there is no drill `{name}`"));
            match text::closest(name, DRILLS.iter().map(|drill| drill.name)) {
                Some(near) => problem.help(format!("did you mean `{near}`?")),
                None => problem.help("`course drill` lists the drills"),
            }
        })
    }

    /// A variant from the first generator, which is for ever what a bare seed means.
    pub fn variant(&'static self, difficulty: Difficulty, seed: u64) -> Variant {
        Variant { drill: self, generator: 1, difficulty, seed }
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Display, ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Difficulty {
    Easy,
    #[default]
    Medium,
    Hard,
}

impl Difficulty {
    pub const ALL: [Self; 3] = [Self::Easy, Self::Medium, Self::Hard];
}

#[derive(Debug, Clone, Copy)]
pub struct Variant {
    pub drill: &'static Drill,
    pub generator: usize,
    pub difficulty: Difficulty,
    pub seed: u64,
}

impl Variant {
    /// Generates the question and gets its key from the real engines.
    pub fn pose(self) -> Result<Exercise> {
        let Drill { name, generators, .. } = self.drill;
        let generate = self.generator.checked_sub(1).and_then(|index| generators.get(index));
        let generate = generate.ok_or_else(|| {
            Problem::input(format!("`{name}` has no generator {}", self.generator)).help(format!(
                "this release has {}; a later one needs a newer `course`",
                text::list(1..=generators.len())
            ))
        })?;
        generate(self)
    }

    pub fn paper(self) -> Result<Paper> {
        self.series().paper(self.seed)
    }

    /// Its own seed plays no part.
    pub fn series(self) -> Series<'static> {
        let Self { drill, generator, difficulty, .. } = self;
        let version = if generator == 1 { "".into() } else { format!(", generator {generator}") };
        let cover = Cover::new(format!("{}, {difficulty}{version}", drill.name))
            .with("drill", drill.name)
            .with("generator", generator)
            .with("difficulty", difficulty.to_string());
        let pose = Box::new(move |seed| self.with_seed(seed).pose());
        Series { name: drill.name.into(), cover, size: usize::MAX, pose }
    }

    /// The only randomness that a generator may use.
    pub fn dice(self) -> Dice {
        Dice::new(&self.family(), self.seed)
    }

    /// Deals `deck` to consecutive seeds, one card each, and shuffles it whenever it runs out.
    ///
    /// Any run of seeds then has the deck's proportions, which independent draws only approach.
    pub fn deal<T: Copy>(self, deck: &[T]) -> T {
        let size = deck.len() as u64;
        let mut deck = deck.to_vec();
        Dice::new(&(self.family() + "/deck"), self.seed / size).shuffle(&mut deck);
        deck[(self.seed % size) as usize]
    }

    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The arguments with which `course` shows this variant.
    pub fn arguments(self) -> String {
        let mut arguments = format!("drill {} --seed {}", self.drill.name, self.seed);
        if self.difficulty != Difficulty::default() {
            arguments += &format!(" --difficulty {}", self.difficulty);
        }
        if self.generator != 1 {
            arguments += &format!(" --generator {}", self.generator);
        }
        arguments
    }

    /// What all the seeds of this drill, generator and level have in common.
    fn family(self) -> String {
        format!("{}/{}/{}", self.drill.name, self.generator, self.difficulty)
    }
}

/// A fresh seed, short enough to read out to a classmate.
pub fn random_seed() -> Result<u64> {
    support::dice::fresh_seed(100_000)
}
