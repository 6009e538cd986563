//! Headers that are precompiled together.

/// What a job calls the file that includes them.
pub(crate) const HEADER: &str = "precompiled.h";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderSet {
    /// A source must include all of these to use the set.
    pub headers: Vec<String>,
    /// Code that uses their templates, and includes nothing else.
    pub warm_up: String,
    /// Definitions that come before the headers.
    macros: String,
}

impl HeaderSet {
    pub fn new(headers: Vec<String>, warm_up: String) -> Self {
        Self { headers, warm_up, macros: String::new() }
    }

    /// The same without its warm-up.
    pub(crate) fn cold(&self) -> Self {
        Self { warm_up: String::new(), ..self.clone() }
    }

    pub(crate) fn after(&self, macros: String) -> Self {
        Self { macros, ..self.clone() }
    }

    pub(crate) fn text(&self) -> String {
        let includes = self.headers.iter().map(|header| format!("#include <{header}>\n"));
        [self.macros.clone()].into_iter().chain(includes).collect()
    }
}
