//! What `course grade` does after the tests: owners, lateness, decisions and feedback.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Read};
use std::process::Command;

use crate::grade::{Class, RIGHT, UNSIGNED};
use crate::harness::Run;

const DECISIONS: &str = "out/decisions.csv";
pub(crate) const LATE: [&str; 4] =
    ["--due", "2026-03-01 23:59 Europe/Paris", "--late-penalty", "10"];
pub(crate) const CANVAS: &str =
    "Student,ID,Lab 7 (5)\nPoints Possible,,20\nAna,1001,\nBo,1002,\nCy,1003,3\nDi,1004,\n";
pub(crate) const WITH_EXPORT: [&str; 2] = ["--gradebook", "export.csv"];

impl Class {
    pub(crate) fn decide(&self, rows: &str) {
        self.write(DECISIONS, format!("id,action,value,reason\n{rows}"));
    }

    fn finals(&self) -> Vec<String> {
        self.grades(&["id", "score", "final"])
    }

    pub(crate) fn git(&self, clone: &str, command: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Tester", "-c", "user.email=tester@example.org"]);
        git.args(command.split(' ')).current_dir(self.path(clone)).run().exits(0);
    }
}

pub(crate) fn unzip(bytes: Vec<u8>) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let count = zip.len();
    let member = |index| {
        let (mut file, mut content) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut content).unwrap();
        (file.name().unwrap().into_owned(), content)
    };
    (0..count).map(member).collect()
}

pub(crate) fn returned(class: &Class) -> BTreeMap<String, Vec<u8>> {
    unzip(fs::read(class.path("out/feedback.zip")).unwrap())
}

fn canvas_class() -> Class {
    let class = Class::of(&[
        ("ana_1001_99171_a.cpp", RIGHT),
        ("bo_LATE_1002_99172_a.cpp", UNSIGNED),
        ("cy_1003_99173_a.cpp", RIGHT),
    ]);
    class.write("export.csv", CANVAS);
    class
}

#[test]
fn decisions_are_applied_on_every_run_and_never_rewritten() {
    let class = canvas_class();
    class.grade(&WITH_EXPORT).exits(0);
    assert_eq!(class.read(DECISIONS), "id,action,value,reason\n");

    let as_excel_saves_it = "\u{feff}ID;Action;Value;Reason\r\n01001;Add;-1,5;no tests\r\n;;;\r\n\
        1002;score;8;regraded by hand\r\n1002;add;1;\r\n1003;hold;;suspected\r\n1004;excuse;;ill\r\n";
    class.write(DECISIONS, as_excel_saves_it);
    class.grade(&["--dry-run"]).exits(0).prints("1001: 10 → 8.5").prints("1004: none → excused");
    class.grade(&[]).exits(0).prints("0 graded and 3 unchanged").prints("final 6 → 9");
    assert_eq!(class.read(DECISIONS), as_excel_saves_it);
    assert_eq!(class.finals(), ["1001|10|8.5", "1002|6|9", "1003|10|", "1004||"]);
    assert!(class.read("out/gradebook.csv").ends_with("1001,17.00\nBo,1002,18.00\nDi,1004,EX\n"));

    let returned = returned(&class);
    assert!(returned.keys().eq(["ana_1001_99171_feedback.txt", "bo_1002_99172_feedback.txt"]));
    let feedback = String::from_utf8_lossy(&returned["ana_1001_99171_feedback.txt"]);
    let sum =
        "Final score 8.5/10\n       10  from the tests\n     -1.5  from the staff: no tests\n";
    assert!(feedback.contains(sum), "{feedback}");
    assert!(!class.read("out/feedback/1003.txt").contains("suspected"));

    class.decide("");
    class.grade(&[]).exits(0);
    assert_eq!(class.finals(), ["1001|10|10", "1002|6|6", "1003|10|10"]);
}

#[test]
fn every_mistake_is_named_by_its_line_before_anything_is_written() {
    let class = canvas_class();
    class.decide(
        "1001,score,8\n1001,score,9\n1009,hold\n1002,add,lots\n1002,extend,3/4/2026 9:00\n\
         1003,waive\n1003,score,85\n1001,credit,1002\n1001,credit,7\n1001,excuse\n",
    );
    let mut refused = class.grade(&WITH_EXPORT).exits(2);
    for mistake in [
        "line 3: it conflicts with line 2",
        "line 4: no student has the id `1009`",
        "line 5: `add` needs a number",
        "line 6: `3/4/2026 9:00` could be",
        "line 7: `waive` is not an action",
        "line 8: a score is from 0 to 10",
        "line 9: `1002` has an upload already",
        "line 10: no student has the id `7`",
        "line 11: it conflicts with line 2",
    ] {
        refused = refused.tells(mistake);
    }
    assert_eq!(fs::read_dir(class.path("out")).unwrap().count(), 1);
    fs::write(class.path(DECISIONS), b"id,action,value,reason\n1001,comment,Jos\xe9\n").unwrap();
    class.grade(&[]).exits(2).tells("UTF-8");
}

#[test]
fn a_score_set_by_hand_waits_when_its_upload_changes() {
    let class = Class::of(&[("ana/a.cpp", UNSIGNED)]);
    class.grade(&[]).exits(0);
    class.decide("ana,score,8,nearly\n");
    class.write("class/ana/a.cpp", RIGHT);
    for _ in 0..2 {
        class.grade(&[]).exits(0).prints("ana: the upload has changed since");
        assert_eq!(class.finals(), ["ana|10|"]);
    }
    class.decide("ana,score,8,checked again\n");
    assert!(!class.grade(&[]).exits(0).stdout.contains("has changed"));
    assert_eq!(class.finals(), ["ana|10|8"]);
}

#[test]
fn a_late_canvas_upload_waits_for_its_time_and_each_started_day_costs() {
    let class = canvas_class();
    class.grade(&LATE[2..]).exits(2).tells("--due");
    class.grade(&LATE).exits(0).prints("Canvas marks it late").prints("taken in Europe/Paris");
    assert_eq!(class.finals()[..2], ["1001|10|10", "1002|6|"]);
    assert_eq!(returned(&class).len(), 2);
    for (rows, expected) in [
        ("1002,submitted,2026-03-01 23:59", "6|"),
        ("1002,submitted,2026-03-01T22:59:59Z", "6|"),
        ("1002,submitted,2026-03-01T23:00:00Z", "5|late"),
        ("1002,submitted,2026-03-02 23:59", "5|late"),
        ("1002,submitted,2026-03-03 00:00", "4|late"),
        ("1002,submitted,2026-03-03 00:00\n1002,extend,2026-03-03", "6|"),
        ("1002,submitted,2026-04-03 00:00\n1002,add,2", "2|late"),
        ("1002,submitted,2026-04-03 00:00\n1002,score,7\n1002,add,-9", "0|late"),
    ] {
        class.decide(rows);
        let finished = class.grade(&[]).exits(0);
        assert_eq!(class.grades(&["final", "late"])[1], expected, "{rows}");
        assert!(!expected.starts_with('4') || finished.stderr.contains("may deduct"));
    }
}

#[test]
fn gradescopes_times_outlast_a_regrade_of_somebody_else() {
    let metadata = "submission_1:\n  :submitters: [{':name': Ana, ':sid': a}]\n  \
        :created_at: 2026-03-02 15:00:01.5 -08:00\nsubmission_2:\n  :submitters: [{':sid': b}]\n";
    let class = Class::of(&[
        ("submission_metadata.yml", metadata),
        ("submission_1/a.cpp", RIGHT),
        ("submission_2/a.cpp", RIGHT),
    ]);
    class.grade(&LATE).exits(0).prints("b: Gradescope's export has no time");
    fs::remove_dir_all(class.path("class")).unwrap();
    class.write("class/b/a.cpp", UNSIGNED);
    class.grade(&["--only", "b"]).exits(0);
    assert_eq!(class.finals(), ["b|6|6", "a|10|8"]);
}

#[test]
fn moodles_worksheet_gives_teams_times_and_drafts_and_is_remembered() {
    let class = Class::of(&[
        ("Red_7_assignsubmission_file/a.cpp", UNSIGNED),
        ("Blue_8_assignsubmission_file/a.cpp", RIGHT),
        ("Gone_9_assignsubmission_file/a.cpp", RIGHT),
    ]);
    let header = "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (submission)";
    let late = "\"Monday, 2 March 2026, 12:10 AM\"";
    let rows = format!(
        "Participant 7,Bo,Submitted,Blue,,10,{late}\nParticipant 9,Bea,Submitted,Blue,,10,{late}\n\
         Participant 8,Ria,Draft (not submitted),Red,,10,\"Sunday, 1 March 2026, 11:59 PM\"\n"
    );
    class.write("export.csv", format!("{header}\n{rows}"));
    for flags in [&[&LATE[..], &WITH_EXPORT].concat()[..], &[]] {
        let finished = class.grade(flags).exits(0).prints("8 (Ria): Moodle has it as a draft");
        finished.prints("participant 9 is Bea, not Gone").prints("With no safe place");
        assert_eq!(class.finals(), ["Gone_9||", "9|10|9", "7|10|9", "8|6|6"]);
        assert!(returned(&class).is_empty());
    }

    class.write("export.csv", "Identifier,Full name,Grade,Scale\nParticipant 7,Bo,,\"No\nYes\"\n");
    class.grade(&WITH_EXPORT).exits(2).tells("graded on a scale");
}

#[test]
fn feedback_is_named_and_packed_as_each_lms_takes_it_back() {
    let class = Class::of(&[("Li_Wei_12_assignsubmission_file_/a.cpp", RIGHT)]);
    class.grade(&[]).exits(0);
    assert!(returned(&class).keys().eq(["Li Wei_12_assignsubmission_file/feedback.txt"]));

    let class = Class::of(&[("team_2_LATE_1001_99171_lab.zip", "damaged")]);
    class.grade(&[]).exits(0);
    let inner = unzip(returned(&class)["team2_1001_99171_feedback.zip"].clone());
    assert_eq!(inner["feedback.txt"], class.read("out/feedback/1001.txt").as_bytes());
}

#[test]
fn a_canvas_group_is_pointed_out_and_its_members_can_be_credited() {
    let class = Class::of(&[("teamred_1001_99171_a.cpp", UNSIGNED)]);
    class.write("export.csv", CANVAS);
    class.grade(&WITH_EXPORT).exits(0).prints("it is not named for Ana");
    class.decide("1001,credit,1004\n1004,add,1\n");
    assert!(!class.grade(&[]).exits(0).stdout.contains("not named"));
    assert_eq!(class.finals(), ["1001|6|6", "1004|6|7"]);
    assert!(class.read("out/feedback/1004.txt").contains("the sign is lost"));

    let class = Class::of(&[("anon_Xy3kP_99171_a.cpp", RIGHT)]);
    class.write("export.csv", CANVAS);
    class.grade(&WITH_EXPORT).exits(2).tells("the download is anonymous");
}

#[test]
fn a_regrade_changes_no_other_students_cell() {
    let class = canvas_class();
    class.grade(&WITH_EXPORT).exits(0);
    class.grade(&["--gradebook", "export.csv", "--only", "1002"]).exits(0);
    assert_eq!(
        class.read("out/gradebook.csv"),
        "Student,ID,Lab 7 (5)\nPoints Possible,,20\nBo,1002,12.00\n"
    );
}

#[test]
fn a_ref_is_graded_without_touching_the_clone_or_running_anything_from_it() {
    let class = Class::of(&[
        ("cs-ana/lab7/src/a.cpp", RIGHT),
        ("cs-ana/lab8/src/b.cpp", "int main() {}"),
        ("cs-ana/.gitattributes", "* filter=spy export-ignore"),
        ("cs-bo/src/a.cpp", RIGHT),
    ]);
    for command in ["init", "add .", "commit -m one"] {
        class.git("class/cs-ana", command);
        class.git("class/cs-bo", command);
    }
    class.git("class/cs-ana", "tag due");
    class.write("class/cs-ana/lab7/src/a.cpp", UNSIGNED);
    let spy = format!("touch {}", class.path("ran").display());
    let settings =
        format!("[core]\nfsmonitor = {spy}\npager = {spy}\n[filter \"spy\"]\nsmudge = {spy}\n");
    class.edit("class/cs-ana/.git/config", "[core]\n", &format!("{settings}[core]\n"));

    class.decide("cs-ana,credit,1001\ncs-ana,add,-1\n");
    class.write("export.csv", CANVAS);
    class
        .grade(&["--ref", "due", "--gradebook", "export.csv"])
        .exits(0)
        .prints("no tag or branch due");
    assert!(class.read("out/gradebook.csv").contains("Ana,1001,18.00"));
    assert_eq!(class.read("class/cs-ana/lab7/src/a.cpp"), UNSIGNED);
    assert!(!class.path("ran").exists());

    class.grade(&["--ref", ""]).exits(0);
    assert_eq!(class.finals(), ["cs-ana|6|5", "cs-bo|10|10", "1001|6|5"]);
}

#[test]
fn work_for_another_lab_is_flagged() {
    let class = Class::of(&[("ana/src/a.cpp", "#include \"pebblejit/JIT.h\"\n")]);
    class.grade(&[]).exits(0).prints("it is work for lab 24, not for lab 7");
    assert_eq!(class.scores(), ["ana||flagged"]);
}

#[test]
fn copies_are_listed_and_the_starter_is_no_copy() {
    let reworded =
        "#include \"lab/Twice.h\" // mine\r\nint twice( int n )\n{ /* ! */ return 2*n; }";
    let class =
        Class::of(&[("ana/a.cpp", RIGHT), ("bo/src/b.cpp", reworded), ("cy/a.cpp", UNSIGNED)]);
    let starter = class.read("labs/double/starter/src/Twice.cpp");
    ["bo/src", "di", "ed"]
        .iter()
        .for_each(|it| class.write(&format!("class/{it}/Twice.cpp"), &starter));
    class.grade(&[]).exits(0).prints("comments and spacing\n  ana and bo\n\n");
    assert_eq!(class.read("out/sources/ana/src/a.cpp"), RIGHT);
    assert_eq!(class.read("out/sources-starter/src/Twice.cpp"), starter);
}

#[test]
fn the_page_has_final_scores_names_sources_and_both_orders() {
    let class = canvas_class();
    class.decide("1003,add,-9,<b>why</b>\n");
    class.grade(&WITH_EXPORT).exits(0);
    let page = class.read("out/index.html");
    assert!(page.contains("data-name=\"0\" data-score=\"2\""), "Ana has the most points");
    assert!(page.contains("Feedback for 1001 (Ana)") && !page.contains("(ana)"));
    assert!(page.contains("<li>Di <small>1004") && page.contains("return 2 * n;"));
    assert!(page.contains("add -9: &#60;b&#62;why") && !page.contains("<b>why"));
}

#[test]
fn a_met_goal_adds_its_bonus_to_the_final_score_alone() {
    let class = Class::of(&[("ana/a.cpp", RIGHT), ("bo/a.cpp", UNSIGNED)]);
    let goal = "version: 1\nrequirements: [{ id: far, points: 3, title: far }]\ntests:\n  - { name: far, \
        requirements: [far], cases: [{ run: twice -50, expect: { stdout: ['-100'] } }] }\n";
    class.write("labs/double/stretch.yaml", goal);
    class.grade(&[]).exits(0).prints("Met the goal far: ana");
    assert_eq!(class.grades(&["score", "goals", "bonus", "final"]), ["10|far|3|13", "6||0|6"]);
}
