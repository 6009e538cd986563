//! Filling in an LMS's own export.

use class::{Filled, Gradebook, Standing, Student};
use support::Result;

use crate::fixtures::{folder, lab};

const CANVAS: &str = "\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 7 (90),Lab 7.1: twice (91),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,25.00,(read only)
\"Doe, Jane\",4021,0071,jdoe,A,4.00,,80.00
\"Roe, Li\",4022,0072,lroe,A,3.00,12.00,60.00
=Poe,4023,0073,poe,A,,,
";

const TWO_THIRDS: Standing = Standing::Graded { score: 2, max_score: 3 };

fn fill(
    export: impl AsRef<[u8]>,
    column: Option<&str>,
    results: &[(&str, Standing)],
) -> Result<(Vec<u8>, Filled)> {
    let folder = folder(&[("export.csv", export.as_ref())]);
    let student = |(id, _): &(&str, _)| Student { id: id.to_string(), ..Student::default() };
    let students: Vec<_> = results.iter().map(student).collect();
    let students: Vec<_> = students.iter().collect();
    let mut gradebook = Gradebook::of_lab(&folder.path().join("export.csv"), column, &lab())?;
    gradebook.match_ids(&Vec::from_iter(results.iter().map(|it| it.0)))?;
    gradebook.filled(&Vec::from_iter(
        students.into_iter().zip(results.iter().map(|it| Some(it.1.into()))),
    ))
}

#[track_caller]
fn text(export: &str, column: Option<&str>, id: &str) -> String {
    String::from_utf8(fill(export, column, &[(id, TWO_THIRDS)]).unwrap().0).unwrap()
}

#[test]
fn the_copy_has_only_the_labs_new_grades_and_they_are_scaled_to_its_points() {
    let copy = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 7.1: twice (91)\n,,,,,Manual Posting\n    Points Possible,,,,,25.00\n\"Doe, Jane\",4021,0071,jdoe,A,16.67\n";
    assert_eq!(text(CANVAS, None, "4021"), copy);
}

#[test]
fn student_numbers_and_logins_match_too_even_without_their_zeros() {
    for id in ["0071", "71", "JDoe"] {
        assert_eq!(text(CANVAS, None, id), text(CANVAS, None, "4021"));
    }
}

#[test]
fn the_points_are_found_however_their_row_is_labelled() {
    for label in ["Points\u{a0}Possible", "Mögliche Punkte"] {
        assert!(text(&CANVAS.replace("Points Possible", label), None, "4021").contains("16.67"));
    }
}

#[test]
fn a_column_can_be_named_with_or_without_its_number() {
    for column in ["Quiz 7 (90)", "quiz 7", "Quiz"] {
        assert!(text(CANVAS, Some(column), "4021").ends_with("jdoe,A,3.33\n"));
    }
}

#[test]
fn whoever_is_in_only_one_of_the_two_is_reported() {
    let results = [("4021", Standing::Flagged), ("4022", TWO_THIRDS), ("9999", TWO_THIRDS)];
    let (_, filled) = fill(CANVAS, None, &results).unwrap();
    assert_eq!(filled.without_upload, ["4023 (=Poe)"]);
    assert_eq!(filled.without_row, ["9999"]);
    assert_eq!(filled.without_grade, ["4021 (Doe, Jane)"]);
    assert_eq!(filled.replaced, ["4022 (Roe, Li) had 12.00"]);
}

#[test]
fn an_error_a_flag_or_an_excuse_gives_an_import_no_row() {
    let export = CANVAS.replace("A,,,", "A,,EX,");
    let results = [("4021", Standing::Flagged), ("4022", Standing::Error), ("4023", TWO_THIRDS)];
    assert!(fill(&export, None, &results).unwrap().0.ends_with(b"Possible,,,,,25.00\n"));
}

#[test]
fn the_separator_the_decimal_mark_and_the_bytes_of_the_export_are_kept() {
    let export = |start: &[u8], grade: &[u8]| {
        [start, b"Student;ID;Labo (1)\r\nPoints Possible;;20,00\r\nDo\xe9, J;4021;", grade, b"\r\n"]
            .concat()
    };
    for start in [&b""[..], b"\xef\xbb\xbf", b"sep=;\r\n"] {
        let (filled, _) = fill(export(start, b""), None, &[("4021", TWO_THIRDS)]).unwrap();
        assert_eq!(filled, export(start, b"13,33"));
    }
}

#[test]
fn moodles_worksheet_is_filled_in_any_language() {
    let english = |grade: &str, old: &str, comments: [&str; 2]| {
        let [title, comment] = comments;
        format!(
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade){title}\n\
             Participant 12,Li Wei,Submitted,{grade},30.00,-{comment}\n\
             Participant 112,Sam Roe,No submission,{old},30.00,1 May 2026 9:00{comment}\n"
        )
    };
    for title in [",Feedback comments", ",Commentaires"] {
        assert_eq!(
            text(&english("", "7", [title, ",old"]), None, "12"),
            english("20.00", "", ["", ""])
        );
    }
    let german = "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n\
        Teilnehmer/in12,Li Wei,Abgegeben,,\"10,00\",-\n";
    for column in [None, Some("Bewertung")] {
        assert_eq!(text(german, column, "12"), german.replace("n,,", "n,\"6,67\","));
    }
}

#[test]
fn only_a_sheet_that_is_no_lmss_may_lack_the_points() {
    let (content, filled) =
        fill("Student\tID\tLab (1)\nDoe\t4021\n", None, &[("4021", TWO_THIRDS)]).unwrap();
    assert!(filled.lacks_points && content == b"Student\tID\tLab (1)\n");
    let own = "Name,Number,Quiz,Lab\nDoe,4021,3\nRoe,4022,2,1\n";
    assert_eq!(text(own, Some("Lab"), "4021"), "Name,Number,Lab\nDoe,4021,2.00\n");
}

#[test]
fn a_doubtful_export_is_refused_with_the_way_out() {
    let refusal = |export: &str, column, id| {
        fill(export, column, &[(id, TWO_THIRDS)]).unwrap_err().to_string()
    };
    let unnamed = refusal(&CANVAS.replace("Lab 7.1", "Lab 7.12"), None, "4021");
    assert!(unnamed.ends_with("--column; it has \"Quiz 7 (90)\" and \"Lab 7.12: twice (91)\""));
    assert!(refusal(CANVAS, Some("Lab 9"), "4021").starts_with("\"Lab 9\" is not the name of one"));
    assert!(refusal(CANVAS, Some("ID"), "4021").starts_with("\"ID\" is not the name of one"));
    assert!(refusal(CANVAS, Some("Final Score"), "4021").contains("are \"(read only)\""));
    assert!(refusal(CANVAS, None, "5").contains("has none of the uploads' ids, such as 5"));
    let on_a_scale = "ID,Name,Gruppe,Bewertung\nTeilnehmer/in12,Li Wei,1,gut\n";
    assert!(refusal(on_a_scale, None, "12").starts_with("cannot tell which column"));
    assert!(refusal("", None, "4021").contains("is not a gradebook"));
}
