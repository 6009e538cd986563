//! Tells a finding by the student's own files and lines, with all other frames folded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use contain::{End, Input, Job, MachineFault, Program};
use serde_json::Value;
use support::{Problem, text};

use super::findings::{Finding, Kind};
use super::stacks::{Frame, Place, Role, Stack};
use crate::compiler::{LIMITS, SOURCE_FOLDER};
use crate::{Builder, Tree};

const MOST_OWN_FRAMES: usize = 3;
const IN_LLVM: &str = "  in LLVM";

/// Where some findings' frames are in the sources.
#[derive(Debug)]
pub struct Places<'a> {
    sources: &'a Tree,
    /// By offset. There are several where calls were inlined, the innermost first.
    known: BTreeMap<u64, Vec<Place>>,
}

impl<'a> Places<'a> {
    /// Knows no place at all.
    pub fn unknown(sources: &'a Tree) -> Self {
        Self { sources, known: BTreeMap::new() }
    }

    pub fn look_up(
        builder: &Builder,
        library: &Path,
        sources: &'a Tree,
        findings: &[&Finding],
    ) -> Result<Self, MachineFault> {
        let frames = findings.iter().flat_map(|it| &it.stacks).flat_map(|stack| &stack.frames);
        let offset =
            |frame: &Frame| if let Frame::Submission(at) = frame { Some(*at) } else { None };
        let offsets: BTreeSet<u64> = frames.filter_map(offset).collect();
        if offsets.is_empty() {
            return Ok(Self::unknown(sources));
        }
        let mut job = Job::new(Program::Executable(builder.compiler().symbolizer()?), LIMITS);
        job.args =
            ["--obj=library", "--output-style=JSON", "--functions=short"].map(Into::into).into();
        job.stdin =
            offsets.iter().flat_map(|offset| format!("{offset:#x}\n").into_bytes()).collect();
        job.inputs = vec![Input::lent("library", library)];
        job.readable = vec![builder.compiler().llvm.prefix.clone()];
        let outcome = builder.runner().run_or_retry(&job, &|it| it.end == End::Exited(0))?;
        if outcome.end != End::Exited(0) {
            return Err(Problem::machine(format!("llvm-symbolizer {}", outcome.end)).into());
        }
        let answers = serde_json::Deserializer::from_slice(&outcome.stdout).into_iter::<Value>();
        let places =
            |answer: Value| answer["Symbol"].as_array().into_iter().flatten().map(place).collect();
        let known = offsets.into_iter().zip(answers.flatten().map(places)).collect();
        Ok(Self { sources, known })
    }

    /// What happened and where, then where the memory was freed or went out of scope.
    pub fn tell(&self, finding: &Finding) -> String {
        let stack = |role| finding.stacks.iter().find(|stack| stack.role == role);
        let at_event = stack(Role::Event).map(|stack| self.trail(stack, MOST_OWN_FRAMES));
        let mut lines = vec![match &finding.message {
            Some(message) => {
                format!("LLVM says: {}\nThat error ends the process:", text::clip(message))
            }
            None => format!("It {}:", finding.event),
        }];
        lines.extend(at_event.filter(|trail| !trail.is_empty()).unwrap_or_else(|| {
            vec!["  in code that is not the submission's, or that has no lines".into()]
        }));
        let freed = match finding.kind {
            Kind::DeadContext => "That context was destroyed:",
            _ if finding.signal().is_some() => "A block that it still pointed to was freed:",
            _ => "That memory was freed:",
        };
        let history = [(Role::Freed, freed), (Role::Allocated, "It was allocated:")];
        for (role, heading) in history {
            let trail = stack(role).map(|stack| self.trail(stack, 2)).unwrap_or_default();
            if trail.iter().any(|line| line != IN_LLVM) {
                lines.extend([heading.to_owned()].into_iter().chain(trail));
            } else if role == Role::Freed && finding.kind == Kind::DeadContext {
                lines.push("That context died in none of your lines, as a parameter does.".into());
            }
        }
        lines.extend(stack(Role::Scope).and_then(|scope| self.variable(finding, scope)));
        lines.join("\n")
    }

    /// One line for a finding that costs nothing, if it is about the student's own code.
    pub fn note(&self, finding: &Finding) -> Option<String> {
        let mut places = finding.stacks.iter().flat_map(|stack| self.places(stack));
        let Place { file, line, .. } =
            places.find_map(|place| place.filter(|it| self.is_own(it)))?;
        Some(match finding.kind {
            Kind::Leak => {
                format!("{file}:{line}: leak: memory that is allocated here is never freed")
            }
            _ => format!(
                "{file}:{line}: an llvm::Error is dropped here, which aborts if LLVM has assertions. \
                 Pass it to toString or consumeError"
            ),
        })
    }

    fn variable(&self, finding: &Finding, scope: &Stack) -> Option<String> {
        let (name, line) = finding.variable.as_ref()?;
        let place = self.places(scope).flatten().last().filter(|place| self.is_own(place))?;
        let what = match name.strip_suffix(".addr") {
            Some(parameter) => format!("the parameter `{parameter}`"),
            None if name.contains('.') || name.is_empty() => "a temporary".to_owned(),
            None => format!("`{name}`"),
        };
        let ended =
            if finding.kind == Kind::UseAfterScope { ", whose scope has ended" } else { "" };
        let line = if *line == 0 { place.line } else { *line };
        let declared = Place { file: place.file.clone(), line, function: place.function.clone() };
        Some(format!("That is {what}{ended}:\n{}", self.cite(&declared, true).join("\n")))
    }

    /// The first `most` of the student's frames, with a line wherever LLVM's come between.
    fn trail(&self, stack: &Stack, most: usize) -> Vec<String> {
        let (mut lines, mut own, mut in_llvm) = (Vec::new(), 0, false);
        for place in self.places(stack) {
            match place {
                Some(place) if self.is_own(place) && own < most => {
                    if std::mem::take(&mut in_llvm) {
                        lines.push(IN_LLVM.to_owned());
                    }
                    lines.extend(self.cite(place, own == 0));
                    own += 1;
                }
                Some(place) => in_llvm |= place.file.contains("/llvm/"),
                None => in_llvm = true,
            }
        }
        // An implicit destructor has several frames on one line.
        lines.dedup();
        if own == 0 && in_llvm {
            lines.push(IN_LLVM.to_owned());
        }
        lines
    }

    /// `None` stands for a frame in LLVM's library.
    fn places<'s>(&'s self, stack: &'s Stack) -> impl Iterator<Item = Option<&'s Place>> {
        stack.frames.iter().flat_map(|frame| match frame {
            Frame::Submission(offset) => {
                self.known.get(offset).into_iter().flatten().map(Some).collect()
            }
            Frame::Named(place) => vec![Some(place)],
            Frame::Llvm => vec![None],
            Frame::Other => Vec::new(),
        })
    }

    fn is_own(&self, place: &Place) -> bool {
        place.line > 0 && self.sources.contains_key(&place.file)
    }

    fn cite(&self, Place { file, line, function }: &Place, with_code: bool) -> Vec<String> {
        let function = if function.starts_with("operator()") { "a lambda" } else { function };
        let source = text::decode(&self.sources[file]);
        let code = source.lines().nth(*line as usize - 1).filter(|_| with_code);
        let code = code.map(|code| format!("{line:7} | {}", text::clip(code.trim())));
        [format!("  {file}:{line}, in {function}")].into_iter().chain(code).collect()
    }
}

fn place(symbol: &Value) -> Place {
    let text = |key| symbol[key].as_str().unwrap_or_default();
    let file = text("FileName").trim_start_matches(&*SOURCE_FOLDER);
    let own =
        file.strip_prefix('/').filter(|_| file.len() < text("FileName").len()).unwrap_or(file);
    Place {
        file: crate::sources::join("", own),
        line: symbol["Line"].as_u64().unwrap_or(0) as u32,
        function: text::clip(text("FunctionName").split('<').next().unwrap_or_default()),
    }
}
