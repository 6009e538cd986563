//! The handout's requirements as a machine: given the steps of a history, what must be seen.

use std::collections::BTreeMap;

use grader::manifest::Step;

use super::super::script::mark;
use super::module::Module;

/// The modules of a history, by the names of their files.
pub(super) type Modules = BTreeMap<String, Module>;

#[derive(Debug, Default)]
pub(super) struct Expectations {
    pub steps: Vec<Step>,
    pub stdout: Vec<String>,
    pub trace: Vec<String>,
    pub traps: bool,
}

#[derive(Debug, Clone, Copy)]
struct Session {
    is_lazy: bool,
    is_traced: bool,
    count: usize,
}

/// `None` if an action makes no sense where it stands. `lazy` is the engine of the mode.
pub(super) fn follow(modules: &Modules, lazy: bool, actions: &[&str]) -> Option<Expectations> {
    let (mut seen, mut runs) = (Expectations::default(), 0);
    let (mut sessions, mut current) = (BTreeMap::new(), "");
    for action in actions {
        let words: Vec<_> = action.split(' ').collect();
        let answer = match words[..] {
            _ if seen.traps => return None,
            ["use", name] => {
                current = name;
                "ok".into()
            }
            ["create", ref flags @ ..] if !sessions.contains_key(current) => {
                let is_lazy = lazy != flags.contains(&"other-engine");
                let is_traced = flags.contains(&"traced");
                sessions.insert(current, Session { is_lazy, is_traced, count: 0 });
                "ok".into()
            }
            ["destroy"] => sessions.remove(current).map(|_| "ok".into())?,
            ["count"] => sessions.get(current)?.count.to_string(),
            ["run-constant", number] => {
                sessions.get_mut(current)?.compile([pebble::ENTRY], &mut seen);
                format!("result {number}")
            }
            ["run", file, entry] => {
                sessions.get_mut(current)?.run(modules.get(file)?, entry, &mut seen)
            }
            ["trap", file, entry] => {
                sessions.get_mut(current)?.run(modules.get(file)?, entry, &mut seen);
                seen.traps.then(|| "ok".into())?
            }
            _ => return None,
        };
        if action.starts_with("run") {
            runs += 1;
            seen.stdout.push(mark(runs));
            seen.trace.push(mark(runs));
        }
        seen.steps.push(Step::new(action, answer));
    }
    Some(seen)
}

impl Session {
    fn run(&mut self, module: &Module, entry: &str, seen: &mut Expectations) -> String {
        let names = module.functions.iter().map(|function| &*function.name);
        let numbered = entry.strip_prefix('#').and_then(|number| number.parse::<usize>().ok());
        let entry =
            numbered.map(|number| number - 1).or(names.clone().position(|name| name == entry));
        let Some(entry) = entry else { return "error".into() };
        let trace = module.run(entry);
        if self.is_lazy {
            let called = trace.first_calls.iter().map(|&index| &*module.functions[index].name);
            self.compile(called, seen);
        } else {
            self.compile(names, seen);
            if !module.links() {
                return "error".into();
            }
        }
        seen.stdout.extend(trace.printed);
        seen.traps = trace.traps;
        format!("result {}", trace.result)
    }

    fn compile<'a>(&mut self, bodies: impl IntoIterator<Item = &'a str>, seen: &mut Expectations) {
        for name in bodies {
            self.count += 1;
            if self.is_traced {
                seen.trace.push(name.to_owned());
            }
        }
    }
}
