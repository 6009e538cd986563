//! How a project is built and tested.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// `build.project` in `lab.yaml`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The files, and the folders ending in `/`, that students write.
    pub student: Vec<String>,
    /// The files there that the build writes, such as a generated parser.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generated: Vec<String>,
    /// Builds it from its top folder, in CMake's stead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lit_parameters: Vec<String>,
    /// Those that it comes with empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
}

/// What each job is told, as JSON in the variable [`Self::VARIABLE`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    /// As it is on this machine.
    pub setup: Setup,
    /// What only the tests are to have in their environment.
    pub for_tests: BTreeMap<String, String>,
}

impl Orders {
    pub(crate) const VARIABLE: &str = "COURSE_PROJECT";
}
