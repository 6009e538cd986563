//! `course grade` and `course pack`, on a lab small enough to grade whole classes of.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use support::table::Table;

use crate::folder::Folder;
use crate::harness::{Finished, Run};

pub(crate) const LAB: &str = "labs/double/lab.yaml";
pub(crate) const RIGHT: &str = "#include \"lab/Twice.h\"\nint twice(int n) { return 2 * n; }\n";
pub(crate) const UNSIGNED: &str = "int twice(int n) { return n < 0 ? -2 * n : 2 * n; }\n";
pub(crate) const REPORT: &str =
    "by_hand: [{ id: report, title: The report, points: 5, files: [report.pdf] }]\n";
const BROKEN: &str = "int twice(int n) { return 2 * m; }\n";

/// A folder with the lab in `labs/`, the uploads in `class/` and the results in `out/`.
pub(crate) struct Class(Folder);

impl Deref for Class {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Class {
    pub(crate) fn of(uploads: &[(&str, &str)]) -> Self {
        let folder = Folder::with(&[("grader/class/tests/course/labs", "labs")]);
        uploads.iter().for_each(|(path, text)| folder.write(&format!("class/{path}"), text));
        Self(folder)
    }

    pub(crate) fn command(&self, flags: &[&str]) -> Command {
        self.course([&["grade", "7", "class", "--out", "out", "--unconfined"], flags].concat())
    }

    pub(crate) fn grade(&self, flags: &[&str]) -> Finished {
        self.command(flags).run()
    }

    /// These columns of each row of `grades.csv`, with `|` between them.
    pub(crate) fn grades(&self, columns: &[&str]) -> Vec<String> {
        let table = Table::read(&self.read("out/grades.csv"), |_| true).unwrap();
        let place = |name: &&str| table.header.iter().position(|title| title == name).unwrap();
        let cells = |row: &support::table::Row| {
            Vec::from_iter(columns.iter().map(|it| row.cell(place(it)))).join("|")
        };
        table.rows.iter().map(cells).collect()
    }

    pub(crate) fn scores(&self) -> Vec<String> {
        self.grades(&["id", "score", "status"])
    }
}

#[test]
fn every_upload_gets_a_row_a_result_and_feedback() {
    let class = Class::of(&[
        ("ana_1001_99171_Twice-1.cpp", RIGHT),
        ("bo_LATE_1002_99172_a.cpp", UNSIGNED),
        ("cy_1003_99173_a.cpp", BROKEN),
        ("di_1004_99174_lab.zip", "not a zip"),
        ("ed_1005_99175_b.cpp", UNSIGNED),
    ]);
    class
        .grade(&["--seed", "9"])
        .exits(0)
        .prints("4 graded and 1 flagged")
        .prints("2  the sign is lost");
    assert_eq!(
        class.grades(&["id", "name", "score", "max_score", "status", "late", "R1", "reason"]),
        [
            "1001|ana|10|10|graded||6|",
            "1002|bo|6|10|graded|late|6|the sign is lost",
            "1003|cy|0|10|graded||0|the code does not build",
            "1004|di||10|flagged|||damaged: lab.zip cannot be unpacked (it is not an archive)",
            "1005|ed|6|10|graded||6|the sign is lost",
        ]
    );
    let result: serde_json::Value =
        serde_json::from_str(&class.read("out/results/1002.json")).unwrap();
    assert_eq!((&result["version"], &result["score"]), (&1.into(), &6.into()));
    assert_eq!(result["report"]["protections"]["resource_limits"], cfg!(target_os = "linux"));
    assert!(
        class.read("out/feedback/1002.txt").contains("course test 7 --seed 9 --filter negative")
    );
    assert!(
        class.read("out/feedback/1004.txt").contains("Not graded, because the upload is damaged")
    );
    assert!(class.read("out/index.html").contains("<b>2 of 5:</b> the sign is lost"));
}

#[test]
fn feedback_offers_no_rerun_of_a_test_that_the_student_lacks() {
    let class = Class::of(&[("bo/a.cpp", UNSIGNED)]);
    class.edit(LAB, "name: negative\n", "name: negative\n    hidden: true\n");
    class.edit(LAB, "requirements: [R1]", "requirements: [R1, R2]");
    class.grade(&[]).exits(0);
    let feedback = class.read("out/feedback/bo.txt");
    assert!(
        feedback.contains("This test is hidden") && !feedback.contains("--filter"),
        "{feedback}"
    );
}

#[test]
fn a_test_that_lacks_its_transcript_keeps_every_grade_waiting() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    let test = "tests:\n  - { name: zero, requirements: [R1], cases: [{ run: twice 0 }] }\n";
    class.edit(LAB, "tests:\n", test);
    for _ in 0..2 {
        class.grade(&[]).exits(0).prints("cases of zero have no accepted transcript");
        assert_eq!(class.grades(&["score", "final"]), ["10|"]);
    }
}

#[test]
fn files_that_only_look_like_canvass_are_not_merged_into_one_student() {
    let class = Class::of(&[("ana_7_1_final.cpp", RIGHT), ("bo_7_1_final.cpp", UNSIGNED)]);
    class.grade(&[]).exits(0);
    assert_eq!(class.scores(), ["ana_7_1_final|10|graded", "bo_7_1_final|6|graded"]);
}

#[test]
fn sources_that_may_be_two_versions_are_graded_if_they_link_and_flagged_if_not() {
    let class = Class::of(&[
        ("ana_1001_99171_part-1.cpp", RIGHT),
        ("ana_1001_99172_part-2.cpp", "int helper;"),
        ("bo_1002_99173_a.cpp", UNSIGNED),
        ("bo_1002_99174_a-1.cpp", RIGHT),
    ]);
    for _ in 0..2 {
        class.grade(&[]).exits(0).prints("a-1.cpp and a.cpp may be two versions");
        assert_eq!(class.scores(), ["1001|10|graded", "1002||flagged"]);
    }
}

#[test]
fn a_students_copy_of_our_header_is_never_used() {
    let class = Class::of(&[
        ("ana/src/a.cpp", RIGHT),
        ("ana/src/lab/Twice.h", "#error"),
        ("ana/include/lab/Twice.h", "#error"),
    ]);
    class.grade(&[]).exits(0);
    assert_eq!(class.scores(), ["ana|10|graded"]);
}

#[test]
fn a_rerun_grades_only_what_changed_and_lists_the_scores_that_moved() {
    let class = Class::of(&[("ana/a.cpp", RIGHT), ("bo/a.cpp", UNSIGNED), ("cy/a.cpp", RIGHT)]);
    class.grade(&[]).exits(0).prints("3 graded");
    let again = class.grade(&[]).exits(0).prints("0 graded and 3 unchanged");
    assert!(!again.stdout.contains("moved"));

    class.write("class/bo/a.cpp", RIGHT);
    fs::remove_dir_all(class.path("class/cy")).unwrap();
    let moved = class.grade(&[]).exits(0).prints("1 graded and 1 unchanged");
    moved.prints("Scores that moved\n  bo: 6/10 → 10/10\n\n").prints("left out: cy");

    class.grade(&["--seed", "5"]).prints("2 graded");
    class.grade(&[]).prints("(seed 5)").prints("2 unchanged");
    class.edit(LAB, "points: 4", "points: 14");
    class.grade(&[]).prints("2 graded").prints("ana: 10/10 → 20/20");
}

#[test]
fn only_regrades_one_student_and_keeps_the_class() {
    let class = Class::of(&[("ana/a.cpp", UNSIGNED), ("bo/a.cpp", UNSIGNED)]);
    class.grade(&[]).exits(0);
    class.write("class/ana/a.cpp", RIGHT);
    class.write("class/bo/a.cpp", RIGHT);
    class.grade(&["--only", "bo"]).exits(0).prints("1 upload: 1 graded").prints("bo: 6/10 → 10/10");
    fs::remove_dir_all(class.path("class/ana")).unwrap();
    class.grade(&["--only", "bo"]).exits(0).prints("1 upload: 1 graded").prints("bo: 10/10");
    assert_eq!(class.scores(), ["ana|6|graded", "bo|10|graded"]);
    class.grade(&["--only", "boo"]).exits(2).tells("the closest is `bo`");
}

#[test]
fn a_regrade_with_another_seed_leaves_the_class_its_own_and_says_so_once() {
    let class = Class::of(&[]);
    (0..12).for_each(|number| class.write(&format!("class/{number}/a.cpp"), RIGHT));
    class.grade(&["--seed", "5"]).exits(0);
    class
        .grade(&["--only", "0", "--seed", "6"])
        .prints("11 students, named in grades.csv: graded with");
    class.grade(&[]).prints("(seed 5)").prints("1 graded and 11 unchanged");
}

#[test]
fn our_own_failure_is_never_a_zero_and_never_replaces_a_grade() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    class.grade(&[]).exits(0);
    let harness = class.read("labs/double/harness/Main.cpp");
    class.write("labs/double/harness/Main.cpp", "#error ours");
    class.write("class/bo/a.cpp", RIGHT);
    class.grade(&[]).exits(3).prints("ana: the earlier result stands");
    assert_eq!(class.scores(), ["ana|10|graded", "bo||error"]);

    class.write("labs/double/harness/Main.cpp", &harness);
    class.grade(&[]).exits(0).prints("bo: error → 10/10");
    assert_eq!(class.grades(&["score", "reason"]), ["10|", "10|"]);
}

#[test]
fn an_upload_that_goes_bad_is_flagged_with_its_earlier_score() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    class.grade(&[]).exits(0);
    class.write("class/ana/a.cpp", "");
    class.grade(&[]).prints("ana: 10/10 → flagged");
    class.grade(&[]).prints("(an earlier upload scored 10)");
}

#[test]
fn a_killed_run_resumes_and_a_damaged_result_is_made_again() {
    let stalls = "#include <unistd.h>\nint twice(int n) { sleep(1); return 2 * n; }";
    let class = Class::of(&[("ana/a.cpp", RIGHT), ("bo/a.cpp", stalls)]);
    let mut run = class.command(&[]).stdout(Stdio::null()).spawn().unwrap();
    while !class.path("out/results/ana.json").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    class.grade(&[]).exits(0).prints(" unchanged");

    class.write("out/results/ana.json", "{\"version\": 1, \"id");
    class.grade(&[]).exits(0).prints("1 graded and 1 unchanged");
    assert_eq!(class.scores(), ["ana|10|graded", "bo|10|graded"]);
}

#[test]
fn shards_under_gnu_parallel_share_a_folder_that_a_plain_run_completes() {
    let names = ["a/a.cpp", "b/a.cpp", "c/a.cpp", "d/a.cpp", "e/a.cpp"];
    let class = Class::of(&names.map(|name| (name, UNSIGNED)));
    let shard = class.command(&["--seed", "3", "--shard", "{}/3"]);
    let mut parallel = Command::new("parallel");
    parallel
        .args(["--will-cite", "--quote", "--jobs=3"])
        .arg(shard.get_program())
        .args(shard.get_args());
    parallel.envs(shard.get_envs().filter_map(|(name, value)| Some((name, value?))));
    parallel
        .args([":::", "1", "2", "3"])
        .current_dir(class.path(""))
        .run()
        .exits(0)
        .prints("Shard 3/3: 1 graded");
    assert!(!class.path("out/grades.csv").exists());

    class.grade(&[]).exits(0).prints("(seed 3)").prints("0 graded and 5 unchanged");
    assert_eq!(class.grades(&["score"]), ["6"; 5]);
}

#[test]
fn without_file_isolation_grading_needs_unconfined() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    let mut confined = class.course(["grade", "7", "class", "--out", "out"]);
    confined.env(contain::NO_LANDLOCK, "1").run().exits(3).tells("--unconfined");
    assert!(!class.path("out").exists());
    class.command(&[]).env(contain::NO_LANDLOCK, "1").run().exits(0);
    assert!(class.read("out/results/ana.json").contains("\"landlock\": false"));
}

#[test]
fn students_text_stays_text_in_the_page_the_csv_and_the_terminal() {
    let shouts = "#include <stdio.h>
        int twice(int) { puts(\"</pre><script>alert(1)</script>\\x1b[2J\\xff\"); return 0; }";
    let class = Class::of(&[("=cmd()/a.cpp", shouts), ("<img src=x>\x1b[2J\n/\x1b[1m<b>.pdf", "")]);
    let finished =
        class.command(&[]).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").run().exits(0);
    assert_eq!(class.grades(&["id"]), ["<img src=x>\\u{1b}[2J\\n", "'=cmd()"]);
    let page = class.read("out/index.html");
    assert!(page.contains("alert(1)") && !page.contains("<img"));
    assert_eq!(page.matches("<script").count(), 1);
    let feedback =
        class.grades(&["feedback"]).into_iter().map(|path| class.read(&format!("out/{path}")));
    for text in feedback.chain([page, finished.stdout]) {
        assert!(!text.contains("\x1b[2J"), "{text}");
    }
}

#[test]
fn a_flood_of_errors_leaves_feedback_short() {
    let class =
        Class::of(&[("ana/a.cpp", &format!("#error {}\n", "long ".repeat(20_000)).repeat(10))]);
    class.grade(&[]).exits(0);
    assert_eq!(class.scores(), ["ana|0|graded"]);
    assert!(class.read("out/feedback/ana.txt").len() < 20_000);
}

#[test]
fn nothing_outside_our_own_files_is_written_over() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    class.write("out/grades.csv", "the instructor's");
    class.grade(&[]).exits(2).tells("has a grades.csv that `course grade` did not write");

    fs::rename(class.path("out/grades.csv"), class.path("mine")).unwrap();
    fs::create_dir(class.path("out/results")).unwrap();
    symlink(class.path("mine"), class.path("out/results/ana.json")).unwrap();
    class.grade(&[]).exits(0);
    assert_eq!(class.read("mine"), "the instructor's");
    class.course(["grade", "24", "class", "--out", "out"]).run().exits(2).tells("grades of lab 7");
}

#[test]
fn the_gradebook_is_checked_first_and_filled_in_a_copy() {
    let class = Class::of(&[("ana_1001_99171_a.cpp", UNSIGNED), ("bo_1002_99172_a.cpp", RIGHT)]);
    let export = "Student,ID,Twice (5)\nPoints Possible,,25\nAna,1001,\nCy,1003,\n";
    class.write("export.csv", export);
    class
        .grade(&["--gradebook", "export.csv", "--column", "Thrice"])
        .exits(2)
        .tells("\"Twice (5)\"");
    assert!(!class.path("out").exists());

    let finished = class.grade(&["--gradebook", "export.csv"]).exits(0);
    finished.prints("with no upload: 1003 (Cy)").prints("not in the gradebook: 1002 (bo)");
    assert_eq!(class.read("out/gradebook.csv"), export.replace("\nCy,1003,", "15.00"));
    assert_eq!(class.read("export.csv"), export);
}

#[test]
fn what_pack_tested_is_what_is_graded() {
    let class = Class::of(&[]);
    class.course(["pack", "7"]).run().exits(2).tells("course start 7");
    class.write("mine/src/a.cpp", UNSIGNED);
    class.write("mine/build/junk.cpp", BROKEN);
    class.course(["pack", "7", "mine"]).run().exits(1).prints("6/10").prints("It holds src/a.cpp,");

    class.write("mine/src/a.cpp", RIGHT);
    class.course(["pack", "7", "mine"]).run().exits(0).prints("Hand in mine/double.zip");
    fs::create_dir(class.path("class")).unwrap();
    fs::rename(class.path("mine/double.zip"), class.path("class/ana.zip")).unwrap();
    class.grade(&[]).exits(0);
    assert_eq!(class.scores(), ["ana|10|graded"]);
}

#[test]
fn test_reads_an_upload_as_grade_does_and_always_answers_gradescope() {
    let class = Class::of(&[("ana/Lab 7/a.cpp", RIGHT), ("bo/essay.pdf", "")]);
    let test = |upload| class.course(["test", "7", upload, "--format", "gradescope"]).run();
    assert_eq!(test("class/ana").exits(0).json()["score"], 10);
    assert_eq!(test("class/bo").exits(2).prints("only essay.pdf").json()["score"], 0);
}

#[test]
fn gradescopes_results_do_not_say_where_the_launcher_is() {
    let class = Class::of(&[("bo/essay.pdf", "")]);
    let mut test = class.course(["test", "7", "class/bo", "--format", "gradescope"]);
    test.env("COURSE_COMMAND", "/opt/course").run().prints("`course pack`");
}

#[test]
fn cases_that_differ_only_in_their_steps_have_a_transcript_each() {
    let class = Class::of(&[("ana/a.cpp", RIGHT), ("bo/a.cpp", "int twice(int) { return 2; }")]);
    let steps =
        "for (int N; scanf(\"%d\", &N) == 1; dprintf(3, \"ok\\n\")) printf(\"%d\\n\", twice(N));";
    class.edit("labs/double/harness/Main.cpp", "return fflush", &format!("{steps} return fflush"));
    class.write("labs/double/solutions/reference/src/a.cpp", RIGHT);
    let cases = ["1", "2"].map(|n| format!("{{ run: twice, steps: ['{n}'], transcript: true }}"));
    class.edit(LAB, "{ run: twice 21, expect: { stdout: [\"42\"] } }", &cases.join("\n      - "));
    class.edit(
        "labs/double/harness/Main.cpp",
        "  printf(\"%d\\n\", twice(atoi",
        "  if (Count > 1) printf(\"%d\\n\", twice(atoi",
    );
    class.course(["snapshots", "check", "transcripts"]).run().exits(1);
    class.course(["snapshots", "accept", "--all"]).run().exits(0);
    class.grade(&[]).exits(0);
    assert_eq!(class.grades(&["id", "R1"]), ["ana|6", "bo|3"]);
}

#[test]
fn a_reference_that_cannot_be_read_stops_every_upload_to_the_lms() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    class.write("labs/double/solutions/reference/notes.txt", "");
    class.grade(&[]).exits(2).tells("the reference solution cannot be tried");
    assert!(!class.path("out/feedback.zip").exists());
}
