//! Finding the submission in one upload.

use std::io::Cursor;
use std::os::unix::fs::symlink;

use class::intake::{self, Intake, Refusal};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tar::EntryType;

use crate::fixtures::{CODE, OTHER_CODE, Tree, folder, gzip, lab, tar, tar_header, zip};

fn read(tree: Tree<'_>) -> Result<Intake, Refusal> {
    intake::read(folder(tree).path(), &lab())
}

/// The same tree must give the same files as a folder, as a zip and as a tarball.
#[track_caller]
fn gives(tree: Tree<'_>, expected: &[&str]) -> Intake {
    for (name, archive) in
        [("a.zip", zip(tree)), ("a.tar", tar(tree)), ("a.TAR.GZ", gzip(&tar(tree)))]
    {
        let submission = read(&[(name, &archive)]).unwrap().submission;
        assert_eq!(Vec::from_iter(submission.files().keys()), expected, "in {name}");
    }
    let intake = read(tree).unwrap();
    assert_eq!(Vec::from_iter(intake.submission.files().keys()), expected);
    intake
}

#[track_caller]
fn flag(tree: Tree<'_>) -> String {
    match read(tree) {
        Err(Refusal::Flagged(flag)) => flag.to_string(),
        other => panic!("not flagged: {other:?}"),
    }
}

#[test]
fn wrapper_folders_and_macos_litter_do_not_fail_an_upload() {
    let tree: Tree<'_> = &[
        ("Lab 7 (final)/lab/src/a.cpp", CODE),
        ("Lab 7 (final)/lab/src/._a.cpp", b"\0\x05\x16\x07"),
        ("Lab 7 (final)/.DS_Store", b"\0"),
        ("__MACOSX/Lab 7 (final)/lab/src/a.cpp", b"\0\x05\x16\x07"),
    ];
    assert_eq!(gives(tree, &["src/a.cpp"]).notes, [""; 0]);
}

#[test]
fn loose_files_are_taken_for_src() {
    gives(&[("a.cpp", CODE), ("a.h", b"")], &["src/a.cpp", "src/a.h"]);
    gives(
        &[("mine/a.cc", CODE), ("mine/deep/b.h", b""), ("report.txt", b"")],
        &["src/a.cc", "src/deep/b.h"],
    );
}

#[test]
fn of_a_whole_working_copy_only_the_students_own_code_is_taken() {
    let old_pack = zip(&[("src/a.cpp", OTHER_CODE)]);
    let tree: Tree<'_> = &[
        ("src/a.cpp", CODE),
        ("src/a.o", b"\x7fELF\0"),
        ("include/mine.h", b""),
        ("include/lab/Twice.h", b"#error a student's copy"),
        ("build/_deps/fmt/src/format.cc", OTHER_CODE),
        ("build/program", &vec![0; 2 << 20]),
        ("out/CMakeCache.txt", b""),
        ("out/generated/src/b.cpp", OTHER_CODE),
        (".git/src/old.cpp", OTHER_CODE),
        ("tools/driver.cpp", OTHER_CODE),
        ("double.zip", &old_pack),
    ];
    assert_eq!(
        gives(tree, &["include/mine.h", "src/a.cpp"]).notes,
        [
            "double.zip was not opened, because src/ is beside it",
            "only src/ is built, which leaves out tools/driver.cpp"
        ]
    );
}

#[test]
fn archives_may_nest_and_be_misnamed() {
    gives(&[("inner.zip", &gzip(&tar(&[("./src/a.cpp", CODE)])))], &["src/a.cpp"]);
}

#[test]
fn tarballs_in_bzip2_and_xz_are_read_too() {
    gives(&[("a.tar.bz2", include_bytes!("a.tar.bz2"))], &["src/a.cpp"]);
    gives(&[("a.tar.xz", include_bytes!("a.tar.xz"))], &["src/a.cpp"]);
}

#[test]
fn windows_paths_and_macos_accents_read_like_plain_ones() {
    let archive = zip(&[("lab\\src\\e\u{301}.cpp", b"\xef\xbb\xbfint a;\r\n")]);
    let submission = read(&[("a.zip", &archive)]).unwrap().submission;
    assert_eq!(submission.files()["src/é.cpp"], b"int a;\n");
}

#[test]
fn what_pack_makes_reads_back_as_the_same_submission() {
    let submission = read(&[("src/x/a.cpp", CODE), ("include/b.h", b"int b;")]).unwrap().submission;
    let packed = support::file::zip(submission.files().clone().inside("double")).unwrap();
    assert_eq!(read(&[("a.zip", &packed)]).unwrap().submission, submission);
}

#[test]
fn an_upload_with_no_code_is_flagged_with_what_it_has() {
    assert_eq!(flag(&[]), "empty: it holds no files");
    assert_eq!(flag(&[("a.zip", b"")]), "empty: a.zip has no bytes in it");
    assert_eq!(flag(&[("src/a.cpp", b"\n")]), "empty: there is no code in src/a.cpp");
    assert_eq!(
        flag(&[("a.zip", &zip(&[("essay.pdf", b"%PDF")]))]),
        "empty: it holds no C++ source, only a.zip/essay.pdf"
    );
}

#[test]
fn a_damaged_archive_is_flagged_even_if_its_sources_could_be_read() {
    let tree: Tree<'_> = &[("src/a.cpp", CODE), ("src/b.cpp", &[b' '; 2000])];
    let (whole, tarball) = (zip(tree), gzip(&tar(tree)));
    let mut flipped = whole.clone();
    flipped[200] ^= 1;
    for (name, content) in [
        ("a.zip", &whole[..whole.len() - 30]),
        ("a.zip", &flipped),
        ("a.zip", b"<html>Please log in</html>"),
        ("a.tgz", &tarball[..tarball.len() - 4]),
        ("a.tar", &tar(tree)[..2000]),
    ] {
        let flag = flag(&[(name, content)]);
        assert!(flag.starts_with(&format!("damaged: {name} cannot be unpacked")), "{flag}");
    }
}

#[test]
fn a_foreign_archive_is_flagged_by_name() {
    assert!(flag(&[("a.rar", b"Rar!")]).starts_with("refused: a.rar is not a zip"));
}

#[test]
fn two_versions_are_never_chosen_between() {
    assert_eq!(
        flag(&[("v1/src/a.cpp", OTHER_CODE), ("v2/src/a.cpp", CODE)]),
        "ambiguous: v1/src and v2/src hold different code"
    );
    assert_eq!(
        flag(&[("a.zip", &zip(&[("src/a.cpp", OTHER_CODE)])), ("fixed.cpp", CODE)]),
        "ambiguous: fixed.cpp was handed in beside a.zip/src, and is not in it"
    );
    assert_eq!(
        flag(&[("a.tar", &tar(&[("src/a.cpp", OTHER_CODE), ("src/a.cpp", CODE)]))]),
        "ambiguous: two different files are named a.tar/src/a.cpp"
    );
}

#[test]
fn two_copies_of_one_version_are_not_ambiguous() {
    gives(
        &[("lab/src/a.cpp", CODE), ("lab copy/src/a.cpp", CODE), ("a.cpp", CODE)],
        &["src/a.cpp"],
    );
}

#[test]
fn loose_sources_of_one_name_are_left_for_the_build_to_settle() {
    let intake =
        gives(&[("a.cpp", CODE), ("old/a.cpp", OTHER_CODE)], &["src/a.cpp", "src/old/a.cpp"]);
    assert_eq!(intake.doubt.unwrap().reason, "a.cpp and old/a.cpp may be two versions of one file");
}

#[test]
fn no_entry_escapes_its_folder() {
    for name in ["../a.cpp", "src/../../a.txt", "/tmp/a.cpp", "..\\a.cpp", ".git/../../a"] {
        let tree: Tree<'_> = &[("src/a.cpp", CODE), (name, CODE)];
        for archive in [zip(tree), tar(tree)] {
            assert!(
                flag(&[("a.zip", &archive)]).ends_with("leads outside the upload's folder"),
                "{name}"
            );
        }
    }
}

#[test]
fn a_link_to_code_is_flagged_and_no_link_is_followed() {
    let outside = folder(&[("src/solution.cpp", CODE)]);
    let target = outside.path().join("src/solution.cpp");
    let mut zipped = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zipped
        .add_symlink("src/a.cpp", target.display(), zip::write::SimpleFileOptions::default())
        .unwrap();
    let linked = |kind| tar_header("src/a.cpp", kind, 0).as_bytes().to_vec();
    for archive in
        [zipped.finish().unwrap().into_inner(), linked(EntryType::Symlink), linked(EntryType::Link)]
    {
        assert_eq!(flag(&[("a.zip", &archive)]), "refused: a.zip/src/a.cpp is a link, not a file");
    }

    let upload = folder(&[("src/a.cpp", CODE)]);
    symlink(outside.path(), upload.path().join("src/more")).unwrap();
    let intake = intake::read(upload.path(), &lab()).unwrap();
    assert_eq!(Vec::from_iter(intake.submission.sources()), ["src/a.cpp"]);
    assert_eq!(intake.notes, ["the link src/more was not followed"]);
}

#[test]
fn a_name_that_no_folder_could_hold_is_the_uploads_fault() {
    let long = format!("src/{}.cpp", "a".repeat(300));
    assert!(flag(&[("a.zip", &zip(&[(&long, CODE)]))]).ends_with("is too long"));
    let both = zip(&[("src/a", b""), ("src/a/b.cpp", CODE)]);
    assert_eq!(flag(&[("a.zip", &both)]), "damaged: src/a is both a file and a folder");
}

#[test]
fn an_archive_past_a_limit_is_refused_on_its_headers_alone() {
    let claims = |name, size| tar_header(name, EntryType::Regular, size).as_bytes().to_vec();
    assert!(flag(&[("a.tar", &claims("video.mp4", 1 << 40))]).ends_with("limit of 256 MiB"));
    assert!(flag(&[("a.tar", &claims("a.cpp", 9 << 20))]).ends_with("limit of 8 MiB"));
    assert!(flag(&[("a.tar", &claims("b.zip", 65 << 20))]).ends_with("limit of 64 MiB"));

    let names: Vec<_> = (0..5000).map(|number| number.to_string()).collect();
    let crowd: Vec<_> = names.iter().map(|name| (name.as_str(), &b""[..])).collect();
    for archive in [zip(&crowd), tar(&crowd)] {
        assert!(flag(&[("a.zip", &archive)]).ends_with("limit of 5000 files"));
    }

    let onion = (0..4).fold(CODE.to_vec(), |inner, _| zip(&[("a.zip", &inner)]));
    assert!(flag(&[("a.zip", &onion)]).ends_with("lies inside 3 archives"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_the_names_a_submission_stays_inside_src_and_include(
        names in prop::collection::btree_set(r"(src|include|build|/|/|\\|\.|\.\.|a|é|\.cpp|\.h|\.zip){1,8}", 1..5),
    ) {
        let tree: Vec<_> = names.iter().map(|name| (name.as_str(), CODE)).collect();
        match read(&[("a.tar", &tar(&tree))]) {
            Ok(Intake { submission, .. }) => for path in submission.files().keys() {
                prop_assert!(path.starts_with("src/") || path.starts_with("include/"));
                prop_assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)));
            },
            Err(refusal) => prop_assert!(matches!(refusal, Refusal::Flagged(_))),
        }
    }

    #[test]
    fn a_changed_byte_in_an_archive_never_changes_the_code(place in any::<Index>(), byte in any::<u8>()) {
        let tree: Tree<'_> = &[("src/a.cpp", CODE)];
        for mut archive in [zip(tree), gzip(&tar(tree))] {
            *place.get_mut(&mut archive) = byte;
            match read(&[("a.zip", &archive)]) {
                Ok(intake) => prop_assert!(intake.submission.files().values().eq([CODE])),
                Err(refusal) => prop_assert!(matches!(refusal, Refusal::Flagged(_))),
            }
        }
    }
}
