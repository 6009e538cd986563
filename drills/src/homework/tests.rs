use super::*;
use crate::{Answer, DRILLS, Difficulty};

fn paper(secret: &str, student: &Student) -> Result<Paper> {
    DRILLS[0].variant(Difficulty::Medium, 0).series().homework(secret, student)
}

fn listed(text: &str) -> Vec<String> {
    Roster::read(text).unwrap().students.iter().map(Student::to_string).collect()
}

#[test]
fn a_roster_is_read_as_each_platform_exports_it() {
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Lab\n    Points Possible,,,,,10\n\
                  \"Doe, Zoë\",4021,s1,zdoe,A,\n";
    assert_eq!(listed(canvas), ["Doe, Zoë (4021)"]);
    let moodle = "First name;Last name;ID number;Email address\nZoë;Doe;;z@example.edu\n";
    assert_eq!(listed(moodle), ["Zoë Doe (z@example.edu)"]);
    assert_eq!(listed("Week 3\n\nName\tStudent ID\nZoë\t7\n\t\n"), ["Zoë (7)"]);
    assert_eq!(listed("s1\n\n s2 \n"), ["s1", "s2"]);
}

#[test]
fn a_roster_that_could_mix_students_up_is_refused() {
    let complaint = |text| Roster::read(text).unwrap_err().cause;
    assert_eq!(complaint("id,name\n7,A\n07,B\n"), "lines 2 and 3 share the id `07`");
    assert_eq!(complaint("id,name\n7,A\n,B\n"), "line 3 has no id");
    assert_eq!(complaint("id,name\n"), "there are no students");
    assert!(Roster::read(&"7\n".repeat(10_001)).unwrap_err().cause.contains("more than 10000"));
    assert!(complaint("7,A\n8,B\n").contains("no column is headed `id`"));
}

#[test]
fn a_cell_finds_its_one_student_and_an_id_outranks_a_name() {
    let text = "id,name,email\n7,Al,al@x\n8,Al,\n9,7,\n7,Al,al@x\nbo,Bo,\n10,Cy,cy\n";
    let roster = Roster::read(text).unwrap();
    let found = ["07", "AL@x", "Al", "", "9", "bo", "cy", "Di"].map(|cell| roster.find(cell));
    assert_eq!(found, [Some(0), Some(0), None, None, Some(2), Some(3), Some(4), None]);
}

/// If this fails, homework that is already out would be marked against other questions.
#[test]
fn a_seed_follows_from_the_secret_and_the_id_alone() {
    let seed = |secret, roster| seed(secret, &Roster::read(roster).unwrap().students[0]);
    assert_eq!(seed("plover", "42"), 488_960_978_191_968_095);
    assert_eq!(seed("plover", "name,id\nZoë,0042\nAl,1"), seed("plover", "42"));
    assert_ne!(seed("plover", "43"), seed("plover", "42"));
    assert_ne!(seed("plovers", "42"), seed("plover", "42"));
}

#[test]
fn an_id_cannot_lead_a_file_out_of_its_folder() {
    assert_eq!(Roster::read("../a/b").unwrap().students[0].file_stem(), "%2E.%2Fa%2Fb");
}

const ROSTER: &str = "id,name,email\n1,=Al,al@example.edu\n2,Bo,\n3,Cy,\n4,Di,\n5,Ed,\n6,Flo,\n";

/// `{N}` in `replies` stands for student N's right answers, and `{N-}` for the same with repeats.
fn mark(secret: &str, replies: &str) -> Result<MarkSheet> {
    let roster = Roster::read(ROSTER)?;
    let mut replies = replies.to_owned();
    for student in &roster.students {
        let paper = paper("plover", student)?;
        let [eager, lazy] = &paper.exercise.parts[..] else { panic!("there are two parts") };
        let repeats = lazy.misconceptions.iter().find(|idea| idea.id == "repeats").unwrap();
        let cells =
            |order: &Answer| format!("\"{}\",\"{}\"", eager.spell(&eager.key), lazy.spell(order));
        replies = replies.replace(&format!("{{{}}}", student.id), &cells(&lazy.key));
        replies = replies.replace(&format!("{{{}-}}", student.id), &cells(&repeats.answer));
    }
    let replies = Replies::read(&replies, &roster)?;
    let grade = |(place, student)| replies.grade(place, student, paper(secret, student)?);
    let grades = roster.students.iter().enumerate().map(grade).collect::<Result<_>>()?;
    let report = MarkSheet { cover: Default::default(), grades, strays: replies.strays };
    report.check_questions_match().map(|()| report)
}

#[test]
fn every_student_gets_a_row_and_doubtful_replies_are_flagged() {
    let replies = "Timestamp,Student ID,eager: Which functions?,Lazy\n\
                   ,AL@example.edu,{1}\n,2,{2-}\n,03,{3-}\n,4,{4}\n,4,{4-}\n,5,m1,zzz\n,9,m1,\n";
    let report = mark("plover", replies).unwrap();
    let statuses: Vec<_> = report.grades.iter().map(|grade| grade.status().to_string()).collect();
    assert_eq!(statuses, ["marked", "marked", "marked", "flagged", "flagged", "missing"]);
    assert_eq!(report.grades[3].flags, ["`lazy` is not marked: lines 5 and 6 differ; keep one"]);
    assert_eq!(report.grades[3].marks.score(), 10);
    assert_eq!(report.strays, ["line 8: `9` is not on the roster"]);
    let commonest = &report.misconceptions()[0];
    assert_eq!((commonest.part, commonest.id, commonest.count), ("lazy", "repeats", 2));
    assert!(report.csv().contains("\n1,'=Al,20,20,marked,\n"));
}

#[test]
fn unquoted_commas_are_flagged_and_not_marked_in_the_wrong_column() {
    let report = mark("plover", "id,eager,lazy\n1,m1,m2,m1\n").unwrap();
    assert!(report.grades[0].flags[0].contains("more cells than the header"));
}

#[test]
fn the_wrong_secret_stops_the_marking() {
    let problem = mark("Plover", "id,eager,lazy\n1,{1}\n2,{2}\n3,{3}\n").unwrap_err();
    assert!(problem.cause.starts_with("3 of 3 replies do not fit their questions"), "{problem}");
}

#[test]
fn a_missing_column_stops_the_marking() {
    let problem = mark("plover", "id,eager\n1,m1\n").unwrap_err();
    assert_eq!(problem.cause, "the replies have 0 columns for the part `lazy`");
}
