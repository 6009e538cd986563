//! Runs of the user's own IR, side by side in the drills' stepper.

use askama::Template;
use engines::isolated::{Ending, Execution, Processes};
use engines::place::{Holder, Place};
use engines::{Event, Unit};
use support::style::plain;
use support::text::{self, printable};

use super::html::{Exhibit, Stepper, titled_frame};
use super::{Frame, fill};
use crate::{Edge, EdgeKind, Group, Moment, Picture, Trace};

const MOST_STEPS: usize = 600;
const MOST_NODES: usize = 60;
const LONGEST_NAME: usize = 32;

#[derive(Template)]
#[template(path = "runs.html")]
struct Sheet<'a> {
    title: &'a str,
    runs: Vec<(Trace, Vec<Vec<Exhibit>>)>,
}

/// One self-contained page.
pub fn page(title: &str, executions: &[Execution]) -> String {
    let runs: Vec<_> = executions.iter().map(|it| Story::new(it).trace()).collect();
    let most_steps = runs.iter().map(|(trace, _)| trace.steps.len()).max().unwrap_or(0);
    let Frame { opening, closing, .. } = titled_frame(title, most_steps);
    opening + &fill(&Sheet { title, runs }) + closing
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
            let mut label: String = text::one_line(function).chars().take(LONGEST_NAME).collect();
            while nodes.iter().any(|(.., taken)| *taken == label) {
                label.push('\'');
            }
            nodes.push((module, function, label));
        }
        Self { execution, nodes }
    }

    /// The module's own function of that name, or else another's.
    fn node(&self, module: &str, function: &str) -> Option<String> {
        let named = self.nodes.iter().filter(|(_, name, _)| *name == function);
        named.min_by_key(|(home, ..)| *home != module).map(|(.., label)| label.clone())
    }

    fn trace(&self) -> (Trace, Vec<Vec<Exhibit>>) {
        let shown = self.execution.events.iter().take(MOST_STEPS);
        let (steps, exhibits) = shown.map(|event| (self.step(event), self.exhibits(event))).unzip();
        let title = self.execution.engine.to_string();
        (Trace { title, steps, remarks: self.remarks(), picture: Some(self.picture()) }, exhibits)
    }

    fn step(&self, event: &Event) -> Moment {
        let headline = plain(&event.headline());
        let mut step = Moment { event: headline.trim().into(), ..Moment::default() };
        if !matches!(event, Event::Output { .. }) {
            step.event = headline.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if let Event::Compiled(unit) = event {
            step.lights.extend(unit.functions.iter().filter_map(|it| self.node(&unit.module, it)));
        }
        step
    }

    fn exhibits(&self, event: &Event) -> Vec<Exhibit> {
        let listing = |title, text: &Option<String>| Exhibit {
            title,
            lines: text
                .iter()
                .flat_map(|it| it.lines())
                .map(|it| (printable(it).into(), None))
                .collect(),
        };
        let link = |symbol: &str, place: &Place| {
            (text::one_line(&format!("{symbol}: {place}")), self.step_that_made(place))
        };
        let mut exhibits = match event {
            Event::Compiled(Unit { ir, asm, links, .. }) => {
                let lines = links.iter().flatten().map(|it| link(&it.symbol, &it.target)).collect();
                vec![Exhibit { title: "Links", lines }, listing("IR", ir), listing("Assembly", asm)]
            }
            Event::Stub(stub) => {
                let places = [("before", stub.before.as_ref()), ("now", Some(&stub.target))];
                let lines = places.into_iter().filter_map(|(when, it)| Some(link(when, it?)));
                vec![Exhibit { title: "Its pointer in memory", lines: lines.collect() }]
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
            name: text::one_line(nodes[0].0),
            members: nodes.iter().map(|(.., label)| label.clone()).collect(),
        });
        let edges = self.execution.references.iter().filter_map(|it| {
            let kind = if it.is_call { EdgeKind::Call } else { EdgeKind::Address };
            Some(Edge {
                from: self.node(&it.module, &it.from)?,
                to: self.node(&it.module, &it.to)?,
                kind,
            })
        });
        Picture { boxes: modules.collect(), edges: edges.collect() }
    }

    fn remarks(&self) -> Vec<String> {
        let Execution { modules, stderr, ending, .. } = self.execution;
        let functions: usize = modules.iter().map(|module| module.functions.len()).sum();
        let remarks = [
            match ending {
                Ending::Returned(_) => None,
                Ending::Exited(status) => Some(format!("The program called `exit({status})`.")),
                Ending::Failed(failure) => Some(format!("It failed: {failure}.")),
            },
            (!stderr.is_empty()).then(|| format!("On stderr: {}", text::clip(stderr))),
            self.execution.processes.map(|Processes { jit_pid, executor_pid }| {
                format!("It was compiled in process {jit_pid}, and ran in process {executor_pid}.")
            }),
            (functions > MOST_NODES).then(|| {
                format!("The picture has the first {MOST_NODES} of {functions} functions.")
            }),
            (self.execution.events.len() > MOST_STEPS).then(|| {
                format!("These are the first {MOST_STEPS} steps. `--format text` has all.")
            }),
        ];
        remarks.into_iter().flatten().map(|remark| printable(&remark).into()).collect()
    }
}
