//! Asks an exercise at a prompt: answers, hints, giving up and retrying.

use support::style::{FAINT, NOTE};
use support::{Result, text};

use crate::answer::fold;
use crate::render::text as render;
use crate::{Answer, Exercise, Mark, Marks, Paper, Part};

/// Where the student is.
pub trait Terminal {
    /// The next line typed, or `None` once the student has left. Tab completes `words`.
    fn ask(&mut self, prompt: &str, words: &[&str]) -> Result<Option<String>>;

    fn show(&mut self, styled: &str) -> Result<()>;
}

#[derive(Debug)]
pub struct Sitting {
    /// For the latest answers. `None` if the student left before trying any part.
    pub marks: Option<Marks>,
    /// Whether the student asked for the next seed.
    pub wants_next: bool,
}

/// Hears of each answer to a part before its feedback is shown, and with `None` of each hint or key.
pub type Witness<'a> = dyn FnMut(&Part, Option<&Mark>) + 'a;

/// Shows `paper` and takes the student through it.
pub fn sit(
    paper: &Paper,
    terminal: &mut dyn Terminal,
    witness: &mut Witness<'_>,
) -> Result<Sitting> {
    let exercise = &paper.exercise;
    terminal.show(&render::question(paper))?;
    let commands = "At a prompt: your answer, or hint, give up, next (question) or quit.";
    terminal.show(&format!("\n{FAINT}{commands}{FAINT:#}\n"))?;
    let marks = Marks::blank(&exercise.parts);
    let help = vec![Help::default(); exercise.parts.len()];
    let mut session = Session { exercise, terminal, witness, marks, help, tried: false };
    let mut request = Request::Retry;
    while request == Request::Retry {
        request = match session.ask_open_parts()? {
            Some(leaving) => leaving,
            None => session.offer_more()?,
        };
    }
    let marks = session.tried.then_some(session.marks);
    Ok(Sitting { marks, wants_next: request == Request::Next })
}

/// Asks each part once, with no hint and no feedback, until the student leaves.
pub fn examine(paper: &Paper, terminal: &mut dyn Terminal) -> Result<Marks> {
    let parts = &paper.exercise.parts;
    let mut marks = Marks::blank(parts);
    let commands = "Marks come at the end. At a prompt: your answer, or skip or quit.";
    terminal.show(&format!("{}\n{FAINT}{commands}{FAINT:#}\n", render::question(paper)))?;
    for (part, mark) in parts.iter().zip(&mut marks.0) {
        terminal.show(&format!("\n{}", render::part(part)))?;
        loop {
            match reply(terminal, part)? {
                Ok(answer) => *mark = part.mark(Some(answer)),
                Err(Request::Hint | Request::Retry) => {
                    terminal.show("An exam has no hints. Answer, or `skip`.\n")?;
                    continue;
                }
                Err(Request::Solution | Request::Next) => {}
                Err(Request::Quit) => return Ok(marks),
            }
            break;
        }
    }
    Ok(marks)
}

/// Prompts until a line can be read.
fn reply(terminal: &mut dyn Terminal, part: &Part) -> Result<Result<Answer, Request>> {
    let words: Vec<&str> = part.option_names().collect();
    while let Some(line) = terminal.ask(&format!("{}> ", part.id), &words)? {
        // An option may be called `h` or `next`, so a line is an answer if it can be.
        match (part.read(&line), Request::read(&line)) {
            (Ok(Some(answer)), _) => return Ok(Ok(answer)),
            (_, Some(request)) => return Ok(Err(request)),
            (Ok(None), None) => {}
            (Err(problem), None) => {
                let uncounted = format!("{FAINT}That attempt was not counted.{FAINT:#}\n");
                terminal.show(&(problem.styled() + &uncounted))?;
            }
        }
    }
    Ok(Err(Request::Quit))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Request {
    Hint,
    Solution,
    Retry,
    Next,
    Quit,
}

impl Request {
    fn read(line: &str) -> Option<Self> {
        match fold(line).trim_start_matches([':', '/']) {
            "hint" | "h" | "help" | "?" => Some(Self::Hint),
            "give up" | "giveup" | "give-up" | "skip" | "solution" | "s" => Some(Self::Solution),
            "retry" | "r" => Some(Self::Retry),
            "next" | "n" => Some(Self::Next),
            "quit" | "q" | "exit" => Some(Self::Quit),
            _ => None,
        }
    }
}

/// What the student has been shown of one part.
#[derive(Debug, Clone, Default)]
struct Help {
    hints: usize,
    has_seen_key: bool,
}

struct Session<'a, 'w> {
    exercise: &'a Exercise,
    terminal: &'a mut dyn Terminal,
    witness: &'a mut Witness<'w>,
    marks: Marks,
    help: Vec<Help>,
    tried: bool,
}

impl Session<'_, '_> {
    /// Asks each part that is not yet right. Returns early if the student leaves.
    fn ask_open_parts(&mut self) -> Result<Option<Request>> {
        for (index, part) in self.exercise.parts.iter().enumerate() {
            if self.marks.0[index].right {
                continue;
            }
            self.terminal.show(&format!("\n{}", render::part(part)))?;
            if let Some(leaving) = self.ask(index, part)? {
                return Ok(Some(leaving));
            }
            self.tried = true;
        }
        self.terminal.show(&format!("\n{}", render::score(&self.marks)))?;
        Ok(None)
    }

    fn ask(&mut self, index: usize, part: &Part) -> Result<Option<Request>> {
        let shown = loop {
            match reply(self.terminal, part)? {
                Ok(answer) => break self.mark(index, part, part.mark(Some(answer))),
                Err(Request::Hint) => self.hint(index, part)?,
                Err(Request::Solution) => {
                    (self.witness)(part, None);
                    self.help[index].has_seen_key = true;
                    break render::key(part);
                }
                Err(Request::Retry) => {}
                Err(leaving) => return Ok(Some(leaving)),
            }
        };
        self.terminal.show(&shown).map(|()| None)
    }

    fn mark(&mut self, index: usize, part: &Part, mark: Mark) -> String {
        (self.witness)(part, Some(&mark));
        if self.help[index].has_seen_key {
            let unscored = Mark { score: self.marks.0[index].score, ..mark };
            return render::mark(part, &unscored) + "  You have seen the key, so the mark stays.\n";
        }
        self.marks.0[index] = mark;
        render::mark(part, &self.marks.0[index])
    }

    fn hint(&mut self, index: usize, part: &Part) -> Result<()> {
        (self.witness)(part, None);
        let given = &mut self.help[index].hints;
        let (label, hint) = match part.hints.get(*given) {
            Some(hint) => (format!("Hint {} of {}:", *given + 1, part.hints.len()), hint.as_str()),
            None => ("No more hints:".into(), "`give up` shows the answer."),
        };
        *given += 1;
        self.terminal.show(&render::paragraph("", &format!("{NOTE}{label}{NOTE:#}"), hint))
    }

    /// Returns when the student wants to retry, go on or quit.
    fn offer_more(&mut self) -> Result<Request> {
        let mut offers = vec!["retry", "solution", "next", "quit"];
        offers.retain(|offer| *offer != "retry" || !self.marks.all_right());
        loop {
            let prompt = format!("{}? ", text::list(&offers).replace(" and ", " or "));
            let line = self.terminal.ask(&prompt, &offers)?;
            match line.map_or(Some(Request::Quit), |line| Request::read(&line)) {
                Some(Request::Solution) => {
                    for help in &mut self.help {
                        help.has_seen_key = true;
                    }
                    let solution = render::solution(self.exercise)?;
                    self.terminal.show(&format!("\n{solution}\n"))?;
                }
                Some(Request::Retry) if self.marks.all_right() => {}
                Some(Request::Hint) | None => {}
                Some(request) => return Ok(request),
            }
        }
    }
}
