//! Which function lives where, and which refers to which.

use support::dice::Dice;

use super::Fates;
use crate::Difficulty;
use crate::compile_set::program::{FunctionId, ModuleId, Program};
use crate::graph::reachable;

/// More calls than this would not fit on a line beside a branch.
const MAX_CALLS: usize = 2;

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub module: ModuleId,
    /// What it calls when it first runs.
    pub calls: Vec<FunctionId>,
    /// What it mentions without calling it then: on another branch, or as an address.
    pub aside: Option<FunctionId>,
    /// Itself or its caller, which it calls with a smaller argument.
    pub recurs_to: Option<FunctionId>,
}

/// How the host's second call reaches new code.
#[derive(Debug, Clone, Copy)]
pub(crate) enum SecondCall {
    /// It calls the first function again, so as to take the other branch.
    OtherBranch,
    OtherFunction(FunctionId),
}

#[derive(Debug)]
pub(crate) struct Wiring {
    /// The first is the entry. Those that are meant to run come first, callers before callees.
    pub nodes: Vec<Node>,
    pub second_call: Option<SecondCall>,
    /// The running modules, then the pulled ones, then the idle ones.
    pub modules: Vec<ModuleId>,
    fates: Fates,
    live: usize,
}

pub(crate) fn draw(level: Difficulty, fates: Fates, dice: &mut Dice) -> Option<Wiring> {
    let mut wiring = Wiring::place(level, fates, dice);
    wiring.connect_live(level, dice)?;
    wiring.pull_modules(level, dice)?;
    if level != Difficulty::Easy {
        wiring.add_repeat(dice)?;
        wiring.add_decoys(dice);
    }
    wiring.connect_dead(level, dice);
    Some(wiring)
}

impl Wiring {
    fn place(level: Difficulty, fates: Fates, dice: &mut Dice) -> Self {
        let mut modules: Vec<ModuleId> = (0..fates.running + fates.pulled + fates.idle).collect();
        dice.shuffle(&mut modules);
        let (running, others) = modules.split_at(fates.running);
        let live = match level {
            Difficulty::Easy => 3,
            Difficulty::Medium => 4 + dice.below(2),
            Difficulty::Hard => 5 + dice.below(2) + usize::from(fates.running > 1),
        };
        let mut homes: Vec<ModuleId> = running.iter().copied().cycle().take(live).collect();
        dice.shuffle(&mut homes[1..]);
        for (index, &module) in running.iter().enumerate() {
            if index == 0 || level != Difficulty::Hard || dice.chance(50) {
                homes.push(module);
            }
        }
        let roomy = level != Difficulty::Easy && modules.len() <= 3;
        for &module in others {
            homes.extend(vec![module; 2 + usize::from(roomy && dice.chance(50))]);
        }
        let nodes = homes.into_iter().map(|module| Node { module, ..Node::default() }).collect();
        Self { nodes, second_call: None, modules, fates, live }
    }

    /// Makes a tree of calls under each of the host's calls.
    fn connect_live(&mut self, level: Difficulty, dice: &mut Dice) -> Option<()> {
        let hard = level == Difficulty::Hard;
        let second_root = hard.then(|| 3 + dice.below(self.live - 3));
        for callee in (1..self.live).filter(|&function| Some(function) != second_root) {
            let caller = dice.choose((0..callee).filter(|&caller| self.has_room(caller)))?;
            self.add_call(caller, callee, dice);
        }
        let Some(second_root) = second_root else { return Some(()) };
        self.second_call = Some(if dice.chance(40) {
            self.nodes[0].aside = Some(second_root);
            SecondCall::OtherBranch
        } else {
            SecondCall::OtherFunction(second_root)
        });
        // The second call should also meet code that the first has compiled.
        let old = (1..self.live).filter(|&old| self.may_refer(second_root, old));
        if let Some(old) = dice.choose(old).filter(|_| self.has_room(second_root)) {
            self.add_call(second_root, old, dice);
        }
        if dice.chance(85) {
            self.add_recursion(dice)?;
        }
        Some(())
    }

    fn add_recursion(&mut self, dice: &mut Dice) -> Option<()> {
        let fits =
            |&f: &FunctionId| self.nodes[f].aside.is_none() && !self.nodes[f].calls.is_empty();
        let function = dice.choose((0..self.live).filter(fits))?;
        let caller = (0..function).find(|&caller| self.nodes[caller].calls.contains(&function));
        self.nodes[function].recurs_to = caller.filter(|_| dice.chance(65)).or(Some(function));
        Some(())
    }

    /// Gives each pulled module the one reference that gets it compiled, often from the last.
    fn pull_modules(&mut self, level: Difficulty, dice: &mut Dice) -> Option<()> {
        for rank in self.fates.running..self.fates.running + self.fates.pulled {
            let chained = rank > self.fates.running && dice.chance(75);
            let sources = if chained { rank - 1..rank } else { 0..self.fates.running };
            let in_sources = |&f: &FunctionId| sources.contains(&self.rank(f));
            let target = dice.choose(self.all().filter(|&f| self.rank(f) == rank))?;
            if chained || level == Difficulty::Easy || dice.chance(55) {
                let source = dice.choose(self.dead().filter(in_sources))?;
                if !self.has_room(source) {
                    return None;
                }
                self.add_call(source, target, dice);
            } else {
                let live = (0..self.live).filter(|&function| self.has_no_aside(function));
                let source = dice.choose(live)?;
                self.nodes[source].aside = Some(target);
            }
        }
        Some(())
    }

    fn add_repeat(&mut self, dice: &mut Dice) -> Option<()> {
        let caller = dice.choose((0..self.live - 1).filter(|&caller| self.has_room(caller)))?;
        let callee = dice.choose((caller + 1..self.live).filter(|&f| self.may_refer(caller, f)))?;
        self.add_call(caller, callee, dice);
        Some(())
    }

    fn add_decoys(&mut self, dice: &mut Dice) {
        for function in 0..self.live {
            if self.has_no_aside(function) && dice.chance(45) {
                let dead_only = dice.chance(70);
                let pool = if dead_only { self.dead() } else { self.all() };
                self.nodes[function].aside = self.harmless_target(function, pool, dice);
            }
        }
    }

    /// Dead code must look like live code, or its shape would give it away.
    fn connect_dead(&mut self, level: Difficulty, dice: &mut Dice) {
        for function in self.dead() {
            if self.nodes[function].calls.is_empty()
                && dice.chance(60)
                && let Some(callee) = self.harmless_target(function, self.all(), dice)
            {
                self.add_call(function, callee, dice);
            }
            if level != Difficulty::Easy && dice.chance(25) {
                self.nodes[function].aside = self.harmless_target(function, self.all(), dice);
            }
        }
    }

    /// Usually makes a compiled module declare an idle function, and sometimes any other.
    pub(crate) fn declare_unused(&self, program: &mut Program, dice: &mut Dice) {
        let compiled = self.fates.running + self.fates.pulled;
        let idle = self.all().filter(|&function| self.rank(function) >= compiled);
        let trap = (self.modules[dice.below(compiled)], dice.choose(idle));
        let noise = (dice.pick(&self.modules), dice.choose(self.all()));
        for (percent, (module, function)) in [(70, trap), (50, noise)] {
            if let Some(function) = function
                && dice.chance(percent)
                && program.home(function) != module
                && program.imports(module).all(|reference| reference.to != function)
                && program.modules[module].unused_declarations.is_empty()
            {
                program.modules[module].unused_declarations.push(function);
            }
        }
    }

    /// Something in `pool` that `from` can refer to without changing any module's fate.
    fn harmless_target(
        &self,
        from: FunctionId,
        pool: impl Iterator<Item = FunctionId>,
        dice: &mut Dice,
    ) -> Option<FunctionId> {
        let idle = self.rank(from) >= self.fates.running + self.fates.pulled;
        let harmless = |&to: &FunctionId| {
            idle || self.rank(to) < self.fates.running || self.rank(to) == self.rank(from)
        };
        let new = |to: &FunctionId| !self.nodes[from].calls.contains(to);
        dice.choose(pool.filter(harmless).filter(new).filter(|&to| self.may_refer(from, to)))
    }

    /// Only planned recursion may close a cycle of functions, since only it is sure to end.
    fn may_refer(&self, from: FunctionId, to: FunctionId) -> bool {
        let next = |f: FunctionId| self.nodes[f].calls.iter().copied().chain(self.nodes[f].aside);
        !reachable([to], next).contains(&from)
    }

    fn add_call(&mut self, caller: FunctionId, callee: FunctionId, dice: &mut Dice) {
        let calls = &mut self.nodes[caller].calls;
        calls.insert(dice.below(calls.len() + 1), callee);
    }

    fn has_room(&self, function: FunctionId) -> bool {
        self.nodes[function].calls.len() < MAX_CALLS
    }

    fn has_no_aside(&self, function: FunctionId) -> bool {
        self.nodes[function].aside.is_none() && self.nodes[function].recurs_to.is_none()
    }

    /// The place of `function`'s module in [`Self::modules`], which tells its fate.
    fn rank(&self, function: FunctionId) -> usize {
        let module = self.nodes[function].module;
        self.modules.iter().take_while(|&&earlier| earlier != module).count()
    }

    fn all(&self) -> std::ops::Range<FunctionId> {
        0..self.nodes.len()
    }

    fn dead(&self) -> std::ops::Range<FunctionId> {
        self.live..self.nodes.len()
    }
}
