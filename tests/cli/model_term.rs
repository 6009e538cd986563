//! A term dealt from a seed. After each step, every cell and every returned file is right by a model
//! that knows the truth, or is absent with a reason. It is absent only where something is unknown.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use support::dice::Dice;
use support::table::Table;

use crate::finals::unzip;
use crate::grade::{Class, LAB, REPORT, RIGHT, UNSIGNED};

const STEPS: usize = 40;
const SEED: &str = "271828";
const DAY: i64 = 24 * 60;
/// Times are minutes from the start of May 2026, in UTC. This one stands for one in 2099.
const FAR_OFF: i64 = 1 << 30;
const REFERENCE: &str = "labs/double/solutions/reference/src/a.cpp";

#[derive(Debug, Clone, Copy, PartialEq)]
struct Upload {
    number: usize,
    /// What the tests give, unless it is damaged.
    score: Option<f64>,
    time: i64,
    is_marked_late: bool,
}

#[derive(Debug, Clone, Default)]
struct Student {
    /// The latest that each of these has seen.
    in_lms: Option<Upload>,
    downloaded: Option<Upload>,
    exported: Option<Upload>,
    graded: Option<Upload>,
    was_damaged: bool,
    extension: Option<i64>,
    extension_in_lms: Option<i64>,
    added: f64,
    is_held: bool,
    /// Each with the upload that it was given for.
    recorded: Option<Upload>,
    set_score: Option<(Upload, f64)>,
    mark: Option<(Upload, f64)>,
}

struct Term {
    class: Class,
    dice: Dice,
    is_moodle: bool,
    has_report: bool,
    students: Vec<Student>,
    due: i64,
    grace: i64,
    is_reference_wrong: bool,
    story: Vec<String>,
}

fn written(minutes: i64) -> String {
    match minutes {
        FAR_OFF => "1 May 2099 12:00".into(),
        _ => format!("{} May 2026 {}:{:02}", 1 + minutes / DAY, minutes % DAY / 60, minutes % 60),
    }
}

impl Term {
    fn begins(seed: u64) -> Self {
        let (class, has_report) = (Class::of(&[]), seed & 2 != 0);
        class.write(REFERENCE, RIGHT);
        if has_report {
            class.edit(LAB, "tests:\n", &format!("{REPORT}tests:\n"));
        }
        let mut term = Self {
            class,
            dice: Dice::new("term", seed),
            is_moodle: seed & 1 != 0,
            has_report,
            students: vec![Student::default(); 3],
            due: 10 * DAY - 1,
            grace: 0,
            is_reference_wrong: false,
            story: vec![format!("seed {seed}")],
        };
        term.hand_in(0);
        term.hand_in(1);
        term.download();
        let flags = term.export();
        let due = written(term.due) + " UTC";
        term.grade(
            &[&flags[..], &["--seed", SEED, "--due", &due, "--late-penalty", "10"]].concat(),
            None,
        );
        term
    }

    fn step(&mut self) {
        let (who, kind) = (self.dice.below(self.students.len()), self.dice.below(20));
        self.story.push(format!("step of kind {kind} for student {who}"));
        let (mut flags, mut only) = (Vec::new(), None);
        let (time, points) = (self.some_time(), self.dice.below(11) as f64 / 2.0);
        let student = &mut self.students[who];
        let is_caught_up = [student.exported, student.graded] == [student.in_lms; 2];
        let moved;
        match kind {
            0..=4 => {
                if is_caught_up {
                    self.hand_in(who);
                }
                if kind != 0 {
                    self.download();
                }
                if kind != 1 {
                    flags = self.export();
                }
            }
            5 => student.extension = self.dice.pick(&[None, Some(time), Some(FAR_OFF)]),
            6 if self.is_moodle => {
                student.extension_in_lms = Some(time);
                flags = self.export();
            }
            7 => student.added = points - 2.0,
            8 => student.is_held = !student.is_held,
            6 | 9 => student.recorded = student.graded.filter(|it| student.downloaded == Some(*it)),
            10 => {
                student.set_score = student.graded.map(|it| (it, points)).filter(|_| points > 2.0);
            }
            11..=13 => student.mark = student.graded.map(|it| (it, points)),
            14 => {
                self.due += self.dice.pick(&[1, 90, DAY]);
                moved = written(self.due) + " UTC";
                flags = vec!["--due", &moved];
            }
            15 => {
                self.grace = self.dice.pick(&[0, 5, 120]);
                moved = self.grace.to_string();
                flags = vec!["--grace", &moved];
            }
            16 => {
                self.download();
                only = self.students[who].downloaded.map(|_| who);
            }
            17 => self.damage(who),
            18 => self.kill(),
            _ => self.is_reference_wrong = true,
        }
        self.grade(&flags, only);
        self.is_reference_wrong = false;
    }

    fn some_time(&mut self) -> i64 {
        self.due + self.dice.pick(&[-DAY, -1, 0, 1, 5, 6, DAY, DAY + 1, 2 * DAY])
    }

    fn hand_in(&mut self, who: usize) {
        let (time, student) = (self.some_time(), &mut self.students[who]);
        let (number, time) =
            student.in_lms.map_or((1, time), |it| (it.number + 1, time.max(it.time + 1)));
        let is_damaged = !student.was_damaged && self.dice.chance(15);
        student.was_damaged |= is_damaged;
        let score = Some(self.dice.pick(&[6.0, 10.0])).filter(|_| !is_damaged);
        student.in_lms = Some(Upload { number, score, time, is_marked_late: time > self.due });
    }

    fn download(&mut self) {
        fs::remove_dir_all(self.class.path("class")).unwrap_or_default();
        for (student, id) in self.students.iter_mut().zip(401..) {
            student.downloaded = student.in_lms;
            let Some(Upload { number, score, is_marked_late, .. }) = student.in_lms else {
                continue;
            };
            let start = match (self.is_moodle, is_marked_late) {
                (true, _) => format!("Name_{id}_assignsubmission_file/"),
                (false, true) => format!("name_LATE_{id}_{id}00{number}_"),
                (false, false) => format!("name_{id}_{id}00{number}_"),
            };
            let code =
                score.map(|it| format!("{}// {number}", if it == 10.0 { RIGHT } else { UNSIGNED }));
            self.class.write(&format!("class/{start}a.cpp"), code.unwrap_or_default());
        }
    }

    /// Its old grades and comments are all 77.
    fn export(&mut self) -> Vec<&'static str> {
        let mut text = String::from(match self.is_moodle {
            true => {
                "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade),Feedback comments\n"
            }
            false => "Student,ID,Quiz (4),Lab 7 (5)\nPoints Possible,,5,30\n",
        });
        for (student, id) in self.students.iter_mut().zip(401..) {
            student.exported = student.in_lms;
            let time = student.in_lms.map_or("-".into(), |it| written(it.time));
            let until = student
                .extension_in_lms
                .map(|it| format!("Extension granted until: {}", written(it)));
            text += &match self.is_moodle {
                true => format!(
                    "Participant {id},Name,Submitted - {} -  - ,77,30,{time},-,77\n",
                    until.unwrap_or_default()
                ),
                false => format!("Name,{id},77,77\n"),
            };
        }
        self.class.write("export.csv", text);
        vec!["--gradebook", "export.csv"]
    }

    fn write_staff_files(&self) {
        let (mut decisions, mut marks) =
            ("id,action,value,reason\n".to_owned(), "id;report;comment\n".to_owned());
        for (student, id) in self.students.iter().zip(401..) {
            let rows = [
                student.extension.map(|it| format!("extend,{}", written(it))),
                student
                    .recorded
                    .map(|it| format!("submitted,{},upload {}", written(it.time), it.number)),
                student
                    .set_score
                    .map(|(it, points)| format!("score,{points},upload {}", it.number)),
                Some(format!("add,{}", student.added)),
                Some("hold".to_owned()).filter(|_| student.is_held),
            ];
            decisions.extend(rows.iter().flatten().map(|row| format!("{id},{row}\n")));
            marks.extend(
                student.mark.map(|(it, points)| format!("{id};{points};upload {}\n", it.number)),
            );
        }
        self.class.write("out/decisions.csv", decisions);
        self.class.write("out/marks.csv", marks.replace('.', ","));
        self.class.write(REFERENCE, if self.is_reference_wrong { UNSIGNED } else { RIGHT });
    }

    /// A result is made again. Any other damage stops the run, until the file is restored.
    fn damage(&mut self, who: usize) {
        let name = self.dice.pick(&["out/decisions.csv", "out/.state", "out/.export.csv"]);
        let whole = self.class.read(name);
        match self.dice.chance(50) {
            true => fs::remove_file(self.class.path(name)).unwrap(),
            false => self.class.write(name, ""),
        }
        self.class.grade(&[]).exits(2);
        self.class.write(name, whole);
        if self.students[who].graded.is_some() {
            self.class.write(&format!("out/results/{}.json", 401 + who), "{");
        }
    }

    fn kill(&mut self) {
        self.download();
        let mut run =
            self.class.command(&[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(self.dice.below(300) as u64));
        run.kill().and_then(|()| run.wait()).unwrap();
    }

    fn grade(&mut self, flags: &[&str], only: Option<usize>) {
        self.write_staff_files();
        let id = only.map(|who| (401 + who).to_string());
        let only_flags = Vec::from_iter(id.iter().flat_map(|id| ["--only", id]));
        let finished = self.class.grade(&[flags, &only_flags].concat());
        self.story.push(finished.exits(self.is_reference_wrong.into()).stdout);
        for (who, student) in self.students.iter_mut().enumerate() {
            if only.is_none_or(|it| it == who) {
                student.graded = student.downloaded;
            }
        }
        if self.is_reference_wrong {
            assert!(
                ["gradebook.csv", "feedback.zip"].iter().all(|it| !self
                    .class
                    .path("out")
                    .join(it)
                    .exists())
            );
            return;
        }
        for (student, id) in self.students.iter().zip(401..) {
            self.check(student, &id.to_string());
        }
    }

    fn maximum(&self) -> f64 {
        if self.has_report { 15.0 } else { 10.0 }
    }

    /// The one final score that is right, if any is, and whether all that it rests on was told.
    fn truth(&self, student: &Student) -> Option<(f64, bool)> {
        let upload = student.graded.filter(|_| !student.is_held)?;
        let (points, is_told) = match student.set_score {
            Some((given_to, points)) => (Some(points).filter(|_| given_to == upload)?, true),
            None => {
                let mark = student.mark.filter(|(it, _)| *it == upload).map(|(_, points)| points);
                let earned = upload.score? + if self.has_report { mark? } else { 0.0 };
                let due = [Some(self.due), student.extension, student.extension_in_lms];
                let late = upload.time - due.into_iter().flatten().max()?;
                let days = if late > self.grace { (late + DAY - 1) / DAY } else { 0 };
                let is_timed = match student.recorded {
                    Some(recorded) => recorded == upload,
                    None if self.is_moodle => student.exported == Some(upload),
                    None => !upload.is_marked_late,
                };
                ((earned - days as f64 * self.maximum() / 10.0).max(0.0), is_timed)
            }
        };
        Some(((points + student.added).max(0.0), is_told))
    }

    fn check(&self, student: &Student, id: &str) {
        let (truth, story) =
            (self.truth(student), self.story[self.story.len().saturating_sub(4)..].join("\n"));
        let context = format!("{id} is {student:#?} in {}\n{story}", self.story[0]);
        let row = self
            .class
            .grades(&["id", "final", "reason"])
            .into_iter()
            .find(|it| it.starts_with(id))
            .unwrap();
        let [_, given, reason] = Vec::from_iter(row.splitn(3, '|'))[..] else { panic!("{row}") };
        let given: Option<f64> = given.parse().ok();
        match (given, truth) {
            (Some(_), _) => assert_eq!(given, truth.map(|it| it.0), "{context}"),
            (None, Some((_, true))) => panic!("it waits for nothing: {context}"),
            (None, _) => assert!(
                !reason.is_empty() || student.is_held || student.graded.is_none(),
                "{context}"
            ),
        }

        let gradebook = self.class.read("out/gradebook.csv");
        assert!(!gradebook.contains("77"), "{gradebook}");
        let rows = Table::read(&gradebook, |_| true).unwrap().rows;
        let row = rows.iter().find(|row| row.cells[..2].iter().any(|it| it.ends_with(id)));
        let cell = row.map(|row| row.cell(if self.is_moodle { 3 } else { 2 }).parse::<f64>().ok());
        let scaled = given
            .map(|it| (it * 30.0 / self.maximum()).min(if self.is_moodle { 30.0 } else { 99.0 }));
        assert_eq!(cell, if self.is_moodle { Some(scaled) } else { scaled.map(Some) }, "{context}");

        let returned = unzip(fs::read(self.class.path("out/feedback.zip")).unwrap());
        let own = returned.iter().find(|(name, _)| name.contains(&format!("_{id}_")));
        let own = own.map(|(_, content)| String::from_utf8_lossy(content));
        match (given, &own) {
            (Some(points), Some(text)) => {
                assert!(text.contains(&format!("Final score {points}/")), "{text}");
            }
            (None, Some(text)) => {
                assert!(text.contains("Not graded") && !text.contains("Final"), "{text}");
            }
            (given, None) => assert_eq!(given, None, "{context}"),
        }
        let is_open = self.students.iter().any(|it| it.extension == Some(FAR_OFF));
        assert!(!(is_open && own.is_some_and(|text| text.contains(SEED))), "{context}");
    }
}

#[test]
fn whatever_happens_in_a_term_each_grade_is_right_or_waits() {
    let seeds = std::env::var("COURSE_TERMS").map_or(4, |it| it.parse().unwrap());
    support::parallel::map(2, &Vec::from_iter(0..seeds), |seed| {
        let mut term = Term::begins(*seed);
        for _ in 0..STEPS {
            term.step();
        }
    });
}
