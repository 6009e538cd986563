//! Released names, which forward to what has replaced them.

use std::path::Path;

use support::Result;

use crate::{Download, Store, Summary};

#[deprecated = "renamed to `Grading`"]
pub type Outcome = crate::Grading;

impl Download {
    #[deprecated = "use `read`, with the lab's layout"]
    pub fn open(path: &Path, except: &Path) -> Result<Self> {
        Self::read(path, except, grader::Layout::Cxx)
    }
}

impl Summary<'_> {
    #[deprecated = "use the function `publish`"]
    pub fn publish(&self, store: &Store) -> Result<()> {
        crate::publish(self, store)
    }
}
