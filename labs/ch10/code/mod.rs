//! Lab 10.3: the cases that a seed gives. Regrade requests quote seeds, so these never change.

mod shapes;

use grader::manifest::{Recipe, Step};
use grader::{Code, Generated};
use support::dice::LabDiceV1;

pub(crate) const CODE: Code = Code {
    name: "engines",
    programs: &[PROGRAM],
    harness: &[],
    switches: &[],
    generators: &[
        ("interpreted-calls", |seed| calls(seed, "interpreter")),
        ("eager-calls", |seed| calls(seed, "lljit")),
        ("lazy-calls", |seed| calls(seed, "lazy")),
        ("loading", shapes::loading),
        ("verifying", shapes::verifying),
        ("refused-calls", |seed| shapes::refused_calls(seed, &["interpreter", "lljit"])),
        ("interpreted-shapes", |seed| shapes::sound_calls(seed, "interpreter")),
        ("intrinsics", shapes::intrinsics),
        ("eager-shapes", |seed| shapes::sound_calls(seed, "lljit")),
        ("link-errors", shapes::link_errors),
        ("lifetimes", |seed| shapes::lifetimes(seed, &["interpreter", "lljit"])),
        ("lazy-shapes", shapes::lazy),
    ],
    model: None,
    host: crate::host::call_main,
};

const PROGRAM: &str = "steps";
const FILE: &str = "generated.ll";
/// `ch10::MaxArguments`.
const MAX_ARGUMENTS: usize = 4;

/// A call of each arity, whose result depends on every bit of every argument, and on their order.
fn calls(seed: u64, mode: &str) -> Generated {
    let mut dice = LabDiceV1::new(seed);
    let (mut module, mut steps) = (String::new(), Vec::new());
    for arity in 0..=MAX_ARGUMENTS {
        let name = format!("mix{arity}_{:04x}", dice.bits32() as u16);
        let (start, factor) = (dice.bits64(), dice.bits64() | 1);
        module += &horner(&name, arity, start, factor);

        let arguments: Vec<i64> = (0..arity).map(|_| dice.bits64()).collect();
        let result =
            arguments.iter().fold(start, |sum, &x| sum.wrapping_mul(factor).wrapping_add(x));
        let spelled: String = arguments.iter().map(|argument| format!(" {argument}")).collect();
        steps.push(Step::new(format!("run {FILE} {name}{spelled}"), format!("result {result}")));
    }
    let recipe = Recipe::of_steps(PROGRAM, &[mode], steps);
    Generated { inputs: [(FILE, module)].into_iter().collect(), cases: vec![recipe] }
}

/// A function that multiplies by `factor` and adds an argument, for each argument in turn.
fn horner(name: &str, arity: usize, start: i64, factor: i64) -> String {
    let parameters: Vec<String> = (0..arity).map(|n| format!("i64 %x{n}")).collect();
    let mut function = format!("define i64 @{name}({}) {{\n", parameters.join(", "));
    let mut sum = start.to_string();
    for n in 0..arity {
        function += &format!("  %p{n} = mul i64 {sum}, {factor}\n  %s{n} = add i64 %p{n}, %x{n}\n");
        sum = format!("%s{n}");
    }
    function + &format!("  ret i64 {sum}\n}}\n\n")
}
