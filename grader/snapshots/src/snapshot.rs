//! One snapshot, and its file: a YAML header between two `---` lines, then the body.

use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Its path below `snapshots/`, without `.snap`.
    pub name: String,
    pub description: String,
    pub info: Info,
    /// With no white space at its end, which insta ignores.
    pub body: String,
}

/// What is kept in the part of the header that insta leaves to its users.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Info {
    version: u32,
    /// The command that shows this output afresh.
    pub command: String,
}

impl Default for Info {
    fn default() -> Self {
        Self { version: VERSION, command: String::new() }
    }
}

/// insta adds keys of its own, such as `source`, which say nothing about the output.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    description: String,
    info: Info,
}

impl Snapshot {
    pub fn new(name: String, description: &str, command: String, body: &str) -> Self {
        // On one line, so that none of it can be taken for the end of the header.
        let description = description.split_whitespace().collect::<Vec<_>>().join(" ");
        let info = Info { command, ..Info::default() };
        Self { name, description, info, body: body.replace("\r\n", "\n").trim_end().to_owned() }
    }

    /// Reads a file whose line ends are `\n`, or says how it is damaged.
    pub fn parse(name: &str, file: &str) -> Result<Self, String> {
        let is_conflict = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
        if let Some(index) = file.lines().position(is_conflict) {
            return Err(format!("line {} marks a merge conflict", index + 1));
        }
        let parts = file.strip_prefix("---").and_then(|rest| rest.split_once("\n---\n"));
        let (header, body) =
            parts.ok_or("it does not start with a header between two `---` lines")?;
        let header: Option<Header> =
            serde_yaml::from_str(header).map_err(|why| format!("in its header, {why}"))?;
        let Header { description, info } = header.unwrap_or_default();
        support::version::require(info.version, VERSION, "it").map_err(|it| it.to_string())?;
        if body.trim().is_empty() {
            return Err("nothing follows its header".into());
        }
        Ok(Self::new(name.into(), &description, info.command, body))
    }

    pub fn file(&self) -> String {
        let header = Header { description: self.description.clone(), info: self.info.clone() };
        let header = serde_yaml::to_string(&header).expect("the header is strings and a number");
        format!("---\n{header}---\n{}\n", self.body)
    }
}
