//! Runs of the user's own IR, side by side in the drills' stepper.

use askama::Template;
use engines::Event;
use engines::insight::{Holder, Insight, Place, UnitView};
use engines::isolated::{Ending, Execution};
use engines::report::{Entry, entries};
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

/// One self-contained page. There is one of `insights` for each of `executions`.
pub fn page(title: &str, executions: &[Execution], insights: &[Insight]) -> String {
    let runs: Vec<_> = executions
        .iter()
        .zip(insights)
        .map(|(it, insight)| Run::new(it, insight).trace())
        .collect();
    let most_steps = runs.iter().map(|(trace, _)| trace.steps.len()).max().unwrap_or(0);
    let Frame { opening, closing, .. } = titled_frame(title, most_steps);
    opening + &fill(&Sheet { title, runs }) + closing
}

struct Run<'a> {
    execution: &'a Execution,
    insight: &'a Insight,
    entries: Vec<Entry<'a>>,
    /// The module, the name and the label of each function in the picture.
    nodes: Vec<(&'a str, &'a str, String)>,
}

impl<'a> Run<'a> {
    fn new(execution: &'a Execution, insight: &'a Insight) -> Self {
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
        Self { execution, insight, entries: entries(execution, insight), nodes }
    }

    /// The module's own function of that name, or else another's.
    fn node(&self, module: &str, function: &str) -> Option<String> {
        let named = self.nodes.iter().filter(|(_, name, _)| *name == function);
        named.min_by_key(|(home, ..)| *home != module).map(|(.., label)| label.clone())
    }

    fn trace(&self) -> (Trace, Vec<Vec<Exhibit>>) {
        let shown = self.entries.iter().take(MOST_STEPS);
        let (steps, exhibits) = shown.map(|entry| (self.step(entry), self.exhibits(entry))).unzip();
        let title = self.execution.engine.to_string();
        (Trace { title, steps, remarks: self.remarks(), picture: Some(self.picture()) }, exhibits)
    }

    fn step(&self, entry: &Entry<'_>) -> Moment {
        let headline = plain(&entry.headline());
        let mut step = Moment { event: headline.trim().into(), ..Moment::default() };
        if !matches!(entry, Entry::Event { event: Event::Output { .. }, .. }) {
            step.event = headline.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if let Entry::Event { event: Event::Compiled(unit), .. } = entry {
            step.lights.extend(unit.functions.iter().filter_map(|it| self.node(&unit.module, it)));
        }
        step
    }

    fn exhibits(&self, entry: &Entry<'_>) -> Vec<Exhibit> {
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
        let mut exhibits = match entry {
            Entry::Event { view: Some(UnitView { ir, asm, links, .. }), .. } => {
                let lines = links.iter().flatten().map(|it| link(&it.symbol, &it.target)).collect();
                vec![Exhibit { title: "Links", lines }, listing("IR", ir), listing("Assembly", asm)]
            }
            Entry::Stub(stub) => {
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
        let mut steps = self.entries.iter().take(MOST_STEPS).zip(1..);
        let found = match place.holder {
            Holder::Definition { unit, .. } => steps
                .filter(|(it, _)| matches!(it, Entry::Event { event: Event::Compiled(_), .. }))
                .nth(unit),
            _ => steps.find(|(it, _)| matches!(it, Entry::Stub(it) if it.address == place.address)),
        };
        found.map(|(_, number)| number)
    }

    fn picture(&self) -> Picture {
        let modules = self.nodes.chunk_by(|a, b| a.0 == b.0).map(|nodes| Group {
            name: text::one_line(nodes[0].0),
            members: nodes.iter().map(|(.., label)| label.clone()).collect(),
        });
        let edges = self.insight.references.iter().filter_map(|it| {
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
            self.insight.pids.map(|(jit, executor)| {
                format!("It was compiled in process {jit}, and ran in process {executor}.")
            }),
            (functions > MOST_NODES).then(|| {
                format!("The picture has the first {MOST_NODES} of {functions} functions.")
            }),
            (self.entries.len() > MOST_STEPS).then(|| {
                format!("These are the first {MOST_STEPS} steps. `--format text` has all.")
            }),
        ];
        remarks.into_iter().flatten().map(|remark| printable(&remark).into()).collect()
    }
}
