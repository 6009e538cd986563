//! Telling whose files are whose.

use std::path::Path;

use class::intake::Refusal;
use class::{Download, Shard};

use crate::fixtures::{CODE, OTHER_CODE, Tree, folder, gzip, lab, tar, zip};

/// A line for each upload: whose it is, and its files or its flag.
fn describe(path: &Path) -> Vec<String> {
    let download =
        Download::read(path, &path.join("out"), &grader::Layout::default(), None).unwrap();
    let lines = download.uploads.iter().map(|upload| {
        let found = match upload.read(&lab()).intake {
            Ok(intake) => {
                let doubt = intake.doubt.map(|doubt| format!(", unless {}", doubt.reason));
                support::text::list(intake.submission.files().keys()) + &doubt.unwrap_or_default()
            }
            Err(Refusal::Flagged(flag)) => flag.to_string(),
            Err(Refusal::Failed(problem)) => panic!("{problem}"),
        };
        format!(
            "{}{}: {found}",
            upload.student.title(),
            if upload.student.late { " late" } else { "" }
        )
    });
    lines.chain(download.ignored.iter().map(|name| format!("ignored {name}"))).collect()
}

/// The same whether the download is still zipped, was unzipped, or was zipped again in a wrapper.
#[track_caller]
fn check(tree: Tree<'_>, expected: &[&str]) {
    assert_eq!(describe(folder(tree).path()), expected);
    let names: Vec<_> = tree.iter().map(|(name, _)| format!("downloaded/{name}")).collect();
    let wrapped: Vec<_> =
        names.iter().zip(tree).map(|(name, (_, content))| (&**name, *content)).collect();
    for tree in [tree, &wrapped] {
        assert_eq!(describe(&folder(&[("all.zip", &zip(tree))]).path().join("all.zip")), expected);
    }
}

#[test]
fn in_a_folder_of_folders_the_name_is_the_id() {
    check(
        &[
            ("ana/src/a.cpp", CODE),
            ("bo.tar.gz", &gzip(&tar(&[("a.cpp", CODE)]))),
            ("Jose\u{301} N/lab/a.cpp", CODE),
            ("cy.cpp", CODE),
            ("group_1_2_final/notes.txt", b""),
            ("__MACOSX/ana/._src", b""),
            ("roster.csv", b""),
        ],
        &[
            "José N: src/a.cpp",
            "ana: src/a.cpp",
            "bo: src/a.cpp",
            "cy: src/cy.cpp",
            "group_1_2_final: empty: it holds no C++ source, only notes.txt",
            "ignored roster.csv",
        ],
    );
}

#[test]
fn a_folder_and_an_archive_of_one_name_must_agree() {
    let archive = zip(&[("src/a.cpp", CODE)]);
    check(
        &[
            ("ana/src/a.cpp", CODE),
            ("ana.zip", &archive),
            ("bo/src/a.cpp", OTHER_CODE),
            ("bo.zip", &archive),
        ],
        &["ana: src/a.cpp", "bo: ambiguous: bo.zip/src and bo/src hold different code"],
    );
}

#[test]
fn canvas_files_are_gathered_by_user_id() {
    check(
        &[
            ("doejane_LATE_4021_99173_Session.cpp", CODE),
            ("doejane_LATE_4021_99174_my_util.h", b""),
            ("doejane_4022_99175_24_2_lab.tar-1.gz", &gzip(&tar(&[("src/a.cpp", CODE)]))),
            ("team_2_4023_99176_20261201_a.cpp", CODE),
            ("müller_007_x_4024_99177_a.cpp", CODE),
            ("roeli_4025_link.html", b"<html>"),
            ("LATE_anon_Xy3kP_99178_a.cpp", CODE),
        ],
        &[
            "4021 (doejane) late: src/Session.cpp and src/my_util.h",
            "4022 (doejane): src/a.cpp",
            "4023 (team_2): src/20261201_a.cpp",
            "4024 (müller_007_x): src/a.cpp",
            "4025 (roeli): empty: it holds no C++ source, only link.html",
            "Xy3kP (anon) late: src/a.cpp",
        ],
    );
}

#[test]
fn canvas_renames_are_undone_unless_the_name_is_the_students_own() {
    let includes = b"#include \"Util.h\"\n # include <Log.h>\n#include \"part-2.h\"\n";
    check(
        &[
            ("doe_4021_99173_Session-1.cpp", includes),
            ("doe_4021_99174_Util-7.h", b""),
            ("doe_4021_99175_Log-0f8fad5b-d9cb-469f-a165-70867728950e.h", b""),
            ("doe_4021_99176_part-2.h", b""),
        ],
        &["4021 (doe): src/Log.h, src/Session.cpp, src/Util.h and src/part-2.h"],
    );
}

#[test]
fn two_attempts_at_one_file_are_not_chosen_between() {
    check(
        &[
            ("ana_1001_99171_a.cpp", CODE),
            ("ana_1001_99172_a-1.cpp", CODE),
            ("bo_1002_99173_a.cpp", OTHER_CODE),
            ("bo_1002_99174_a-1.cpp", CODE),
            ("cy_1003_99175_a.cpp", b"#include \"a.h\""),
            ("cy_1003_99176_a.h", OTHER_CODE),
            ("cy_1003_99177_a-1.h", CODE),
        ],
        &[
            "1001 (ana): src/a.cpp",
            "1002 (bo): src/a-1.cpp and src/a.cpp, unless a-1.cpp and a.cpp may be two versions of one file",
            "1003 (cy): ambiguous: a-1.h and a.h may be two versions of one file",
        ],
    );
}

#[test]
fn moodle_is_read_with_folders_on_or_off() {
    check(
        &[
            ("Zoë O'Neil_11_assignsubmission_file/a.zip", &zip(&[("src/a.cpp", CODE)])),
            ("Zoë O'Neil_11_assignsubmission_onlinetext/onlinetext.html", b"<p>"),
            ("Li_Wei_12_assignsubmission_file_/src/a.cpp", CODE),
            ("Sam Roe_13_assignsubmission_file_a_1_2_b.cpp", CODE),
            ("Sam Roe_13_assignsubmission_file_a.h", b""),
            ("Kim Roe_14_assignsubmission_onlinetext_onlinetext.html", b"<p>"),
        ],
        &[
            "11 (Zoë O'Neil): src/a.cpp",
            "12 (Li_Wei): src/a.cpp",
            "13 (Sam Roe): src/a.h and src/a_1_2_b.cpp",
            "14 (Kim Roe): empty: it holds no C++ source, only onlinetext_onlinetext.html",
        ],
    );
}

#[test]
fn gradescope_gives_each_submitter_a_row_under_their_student_id() {
    let metadata = "---
submission_501:
  :submitters:
  - {':name': Ana Roe, ':sid': '007', ':email': a@example.com}
  - :name: Bo Roe
    :sid: 8
  :score: 0.0
...
submission_502:
  :submitters:
  - :name: Cy Roe
    :sid:
submission_503:
  :submitters:
  - :name: Di Roe
    :sid: '9'
";
    check(
        &[
            ("assignment_9_export/submission_metadata.yml", metadata.as_bytes()),
            ("assignment_9_export/submission_501/src/a.cpp", CODE),
            ("assignment_9_export/submission_502/a.cpp", CODE),
            ("assignment_9_export/submission_504/a.cpp", CODE),
        ],
        &[
            "007 (Ana Roe): src/a.cpp",
            "502 (Cy Roe): src/a.cpp",
            "8 (Bo Roe): src/a.cpp",
            "9 (Di Roe): empty: it holds no files",
            "submission_504: src/a.cpp",
        ],
    );
}

#[test]
fn damage_inside_the_download_flags_only_its_owner() {
    let mut download = zip(&[("ana/src/a.cpp", OTHER_CODE), ("bo/src/a.cpp", CODE)]);
    download[50] ^= 1;
    let lines = describe(&folder(&[("all.zip", &download)]).path().join("all.zip"));
    assert!(lines[0].starts_with("ana: damaged: "), "{lines:?}");
    assert_eq!(lines[1], "bo: src/a.cpp");
}

#[test]
fn a_class_of_one_is_not_taken_for_a_wrapper_and_the_output_is_no_student() {
    assert_eq!(describe(folder(&[("ana/lab/src/a.cpp", CODE)]).path()), ["ana: src/a.cpp"]);
    assert_eq!(describe(folder(&[("ana/a.cpp", CODE), ("out/x", b"")]).path()), ["ana: src/a.cpp"]);
}

#[test]
fn what_is_not_a_class_is_refused() {
    let refusal = |tree, name| {
        Download::read(
            &folder(tree).path().join(name),
            Path::new("out"),
            &grader::Layout::default(),
            None,
        )
        .unwrap_err()
        .cause
    };
    assert!(refusal(&[("src/a.cpp", CODE)], "").ends_with("is one submission, not a class"));
    assert!(refusal(&[("notes.txt", b"")], "").ends_with("holds no uploads"));
    assert!(refusal(&[("all.zip", b"PK")], "all.zip").starts_with("cannot read"));
}

#[test]
fn shards_count_from_one_and_take_each_upload_once() {
    let part =
        |text: &str| Vec::from_iter(text.parse::<Shard>().unwrap().of(&[1, 2, 3, 4]).copied());
    assert_eq!(
        [part("1/3"), part("2/3"), part("3/3"), part("9/9")],
        [vec![1, 4], vec![2], vec![3], vec![]]
    );
    assert!(["0/3", "4/3", "1/0", "2"].iter().all(|text| text.parse::<Shard>().is_err()));
}
