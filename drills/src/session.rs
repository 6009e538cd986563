//! Asks an exercise at a prompt: answers, hints, giving up and retrying.

use support::style::{FAINT, NOTE};
use support::{Result, text};

use crate::answer::fold;
#[allow(deprecated)]
pub use crate::deprecated::Outcome;
use crate::render::text as render;
use crate::{Exercise, Mark, Marks, Paper, Part};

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

/// Shows `paper` and takes the student through it.
pub fn run(paper: &Paper, terminal: &mut dyn Terminal) -> Result<Sitting> {
    let exercise = &paper.exercise;
    terminal.show(&render::question(paper))?;
    let commands = "At a prompt: your answer, or hint, give up, next (seed) or quit.";
    terminal.show(&format!("\n{FAINT}{commands}{FAINT:#}\n"))?;
    let marks = Marks(exercise.parts.iter().map(|part| part.mark(None)).collect());
    let hints_given = vec![0; exercise.parts.len()];
    let mut session = Session { exercise, terminal, marks, hints_given, tried: false };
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

enum Reply {
    Marked(Mark),
    GaveUp,
    Left(Request),
}

struct Session<'a> {
    exercise: &'a Exercise,
    terminal: &'a mut dyn Terminal,
    marks: Marks,
    hints_given: Vec<usize>,
    tried: bool,
}

impl Session<'_> {
    /// Asks each part that is not yet right. Returns early if the student leaves.
    fn ask_open_parts(&mut self) -> Result<Option<Request>> {
        for (index, part) in self.exercise.parts.iter().enumerate() {
            if self.marks.0[index].right {
                continue;
            }
            self.terminal.show(&format!("\n{}", render::part(part)))?;
            match self.ask(index, part)? {
                Reply::Marked(mark) => {
                    self.terminal.show(&render::mark(part, &mark))?;
                    self.marks.0[index] = mark;
                }
                Reply::GaveUp => self.terminal.show(&render::key(part))?,
                Reply::Left(request) => return Ok(Some(request)),
            }
            self.tried = true;
        }
        self.terminal.show(&format!("\n{}", render::score(&self.marks)))?;
        Ok(None)
    }

    fn ask(&mut self, index: usize, part: &Part) -> Result<Reply> {
        let words: Vec<&str> = part.option_names().collect();
        loop {
            let Some(line) = self.terminal.ask(&format!("{}> ", part.id), &words)? else {
                return Ok(Reply::Left(Request::Quit));
            };
            // An option may be called `h` or `next`, so a line is an answer if it can be.
            match (part.read(&line), Request::read(&line)) {
                (Ok(Some(answer)), _) => return Ok(Reply::Marked(part.mark(Some(answer)))),
                (_, Some(Request::Hint)) => self.hint(index, part)?,
                (_, Some(Request::Solution)) => return Ok(Reply::GaveUp),
                (_, Some(leaving @ (Request::Next | Request::Quit))) => {
                    return Ok(Reply::Left(leaving));
                }
                (Ok(None), _) | (_, Some(Request::Retry)) => {}
                (Err(problem), None) => {
                    let uncounted = format!("{FAINT}That attempt was not counted.{FAINT:#}\n");
                    self.terminal.show(&(problem.styled() + &uncounted))?;
                }
            }
        }
    }

    fn hint(&mut self, index: usize, part: &Part) -> Result<()> {
        let given = &mut self.hints_given[index];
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
