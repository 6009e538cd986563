//! What an earlier release exported.

use std::path::Path;

use support::Result;

use crate::Checkout;
use crate::edition::Edition;

#[deprecated(note = "use `Edition`, which can also hold some of the labs, or be updated")]
pub fn write(checkout: &Checkout, course: Option<&Path>, folder: &Path) -> Result<Vec<String>> {
    let edition = Edition::new(checkout, course, folder, &[])?;
    edition.write()?;
    Ok(edition.labs().iter().map(|lab| lab.manifest.id.clone()).collect())
}
