//! Runs of the user's own IR, side by side in the drills' stepper.

use askama::Template;
use engines::isolated::{Ending, Execution, Processes};
use engines::place::{Holder, Place};
use engines::{Engine, Event, Unit};
use itertools::Itertools;
use support::style::plain;
use support::text::{self, printable};

use super::stepper::{Comparison, Exhibit, Stepper};
use super::{Frame, fill, html};
use crate::{Edge, EdgeKind, Group, Moment, Picture, Trace};

const MOST_STEPS: usize = 600;
const MOST_NODES: usize = 60;
const MOST_OUTPUT_LINES: usize = 200;
/// With a longer one, the picture would not fit a phone.
const LONGEST_NAME: usize = 26;
/// How the lines start that every unit of IR begins with.
const PREAMBLE: [&str; 3] = ["; ModuleID", "source_filename", "target "];

#[derive(Template)]
#[template(path = "runs.html")]
struct Sheet<'a> {
    title: &'a str,
    steppers: Vec<Stepper<'a>>,
}

/// One self-contained page.
pub fn page(title: &str, executions: &[Execution]) -> String {
    let runs: Vec<_> = executions.iter().map(|it| Story::new(it).trace()).collect();
    let steppers = runs.iter().map(|(trace, exhibits)| Stepper::new(title, trace, exhibits));
    let Frame { opening, closing, .. } = html::frame(title);
    opening + &fill(&Sheet { title, steppers: steppers.collect() }) + closing
}

struct Story<'a> {
    execution: &'a Execution,
    /// The module, the name and the label of each function in the picture.
    nodes: Vec<(&'a str, &'a str, String)>,
}

impl<'a> Story<'a> {
    fn new(execution: &'a Execution) -> Self {
        let functions = execution.modules.iter().flat_map(|module| {
            module.functions.iter().map(move |function| (&*module.name, &**function))
        });
        let mut nodes: Vec<(_, _, String)> = Vec::new();
        for (module, function) in functions.take(MOST_NODES) {
            let mut label = shortened(function);
            let mut namesakes = 1;
            while nodes.iter().any(|(.., taken)| *taken == label) {
                namesakes += 1;
                label = format!("{} #{namesakes}", shortened(function));
            }
            nodes.push((module, function, label));
        }
        Self { execution, nodes }
    }

    /// `None` for a function that the picture has no room for.
    fn node(&self, module: &str, function: &str) -> Option<String> {
        let node = self.nodes.iter().find(|(home, name, _)| (*home, *name) == (module, function));
        node.map(|(.., label)| label.clone())
    }

    /// What `module` means by `function`: its own, or else another's.
    fn referent(&self, module: &str, function: &str) -> Option<String> {
        let homes = self.execution.modules.iter();
        let homes = homes.filter(|home| home.functions.iter().any(|name| name == function));
        self.node(&homes.min_by_key(|home| home.name != module)?.name, function)
    }

    fn trace(&self) -> (Trace, Vec<Vec<Exhibit>>) {
        let Execution { engine, events, .. } = self.execution;
        let shown = events.iter().take(MOST_STEPS);
        let mut steps: Vec<_> = shown.clone().map(|event| self.step(event)).collect();
        steps.extend(self.ending());
        let trace = Trace {
            title: engine.to_string(),
            manner: if *engine == Engine::Lazy { "lazy" } else { "eager" },
            steps,
            remarks: self.remarks(),
            picture: Some(self.picture()),
        };
        (trace, shown.map(|event| self.exhibits(event)).collect())
    }

    fn step(&self, event: &Event) -> Moment {
        let headline = match event {
            Event::Output { .. } => "output".into(),
            _ => plain(&event.headline()).split_whitespace().join(" "),
        };
        let mut step = Moment::new(headline, "");
        if let Event::Compiled(unit) = event {
            step.lights.extend(unit.functions.iter().filter_map(|it| self.node(&unit.module, it)));
        }
        step
    }

    fn ending(&self) -> Option<Moment> {
        let (event, why) = match &self.execution.ending {
            Ending::Returned(_) => return None,
            Ending::Exited(status) => ("exit", format!("The program called `exit({status})`.")),
            Ending::Failed(failure) => ("failure", format!("It failed: {failure}.")),
        };
        Some(Moment::new(event, printable(&why)))
    }

    fn exhibits(&self, event: &Event) -> Vec<Exhibit> {
        let link = |symbol: &str, place: &Place| {
            (text::one_line(&format!("{symbol}: {place}")), self.step_that_made(place))
        };
        let mut exhibits = match event {
            Event::Compiled(Unit { ir, asm, links, .. }) => {
                let [ir, asm] = [ir, asm].map(|text| text.as_deref().unwrap_or_default().lines());
                let is_preamble =
                    |line: &&str| line.is_empty() || PREAMBLE.iter().any(|it| line.starts_with(it));
                let lines = links.iter().flatten().map(|it| link(&it.symbol, &it.target)).collect();
                vec![
                    listing("IR", ir.skip_while(is_preamble)),
                    Exhibit { title: "Links", lines },
                    listing("Assembly", asm),
                ]
            }
            Event::Stub(stub) => {
                let places = [("before", stub.before.as_ref()), ("now", Some(&stub.target))];
                let lines = places.into_iter().filter_map(|(when, it)| Some(link(when, it?)));
                vec![Exhibit { title: "Its pointer in memory", lines: lines.collect() }]
            }
            Event::Output { text } => {
                let is_cut = text.lines().count() > MOST_OUTPUT_LINES;
                let cut = is_cut.then_some("... which --format json has whole");
                vec![listing("Output", text.lines().take(MOST_OUTPUT_LINES).chain(cut))]
            }
            _ => Vec::new(),
        };
        exhibits.retain(|exhibit| !exhibit.lines.is_empty());
        exhibits
    }

    fn step_that_made(&self, place: &Place) -> Option<usize> {
        let mut steps = self.execution.events.iter().take(MOST_STEPS).zip(1..);
        let found = match place.holder {
            Holder::Definition { unit, .. } => {
                steps.filter(|(it, _)| matches!(it, Event::Compiled(_))).nth(unit)
            }
            _ => steps.find(|(it, _)| matches!(it, Event::Stub(it) if it.address == place.address)),
        };
        found.map(|(_, number)| number)
    }

    fn picture(&self) -> Picture {
        let modules = self.nodes.chunk_by(|a, b| a.0 == b.0).map(|nodes| Group {
            name: shortened(nodes[0].0),
            members: nodes.iter().map(|(.., label)| label.clone()).collect(),
        });
        let edges = self.execution.references.iter().filter_map(|it| {
            let kind = if it.is_call { EdgeKind::Call } else { EdgeKind::Address };
            let (from, to) = (self.node(&it.module, &it.from)?, self.referent(&it.module, &it.to)?);
            Some(Edge { from, to, kind })
        });
        Picture { boxes: modules.collect(), edges: edges.collect() }
    }

    fn remarks(&self) -> Vec<String> {
        let Execution { modules, stderr, processes, events, .. } = self.execution;
        let functions: usize = modules.iter().map(|module| module.functions.len()).sum();
        let mut remarks = Vec::new();
        if !stderr.is_empty() {
            remarks.push(format!("On stderr: {}", printable(&text::clip(stderr))));
        }
        if let Some(Processes { jit_pid: jit, executor_pid: executor }) = processes {
            remarks
                .push(format!("It was compiled in process {jit}, and ran in process {executor}."));
        }
        if functions > MOST_NODES {
            remarks
                .push(format!("The picture has the first {MOST_NODES} of {functions} functions."));
        }
        if events.len() > MOST_STEPS {
            remarks
                .push(format!("These are the first {MOST_STEPS} steps. `--format text` has all."));
        }
        remarks
    }
}

fn listing<'t>(title: &'static str, lines: impl Iterator<Item = &'t str>) -> Exhibit {
    Exhibit { title, lines: lines.map(|line| (printable(line).into(), None)).collect() }
}

/// Keeps both ends, since paths differ at the end and mangled names anywhere.
fn shortened(name: &str) -> String {
    let mut letters: Vec<char> = text::one_line(name).chars().collect();
    if letters.len() > LONGEST_NAME {
        letters.splice(LONGEST_NAME / 2 - 1..letters.len() - LONGEST_NAME / 2, ['…']);
    }
    letters.into_iter().collect()
}
