//! Whatever the names, ids, groups and file names, a grade reaches its owner or nobody.

use std::collections::BTreeSet;

use class::{Download, Gradebook, Rules, Standing, Store, Terms};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::table::{self, Table};

use crate::fixtures::{folder, lab};

/// A class as one platform writes it.
#[derive(Debug, Default)]
struct Written {
    /// The path of each upload's file. Its place here, from 1, is its score.
    files: Vec<String>,
    header: &'static [&'static str],
    /// With the score that belongs in each.
    rows: Vec<(Vec<String>, Option<usize>)>,
}

#[derive(Debug, Clone)]
struct Person {
    name: String,
    file: String,
    is_late: bool,
    has_uploaded: bool,
    team: usize,
}

const FILE: &str =
    r"(([0-9]{1,6}|LATE|anon|lab|bo_LATE_12_9917|Bo_7_assignsubmission_file)_){0,3}[a-z]{1,3}\.cpp";
const TEAM: &str = r"(Team|Red|R&D)[ _.]?[0-9]{0,2}";

fn people() -> impl Strategy<Value = Vec<(u32, Person)>> {
    let name = r"(Doe|Li|Müller|O'Neil|李|Red), (Jo|José|Wei|Team)";
    let person = (name, FILE, any::<bool>(), prop::bool::weighted(0.8), 0..3usize).prop_map(
        |(name, file, is_late, has_uploaded, team)| Person {
            name,
            file,
            is_late,
            has_uploaded,
            team,
        },
    );
    let id = prop_oneof![1..15u32, 100..120u32, 9900..9930u32];
    (btree_set(id, 2..8), vec(person, 8)).prop_map(|(ids, all)| ids.into_iter().zip(all).collect())
}

impl Written {
    fn upload(&mut self, path: String) -> usize {
        self.files.push(path);
        self.files.len()
    }

    fn canvas(people: &[(u32, Person)], groups: Option<&[String]>) -> Self {
        let mut it =
            Self { header: &["Student", "ID", "SIS User ID", "Lab (1)"], ..Self::default() };
        for (index, (id, person)) in people.iter().enumerate() {
            let name = groups.map_or(&person.name, |groups| &groups[person.team]).to_lowercase();
            let name: String = name.chars().filter(|c| c.is_alphanumeric() || *c == '_').collect();
            let late = if person.is_late { "_LATE" } else { "" };
            let path = format!("{name}{late}_{id}_{}_{}", 99_170 + index, person.file);
            let score = person.has_uploaded.then(|| it.upload(path));
            let another = people[(index + 1) % people.len()].0;
            it.rows.push((vec![person.name.clone(), id.to_string(), another.to_string()], score));
        }
        it
    }

    fn moodle(people: &[(u32, Person)], teams: Option<&[String]>, has_folders: bool) -> Self {
        let header: &[_] = match teams {
            Some(_) => &["Identifier", "Full name", "Group", "Grade"],
            None => &["Identifier", "Full name", "Status", "Grade"],
        };
        let (mut it, mut of_team) = (Self { header, ..Self::default() }, [None; 3]);
        for (id, person) in people {
            let path = |name: &str, number: usize| {
                let name = name.replace('_', " ").replace('&', "amp;").replace('\'', "");
                let gap = if has_folders { '/' } else { '_' };
                format!("{name}_{number}_assignsubmission_file{gap}{}", person.file)
            };
            let (third, score) = match teams.map(|all| &all[person.team]) {
                Some(team) => {
                    let number =
                        people[person.team % people.len()].0 as usize + person.team / 2 * 20_000;
                    let score =
                        of_team[person.team].get_or_insert_with(|| it.upload(path(team, number)));
                    (team.clone(), Some(*score))
                }
                None => {
                    let score =
                        person.has_uploaded.then(|| it.upload(path(&person.name, *id as usize)));
                    ("Submitted".into(), score)
                }
            };
            it.rows.push((vec![format!("Participant {id}"), person.name.clone(), third], score));
        }
        it
    }

    /// Folders named by student numbers, of which some differ only in their zeros.
    fn folders(people: &[(u32, Person)]) -> Self {
        let mut it =
            Self { header: &["Student", "ID", "SIS User ID", "Lab (1)"], ..Self::default() };
        for (index, (_, person)) in people.iter().enumerate() {
            let number = format!("{}{}", "0".repeat(index % 3), 500 + index / 3);
            let score = person.has_uploaded.then(|| it.upload(format!("{number}/{}", person.file)));
            it.rows.push((vec![person.name.clone(), index.to_string(), number], score));
        }
        it
    }

    /// What each row's cell is filled with, unless the download or the gradebook is refused.
    fn graded(&self) -> support::Result<Vec<Option<usize>>> {
        let is_canvas = self.header[0] == "Student";
        let mut rows = vec![Vec::from_iter(self.header.iter().copied().map(String::from))];
        if is_canvas {
            rows.push(["Points Possible", "", "", "10"].map(String::from).into());
        } else {
            rows[0].push("Maximum grade".into());
        }
        let end = ["", if is_canvas { "" } else { "10" }].map(String::from);
        rows.extend(self.rows.iter().map(|(cells, _)| [&cells[..], &end].concat()));
        let export = table::write(rows);
        let files = self
            .files
            .iter()
            .zip(1..)
            .map(|(path, score)| (format!("class/{path}"), format!("{score}")));
        let files: Vec<_> = files.chain([("export.csv".into(), export)]).collect();
        let root = folder(&Vec::from_iter(files.iter().map(|(path, it)| (&**path, it.as_bytes()))));
        let (lab, path) = (lab(), |name| root.path().join(name));

        let mut gradebook = Gradebook::of_lab(&path("export.csv"), None, &lab)?;
        let download =
            Download::read(&path("class"), &path("out"), lab.layout(), Some(&gradebook))?;
        let terms = Terms { due: None, late_penalty: None, grace: None, only: BTreeSet::new() };
        Rules::read(
            &lab,
            &download,
            Some(&mut gradebook),
            &Store::open(&path("out"), &lab)?,
            terms,
        )?;
        let standing =
            |upload: &class::Upload| match upload.read(&lab).intake.map(|it| it.submission) {
                Ok(it) if it.files().len() == 1 => {
                    let score = String::from_utf8_lossy(it.files().values().next().unwrap())
                        .parse()
                        .unwrap();
                    Standing::Graded { score, max_score: 10 }
                }
                _ => Standing::Flagged,
            };
        let standings = Vec::from_iter(
            download.uploads.iter().map(|it| (&it.student, Some(standing(it).into()))),
        );
        let filled = String::from_utf8(gradebook.filled(&standings)?.0).unwrap();
        let rows = Table::read(&filled, |_| true).unwrap().rows;
        let grade = |(cells, _): &(Vec<String>, _)| {
            let row = rows.iter().find(|row| row.cells.starts_with(&cells[..2]))?;
            row.cell(3).parse().ok().map(|it: f64| it as usize)
        };
        Ok(self.rows.iter().map(grade).collect())
    }

    fn expected(&self) -> Vec<Option<usize>> {
        self.rows.iter().map(|(_, score)| *score).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_students_own_grade_always_arrives(people in people(), has_folders in any::<bool>()) {
        prop_assume!(people.iter().filter(|(_, it)| it.has_uploaded).count() > 1);
        let all = [Written::canvas(&people, None), Written::moodle(&people, None, has_folders), Written::folders(&people)];
        for written in all {
            prop_assert_eq!(written.graded(), Ok(written.expected()), "{:#?}", written);
        }
    }

    #[test]
    fn a_groups_grade_never_reaches_a_stranger(
        people in people(),
        teams in btree_set(TEAM, 3),
        has_folders in any::<bool>(),
    ) {
        let teams = Vec::from_iter(teams);
        for written in [Written::canvas(&people, Some(&teams)), Written::moodle(&people, Some(&teams), has_folders)] {
            for (got, own) in written.graded().unwrap_or_default().into_iter().zip(written.expected()) {
                prop_assert!(got.is_none() || got == own, "{:#?}", written);
            }
        }
    }
}
