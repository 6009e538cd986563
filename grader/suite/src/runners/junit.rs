//! Reads the XML that both CTest and gtest write.

use std::path::Path;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Suite {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "testsuite")]
    pub suites: Vec<Self>,
    #[serde(rename = "testcase")]
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Case {
    #[serde(rename = "@name")]
    pub name: String,
    #[serde(rename = "@file")]
    pub file: String,
    #[serde(rename = "@status")]
    pub status: String,
    #[serde(rename = "@time")]
    pub seconds: f64,
    #[serde(rename = "failure")]
    pub failures: Vec<Remark>,
    pub skipped: Vec<Remark>,
    #[serde(rename = "system-out")]
    pub output: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Remark {
    #[serde(rename = "@message")]
    pub message: String,
}

/// `None` if the runner did not get as far as to write it.
pub(super) fn read(path: &Path) -> Option<Suite> {
    quick_xml::de::from_str(&crate::stage::written(path)).ok()
}
