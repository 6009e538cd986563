//! Turns a shuffled deck of moves into the actions and the modules of one history.

use support::dice::Dice;

use super::contract::Modules;
use super::module::Module;

/// A session has no business finding any of these, unless the module defines it.
const FOREIGN_NAMES: [&str; 6] =
    ["pebble_print_newline", "pebble_print_int", "fmod", "getpid", "rand", "main"];

/// Each would trip a session that parses, formats or cuts a name.
const ODD_NAMES: [&str; 6] = ["two words", "%s%n%s", "größe", "Pebble_Main", "_lead$ing-", "7"];
const DOTTED_NAMES: [&str; 3] = ["list.push", "step.1", "a.b.2"];

const WEAK: [&str; 4] = ["weak ", "linkonce ", "weak_odr ", "linkonce_odr "];
const STRONG: [&str; 4] = ["dso_local ", "hidden ", "protected ", "weak hidden "];
const VARIABLES: [&str; 4] = ["internal ", "private ", "hidden ", "dso_local local_unnamed_addr "];
const BYSTANDERS: [&str; 9] = [
    "@zero = common global i64 0",
    "@table = constant [3 x i16] [i16 1, i16 2, i16 3], align 64",
    "@empty = global [0 x i8] zeroinitializer",
    "@0 = private unnamed_addr constant { double, ptr } { double 1.5, ptr @.never }",
    "@other.name = alias i1, ptr @.never",
    "@unused.variable = external global i64",
    "declare extern_weak void @optional()",
    "declare i64 @llvm.abs.i64(i64, i1)",
    "@llvm.compiler.used = appending global [1 x ptr] [ptr @.value], section \"llvm.metadata\"",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Move {
    NewSession,
    /// Of the other engine, or with the other setting of `Trace`.
    NewUnlikeSession,
    Destroy,
    Run,
    /// The last module again, which starts afresh.
    Rerun,
    RunConstant,
    RunPrinting,
    RunOtherEntry,
    RunOddEntry,
    RunLongEntry,
    RunForeignEntry,
    /// Dots in its names, one of which is a local function's.
    RunDotted,
    RunLongName,
    RunWide,
    /// It cannot be linked whole. Only a lazy session runs it.
    RunUnlinkable,
    MissUnknownEntry,
    /// A name that an earlier module defined, or the start of one that this does.
    MissEarlierEntry,
    MissRuntimeEntry,
    MissLibraryEntry,
    Trap,
    /// Every definition may be replaced, and has a name that other modules have too.
    RunWeak,
    /// Its functions have every other linkage and visibility.
    RunLinkages,
    RunPrivate,
    RunUnnamed,
    RunAlias,
    /// Beside globals of every kind that is not a function's body.
    RunAmongData,
    /// What cannot be linked is weak, and nothing mentions it.
    RunWithOrphan,
    MissDeclaredEntry,
    TrapInTime,
}

/// What a history looks at. Each takes in the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Watch {
    Results,
    Counts,
    Traces,
}

#[derive(Debug)]
pub(super) struct History {
    pub actions: Vec<String>,
    pub modules: Modules,
    dice: Dice,
    file_prefix: &'static str,
    watch: Watch,
    live: Vec<usize>,
    created: usize,
    current: usize,
}

impl History {
    /// It starts with one session.
    pub(super) fn new(dice: Dice, file_prefix: &'static str, watch: Watch) -> Self {
        let (actions, modules, live) = Default::default();
        let mut history =
            Self { actions, modules, dice, file_prefix, watch, live, created: 0, current: 0 };
        history.play(Move::NewSession);
        history
    }

    pub(super) fn play_shuffled(&mut self, mut deck: Vec<Move>) {
        self.dice.shuffle(&mut deck);
        for next in deck {
            self.play(next);
        }
    }

    pub(super) fn destroy_all(&mut self) {
        while !self.live.is_empty() {
            self.play(Move::Destroy);
        }
    }

    pub(super) fn play(&mut self, next: Move) {
        let traced = if self.watch == Watch::Traces { " traced" } else { "" };
        let action = match next {
            Move::NewSession => return self.create(traced),
            Move::NewUnlikeSession => {
                let flags = self.dice.pick(&[" other-engine traced", " other-engine", ""]);
                return self.create(flags);
            }
            _ if self.live.is_empty() => {
                self.create(traced);
                return self.play(next);
            }
            Move::Destroy => {
                self.turn_to_any();
                self.live.retain(|session| *session != self.current);
                return self.actions.push("destroy".into());
            }
            Move::Trap | Move::TrapInTime => {
                // A new session, so that it is a traced one.
                self.create(traced);
                let module = self.module(2);
                let module =
                    if next == Move::Trap { module.trapping() } else { module.trapping_in_time() };
                let action = format!("trap {} {}", self.file(module), pebble::ENTRY);
                return self.actions.push(action);
            }
            Move::RunConstant => format!("run-constant {}", self.dice.between(-999..=999)),
            Move::Rerun => {
                let last = self.actions.iter().rfind(|action| action.starts_with("run "));
                let Some(last) = last else { return self.play(Move::Run) };
                last.clone()
            }
            _ => self.run(next),
        };
        self.turn_to_any();
        self.actions.push(action);
        if self.watch != Watch::Results {
            self.actions.push("count".into());
        }
    }

    fn run(&mut self, kind: Move) -> String {
        let usual = || pebble::ENTRY.to_owned();
        let (module, entry) = match kind {
            Move::RunPrinting => (self.module(1).printing(&mut self.dice), usual()),
            Move::RunOtherEntry => {
                let module = self.module(3);
                let entry = module.functions[1].name.clone();
                (module, entry)
            }
            Move::RunOddEntry => {
                let name = self.dice.pick(&ODD_NAMES);
                self.entered_by(name.into())
            }
            Move::RunLongEntry => self.entered_by("long_".repeat(1000)),
            Move::RunLongName => self.entered_by("wide_".repeat(60)),
            Move::RunForeignEntry => {
                let name = self.dice.pick(&FOREIGN_NAMES);
                self.entered_by(name.into())
            }
            Move::RunDotted => {
                let mut names = DOTTED_NAMES.map(String::from);
                self.dice.shuffle(&mut names);
                let [entry, other, local] = names;
                let module = Module::random(&mut self.dice, vec![entry.clone(), other]);
                (module.with_local(&local, "internal "), entry)
            }
            Move::RunWide => (Module::wide(&mut self.dice), usual()),
            Move::RunUnlinkable => (self.module(2).unlinkable(&mut self.dice), usual()),
            Move::MissUnknownEntry => (self.module(0), "pebble_mai".into()),
            Move::MissEarlierEntry => {
                (Module::random(&mut self.dice, vec!["pebble_main2".into()]), usual())
            }
            Move::MissRuntimeEntry => (self.module(0), FOREIGN_NAMES[0].into()),
            Move::MissLibraryEntry => (self.module(0), self.dice.pick(&FOREIGN_NAMES[2..5]).into()),
            Move::MissDeclaredEntry => (
                self.module(0).beside(&["declare void @pebble_print_newline()"]),
                FOREIGN_NAMES[0].into(),
            ),
            _ => (self.shaped(kind), usual()),
        };
        let module = module.shuffled(&mut self.dice);
        let is_plain = entry.len() < 30 && !entry.contains(' ');
        let place = module.functions.iter().position(|function| function.name == entry);
        let entry = place.filter(|_| !is_plain).map_or(entry, |place| format!("#{}", place + 1));
        format!("run {} {entry}", self.file(module))
    }

    fn shaped(&mut self, kind: Move) -> Module {
        let module = self.module(4);
        match kind {
            Move::RunWeak | Move::RunLinkages => {
                let (mut prefixes, variables) =
                    if kind == Move::RunWeak { (WEAK, WEAK) } else { (STRONG, VARIABLES) };
                self.dice.shuffle(&mut prefixes);
                module.calling_all().linked_as(&prefixes, self.dice.pick(&variables))
            }
            Move::RunPrivate => module.with_local("inner", "private "),
            Move::RunUnnamed => module.with_local("", self.dice.pick(&VARIABLES[..2])),
            Move::RunAlias => module.with_alias(),
            Move::RunAmongData => module.beside(&BYSTANDERS),
            Move::RunWithOrphan => module.with_orphan(self.dice.pick(&WEAK)),
            _ => module,
        }
    }

    fn module(&mut self, others: usize) -> Module {
        let names = Module::names(&mut self.dice, others);
        Module::random(&mut self.dice, names)
    }

    /// The usual entry is there too, and gives another result.
    fn entered_by(&mut self, entry: String) -> (Module, String) {
        (Module::random(&mut self.dice, vec![entry.clone(), pebble::ENTRY.into()]), entry)
    }

    fn file(&mut self, module: Module) -> String {
        let name = format!("{}{}.ll", self.file_prefix, self.modules.len() + 1);
        self.modules.insert(name.clone(), module);
        name
    }

    fn create(&mut self, flags: &str) {
        self.created += 1;
        self.live.push(self.created);
        self.turn_to(self.created);
        // Only counts and traces show a session that has kept a reference to its options.
        let is_temporary = self.watch == Watch::Traces && self.dice.chance(50);
        self.actions
            .push(format!("create{flags}{}", if is_temporary { " from-temporary" } else { "" }));
    }

    fn turn_to_any(&mut self) {
        let session = self.dice.pick(&self.live);
        self.turn_to(session);
    }

    fn turn_to(&mut self, session: usize) {
        if std::mem::replace(&mut self.current, session) != session {
            self.actions.push(format!("use s{session}"));
        }
    }
}
