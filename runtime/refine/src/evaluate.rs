//! Runs a whole program on its own, to learn whether its results mean anything.

use crate::code::Program;
use crate::narrate;
use crate::run::{Log, Path, Role, Run, Stop, Trace};
use crate::value::{Lane, Scalar, State, mask, signed};
use crate::world::World;

/// A run that goes wrong is repeated with a log, if it is no longer than this.
const MOST_LOGGED_STEPS: u64 = 500_000;
const MOST_PATHS: usize = 256;
const CHOSEN: &str = "the result depends on a choice that LLVM is free to make, as at `freeze`";

/// What the last of some calls comes to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Evaluation {
    /// With its result, if that is an integer.
    Returns(Option<i128>),
    /// It is poison, or depends on a choice. With a sentence on why.
    Arbitrary(String),
    /// One of the calls has undefined behaviour. With a sentence on why.
    Undefined(String),
    /// Something is not modelled, or a bound was passed.
    Unknown,
}

impl Program {
    /// Makes `calls` in order, each of a function with integers, from the program's start.
    pub fn evaluate(&self, calls: &[(&str, &[i64])], most_steps: u64) -> Evaluation {
        let mut path = Path::default();
        let first = self.follow(calls, &mut path, most_steps);
        for _ in 0..MOST_PATHS {
            if !matches!(first, Evaluation::Returns(_)) || !path.advance() {
                return first;
            }
            match self.follow(calls, &mut path, most_steps) {
                other if other == first => {}
                Evaluation::Returns(_) => return Evaluation::Arbitrary(CHOSEN.into()),
                worse => return worse,
            }
        }
        Evaluation::Unknown
    }

    fn follow(&self, calls: &[(&str, &[i64])], path: &mut Path, most_steps: u64) -> Evaluation {
        let (mut trace, mut again) = (Trace::new(self, true), path.clone());
        let evaluation = make_calls(&mut trace, calls, path, most_steps);
        let needs_no_words = matches!(evaluation, Evaluation::Returns(_) | Evaluation::Unknown);
        if needs_no_words || trace.steps > MOST_LOGGED_STEPS {
            return evaluation;
        }
        let mut trace = Trace::new(self, true);
        trace.log = Some(Log::default());
        make_calls(&mut trace, calls, &mut again, most_steps)
    }
}

fn make_calls(
    trace: &mut Trace<'_>,
    calls: &[(&str, &[i64])],
    path: &mut Path,
    most_steps: u64,
) -> Evaluation {
    let (program, mut world, mut result) = (trace.program, World::new(&[], 0), None);
    for &(name, arguments) in calls {
        let Some(Some(Ok(body))) = program.function(name).map(|it| &it.body) else {
            return Evaluation::Unknown;
        };
        let integer = |(lane, &value): (Lane, &i64)| match lane {
            Lane::Int(width) => {
                Some(Scalar::known(i128::from(value).cast_unsigned() & mask(width)))
            }
            _ => None,
        };
        world.input.arguments = body.parameter_lanes().zip(arguments).map_while(integer).collect();
        if world.input.arguments.len() != body.parameter_lanes().count() {
            return Evaluation::Unknown;
        }
        match Run::new(trace, &mut world, Role::Alone(path)).start(body, most_steps) {
            Ok(()) => {
                result = body.result.lanes.first().copied().zip(trace.values.first().copied());
            }
            Err(Stop::Undefined(because, culprit)) if trace.doubt.is_none() => {
                return Evaluation::Undefined(match trace.log {
                    Some(_) => narrate::undefined(trace, because, culprit.as_deref()),
                    None => format!("an instruction is undefined behaviour, because {because}"),
                });
            }
            Err(_) => return Evaluation::Unknown,
        }
    }
    let Some((Lane::Int(width), value)) = result else { return Evaluation::Returns(None) };
    match value.state {
        _ if trace.doubt.is_some() => Evaluation::Unknown,
        State::Known => Evaluation::Returns(Some(signed(value.bits, width))),
        State::Frozen => Evaluation::Arbitrary(CHOSEN.into()),
        State::Undef => Evaluation::Arbitrary("the result depends on `undef`".into()),
        State::Poison => Evaluation::Arbitrary(
            narrate::poison(trace, value).map_or_else(|| "the result is poison".into(), |it| it.1),
        ),
    }
}
