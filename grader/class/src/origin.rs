//! What the platform says of an upload. It is stored with the result, since a later download may
//! hold one student only.

use serde::{Deserialize, Serialize};

/// The name that every upload has in an anonymous download.
pub(crate) const ANONYMOUS: &str = "anon";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(flatten)]
    pub platform: Platform,
    /// When it came in, as the platform wrote that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    /// What the download calls it, if several students share it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Why nobody can tell whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "platform", rename_all = "lowercase")]
pub enum Platform {
    #[default]
    Folder,
    Canvas {
        /// The id and the name of each file.
        attachments: Vec<(String, String)>,
    },
    Moodle,
    Gradescope {
        /// Otherwise the id is the submission's number, which may be another student's id.
        has_id: bool,
    },
}

impl Origin {
    pub fn of(platform: Platform) -> Self {
        Self { platform, ..Self::default() }
    }

    /// Whether the upload's id can be looked for in a gradebook.
    pub fn names_its_owner(&self) -> bool {
        self.doubt.is_none() && self.platform != Platform::Gradescope { has_id: false }
    }

    /// Takes in what another entry of the same upload says.
    pub fn merge(&mut self, other: Self) {
        match (&mut self.platform, other.platform) {
            (Platform::Canvas { attachments }, Platform::Canvas { attachments: more }) => {
                attachments.extend(more);
            }
            (_, Platform::Folder) => {}
            (own, platform) => *own = platform,
        }
        self.submitted = other.submitted.or(self.submitted.take());
        self.group = other.group.or(self.group.take());
        self.doubt = other.doubt.or(self.doubt.take());
    }
}

/// `name` without the `-1` to `-7`, or the UUID, that Canvas puts before its extension.
pub(crate) fn before_canvas(name: &str) -> Option<String> {
    const UUID_LENGTH: usize = 36;
    let (stem, extension) = name.rsplit_once('.')?;
    let without_uuid = || {
        let (start, uuid) = stem.split_at_checked(stem.len().checked_sub(UUID_LENGTH)?)?;
        let shaped = uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
        shaped.then_some(start)
    };
    let start = without_uuid().or_else(|| stem.strip_suffix(|last| ('1'..='7').contains(&last)))?;
    let stem = start.strip_suffix('-').filter(|stem| !stem.is_empty())?;
    Some(format!("{stem}.{extension}"))
}
