//! Modules with every kind of global that the handout covers. Regrade requests quote seeds, so these
//! never change.

use grader::manifest::{Recipe, Step};
use grader::{Files, Generated};
use support::dice::Dice;

const EXPORTED: [&str; 8] =
    ["", "dso_local", "hidden", "protected", "weak", "weak_odr", "linkonce", "linkonce_odr"];
const LOCAL: [&str; 2] = ["internal", "private"];
const NAMES: [&str; 7] = ["main", "labs", "llvm_add", "a.b.1", "größe", "%s%n", "7up"];

/// Each is near to `i64` in its size, its kind or its register.
const WRONG_TYPES: [&str; 7] = ["i32", "i63", "i128", "ptr", "double", "<1 x i64>", "{ i64 }"];

const INTRINSICS: [&str; 6] = [
    "i64 @llvm.ctpop.i64(i64)",
    "void @llvm.trap()",
    "void @llvm.donothing()",
    "void @llvm.assume(i1)",
    "double @llvm.sqrt.f64(double)",
    "void @llvm.memset.p0.i64(ptr, i8, i64, i1)",
];

/// Ways for a function that is never called to need what nothing defines.
const UNLINKABLE: [&str; 4] = [
    "declare void @nowhere()\ndefine void @idle() {\n  call void @nowhere()\n  ret void\n}",
    "declare void @nowhere()\ndefine linkonce_odr void @idle() {\n  call void @nowhere()\n  ret void\n}",
    "declare void @nowhere()\ndefine ptr @idle() {\n  ret ptr @nowhere\n}",
    "@nowhere = external global i64\ndefine i64 @idle() {\n  %v = load i64, ptr @nowhere\n  ret i64 %v\n}",
];

const MALFORMED: [&str; 3] =
    ["define i64 @cut() {", "define i64 @f2() {\n  ret i64 %unknown\n}", "@wide = global i64 1.5"];

/// Each parses, and is outside the first function.
const UNVERIFIABLE: [&str; 4] = [
    "define internal i64 @late() {\n  %a = add i64 %b, 1\n  %b = add i64 1, 1\n  ret i64 %a\n}",
    "@shared = common global i64 1",
    "declare void @both(i32 zeroext signext)",
    "declare void @outside()\n@other = alias void (), ptr @outside",
];

/// The modules and the steps of one case.
struct Deal {
    dice: Dice,
    name: &'static str,
    inputs: Files,
    steps: Vec<Step>,
}

impl Deal {
    fn new(name: &'static str, seed: u64) -> Self {
        let dice = Dice::new(&format!("ch10/{name}/v1"), seed);
        Self { dice, name, inputs: Files::default(), steps: Vec::new() }
    }

    fn shuffled<T, const N: usize>(&mut self, mut items: [T; N]) -> [T; N] {
        self.dice.shuffle(&mut items);
        items
    }

    fn step(&mut self, verb: &str, module: String, rest: &str, answer: &str) {
        let file = format!("{}{}.ll", self.name, self.inputs.len() + 1);
        // What the call gives is for another requirement to judge.
        let answer = if verb == "frees" { "ok" } else { answer };
        self.steps.push(Step::new(format!("{verb} {file} {rest}").trim_end(), answer));
        self.inputs.insert(file, (module + "\n").into());
    }

    /// A module whose function `name` adds to a variable through a helper, with the call and its
    /// answer. All such modules repeat these names, and give other results.
    fn sound(&mut self, linkage: &str, name: &str) -> (String, String, String) {
        let [start, addend, argument] = [(); 3].map(|()| self.dice.between(-(1 << 40)..=1 << 40));
        let (helper, local) = (self.dice.pick(&["@0", "@helper"]), self.dice.pick(&LOCAL));
        let variable = self.dice.pick(&["", "weak", "internal", "private", "hidden"]);
        let module = format!(
            "@total = {variable} global i64 {start}\n\
             define {local} i64 {helper}(i64 %x) {{\n  %y = add i64 %x, {addend}\n  ret i64 %y\n}}\n\
             define {linkage} i64 @\"{name}\"(i64 %x) {{\n  %old = load i64, ptr @total\n  \
             %more = call i64 {helper}(i64 %x)\n  %new = add i64 %old, %more\n  \
             store i64 %new, ptr @total\n  ret i64 %new\n}}\n"
        );
        (module, format!("{name} {argument}"), format!("result {}", start + addend + argument))
    }

    /// Such a module and `extra`, in either order. It gives `refusal`, or else its result.
    fn call(&mut self, verb: &str, extra: &str, refusal: Option<&str>) {
        let (module, call, result) = self.sound("", "f");
        let module = self.shuffled([&*module, extra]).join("\n");
        self.step(verb, module, &call, refusal.unwrap_or(&result));
    }

    /// `@f` of this signature is called with `count` arguments, and must be refused.
    fn misfit(&mut self, verb: &str, result: &str, parameters: &[&str], count: usize) {
        let value = if result == "void" { "" } else { " zeroinitializer" };
        let module =
            format!("define {result} @f({}) {{\n  ret {result}{value}\n}}", parameters.join(", "));
        self.step(verb, module, &format!("f{}", " 1".repeat(count)), "error");
    }

    fn refusals(&mut self, verb: &str) {
        for linkage in self.shuffled(LOCAL) {
            let (module, call, _) = self.sound(linkage, "f");
            self.step(verb, module, &call, "error");
        }
        for other in [
            "declare i64 @labs(i64)",
            "declare extern_weak i64 @labs(i64)",
            "@labs = constant i64 1",
        ] {
            let module = self.sound("", "labs2").0 + other;
            self.step(verb, module, "labs 1", "error");
        }
        for wrong in self.shuffled(WRONG_TYPES) {
            let mut parameters = vec!["i64"; 1 + self.dice.below(4)];
            self.misfit(verb, wrong, &parameters, parameters.len());
            let place = self.dice.below(parameters.len());
            parameters[place] = wrong;
            self.misfit(verb, "i64", &parameters, parameters.len());
        }
        for count in 0..=4 {
            let parameters = vec!["i64"; count];
            self.misfit(verb, "i64", &parameters, count + 1);
            self.misfit(verb, "i64", &[&parameters[..], &["i64"]].concat(), count);
            self.misfit(verb, "i64", &[&parameters[..], &["..."]].concat(), count);
            self.misfit(verb, "i64", &[&parameters[..], &["i32"]].concat(), count + 1);
        }
        self.misfit(verb, "i64", &["i64"; 6], 6);
    }

    fn done(self, modes: &[&str]) -> Generated {
        Generated { inputs: self.inputs, cases: vec![Recipe::of_steps("steps", modes, self.steps)] }
    }
}

pub(super) fn loading(seed: u64) -> Generated {
    let mut deal = Deal::new("load", seed);
    deal.step("load", "; No function at all.".into(), "", "functions 0");
    for mistake in deal.shuffled(MALFORMED) {
        let (module, ..) = deal.sound("", "f");
        deal.step("load", format!("{module}{mistake}"), "", "error");
        deal.step("load", module + "declare void @unused()", "", "functions 3");
    }
    deal.done(&["load"])
}

pub(super) fn verifying(seed: u64) -> Generated {
    let mut deal = Deal::new("verify", seed);
    for mistake in deal.shuffled(UNVERIFIABLE) {
        let (module, ..) = deal.sound("", "f");
        deal.step("load", format!("{module}{mistake}"), "", "error");
    }
    deal.done(&["load"])
}

pub(super) fn refused_calls(seed: u64, modes: &[&str]) -> Generated {
    let mut deal = Deal::new("refused", seed);
    deal.refusals("run");
    deal.done(modes)
}

pub(super) fn sound_calls(seed: u64, mode: &str) -> Generated {
    let mut deal = Deal::new("sound", seed);
    let names = deal.shuffled(NAMES).map(String::from).into_iter().chain(["long_".repeat(60)]);
    for (linkage, name) in deal.shuffled(EXPORTED).into_iter().zip(names) {
        let (module, call, result) = deal.sound(linkage, &name);
        deal.step("run", module, &call, &result);
    }
    deal.call("run", "", None);
    deal.steps.extend_from_within(deal.steps.len() - 1..);
    deal.call("run", "declare i64 @never.called(i64)\n@zero = common global i64 0", None);
    deal.done(&[mode])
}

pub(super) fn intrinsics(seed: u64) -> Generated {
    let mut deal = Deal::new("intrinsic", seed);
    for intrinsic in deal.shuffled(INTRINSICS) {
        deal.call("run", &format!("declare {intrinsic}"), Some("error"));
    }
    deal.call("run", "declare void @llvm()\ndeclare void @my.llvm.trap()", None);
    deal.done(&["interpreter"])
}

pub(super) fn link_errors(seed: u64) -> Generated {
    let mut deal = Deal::new("link", seed);
    for unlinkable in deal.shuffled(UNLINKABLE) {
        deal.call("run", unlinkable, Some("error"));
    }
    deal.call("run", "declare void @nowhere()\n@pointer = global ptr @nowhere", Some("error"));
    deal.call("run", "", None);
    deal.done(&["lljit"])
}

/// Every way for a run to end must free its program.
pub(super) fn lifetimes(seed: u64, modes: &[&str]) -> Generated {
    let mut all = Generated::default();
    for &mode in modes {
        let (name, refused) = match mode {
            "interpreter" => ("watched", format!("declare {}", INTRINSICS[0])),
            _ => ("watched-jit", UNLINKABLE[0].into()),
        };
        let mut deal = Deal::new(name, seed);
        deal.call("frees", &refused, None);
        deal.misfit("frees", "void", &[], 0);
        deal.misfit("frees", "i64", &["i64"], 2);
        deal.misfit("frees", "i64", &["i64"; 5], 5);
        deal.call("frees", "", None);
        all = joined([all, deal.done(&[mode])]);
    }
    all
}

pub(super) fn lazy(seed: u64) -> Generated {
    let mut deal = Deal::new("idle", seed);
    for unlinkable in deal.shuffled(UNLINKABLE) {
        deal.call("run", unlinkable, None);
    }
    let lazy = &["lazy"];
    joined([
        deal.done(lazy),
        sound_calls(seed, "lazy"),
        refused_calls(seed, lazy),
        lifetimes(seed, lazy),
    ])
}

fn joined(parts: impl IntoIterator<Item = Generated>) -> Generated {
    let mut whole = Generated::default();
    for Generated { inputs, cases } in parts {
        whole.inputs.extend(inputs);
        whole.cases.extend(cases);
    }
    whole
}
