//! The switches of the stretch goals, and the cases that a seed gives for them.

use grader::Generated;
use grader::manifest::{Recipe, Step};
use support::dice::Dice;

use super::generate::run_constant;

const FORGOTTEN_ROUNDS: usize = 5;
const RUNS_IN_A_ROUND: usize = 50;

#[derive(Debug, clap::Args)]
pub(super) struct Switches {
    /// Set PEBBLE_REOPT to 1, for that stretch goal
    #[arg(long)]
    reopt: bool,

    /// Set PEBBLE_FORGET to 1
    #[arg(long)]
    forget: bool,

    /// Set PEBBLE_SPECULATE to 1
    #[arg(long)]
    speculate: bool,
}

pub(super) fn under(flag: &str, mut generated: Generated) -> Generated {
    for case in &mut generated.cases {
        case.run.arguments.push(flag.into());
    }
    generated
}

pub(super) fn many_forgotten(seed: u64) -> Generated {
    let mut dice = Dice::new("ch24/many-forgotten/v1", seed);
    let mut steps = vec![Step::new("create", "ok")];
    for _ in 0..FORGOTTEN_ROUNDS {
        steps.extend((0..RUNS_IN_A_ROUND).map(|_| run_constant(dice.between(-999..=999))));
        steps.push(Step::new("reuse-memory", "ok"));
    }
    steps.extend([Step::new("code whereabouts.ll callee", "gone"), Step::new("destroy", "ok")]);
    let cases = vec![Recipe::of_steps("session", &["-O0"], steps)];
    under("--forget", Generated { cases, ..Generated::default() })
}
