//! Random modules of IR, and what running them does, worked out with no JIT.

use std::fmt::{self, Display};

use support::dice::Dice;

/// Few, so that modules repeat each other's.
const NAMES: [&str; 8] = ["ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak"];

/// What each way to print is, in IR, and what it prints. `%Nv` is the module's variable.
const PRINTS: [(&str, Option<&str>); 4] = [
    ("call void @pebble_print_int(i64 %Nv)", None),
    ("call void @pebble_print_bool(i1 zeroext true)", Some("true")),
    ("call void @pebble_print_str(ptr @.text, i64 4)", Some("leaf")),
    (
        "%Nx = load volatile double, ptr @.real\n  %Nr = frem double %Nx, 5.0\n  \
         call void @pebble_print_float(double %Nr)",
        Some("3.5"),
    ),
];

const RUNTIME: &str = r#"@.text = private constant [8 x i8] c"leaflet\00"
@.real = global double 8.5
declare void @pebble_print_int(i64)
declare void @pebble_print_bool(i1 zeroext)
declare void @pebble_print_str(ptr, i64)
declare void @pebble_print_float(double)
declare void @pebble_print_newline()
declare void @pebble_trap(ptr, ptr, i32, i32)
"#;

/// Each function changes the module's one variable, does its deeds, and returns the variable.
#[derive(Debug, Clone)]
pub struct Module {
    /// In the order of the file. Calls never form a cycle.
    pub functions: Vec<Function>,
    start: i64,
}

#[derive(Debug, Clone)]
pub struct Function {
    pub name: String,
    /// Such a one is its caller's first call, so that it is compiled next however that comes about.
    pub is_local: bool,
    addend: i64,
    deeds: Vec<Deed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Deed {
    Call(usize),
    CallThroughPointer(usize),
    /// A call that is never reached, though its branch is marked as likely.
    PassBy(usize),
    Print(usize),
    CallUndefined,
    Trap,
}

/// What one call of an entry does.
#[derive(Debug, Default)]
pub struct Trace {
    pub result: i64,
    pub first_calls: Vec<usize>,
    pub printed: Vec<String>,
    pub traps: bool,
}

impl Module {
    /// `names[0]` is the entry, and may call any of the others, which call only later ones.
    pub fn random(dice: &mut Dice, names: Vec<String>) -> Self {
        let size = names.len();
        let function = |(index, name)| {
            let deeds = if index + 1 < size { dice.between(1..=3) } else { 0 };
            let kinds = [Deed::Call, Deed::Call, Deed::CallThroughPointer, Deed::PassBy];
            let deed = |_| dice.pick(&kinds)(index + 1 + dice.below(size - index - 1));
            let deeds = (0..deeds).map(deed).collect();
            Function { name, is_local: false, addend: dice.between(1..=999), deeds }
        };
        let functions = names.into_iter().enumerate().map(function).collect();
        Self { functions, start: dice.between(-(1 << 40)..=1 << 40) }
    }

    /// The usual entry, and `others` of the usual names.
    pub fn names(dice: &mut Dice, others: usize) -> Vec<String> {
        let mut names = NAMES;
        dice.shuffle(&mut names);
        [pebble::ENTRY].iter().chain(&names[..others]).map(|&name| name.to_owned()).collect()
    }

    /// More functions than a byte can count, which call nothing.
    pub fn wide(dice: &mut Dice) -> Self {
        let mut module = Self::random(dice, vec![pebble::ENTRY.into()]);
        (0..260).for_each(|number| _ = module.push(&format!("f{number}"), Vec::new()));
        module
    }

    #[must_use]
    pub fn printing(mut self, dice: &mut Dice) -> Self {
        for way in 0..PRINTS.len() {
            let function = dice.below(self.functions.len());
            self.functions[function].deeds.push(Deed::Print(way));
        }
        self
    }

    #[must_use]
    pub fn with_local(mut self, name: &str) -> Self {
        let local = self.push(name, Vec::new());
        self.functions[local].is_local = true;
        self.functions[0].deeds.insert(0, Deed::Call(local));
        self
    }

    /// With a function that cannot be linked, and that another mentions without calling it.
    #[must_use]
    pub fn unlinkable(mut self, dice: &mut Dice) -> Self {
        let callers = self.functions.iter().enumerate().filter(|(_, function)| !function.is_local);
        let caller = dice.choose(callers.map(|(index, _)| index)).unwrap_or(0);
        let uncalled = self.push("uncalled", vec![Deed::CallUndefined]);
        self.functions[caller].deeds.push(Deed::PassBy(uncalled));
        self
    }

    #[must_use]
    pub fn trapping(mut self) -> Self {
        let trapper = self.push("trapper", vec![Deed::Trap]);
        self.functions[0].deeds.push(Deed::Call(trapper));
        self
    }

    /// With the functions in another order in the file.
    #[must_use]
    pub fn shuffled(mut self, dice: &mut Dice) -> Self {
        let mut places = Vec::from_iter(0..self.functions.len());
        dice.shuffle(&mut places);
        for deed in self.functions.iter_mut().flat_map(|function| &mut function.deeds) {
            if let Deed::Call(to) | Deed::CallThroughPointer(to) | Deed::PassBy(to) = deed {
                *to = places[*to];
            }
        }
        let mut placed: Vec<_> = places.into_iter().zip(self.functions).collect();
        placed.sort_by_key(|(place, _)| *place);
        Self { functions: placed.into_iter().map(|(_, function)| function).collect(), ..self }
    }

    fn push(&mut self, name: &str, deeds: Vec<Deed>) -> usize {
        self.functions.push(Function { name: name.into(), is_local: false, addend: 1, deeds });
        self.functions.len() - 1
    }

    fn deeds(&self) -> impl Iterator<Item = Deed> {
        self.functions.iter().flat_map(|function| function.deeds.iter().copied())
    }

    pub fn links(&self) -> bool {
        !self.deeds().any(|deed| deed == Deed::CallUndefined)
    }

    pub fn run(&self, entry: usize) -> Trace {
        let mut trace = Trace { result: self.start, ..Trace::default() };
        self.call(entry, &mut trace);
        trace
    }

    fn call(&self, index: usize, trace: &mut Trace) {
        if !trace.first_calls.contains(&index) {
            trace.first_calls.push(index);
        }
        let function = &self.functions[index];
        trace.result = trace.result.wrapping_mul(3).wrapping_add(function.addend);
        for deed in &function.deeds {
            match *deed {
                Deed::Call(callee) | Deed::CallThroughPointer(callee) => self.call(callee, trace),
                Deed::Print(way) => {
                    trace.printed.push(PRINTS[way].1.map_or(trace.result.to_string(), Into::into));
                }
                Deed::Trap => trace.traps = true,
                Deed::PassBy(_) | Deed::CallUndefined => {}
            }
        }
    }

    fn symbol(&self, index: usize) -> String {
        format!("@\"{}\"", self.functions[index].name)
    }

    /// The instructions of the deed at `place` in its function. `%N` starts a name of its own.
    fn code(&self, deed: Deed, place: usize) -> String {
        let code = match deed {
            Deed::Call(callee) => format!("call i64 {}()", self.symbol(callee)),
            Deed::CallThroughPointer(callee) => {
                format!("%Nf = load volatile ptr, ptr @.to{callee}\n  call i64 %Nf()")
            }
            Deed::PassBy(callee) => format!(
                "%Nc = load volatile i1, ptr @.never\n  \
                 br i1 %Nc, label %taken{place}, label %past{place}, !prof !0\n\
                 taken{place}:\n  call i64 {}()\n  br label %past{place}\npast{place}:",
                self.symbol(callee)
            ),
            Deed::Print(way) => format!(
                "%Nv = load i64, ptr @.value\n  {}\n  call void @pebble_print_newline()",
                PRINTS[way].0
            ),
            Deed::CallUndefined => "call void @defined_nowhere()".into(),
            Deed::Trap => "call void @pebble_trap(ptr @.text, ptr @.text, i32 1, i32 2)".into(),
        };
        code.replace("%N", &format!("%deed{place}."))
    }
}

/// Definitions come before declarations, so that the Nth of `functions` is the module's Nth.
impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, function) in self.functions.iter().enumerate() {
            let linkage = if function.is_local { "internal " } else { "" };
            writeln!(f, "define {linkage}i64 {}() noinline optnone {{", self.symbol(index))?;
            writeln!(f, "  %old = load i64, ptr @.value\n  %tripled = mul i64 %old, 3")?;
            writeln!(
                f,
                "  %new = add i64 %tripled, {}\n  store i64 %new, ptr @.value",
                function.addend
            )?;
            for (place, deed) in function.deeds.iter().enumerate() {
                writeln!(f, "  {}", self.code(*deed, place))?;
            }
            writeln!(f, "  %result = load i64, ptr @.value\n  ret i64 %result\n}}")?;
        }
        writeln!(f, "@.value = global i64 {}\n@.never = global i1 false", self.start)?;
        for index in 0..self.functions.len() {
            if self.deeds().any(|deed| deed == Deed::CallThroughPointer(index)) {
                writeln!(f, "@.to{index} = global ptr {}", self.symbol(index))?;
            }
        }
        if self.deeds().any(|deed| matches!(deed, Deed::Print(_) | Deed::Trap)) {
            f.write_str(RUNTIME)?;
        }
        writeln!(f, "declare void @defined_nowhere()\n!0 = !{{!\"branch_weights\", i32 99, i32 1}}")
    }
}
