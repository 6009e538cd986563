//! Whose an entry of the download is.

use crate::Student;
use crate::origin::Origin;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Label {
    pub student: Student,
    /// What the student called it. Empty for a folder that stands for the whole upload.
    pub file: String,
    pub origin: Origin,
    pub note: Option<String>,
}

impl Label {
    pub(super) fn new(id: &str, name: &str, file: &str) -> Self {
        let student = Student::new(id, name);
        Self { student, file: file.to_owned(), origin: Origin::default(), note: None }
    }

    /// The same entry under an id that is nobody's.
    pub(super) fn unowned(mut self, stand_in: String, doubt: String) -> Self {
        (self.student.id, self.origin.doubt) = (stand_in, Some(doubt));
        self.student.name.clear();
        self
    }
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What stays of a name once a platform has made a file's name of it.
pub(crate) fn letters(name: &str) -> String {
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Whether one name has all the letters of the other. A name that is not known fits any.
pub(crate) fn may_be_one_person(one: &str, other: &str) -> bool {
    let is_garbled = |name: &str| name.contains(char::REPLACEMENT_CHARACTER);
    is_within(one, other) || is_within(other, one) || is_garbled(one) || is_garbled(other)
}

/// Whether `whole` has the letters of each word of `part`.
pub(crate) fn is_within(part: &str, whole: &str) -> bool {
    let whole = letters(whole);
    part.split([' ', ',', '_']).all(|word| whole.contains(&letters(word)))
}
