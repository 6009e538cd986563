//! Random modules of IR, and what running them does, worked out with no JIT.

use support::dice::Dice;

/// Few, so that modules repeat each other's.
const NAMES: [&str; 8] = ["ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak"];

/// What each way to print is, in IR, and what it prints. `%Nv` is the module's variable.
pub(super) const PRINTS: [(&str, Option<&str>); 4] = [
    ("call void @pebble_print_int(i64 %Nv)", None),
    ("call void @pebble_print_bool(i1 zeroext true)", Some("true")),
    ("call void @pebble_print_str(ptr @.text, i64 4)", Some("leaf")),
    (
        "%Nx = load volatile double, ptr @.real\n  %Nr = frem double %Nx, 5.0\n  \
         call void @pebble_print_float(double %Nr)",
        Some("3.5"),
    ),
];

/// Each function changes the module's one variable, does its deeds, and returns the variable.
#[derive(Debug, Clone)]
pub(super) struct Module {
    /// In the order of the file. Calls never form a cycle.
    pub functions: Vec<Function>,
    pub(super) start: i64,
    /// What stands between the variable's name and `global`.
    pub(super) variable: &'static str,
    /// Globals that no run looks at.
    pub(super) bystanders: Vec<&'static str>,
}

#[derive(Debug, Clone)]
pub(super) struct Function {
    pub name: String,
    /// What stands before its return type: its linkage and its visibility.
    pub(super) prefix: &'static str,
    pub(super) addend: i64,
    pub(super) deeds: Vec<Deed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Deed {
    Call(usize),
    CallThroughPointer(usize),
    CallThroughAlias(usize),
    /// A call that is never reached, though its branch is marked as likely.
    PassBy(usize),
    Print(usize),
    CallUndefined,
    Trap,
}

/// What one call of an entry does.
#[derive(Debug, Default)]
pub(super) struct Trace {
    pub result: i64,
    pub first_calls: Vec<usize>,
    pub printed: Vec<String>,
    pub traps: bool,
}

impl Module {
    /// `names[0]` is the entry, and may call any of the others, which call only later ones.
    pub(super) fn random(dice: &mut Dice, names: Vec<String>) -> Self {
        let size = names.len();
        let function = |(index, name)| {
            let deeds = if index + 1 < size { dice.between(1..=3) } else { 0 };
            let kinds = [Deed::Call, Deed::Call, Deed::CallThroughPointer, Deed::PassBy];
            let deed = |_| dice.pick(&kinds)(index + 1 + dice.below(size - index - 1));
            let deeds = (0..deeds).map(deed).collect();
            Function { name, prefix: "", addend: dice.between(1..=999), deeds }
        };
        let functions = names.into_iter().enumerate().map(function).collect();
        let start = dice.between(-(1 << 40)..=1 << 40);
        Self { functions, start, variable: "", bystanders: Vec::new() }
    }

    /// The usual entry, and `others` of the usual names.
    pub(super) fn names(dice: &mut Dice, others: usize) -> Vec<String> {
        let mut names = NAMES;
        dice.shuffle(&mut names);
        [pebble::ENTRY].iter().chain(&names[..others]).map(|&name| name.to_owned()).collect()
    }

    /// More functions than a byte can count, which call nothing.
    pub(super) fn wide(dice: &mut Dice) -> Self {
        let mut module = Self::random(dice, vec![pebble::ENTRY.into()]);
        for number in 0..260 {
            module.push(&format!("f{number}"), Vec::new());
        }
        module
    }

    #[must_use]
    pub(super) fn printing(mut self, dice: &mut Dice) -> Self {
        for way in 0..PRINTS.len() {
            let function = dice.below(self.functions.len());
            self.functions[function].deeds.push(Deed::Print(way));
        }
        self
    }

    /// It is the entry's first call, so that it is compiled next however that comes about.
    #[must_use]
    pub(super) fn with_local(mut self, name: &str, prefix: &'static str) -> Self {
        let local = self.push(name, Vec::new());
        self.functions[local].prefix = prefix;
        self.functions[0].deeds.insert(0, Deed::Call(local));
        self
    }

    /// Its functions have `prefixes` in turn, and its variable has another linkage.
    #[must_use]
    pub(super) fn linked_as(mut self, prefixes: &[&'static str], variable: &'static str) -> Self {
        for (function, prefix) in self.functions.iter_mut().zip(prefixes.iter().cycle()) {
            function.prefix = prefix;
        }
        // A lookup may rightly ask only for what is exported.
        if self.functions[0].prefix.contains("hidden") {
            self.functions[0].prefix = "";
        }
        Self { variable, ..self }
    }

    /// Its entry ends by calling each other function, so that every one of them matters.
    #[must_use]
    pub(super) fn calling_all(mut self) -> Self {
        let others = 1..self.functions.len();
        self.functions[0].deeds.extend(others.map(Deed::Call));
        self
    }

    #[must_use]
    pub(super) fn with_alias(mut self) -> Self {
        let aliasee = self.push("aliasee", Vec::new());
        self.functions[0].deeds.push(Deed::CallThroughAlias(aliasee));
        self
    }

    #[must_use]
    pub(super) fn beside(self, bystanders: &[&'static str]) -> Self {
        Self { bystanders: bystanders.to_vec(), ..self }
    }

    /// With a function that cannot be linked, and that nothing mentions.
    #[must_use]
    pub(super) fn with_orphan(mut self, prefix: &'static str) -> Self {
        let orphan = self.push("orphan", vec![Deed::CallUndefined]);
        self.functions[orphan].prefix = prefix;
        self
    }

    /// It traps before anything else, and would then at once call what cannot be linked.
    #[must_use]
    pub(super) fn trapping_in_time(mut self) -> Self {
        let too_late = self.push("too_late", vec![Deed::CallUndefined]);
        let trapper = self.push("trapper", vec![Deed::Trap, Deed::Call(too_late)]);
        self.functions[0].deeds = vec![Deed::Call(trapper), Deed::Call(too_late)];
        self
    }

    /// With a function that cannot be linked, and that another mentions without calling it.
    #[must_use]
    pub(super) fn unlinkable(mut self, dice: &mut Dice) -> Self {
        let caller = dice.below(self.functions.len());
        let uncalled = self.push("uncalled", vec![Deed::CallUndefined]);
        self.functions[caller].deeds.push(Deed::PassBy(uncalled));
        self
    }

    #[must_use]
    pub(super) fn trapping(mut self) -> Self {
        let trapper = self.push("trapper", vec![Deed::Trap]);
        self.functions[0].deeds.push(Deed::Call(trapper));
        self
    }

    /// With the functions in another order in the file.
    #[must_use]
    pub(super) fn shuffled(mut self, dice: &mut Dice) -> Self {
        let mut places = Vec::from_iter(0..self.functions.len());
        dice.shuffle(&mut places);
        for deed in self.functions.iter_mut().flat_map(|function| &mut function.deeds) {
            if let Deed::Call(to)
            | Deed::CallThroughPointer(to)
            | Deed::CallThroughAlias(to)
            | Deed::PassBy(to) = deed
            {
                *to = places[*to];
            }
        }
        let mut placed: Vec<_> = places.into_iter().zip(self.functions).collect();
        placed.sort_by_key(|(place, _)| *place);
        Self { functions: placed.into_iter().map(|(_, function)| function).collect(), ..self }
    }

    fn push(&mut self, name: &str, deeds: Vec<Deed>) -> usize {
        self.functions.push(Function { name: name.into(), prefix: "", addend: 1, deeds });
        self.functions.len() - 1
    }

    pub(super) fn deeds(&self) -> impl Iterator<Item = Deed> {
        self.functions.iter().flat_map(|function| function.deeds.iter().copied())
    }

    pub(super) fn links(&self) -> bool {
        !self.deeds().any(|deed| deed == Deed::CallUndefined)
    }

    pub(super) fn run(&self, entry: usize) -> Trace {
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
                Deed::Call(callee)
                | Deed::CallThroughPointer(callee)
                | Deed::CallThroughAlias(callee) => self.call(callee, trace),
                Deed::Print(way) => {
                    trace.printed.push(PRINTS[way].1.map_or(trace.result.to_string(), Into::into));
                }
                Deed::Trap => trace.traps = true,
                Deed::PassBy(_) | Deed::CallUndefined => {}
            }
        }
    }
}
