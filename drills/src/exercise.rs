//! One question, with everything needed to show, mark and explain it.

use engines::Call;
use serde::Serialize;
use support::Result;

use crate::{Answer, Block, render};

type Solution = Box<dyn Fn() -> Result<Vec<Block>> + Send + Sync>;

#[derive(derive_more::Debug, Default)]
pub struct Exercise {
    /// What the student sees before the parts. It must be enough to answer them.
    pub question: Vec<Block>,
    pub modules: Vec<IrModule>,
    pub calls: Vec<Call>,
    pub kit: Kit,
    pub parts: Vec<Part>,
    /// Made only when asked for, since it may run engines that the key does not need.
    #[debug(skip)]
    pub solution: Option<Solution>,
    /// Set by [`Exercise::overrule`].
    pub disagreement: Option<String>,
}

impl Exercise {
    pub fn worked_solution(&self) -> Result<Vec<Block>> {
        self.solution.as_ref().map_or(Ok(Vec::new()), |solve| solve())
    }

    /// Records that the drill's model of the rules predicted something other than what `engine`
    /// did. The keys are the engine's and stand. Whatever the model explained is withdrawn.
    pub(crate) fn overrule(&mut self, engine: &str) {
        for part in &mut self.parts {
            part.hints.clear();
            part.misconceptions.clear();
            part.explanation.clear();
            for option in &mut part.options {
                option.reason.clear();
            }
        }
        self.disagreement = Some(format!(
            "our model of the rules disagrees with what {engine} did on this program; \
             the real run decides the mark, and explanations are left out"
        ));
    }

    /// Equal for two exercises that run the same code and ask for the same parts.
    pub fn digest(&self) -> blake3::Hash {
        let parts: Vec<&str> = self.parts.iter().map(|part| part.id.as_str()).collect();
        let listings = self.question.iter().filter_map(|block| match block {
            Block::Listings(listings) => Some(listings),
            Block::Prose(_) | Block::Trace(_) => None,
        });
        let code: Vec<_> = listings.flatten().map(|listing| &listing.lines).collect();
        let mut facts = serde_json::json!([self.modules, self.calls, code, parts]).to_string();
        // Such parts are whole questions, as a quiz's are.
        if self.question.is_empty() {
            facts.extend(self.parts.iter().map(render::text::part));
        }
        blake3::hash(facts.as_bytes())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct IrModule {
    pub name: String,
    pub ir: String,
}

impl IrModule {
    pub fn file_name(&self) -> String {
        format!("{}.ll", self.name)
    }
}

/// What a student needs, beside the modules, to run an exercise with other tools.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Kit {
    pub extra_modules: Vec<IrModule>,
    /// Command lines, word by word. A word that is a module's file name stands for its path.
    pub commands: Vec<Vec<String>>,
}

/// One thing that is asked. The kind of its `key` is the kind of answer that it takes.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// What `--answer ID=TEXT` calls it.
    pub id: String,
    pub prompt: String,
    /// Shown before the prompt, for parts that do not share a question, as in a quiz.
    pub context: Vec<Block>,
    pub key: Answer,
    /// What the options are, such as "function", for messages.
    pub noun: &'static str,
    /// Everything that an answer may name, right or wrong. Their order must not hint at the key.
    pub options: Vec<Choice>,
    /// Names that stand for several options in a set.
    pub groups: Vec<Group>,
    /// How far a number may be from the key, as a fraction of the key.
    pub tolerance: f64,
    /// A unit that may follow a number.
    pub unit: String,
    /// From the gentlest to the most telling.
    pub hints: Vec<String>,
    /// The plainest first. One whose answer is the key is never reported.
    pub misconceptions: Vec<Misconception>,
    /// Why the key is right, shown after a wrong answer and in the solution. May be empty.
    pub explanation: String,
    pub points: u32,
    /// Single words, under which its flashcard is filed.
    pub tags: Vec<String>,
}

impl Part {
    /// A part with no options, hints or explanations: fill those in with `..Part::new(…)`.
    pub fn new(id: impl Into<String>, prompt: impl Into<String>, key: Answer) -> Self {
        Self {
            id: id.into(),
            prompt: prompt.into(),
            context: Vec::new(),
            key,
            noun: "option",
            options: Vec::new(),
            groups: Vec::new(),
            tolerance: 0.0,
            unit: String::new(),
            hints: Vec::new(),
            misconceptions: Vec::new(),
            explanation: String::new(),
            points: 10,
            tags: Vec::new(),
        }
    }

    pub fn option_names(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|option| option.name.as_str())
    }

    /// The prompt for an answer that is typed or written, with the shorthand that it may use.
    pub(crate) fn open_prompt(&self) -> String {
        match (&self.key, self.groups.first()) {
            (Answer::Set(_), Some(Group { name, .. })) => {
                format!("{} `{name}` stands for all its {}s.", self.prompt, self.noun)
            }
            _ => self.prompt.clone(),
        }
    }

    /// Whether the options must be shown, because the question does not say what they are.
    pub(crate) fn lists_options(&self) -> bool {
        self.options.iter().any(|option| !option.text.is_empty())
    }

    /// The words of `answer` as they are shown. A set follows the order of the options.
    pub fn words(&self, answer: &Answer) -> Vec<String> {
        match answer {
            Answer::Set(names) => {
                self.option_names().filter(|name| names.contains(*name)).map(Into::into).collect()
            }
            Answer::Order(names) => names.clone(),
            Answer::Choice(name) => vec![name.clone()],
            Answer::Number(number) => vec![number.to_string()],
        }
    }

    /// `answer` as text that reads back as the same answer.
    pub fn spell(&self, answer: &Answer) -> String {
        let words = self.words(answer);
        if words.is_empty() { "none".into() } else { words.join(", ") }
    }
}

/// Something that an answer may name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Choice {
    pub name: String,
    /// Other spellings. Letter case never matters.
    pub aliases: Vec<String>,
    /// What it says, when the question does not already show it. Such options are listed.
    pub text: String,
    /// Why it is or is not in the key, told to a student who gets it wrong. May be empty.
    pub reason: String,
}

impl Choice {
    pub fn new(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { name: name.into(), reason: reason.into(), ..Self::default() }
    }

    /// What stands for it in a list to choose from.
    pub(crate) fn label(&self) -> &str {
        if self.text.is_empty() { &self.name } else { &self.text }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    pub members: Vec<String>,
}

/// A wrong idea, and the answer that it leads to on this exercise.
#[derive(Debug, Clone, PartialEq)]
pub struct Misconception {
    /// Stable, since a class's counts and JSON carry it.
    pub id: String,
    /// Completes "This answer rests on the idea that …", with no full stop.
    pub idea: String,
    /// What is true instead, in whole sentences.
    pub truth: String,
    pub answer: Answer,
}
