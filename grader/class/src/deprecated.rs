//! Released names, which forward to what has replaced them.

use std::path::Path;

use grader::Lab;
use support::Result;

use crate::{Download, Gradebook, Rules, Run, Store, Student, Summary};

#[deprecated = "renamed to `Grading`"]
pub type Outcome = crate::Grading;

impl Download {
    #[deprecated = "use `read`, with the lab's layout"]
    pub fn open(path: &Path, except: &Path) -> Result<Self> {
        Self::read(path, except, grader::Layout::Cxx, None)
    }
}

impl Gradebook {
    #[deprecated = "use `open` and `match_ids`"]
    pub fn read(
        path: &Path,
        column: Option<&str>,
        lab: &Lab,
        students: &[&Student],
    ) -> Result<Self> {
        let mut gradebook = Self::of_lab(path, column, lab)?;
        gradebook.match_ids(&Vec::from_iter(students.iter().map(|it| it.id.as_str())))?;
        Ok(gradebook)
    }
}

impl<'a> Summary<'a> {
    #[deprecated = "use `new`, with the class's rules"]
    pub fn load(run: &Run<'a>, download: &'a Download) -> Result<Self> {
        Self::new(run, download, &Rules::default())
    }

    #[deprecated = "use the function `publish`"]
    pub fn publish(&self, store: &Store) -> Result<()> {
        crate::publish(self, store)
    }
}
