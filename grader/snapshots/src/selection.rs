//! Which snapshots a command is about.

use support::{Problem, Result, text};

/// Each pattern is a run of whole folder and file names: `ch24`, `transcripts/jit.pbl`, or the
/// path of the file as a shell completes it. With no pattern, everything is selected.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    patterns: Vec<String>,
}

impl Selection {
    pub fn new(typed: &[String]) -> Self {
        let pattern = |typed: &String| {
            let below = typed.rsplit_once("snapshots/").map_or(typed.as_str(), |(_, below)| below);
            let file = below.strip_suffix(".new").unwrap_or(below);
            file.strip_suffix(".snap").unwrap_or(below).trim_matches('/').to_owned()
        };
        Self { patterns: typed.iter().map(pattern).collect() }
    }

    pub fn takes(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| fits(pattern, name))
    }

    /// Refuses a pattern that fits none of `names`, which are what `noun` says.
    pub fn check<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
        noun: &str,
    ) -> Result<()> {
        let is_idle = |pattern: &&String| !names.clone().any(|name| fits(pattern, name));
        let Some(idle) = self.patterns.iter().find(is_idle) else { return Ok(()) };
        let problem = Problem::input(format!("there is no {noun} called `{idle}`"));
        let candidates = names.clone().chain(names.flat_map(|name| name.split('/')));
        Err(match text::closest(idle, candidates) {
            Some(near) => problem.help(format!("did you mean `{near}`?")),
            None => problem.help("`course snapshots check` lists the changes, each by its name"),
        })
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    format!("/{name}/").contains(&format!("/{pattern}/"))
}
