//! What `course grade` cannot tell, it does not guess; and it loses and leaks nothing.

use std::fs;
use std::process::{Child, Stdio};

use crate::finals::{CANVAS, LATE, WITH_EXPORT, returned};
use crate::grade::{Class, RIGHT, UNSIGNED};

#[test]
fn shards_that_start_together_agree_on_a_seed_that_nobody_has_seen() {
    let class = Class::of(&["a/a.cpp", "b/a.cpp", "c/a.cpp"].map(|name| (name, RIGHT)));
    let start = |shard| class.command(&["--shard", shard]).stdout(Stdio::null()).spawn().unwrap();
    for status in ["1/3", "2/3", "3/3"].map(start).iter_mut().map(Child::wait) {
        assert!(status.unwrap().success());
    }
    let summary = class.grade(&[]).exits(0).prints("0 graded and 3 unchanged").stdout;
    assert!(!summary.contains("(seed 1)"), "{summary}");
}

#[test]
fn grades_from_a_lab_that_failed_its_reference_wait_until_they_are_made_again() {
    let class = Class::of(&[("ana/a.cpp", RIGHT), ("bo/a.cpp", RIGHT)]);
    class.write("labs/double/solutions/reference/src/a.cpp", RIGHT);
    class.edit("labs/double/lab.yaml", "[\"42\"]", "[\"43\"]");
    class.grade(&[]).exits(1).tells("nothing is written for upload");
    assert!(!class.path("out/feedback.zip").exists());
    class.edit("labs/double/lab.yaml", "[\"43\"]", "[\"42\"]");
    class.grade(&["--only", "ana"]).exits(0).prints("bo: the reference solution has not passed");
    assert_eq!(class.grades(&["final"]), ["10", ""]);
}

#[test]
fn moodles_own_due_dates_count_and_without_a_worksheet_nobody_is_on_time() {
    let class = Class::of(&[
        ("A_1_assignsubmission_file/a.cpp", RIGHT),
        ("B_2_assignsubmission_file/a.cpp", RIGHT),
    ]);
    class.grade(&LATE).exits(0).prints("no grading worksheet");
    assert_eq!(class.grades(&["final"]), ["", ""]);
    let export = "Identifier,Full name,Status,Due date,Grade,Maximum grade,Last modified (submission)\n\
        Participant 1,A,Submitted,6 March 2026 11:59 PM,,10,5 March 2026 9:00 AM\n\
        Participant 2,B,Extension granted until: soon,,,10,5 March 2026 9:00 AM\n";
    class.write("export.csv", export);
    class.grade(&WITH_EXPORT).exits(0).prints("`soon` is not a time");
    assert_eq!(class.grades(&["final"]), ["10", ""]);
}

#[test]
fn a_canvas_group_reads_nothing_that_is_one_members() {
    let class = Class::of(&[("ana_1001_99171_Report.pdf", ""), ("ana_1001_99172_a.cpp", UNSIGNED)]);
    class.write("export.csv", CANVAS);
    class.decide("1001,credit,1002\n1001,add,1,secret\n1001,submitted,2026-03-01 12:00,secret\n");
    class.grade(&WITH_EXPORT).exits(0).prints("With no safe place");
    let shared =
        String::from_utf8(returned(&class)["ana_1001_99172_feedback.txt"].clone()).unwrap();
    assert!(
        shared.contains("the sign is lost")
            && !shared.contains("secret")
            && !shared.contains("7/10")
    );
    assert!(!class.read("out/feedback/1002.txt").contains("secret"));
    class.decide("1001,credit,1002\n1002,hold\n");
    class.grade(&[]).exits(0);
    assert!(returned(&class).is_empty());
}

#[test]
fn work_that_git_holds_elsewhere_is_found_or_flagged() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 35\n";
    let class = Class::of(&[("lfs/src/a.cpp", pointer), ("sub/.gitmodules", "")]);
    class.write("class/idle/Twice.cpp", class.read("labs/double/starter/src/Twice.cpp"));
    fs::create_dir(class.path("class/sub/lab")).unwrap();
    class.write("hub/src/a.cpp", UNSIGNED);
    for command in [
        "init -b main",
        "add .",
        "commit -m one",
        "clone . ../class/old",
        "clone . ../class/split/in",
    ] {
        class.git("hub", command);
    }
    class.write("hub/src/a.cpp", RIGHT);
    class.git("hub", "commit -am two");
    class.git("class/old", "fetch");
    class.git("class/split/in", "fetch");
    class.git("class/split/in", "commit --allow-empty -m three");

    let reasons = |flags: &[&str], expected: [&str; 5]| {
        class.grade(flags).exits(0);
        for (row, part) in class.grades(&["score", "reason"]).iter().zip(expected) {
            assert!(row.contains(part) && (row.starts_with('|') || part == "10|"), "{row}");
        }
    };
    reasons(&[], ["untouched starter", "LFS", "behind", "behind", "submodule lab"]);
    reasons(&["--ref", "main"], ["starter", "LFS", "10|", "different ways", "submodule"]);
    reasons(&["--only", "old"], ["starter", "LFS", "10|", "different ways", "submodule"]);
}

#[test]
fn what_the_staff_write_among_the_results_is_kept() {
    let class = Class::of(&[("ana/a.cpp", UNSIGNED)]);
    class.grade(&[]).exits(0);
    let names = ["feedback/ana.txt", "sources/ana/src/a.cpp", "sources/ana/notes.txt"];
    for name in names {
        class.write(&format!("out/{name}"), "mine");
    }
    class.grade(&[]).exits(0);
    assert_eq!(names.map(|it| class.read(&format!("out/{it}"))), ["mine"; 3]);
    fs::remove_file(class.path("class/ana/a.cpp")).unwrap();
    class.write("class/ana/b.cpp", RIGHT);
    class.grade(&[]).exits(0).prints("are kept in out/before-update");
    let kept = ["before-update/feedback/ana.txt", "before-update/sources/ana/src/a.cpp", names[2]];
    assert_eq!(kept.map(|it| class.read(&format!("out/{it}"))), ["mine"; 3]);
    assert!(
        class.read("out/feedback/ana.txt").contains("10/10")
            && !class.path("out/sources/ana/src/a.cpp").exists()
    );
}

#[test]
fn a_decision_is_about_the_upload_that_the_last_run_had() {
    let class = Class::of(&[("ana/a.cpp", UNSIGNED), ("bo/a.zip", "one")]);
    class.grade(&LATE).exits(0);
    class.decide("ana,submitted,2026-03-01 12:00\nbo,score,2\n");
    class.write("class/ana/a.cpp", RIGHT);
    class.write("class/bo/a.zip", "two");
    for flags in [&[][..], &["--due", "2026-03-01 23:59 Europe/Berlin"]] {
        class.grade(flags).exits(0).prints("Waiting: 2 grades");
    }
}

#[test]
fn work_that_was_seen_in_time_stays_on_time_and_a_foreign_extension_is_not_ignored() {
    let class = Class::of(&[("A_1_assignsubmission_file/a.cpp", RIGHT)]);
    let export = "ID,Name,Status,Bewertung,Bestwertung\nTeilnehmer/in1,A,Verlängerung bis: 6. März 23:59,,10\n";
    class.write("export.csv", export);
    class.grade(&[&LATE[..], &WITH_EXPORT].concat()).exits(0).prints("Waiting: 1 grade");
    let seen: serde_json::Value = serde_json::from_str(&class.read("out/.dated/1.json")).unwrap();
    class.decide(&format!("1,extend,{}", seen["seen"][0].as_str().unwrap()));
    std::thread::sleep(std::time::Duration::from_secs(1));
    class.grade(&[]).exits(0);
    assert_eq!(class.grades(&["final"]), ["10"]);
    class.decide("1,submitted,2026-03-05 09:00");
    class.grade(&[]).exits(0);
    assert!(class.grades(&["reason"])[0].contains("may be their own deadline"));
}
