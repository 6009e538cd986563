//! Items that are marked by hand, from `lab.yaml` to the gradebook.

use std::fs;

use crate::finals::{CANVAS, WITH_EXPORT, unzip};
use crate::grade::{Class, LAB, REPORT, RIGHT, UNSIGNED};
use crate::harness::Run;

const MARKS: &str = "out/marks.csv";

fn class(uploads: &[(&str, &str)]) -> Class {
    let class = Class::of(uploads);
    class.edit(LAB, "tests:\n", &format!("{REPORT}tests:\n"));
    class.write("export.csv", CANVAS.replace(",,20", ",,30"));
    class
}

#[test]
fn a_grade_waits_for_its_mark_and_is_scaled_with_it() {
    let class = class(&[("ana_1001_99171_a.cpp", RIGHT), ("bo_1002_99172_a.cpp", UNSIGNED)]);
    class.grade(&WITH_EXPORT).exits(0).prints("2 still to be marked");
    assert_eq!(
        class.read(MARKS),
        "id,name,report,comment\n1001,Ana,,\n1002,Bo,,\n1003,Cy,,\n1004,Di,,\n"
    );
    assert_eq!(class.grades(&["max_score", "final"]), ["15|", "15|"]);

    let as_excel_saves_it =
        b"ID;Name;Report;Comment\r\n01001;An\xe1;4,5;Clear, short\r\n1002;Bo;;\r\n";
    fs::write(class.path(MARKS), as_excel_saves_it).unwrap();
    class.grade(&[]).exits(0).prints("0 graded").prints("1 still to be marked");
    assert_eq!(fs::read(class.path(MARKS)).unwrap(), as_excel_saves_it);
    assert_eq!(class.grades(&["score", "report", "final"]), ["10|4.5|14.5", "6||"]);
    assert!(class.read("out/gradebook.csv").ends_with("30\nAna,1001,29.00\n"));
    let sum = "Final score 14.5/15\n       10  from the tests\n     +4.5  of 5 for The report\nFrom the marker: Clear, short\n";
    assert!(class.read("out/feedback/1001.txt").contains(sum));

    class.write("class/ana_1001_99173_report.pdf", "%PDF");
    class.grade(&[]).exits(0).prints("0 graded").prints("has changed since it was marked");
    fs::remove_file(class.path(MARKS)).unwrap();
    class.grade(&[]).exits(2).tells("marks.csv is gone");
    class.write(MARKS, "id,report,comment\n1001,4.5,Read again\n");
    class.decide("1001,credit,1004\n1002,score,15\n");
    class.grade(&[]).exits(0);
    assert_eq!(class.grades(&["id", "final"]), ["1001|14.5", "1002|15", "1004|14.5"]);
}

#[test]
fn each_bad_mark_is_named_by_its_line_before_anything_is_written() {
    let class = class(&[("ana/a.cpp", RIGHT), ("bo/a.cpp", RIGHT)]);
    let rows = "bo,,1,\nid,name,report,comment\nanna,,1,\nana,,6,\nana,,-1,\nana,,4,5\nana,,1,\nana,,2,\n\
                gone,,,\nbo,,1,\"good\nana,,1,\n";
    class.write(MARKS, rows);
    let mut refused = class.grade(&[]).exits(2).tells("7 mistakes");
    for mistake in [
        "line 1: it stands above the header",
        "line 3: no student has the id `anna`",
        "line 4: a mark for report is from 0 to 5",
        "line 5: a mark for report",
        "line 6: `5` may be the end of a number",
        "line 8: it conflicts with line 7",
        "line 10: a quote is not closed",
    ] {
        refused = refused.tells(mistake);
    }
    assert_eq!(fs::read_dir(class.path("out")).unwrap().count(), 1);
}

#[test]
fn a_note_beside_a_comment_never_reaches_the_student_and_no_comment_is_cut_short() {
    let class = class(&[("ana/a.cpp", RIGHT)]);
    for marks in [
        "id,report,comment\nana,4,Clear,copied\n",
        "id;report;comment\nana;4;;;copied\n",
        "id,report\nana,4,copied\n",
        "id,comment,report\nana,Clear,copied,4\n",
        "id,report,comment,\rana,4,Clear, copied\r",
        "id,report,comment,notes\nana,4,Clear,copied,ask Bo\n",
        "id,report,notes,comment\nana,4,ask Bo,copied,\n",
        "id,report,notes,comment\nana,4,ask Bo, copied\n",
    ] {
        class.write(MARKS, marks);
        class.grade(&[]).exits(2).tells("line 2: `copied` may be part of").tells("double quotes");
    }
    for marks in [
        "id,report,comment,\nana,4,\"Clear, short\",copied\n",
        "id,report,comment,notes\nana,4,\"Clear, short\", copied\n",
        "id,report,notes,comment\nana,4,copied,\"Clear, short\"\n",
        "id,report,comment\nana,4,\"Clear, short\",,\n",
        "id,report,comment\nana,4,Clear, short\n",
    ] {
        class.write(MARKS, marks);
        class.grade(&[]).exits(0);
        let feedback = class.read("out/feedback/ana.txt");
        assert!(feedback.contains("marker: Clear, short\n") && !feedback.contains("copied"));
    }
    class.write(MARKS, "id;report;comment\nana;4;Clear; short\n");
    class.grade(&[]).exits(0);
    assert!(class.read("out/feedback/ana.txt").contains("marker: Clear; short\n"));
}

#[test]
fn a_reason_goes_on_only_after_a_comma_and_a_space() {
    let class = Class::of(&[("ana/a.cpp", RIGHT)]);
    for row in ["ana,add,1,Neat,copied", "ana,add,1,,copied", "ana,excuse,,,, copied"] {
        class.decide(row);
        class.grade(&[]).exits(2).tells("line 2: `copied` may be part of the reason");
    }
    class.decide("ana,add,1,Neat, short, and right,\n");
    class.grade(&[]).exits(0);
    assert!(class.read("out/feedback/ana.txt").contains("staff: Neat, short, and right\n"));
}

#[test]
fn a_report_is_found_wherever_it_lies_and_however_it_was_renamed() {
    let large = "%PDF".repeat(3 << 20);
    let class = class(&[
        ("ana_1001_99171_a.cpp", RIGHT),
        ("ana_1001_99172_Report-1.pdf", &large),
        ("b o/lab/src/a.cpp", RIGHT),
        ("b o/docs/report (2).PDF", "bo's"),
        ("cy/essay.pdf", "cy's"),
        ("di/a.cpp", RIGHT),
    ]);
    class.grade(&[]).exits(0);
    let found = ["1001", "b o", "cy"].map(|id| class.read(&format!("out/sources/{id}/report.pdf")));
    assert!(found == [&*large, "bo's", "cy's"]);
    let notes = class.grades(&["id", "notes"]).join("\n");
    assert!(
        notes.contains("cy|essay.pdf was taken for report.pdf\ndi|report.pdf is missing"),
        "{notes}"
    );
    let page = class.read("out/index.html");
    assert!(page.contains("href=\"sources/b%20o/report.pdf\"") && !page.contains("bo&#39;s"));
}

#[test]
fn test_shows_the_items_and_pack_takes_their_files() {
    let class = class(&[]);
    class.course(["start", "7", "mine"]).run().exits(0);
    class.write("mine/src/Twice.cpp", RIGHT);
    class.write("mine/notes/plan.txt", "");
    let run = |line: &str| class.course(line.split(' ')).run().exits(0);
    run("test 7 mine")
        .prints("10/10")
        .prints("The report (report.pdf): 5 points, still to be marked");
    assert_eq!(run("test 7 mine --format json").json()["by_hand"][0]["points"], 5);
    assert!(!run("test 7 mine --format gradescope").stdout.contains("report"));
    run("pack 7 mine").prints("marked by hand: report.pdf").prints("It leaves out notes/plan.txt.");

    fs::write(class.path("mine/Report.pdf"), b"\0\xff\r\n").unwrap();
    assert!(!run("pack 7 mine").prints("leaves out notes/plan.txt.").stdout.contains("Missing"));
    assert_eq!(
        unzip(fs::read(class.path("mine/double.zip")).unwrap())["double/report.pdf"],
        b"\0\xff\r\n"
    );

    class.edit(LAB, "id: report", "id: Name");
    class.edit(LAB, "[report.pdf]", "[../report.pdf]");
    class
        .course(["test", "7", "mine"])
        .run()
        .exits(2)
        .tells("another column `Name`")
        .tells("name one file");
}

#[test]
fn a_mark_is_not_for_work_that_came_after_it() {
    let class = class(&[("1001/a.cpp", RIGHT), ("1001/essay.docx", "one")]);
    class.grade(&WITH_EXPORT).exits(0);
    class.write(MARKS, "id,report,comment\n1001,1,\n1002,0,Nothing handed in\n");
    class.grade(&[]).exits(0);
    assert_eq!(class.read("out/sources/1001/other/essay.docx"), "one");
    class.write("class/1001/essay.docx", "two");
    class.write("class/1002/a.cpp", RIGHT);
    class.grade(&[]).exits(0).prints("2 still to be marked");
}

#[test]
fn namesakes_are_told_apart_by_their_folders_also_in_an_archive_beside_the_sources() {
    let class = class(&[("ana/src/a.cpp", RIGHT)]);
    class.edit(LAB, "[report.pdf]", "[one/report.pdf, two/report.pdf]");
    fs::write(
        class.path("class/ana/docs.zip"),
        support::file::zip([("two/report.pdf", "2")]).unwrap(),
    )
    .unwrap();
    class.grade(&[]).exits(0);
    assert_eq!(class.read("out/sources/ana/two/report.pdf"), "2");
    assert!(class.grades(&["notes"])[0].ends_with("; one/report.pdf is missing"));
}
