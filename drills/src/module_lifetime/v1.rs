//! The first generator. It deals each seed some wrong ideas, and plays random REPL sessions until
//! one refutes them all.

use support::dice::Dice;

use super::history::{Action, EXPRESSION, History, ModuleId, Response};
use super::rules::Belief::{self, *};
use super::rules::{Effect, Jit};
use crate::toy::{Name, Toy};
use crate::{Difficulty, Variant, words};

#[derive(Debug, Clone, Copy)]
enum Move {
    Define,
    DefineTwo,
    /// What Kaleidoscope does with an expression: add, call and, unless it forgets to, remove.
    Evaluate,
    /// The same, with a definition in the expression's module.
    DefineAndEvaluate,
    Call,
    Remove,
}

use Move::*;

struct Level {
    steps: usize,
    names: usize,
    /// How many named functions in a hundred call another.
    calling: usize,
    /// The fewest functions that the last call runs.
    last_depth: usize,
    moves: &'static [Move],
    /// One wrong idea is dealt from each.
    decks: &'static [&'static [Belief]],
}

impl Level {
    fn of(difficulty: Difficulty) -> Self {
        match difficulty {
            Difficulty::Easy => Self {
                steps: 8,
                names: 2,
                calling: 0,
                last_depth: 1,
                moves: &[Define, Define, Call, Call, Remove],
                decks: &[&[NamesStayTaken, CompiledSurvives, ClashesOnceCompiled]],
            },
            Difficulty::Medium => Self {
                steps: 12,
                names: 3,
                calling: 0,
                last_depth: 1,
                moves: &[
                    Define,
                    Define,
                    DefineTwo,
                    Evaluate,
                    DefineAndEvaluate,
                    Call,
                    Call,
                    Remove,
                ],
                decks: &[
                    &[RemovesTheExpression, AddsTheRest],
                    &[NamesStayTaken, ClashesOnceCompiled],
                ],
            },
            Difficulty::Hard => Self {
                steps: 16,
                names: 4,
                calling: 70,
                last_depth: 2,
                moves: &[
                    Define,
                    Define,
                    DefineTwo,
                    DefineTwo,
                    DefineAndEvaluate,
                    Call,
                    Call,
                    Call,
                    Remove,
                    Remove,
                ],
                decks: &[&[LinksOneFunction, RemovesDependents], &[LinksAtAdd]],
            },
        }
    }
}

pub(crate) fn generate(variant: Variant) -> History {
    let (level, mut dice) = (Level::of(variant.difficulty), variant.dice());
    let lessons: Vec<Belief> = level.decks.iter().map(|deck| dice.pick(deck)).collect();
    let names: Vec<Name> = words::distinct(&mut dice).take(level.names).collect();
    let mut player = Player { level, names, dice };
    loop {
        if let Some(repl) = player.play().filter(|repl| repl.teaches(&lessons)) {
            return repl.history;
        }
    }
}

struct Player {
    level: Level,
    /// A function calls only those before it, so none recurses.
    names: Vec<Name>,
    dice: Dice,
}

impl Player {
    /// Makes random moves, and takes back each one that is unsafe or dull.
    fn play(&mut self) -> Option<Repl> {
        let (mut repl, steps) = (Repl::default(), self.level.steps);
        for _ in 0..3 * steps {
            if repl.effects.len() + 1 == steps {
                let endings = self.names.iter().filter_map(|name| repl.clone().call(name));
                return self.dice.choose(endings.filter(|it| it.ends_well(self.level.last_depth)));
            }
            let moved = self.make_move(repl.clone());
            repl = moved.filter(|it| it.effects.len() < steps && !it.is_dull()).unwrap_or(repl);
        }
        None
    }

    fn make_move(&mut self, repl: Repl) -> Option<Repl> {
        let mut ranks: Vec<usize> = (0..self.names.len()).collect();
        self.dice.shuffle(&mut ranks);
        match self.dice.pick(self.level.moves) {
            Define => Some(self.define(repl, &ranks[..1], None)),
            DefineTwo => Some(self.define(repl, &ranks[..2], None)),
            Evaluate => {
                let callee = self.dice.choose(repl.mentioned())?;
                self.evaluate(repl, &[], callee)
            }
            DefineAndEvaluate => self.evaluate(repl, &ranks[..1], self.names[ranks[0]]),
            Call => self.dice.choose(repl.mentioned()).and_then(|name| repl.call(name)),
            Remove => {
                let kept = |&id: &ModuleId| !repl.history.actions.contains(&Action::Remove(id));
                let module = self.dice.choose((0..repl.history.modules.len()).filter(kept))?;
                Some(repl.then(Action::Remove(module)))
            }
        }
    }

    fn evaluate(&mut self, repl: Repl, ranks: &[usize], callee: Name) -> Option<Repl> {
        let removal = Action::Remove(repl.history.modules.len());
        let expression = Toy::calling(EXPRESSION, callee, self.dice.between(1..=9));
        let repl = self.define(repl, ranks, Some(expression)).call(EXPRESSION)?;
        Some(if self.dice.chance(80) { repl.then(removal) } else { repl })
    }

    fn define(&mut self, mut repl: Repl, ranks: &[usize], expression: Option<Toy>) -> Repl {
        let module = repl.history.modules.len();
        repl.history.modules.push(Vec::new());
        for &rank in ranks {
            let function = self.function(rank, &repl.history);
            repl.history.modules[module].push(function);
        }
        repl.history.modules[module].extend(expression);
        repl.then(Action::Add(module))
    }

    /// Its constant is no other named function's, so that a result shows which of them ran.
    fn function(&mut self, rank: usize, history: &History) -> Toy {
        let calls = rank > 0 && self.dice.chance(self.level.calling);
        let callee = calls.then(|| self.dice.pick(&self.names[..rank]));
        let used: Vec<i64> = history.modules.iter().flatten().map(|it| it.constant).collect();
        let unused = (1..).map(|n| if calls { n } else { 10 * n }).filter(|it| !used.contains(it));
        let constant = self.dice.pick(&unused.take(6).collect::<Vec<_>>());
        Toy { callee, ..Toy::returning(self.names[rank], constant) }
    }
}

/// A history so far, and where it has left the JIT.
#[derive(Clone, Default)]
struct Repl {
    history: History,
    jit: Jit,
    effects: Vec<Effect>,
}

impl Repl {
    fn then(mut self, action: Action) -> Self {
        self.effects.push(self.jit.perform(action, &self.history.modules));
        self.history.actions.push(action);
        self
    }

    fn call(self, name: Name) -> Option<Self> {
        self.jit.may_call(name).then(|| self.then(Action::Call(name)))
    }

    /// The name of each named function so far, accepted or not.
    fn mentioned(&self) -> impl Iterator<Item = Name> {
        let names = self.history.modules.iter().flatten().map(|function| function.name);
        names.filter(|&name| name != EXPRESSION)
    }

    /// Whether it makes one call twice running, or fails twice over one name.
    fn is_dull(&self) -> bool {
        let cause = |effect: &Effect| match effect {
            Effect::Clashed(rival) => Some((Response::Duplicate, rival.function.name)),
            Effect::Missed(name, _) => Some((Response::NotFound, *name)),
            _ => None,
        };
        self.history.actions.split(|action| !matches!(action, Action::Call(_))).any(has_repeats)
            || has_repeats(&self.effects.iter().filter_map(cause).collect::<Vec<_>>())
    }

    /// Whether the last call runs `depth` functions or more, and one of them has a rival.
    fn ends_well(&self, depth: usize) -> bool {
        let Some(Effect::Ran(calls)) = self.effects.last() else { return false };
        let has_rival = |name| self.mentioned().filter(|&it| it == name).count() > 1;
        calls.len() >= depth
            && calls.iter().any(|it| has_rival(it.function.name))
            && !self.is_dull()
    }

    fn teaches(&self, lessons: &[Belief]) -> bool {
        let outcomes: Vec<Response> = self.effects.iter().map(Effect::outcome).collect();
        outcomes.contains(&Response::Duplicate)
            && outcomes.contains(&Response::NotFound)
            && outcomes.iter().filter(|it| matches!(it, Response::Returned(_))).count() > 1
            && lessons.iter().all(|&belief| self.history.outcomes(Some(belief)) != outcomes)
    }
}

fn has_repeats<T: PartialEq>(items: &[T]) -> bool {
    (1..items.len()).any(|at| items[..at].contains(&items[at]))
}
