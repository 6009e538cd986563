//! Histories: sessions, runs and failures in an order that the seed picks, with what the contract
//! says of each step. Regrade requests quote seeds, so these never change.
//!
//! Each theme keeps to what one requirement is about, so that a mistake costs only its own points.

mod contract;
mod deal;
mod ir;
mod module;

use grader::Generated;
use grader::manifest::{Expect, Recipe};
use support::dice::Dice;

use self::deal::Move::{self, *};
use self::deal::{History, Watch};

const TRAP_STATUS: u8 = 101;

#[derive(Debug)]
pub(super) struct Theme {
    /// Its generator's.
    pub name: &'static str,
    /// How often each move is made, in the eager mode and in the lazy one. Every seed has them all.
    deck: &'static [(Move, [usize; 2])],
    checks_stdout: bool,
    watch: Watch,
    finale: Finale,
}

#[derive(Debug, Clone, Copy)]
enum Finale {
    Leave,
    DestroyAll,
    Trap,
    /// Only a lazy session gets as far.
    TrapInTime,
}

const PLAIN: Theme = Theme {
    name: "",
    deck: &[],
    checks_stdout: false,
    watch: Watch::Results,
    finale: Finale::Leave,
};

pub(super) const RUNTIME: Theme = Theme {
    name: "history-of-output",
    deck: &[(NewSession, [1, 1]), (RunPrinting, [3, 3])],
    checks_stdout: true,
    ..PLAIN
};

pub(super) const RESULTS: Theme = Theme {
    name: "history-of-results",
    deck: &[
        (NewSession, [1, 1]),
        (Rerun, [1, 1]),
        (RunOtherEntry, [1, 1]),
        (RunOddEntry, [3, 2]),
        (RunLongEntry, [1, 1]),
        (RunForeignEntry, [3, 2]),
    ],
    ..PLAIN
};

/// Past the third digit of a run's number, and in one engine past what a byte can count.
pub(super) const LONG: Theme =
    Theme { name: "long-history", deck: &[(RunConstant, [258, 102]), (Run, [1, 1])], ..PLAIN };

pub(super) const LAZINESS: Theme = Theme {
    name: "history-of-laziness",
    deck: &[(NewSession, [0, 1]), (RunUnlinkable, [0, 4])],
    ..PLAIN
};

pub(super) const COUNTS: Theme = Theme {
    name: "history-of-counts",
    deck: &[
        (NewUnlikeSession, [1, 1]),
        (Run, [1, 3]),
        (Rerun, [1, 1]),
        (RunDotted, [1, 2]),
        (RunLongName, [1, 1]),
    ],
    watch: Watch::Traces,
    finale: Finale::Trap,
    ..PLAIN
};

pub(super) const ERRORS: Theme = Theme {
    name: "history-of-errors",
    deck: &[
        (NewSession, [2, 2]),
        (Destroy, [1, 1]),
        (RunOtherEntry, [2, 2]),
        (RunConstant, [2, 2]),
        (RunUnlinkable, [2, 0]),
        (MissUnknownEntry, [1, 1]),
        (MissEarlierEntry, [2, 2]),
        (MissRuntimeEntry, [1, 1]),
        (MissLibraryEntry, [1, 1]),
    ],
    finale: Finale::DestroyAll,
    ..PLAIN
};

pub(super) const EVERYTHING: Theme = Theme {
    name: "history-of-everything",
    deck: &[
        (NewSession, [0, 1]),
        (NewUnlikeSession, [0, 1]),
        (Destroy, [0, 1]),
        (Run, [1, 1]),
        (RunPrinting, [1, 1]),
        (RunForeignEntry, [1, 1]),
        (RunWide, [1, 0]),
        (RunUnlinkable, [1, 1]),
        (MissEarlierEntry, [1, 1]),
    ],
    checks_stdout: true,
    watch: Watch::Traces,
    finale: Finale::DestroyAll,
};

pub(super) const SHAPES: Theme = Theme {
    name: "shapes-of-results",
    deck: &[
        (RunWeak, [3, 3]),
        (RunLinkages, [1, 1]),
        (RunUnnamed, [1, 1]),
        (RunAlias, [1, 1]),
        (RunAmongData, [2, 2]),
    ],
    ..PLAIN
};

pub(super) const LINKING: Theme = Theme {
    name: "shapes-of-linking",
    deck: &[(RunWithOrphan, [3, 2])],
    finale: Finale::TrapInTime,
    ..PLAIN
};

/// The handout gives an unnamed function no line in the trace.
pub(super) const COUNTED_SHAPES: Theme = Theme {
    name: "shapes-of-counts",
    deck: &[(RunUnnamed, [2, 2]), (RunAmongData, [1, 1])],
    watch: Watch::Counts,
    ..PLAIN
};

pub(super) const TRACED_SHAPES: Theme = Theme {
    name: "shapes-of-traces",
    deck: &[(RunWeak, [2, 2]), (RunLinkages, [1, 1]), (RunPrivate, [1, 1]), (RunAlias, [1, 1])],
    watch: Watch::Traces,
    ..PLAIN
};

pub(super) const FAILING_SHAPES: Theme = Theme {
    name: "shapes-of-errors",
    deck: &[
        (RunWeak, [1, 1]),
        (RunWithOrphan, [1, 0]),
        (MissEarlierEntry, [1, 1]),
        (MissDeclaredEntry, [1, 1]),
    ],
    finale: Finale::DestroyAll,
    ..PLAIN
};

const THEMES: [&Theme; 12] = [
    &RUNTIME,
    &RESULTS,
    &LONG,
    &LAZINESS,
    &COUNTS,
    &ERRORS,
    &EVERYTHING,
    &SHAPES,
    &LINKING,
    &COUNTED_SHAPES,
    &TRACED_SHAPES,
    &FAILING_SHAPES,
];

/// The lab's model.
pub(super) fn expect(generator: &str, seed: u64, mode: &str, actions: &[&str]) -> Option<Recipe> {
    let theme = THEMES.into_iter().find(|theme| theme.name == generator)?;
    let lazy = mode.contains("lazy");
    theme.recipe(&theme.history(seed, lazy)?, lazy, actions)
}

impl Theme {
    pub(super) fn generate(&self, seed: u64) -> Generated {
        let mut generated = Generated::default();
        for lazy in [false, true] {
            let Some(history) = self.history(seed, lazy) else { continue };
            let actions: Vec<_> = history.actions.iter().map(String::as_str).collect();
            generated
                .cases
                .push(self.recipe(&history, lazy, &actions).expect("a deal makes sense"));
            let files = history.modules.into_iter().map(|(file, it)| (file, it.to_string().into()));
            generated.inputs.extend(files);
        }
        generated
    }

    /// `None` if the theme has nothing for this engine.
    fn history(&self, seed: u64, lazy: bool) -> Option<History> {
        let copies = |&(kind, counts): &(Move, [usize; 2])| vec![kind; counts[usize::from(lazy)]];
        let deck: Vec<_> = self.deck.iter().flat_map(copies).collect();
        if deck.is_empty() {
            return None;
        }
        let engine = if lazy { "lazy" } else { "eager" };
        let dice = Dice::new(&format!("ch24/{}/v1/{engine}", self.name), seed);
        let mut history = History::new(dice, engine, self.watch);
        history.play_shuffled(deck);
        match self.finale {
            Finale::TrapInTime if lazy => history.play(TrapInTime),
            Finale::Leave | Finale::TrapInTime => {}
            Finale::DestroyAll => history.destroy_all(),
            Finale::Trap => history.play(Trap),
        }
        Some(history)
    }

    fn recipe(&self, history: &History, lazy: bool, actions: &[&str]) -> Option<Recipe> {
        let seen = contract::follow(&history.modules, lazy, actions)?;
        let mut recipe =
            Recipe::of_steps("session", &[if lazy { "lazy -O0" } else { "eager -O0" }], seen.steps);
        if self.checks_stdout || self.watch == Watch::Traces {
            recipe.run.arguments.push("--marked".into());
        }
        let expect = recipe.expect.insert(Expect::default());
        expect.status = seen.traps.then_some(TRAP_STATUS);
        expect.stdout = self.checks_stdout.then_some(seen.stdout);
        if self.watch == Watch::Traces {
            expect.stderr.insert("trace".into(), seen.trace);
        }
        Some(recipe)
    }
}
