//! Who is in a gradebook, and which of them is which student.

use std::collections::BTreeMap;

use support::table::Row;
use support::{Problem, Result};

use super::Gradebook;
use super::sheet::Lms;
use crate::Upload;
use crate::origin::{ANONYMOUS, Platform};
use crate::student::Person;

impl Gradebook {
    /// Under the LMS's own ids: those of Canvas's gradebook, and those of Moodle's worksheet.
    pub(crate) fn people_by_lms(&self) -> (Vec<Person>, Vec<Person>) {
        let own = self.sheet.id_columns[0];
        let people = self.sheet.people.iter().map(|row| self.sheet.person(row, own)).collect();
        match self.sheet.lms {
            Lms::Canvas { .. } => (people, Vec::new()),
            Lms::Moodle { .. } => (Vec::new(), people),
            Lms::Other => Default::default(),
        }
    }

    /// Everyone, by the one of `ids` that is theirs, or else by their own.
    pub(crate) fn people(&self, ids: &[&str]) -> BTreeMap<String, Person> {
        let owners = self.sheet.owners(self.ids, ids);
        let entry = |(row, owner): (&Row, Option<&str>)| {
            let person = self.sheet.person(row, self.ids);
            let is_free = !person.id.is_empty() && !ids.contains(&&*person.id);
            Some((owner.or(is_free.then_some(&person.id))?.to_owned(), person))
        };
        self.sheet.people.iter().zip(owners).filter_map(entry).collect()
    }

    /// Settles on the column that holds the most of `ids`.
    pub fn match_ids(&mut self, ids: &[&str]) -> Result<()> {
        self.match_among(&self.sheet.id_columns.clone(), ids)
    }

    /// The same for a download and those who are `credited` with its uploads. An LMS's ids are
    /// looked for only among its own.
    pub(crate) fn match_uploads(&mut self, uploads: &[Upload], credited: &[String]) -> Result<()> {
        let uploads = Vec::from_iter(uploads.iter().filter(|it| it.origin.names_its_owner()));
        let mut ids = Vec::from_iter(uploads.iter().map(|it| &*it.student.id));
        ids.extend(credited.iter().map(String::as_str));
        let in_canvas =
            uploads.iter().any(|it| matches!(it.origin.platform, Platform::Canvas { .. }));
        let in_moodle = uploads.iter().any(|it| it.origin.platform == Platform::Moodle);
        if in_canvas && credited.is_empty() && uploads.iter().all(|it| it.student.name == ANONYMOUS)
        {
            return Err(Problem::input("the download is anonymous, so no gradebook has its ids")
                .help("grade without --gradebook, or download again once Canvas shows the names"));
        }
        let columns = match self.sheet.lms {
            Lms::Canvas { .. } if in_canvas => &self.sheet.id_columns[..1],
            Lms::Moodle { .. } if in_moodle => &self.sheet.id_columns[..1],
            Lms::Canvas { .. } | Lms::Moodle { .. } if in_canvas || in_moodle => &[],
            _ => &self.sheet.id_columns[..],
        }
        .to_vec();
        // With no id that could match, every upload is flagged, which says more than a refusal.
        if ids.is_empty() { Ok(()) } else { self.match_among(&columns, &ids) }
    }

    fn match_among(&mut self, columns: &[usize], ids: &[&str]) -> Result<()> {
        let readings: Vec<_> =
            columns.iter().map(|it| (*it, self.sheet.owners(*it, ids))).collect();
        let count = |owners: &[Option<&str>]| owners.iter().flatten().count();
        let most = readings.iter().map(|(_, owners)| count(owners)).max().unwrap_or(0);
        let mut best = readings.iter().filter(|(_, owners)| count(owners) == most && most > 0);
        let name = &self.name;
        let (column, owners) = best.next().ok_or_else(|| {
            let example = ids.first().unwrap_or(&"");
            Problem::input(format_args!("{name} has none of the uploads' ids, such as {example}")).help(
                "export the gradebook of this course, or Moodle's grading worksheet of this assignment. \
                 If uploads have other names, grade without it, and `credit` each in decisions.csv",
            )
        })?;
        if let Some((rival, _)) = best.find(|(_, others)| others != owners) {
            let [one, other] = [column, rival].map(|it| &self.sheet.header[*it]);
            return Err(Problem::input(format_args!(
                "in {name}, \"{one}\" and \"{other}\" give the uploads to different students"
            ))
            .help("use a download of the whole class, or empty the column that is not meant"));
        }
        self.ids = *column;
        Ok(())
    }
}
