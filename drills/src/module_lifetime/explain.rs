//! Says why each step of a history ends as it does.

use support::text::list;

use super::history::{Action, History, ModuleId, module_name};
use super::rules::{Belief, Effect, Symbol};
use crate::toy::Name;
use crate::{Answer, Misconception};

impl History {
    /// A reason for each step.
    pub(crate) fn reasons(&self) -> Vec<String> {
        let effects = self.effects(None);
        (0..effects.len()).map(|step| self.reason(&effects[..step], &effects[step])).collect()
    }

    fn reason(&self, before: &[Effect], effect: &Effect) -> String {
        match (self.actions[before.len()], effect) {
            (Action::Add(module), Effect::Added) => self.why_added(before, module),
            (_, Effect::Clashed(Symbol { module, function })) => format!(
                "`{}` still defines `{}`, so the whole of the new module is refused.",
                module_name(*module),
                function.name
            ),
            (_, Effect::Ran(calls)) => {
                let origin =
                    |it: &Symbol| format!("`{}` from `{}`", it.function, module_name(it.module));
                format!("The call runs {}.", list(calls.iter().map(origin)))
            }
            (_, Effect::Missed(name, None)) => format!("{}.", self.why_absent(before, name)),
            (_, Effect::Missed(name, Some(Symbol { module, function }))) => format!(
                "The lookup links all of `{}`, where `{}` refers to `{name}`, but {}.",
                module_name(*module),
                function.name,
                self.why_absent(before, name)
            ),
            (_, Effect::Removed(names)) if !names.is_empty() => {
                let names = list(names.iter().map(|it| format!("`{it}`")));
                format!("The removal takes away {names}.")
            }
            _ => "That module was refused, so its tracker has nothing to remove.".into(),
        }
    }

    fn why_added(&self, before: &[Effect], module: ModuleId) -> String {
        let functions = &self.modules[module];
        let lost = functions.iter().find_map(|function| self.last_loss(before, function.name));
        let names = match lost {
            Some(lost) => format!("No name is taken: {lost}."),
            None => "No name is taken.".into(),
        };
        let refers_out = |callee| !self.defines(module, callee);
        match functions.iter().filter_map(|it| it.callee).find(|callee| refers_out(callee)) {
            Some(callee) => {
                format!("{names} An add links nothing, so `{callee}` is not needed yet.")
            }
            None => names,
        }
    }

    fn why_absent(&self, before: &[Effect], name: Name) -> String {
        let never = || format!("no module has defined `{name}` yet");
        self.last_loss(before, name).unwrap_or_else(never)
    }

    /// The last step at which a definition of `name` was removed or refused.
    fn last_loss(&self, before: &[Effect], name: Name) -> Option<String> {
        let loss = |(index, effect): (usize, &Effect)| {
            let (fate, module) = match (self.actions[index], effect) {
                (Action::Remove(id), Effect::Removed(names)) if names.contains(&name) => {
                    ("removed", id)
                }
                (Action::Add(id), Effect::Clashed(_)) if self.defines(id, name) => ("refused", id),
                _ => return None,
            };
            let (module, step) = (module_name(module), index + 1);
            Some(format!("`{name}` was {fate} with `{module}` at step {step}"))
        };
        before.iter().enumerate().rev().find_map(loss)
    }
}

impl Belief {
    pub(crate) fn misconception(self, answer: Answer) -> Misconception {
        let (id, idea, truth) = match self {
            Self::Redefines => (
                "redefines",
                "a new definition replaces the old one",
                "A JITDylib holds one definition of a name, and keeps it until it is removed.",
            ),
            Self::ClashesOnceCompiled => (
                "clashes-once-compiled",
                "a name is taken only once its module has been compiled",
                "A module takes its names when it is added, long before any code is generated.",
            ),
            Self::AddsTheRest => (
                "adds-the-rest",
                "a duplicate spoils only the function that has the name",
                "A module is added whole or not at all.",
            ),
            Self::NamesStayTaken => (
                "names-stay-taken",
                "a name cannot be defined again after its module is removed",
                "Removing a tracker frees its names as well as its memory.",
            ),
            Self::CompiledSurvives => (
                "compiled-survives",
                "a function that has been compiled outlives the removal of its module",
                "Removing a tracker frees the machine code too, and its names with it.",
            ),
            Self::RemovesTheExpression => (
                "removes-the-expression",
                "removing an expression's module keeps the named functions in it",
                "A tracker takes all of its module. That is why Kaleidoscope gives each \
                 definition a module of its own.",
            ),
            Self::RemovesDependents => (
                "removes-dependents",
                "removing a module also removes the modules that refer to it",
                "They stay. One that is not linked yet binds to whatever has the name when it is.",
            ),
            Self::LinksAtAdd => (
                "links-at-add",
                "a module's references are resolved when it is added",
                "They are resolved at the first lookup that needs the module.",
            ),
            Self::LinksOneFunction => (
                "links-one-function",
                "only the functions that run need their references resolved",
                "LLJIT links a whole module, so a reference from any function in it must resolve.",
            ),
        };
        Misconception { id: id.into(), idea: idea.into(), truth: truth.into(), answer }
    }
}
