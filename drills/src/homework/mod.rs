//! A drill or a quiz as homework: a paper of their own for each student, and marks for their replies.
//!
//! Nothing is stored between handing out and marking. A student's seed follows from the secret and
//! their id alone, so the roster may be reordered, and may gain or lose students, in between.

mod replies;
mod report;
mod roster;
#[cfg(test)]
mod tests;

use support::Result;

pub use self::replies::{Grade, Replies, Status};
pub use self::report::MarkSheet;
pub use self::roster::{Roster, Student};
use crate::{Cover, Paper, Series};

impl Series<'_> {
    pub fn homework(&self, secret: &str, student: &Student) -> Result<Paper> {
        let cover = Cover { copy: student.to_string(), ..self.cover.clone() };
        let cover = cover.with("id", student.id.as_str()).with("name", student.name.as_str());
        Ok(Paper { cover, exercise: (self.pose)(seed(secret, student))? })
    }
}

/// Like a generator, this may never change: homework is marked after it is handed out.
fn seed(secret: &str, student: &Student) -> u64 {
    let key = blake3::derive_key("course homework 1", secret.trim().as_bytes());
    let hash = blake3::keyed_hash(&key, support::typed::id_key(&student.id).as_bytes());
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
}
