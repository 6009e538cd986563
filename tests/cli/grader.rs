//! What holds for every lab, shown on one that builds in a moment.

use std::fs;
use std::io::{BufRead, BufReader};
use std::ops::Deref;
use std::process::{Command, Stdio};

use crate::folder::Folder;
use crate::harness::{Finished, Run, course};

const RIGHT: &str = "const char *greeting() { return \"hello\"; }\n";
const WRONG: &str = "const char *greeting() { return \"\\x1b[2J<&\"; }\n";

/// A course folder with a cache of its own, and a submission.
struct Desk(Folder);

impl Deref for Desk {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

impl Desk {
    /// The lab precompiles `<cstring>`, along with a variable that the header itself lacks.
    fn new() -> Self {
        let desk = Self(Folder::with(&[("tests/cli/data/greeting-lab", "labs/greeting")]));
        desk.write("labs/greeting/warm.h", "#include <cstring>\nextern float Warm;\n");
        desk.edit_lab(
            "programs:",
            "precompile: [{ headers: [cstring], warm_up: [warm.h] }], programs:",
        );
        desk
    }

    fn edit_lab(&self, from: &str, to: &str) {
        self.edit("labs/greeting/lab.yaml", from, to);
    }

    fn command(&self) -> Command {
        let mut command = course(["test", "greeting", "mine", "--course", "."]);
        command.current_dir(self.top()).env("COURSE_CACHE", self.path("cache"));
        command
    }

    fn submit(&self, source: &str) -> Finished {
        self.write("mine/src/a.cpp", source);
        self.command().run()
    }
}

#[test]
fn a_file_that_lacks_an_include_does_not_pass_through_a_precompiled_header() {
    let desk = Desk::new();
    let needs_it = format!("auto Length = std::strlen(\"a\");\n{RIGHT}");
    desk.submit(&format!("#include <cstring>\n{needs_it}")).exits(0);
    for source in [needs_it.clone(), format!("{needs_it}#include <cstring>\n")] {
        desk.submit(&source).exits(1).prints("undeclared identifier 'std'");
    }
}

#[test]
fn a_file_that_compiles_alone_does_not_fail_through_a_precompiled_header() {
    let finished = Desk::new().submit(&format!("#include <cstring>\nint Warm;\n{RIGHT}"));
    finished.exits(0).tells("confirming that with a full compile");
}

#[test]
fn a_macro_or_a_conditional_above_the_include_does_not_cost_the_precompiled_header() {
    let desk = Desk::new();
    for opening in [
        "#define DEBUG_TYPE \"a\"\n#include <cstring>",
        "#ifndef _GLIBCXX_ASSERTIONS\n#define _GLIBCXX_ASSERTIONS\n#endif\n#include <cstring>",
        "#if __has_include(<cstring>)\n#include <cstring>\n#else\n#error\n#endif",
        "#include <cstddef>\n#ifdef __GLIBCXX__\n#define TWO \\\n2\n#endif\n#include <cstring>",
        "#pragma GCC diagnostic ignored \"-Wunused\"\n#include <cstring>",
    ] {
        desk.submit(&format!("{opening}\nint Warm;\n{RIGHT}")).exits(0).tells("confirming");
    }
}

#[test]
fn whatever_stands_around_the_include_the_report_is_that_of_a_plain_compile() {
    const LINES: [&str; 12] = [
        "#ifdef _STRING_H\n#define SAW_IT\n#endif",
        "#ifndef _STRING_H\nconstexpr int First = 1;\n#define FIRST First\n#endif",
        "#undef _GNU_SOURCE",
        "#define strchrnul renamed",
        "#define strlen 1",
        "#define __need_size_t",
        "#pragma pack(1)",
        "#include <cstddef>",
        "#include <termios.h>",
        "int Code;",
        "auto Leans = sizeof(strlen(\"\"));",
        "#define _STRING_H",
    ];
    const INCLUDES: [&str; 3] = [
        "#include <cstring>",
        "#if 1\n#include <cstring>\n#endif",
        "#ifdef _STRING_H\n#include <cstring>\n#endif",
    ];
    const WITNESS: &str = "#ifndef FIRST\n#define FIRST 0\n#endif\n\
        #ifdef SAW_IT\nconstexpr int Saw = 2;\n#else\nconstexpr int Saw = 0;\n#endif\n\
        const char *greeting() { return std::strchr(\"1234567890123456\", '1') \
        + FIRST + Saw + alignof(__locale_struct) + 4 * !strchrnul(\"\", 0); }\n";
    let (quick, plain) = (Desk::new(), Desk::new());
    plain.edit_lab("precompile: [{ headers: [cstring], warm_up: [warm.h] }], ", "");
    let mut dice = support::dice::Dice::new("openings", 1);
    for line in LINES {
        let mut lines = [line, dice.pick(&LINES), dice.pick(&INCLUDES)];
        dice.shuffle(&mut lines[1..]);
        let source = format!("{}\n{WITNESS}", lines.join("\n"));
        let expected = plain.submit(&source).stdout;
        // The second may rest on what the first has proved.
        for edit in ["", "int Later;"] {
            assert_eq!(quick.submit(&format!("{source}{edit}")).stdout, expected, "{source}");
        }
    }
}

#[test]
fn a_warm_up_that_does_not_link_is_warned_of_and_costs_no_point() {
    let desk = Desk::new();
    desk.write("labs/greeting/warm.h", "void nowhere();\ninline void warm() { nowhere(); }");
    desk.submit(&format!("#include <cstring>\n{RIGHT}")).exits(0).tells("nowhere");
}

#[test]
fn the_first_failure_is_told_early_and_what_failed_last_time_runs_first() {
    let desk = Desk::new();
    let test = |number| {
        let word = if number == 7 || number == 30 { "howdy" } else { "hello" };
        format!(
            "  - {{ name: t{number}, requirements: [R1], \
             cases: [{{ run: greet {number}, expect: {{ stdout: [{word}] }} }}] }}\n"
        )
    };
    desk.edit_lab("tests:\n", &format!("tests:\n{}", String::from_iter((1..=32).map(test))));
    desk.write("mine/src/a.cpp", RIGHT);
    let run = |flags: &[&str]| desk.command().args(["--jobs", "1"]).args(flags).run().exits(1);
    let first = run(&[]).tells("first failure so far: t7 fails (t7/1/plain)");
    assert_eq!(first.stderr.matches("first failure").count(), 1);

    desk.edit_lab("greet 7, expect: { stdout: [howdy]", "greet 7, expect: { stdout: [hello]");
    run(&[]).tells("t30 fails");
    desk.edit_lab("greet 7, expect: { stdout: [hello]", "greet 7, expect: { stdout: [howdy]");
    assert_eq!(run(&[]).tells("t30 fails").stdout, first.stdout);
    assert_eq!(run(&["--format", "json"]).stderr, "");
}

#[test]
fn code_above_the_include_is_proved_again_when_it_changes() {
    let desk = Desk::new();
    let source =
        |above: &str, below: &str| format!("{above}\n#include <cstring>\n{below}\n{RIGHT}");
    desk.submit(&source("int A;", "")).exits(0);
    desk.submit(&source("int A;", "int Warm;")).exits(0).tells("confirming");
    desk.submit(&source("int A = strlen(\"a\");", "")).exits(1).prints("undeclared");
}

#[test]
fn an_edited_header_is_noticed_even_at_the_same_size_and_time() {
    let desk = Desk::new();
    let source = "#include \"sub/word.inc\"\nconst char *greeting() { return WORD; }\n";
    for (word, exit) in [("\"hello\" ", 0), ("\"hello!\"", 1)] {
        desk.write("mine/src/sub/word.inc", format!("#define WORD {word}"));
        let header = fs::File::open(desk.path("mine/src/sub/word.inc")).unwrap();
        header.set_modified(std::time::UNIX_EPOCH).unwrap();
        desk.submit(source).exits(exit);
    }
}

#[test]
fn runs_that_share_a_cold_or_a_damaged_cache_all_pass() {
    let desk = Desk::new();
    desk.write("mine/src/a.cpp", format!("#include <cstring>\n{RIGHT}"));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| desk.command().run().exits(0));
        }
    });
    for entry in fs::read_dir(desk.path("cache/entries")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none() {
            fs::write(path, "cut short").unwrap();
        }
    }
    desk.command().run().exits(0);
}

#[test]
fn a_file_saved_as_utf16_with_litter_beside_it_passes() {
    let desk = Desk::new();
    let text = format!("\u{feff}{}", RIGHT.replace('\n', "\r\n"));
    desk.write(
        "mine/src/My Greeting.CPP",
        text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    for litter in ["._a.cpp", "a.cpp~", "__MACOSX/a.cpp", "a.o"] {
        desk.write(&format!("mine/src/{litter}"), WRONG);
    }
    desk.command().run().exits(0);
}

#[test]
fn a_backup_copy_fails_the_link_and_names_both_files() {
    let desk = Desk::new();
    desk.write("mine/src/a copy.cpp", RIGHT);
    desk.submit(RIGHT).exits(1).prints("duplicate symbol").prints("a copy.cpp");
}

#[test]
fn every_format_tells_the_same_result_and_keeps_output_as_text() {
    let desk = Desk::new();
    desk.edit_lab("run: greet,", "run: greet aloud,");
    let text = desk.submit(WRONG).exits(1).prints("+ \\u{1b}[2J<&").prints("0/10");
    let format = |name| desk.command().args(["--format", name]).run().exits(1);

    let json = format("json").json();
    assert_eq!((&json["score"], &json["tests"][0]["status"]), (&0.into(), &"failed".into()));
    let junit = format("junit").prints("failures=\"1\"").prints("[2J&lt;&amp;");
    let gradescope = format("gradescope").json();
    assert_eq!(
        (&gradescope["score"], &gradescope["tests"][1]["status"]),
        (&0.into(), &"failed".into())
    );
    assert!(!text.stdout.contains('\x1b') && !junit.stdout.contains('\x1b'));
}

#[test]
fn a_mistake_in_lab_yaml_is_reported_with_its_line() {
    let mistakes = [
        ("requirements: [R1]", "requirements: [R11]", "lab.yaml:13: there is no requirement `R11`"),
        ("points: 10", "points: ten", "lab.yaml:8:"),
        ("expect:", "expected:", "lab.yaml:15:"),
        ("version: 1", "version: 2", "format version 2"),
    ];
    for (from, to, message) in mistakes {
        let desk = Desk::new();
        desk.edit_lab(from, to);
        desk.submit(RIGHT).exits(2).tells(message);
    }
}

#[test]
fn a_harness_that_does_not_build_is_our_failure() {
    let desk = Desk::new();
    desk.write("labs/greeting/harness/Main.cpp", "nonsense");
    desk.submit(RIGHT).exits(3).tells("not the student's");
}

#[test]
fn verify_names_a_mutant_that_survives_and_a_test_that_catches_nothing() {
    let desk = Desk::new();
    let patch = "Requirement: R1\nMistake: Misspells it.\n\n--- a/src/Greeting.cpp\n+++ b/src/Greeting.cpp\n@@ -1 +1 @@\n";
    desk.write(
        "labs/greeting/mutants/typo.patch",
        format!("{patch}-{RIGHT}+{}", RIGHT.replace("hello", "hallo")),
    );
    let mut verify = course(["lab", "verify", "greeting", "--course"]);
    let finished = verify.arg(desk.top()).run().exits(1);
    finished.prints("no test of R1 catches typo").prints("no mutant is caught by length");
}

#[test]
fn watch_tests_again_after_a_save() {
    let desk = Desk::new();
    desk.write("mine/src/a.cpp", WRONG);
    let mut watching =
        desk.command().arg("--watch").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(watching.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut scores = lines.filter(|line| line.starts_with("Score"));
    let before = scores.next();
    desk.write("mine/src/a.cpp", RIGHT);
    let after = scores.next();
    watching.kill().and_then(|()| watching.wait()).unwrap();
    assert!(before.unwrap().contains(" 0/10") && after.unwrap().contains("10/10"));
}

#[test]
fn a_lab_whose_harness_has_no_entry_is_refused_and_is_nobodys_zero() {
    for (from, to) in [("extern \"C\" ", ""), ("[[gnu::visibility(\"default\")]] ", "")] {
        let desk = Desk::new();
        desk.edit("labs/greeting/harness/Main.cpp", from, to);
        desk.submit(RIGHT).exits(2).tells("exports no function");
        fs::remove_dir_all(desk.path("labs/greeting/harness")).unwrap();
        desk.submit(RIGHT).exits(2).tells("harness/ is missing");
    }
}

#[test]
fn a_header_that_cannot_be_precompiled_is_warned_of_and_costs_no_point() {
    let desk = Desk::new();
    desk.write("labs/greeting/warm.h", "#error ours");
    desk.submit(&format!("#include <cstring>\n{RIGHT}"))
        .exits(0)
        .tells("cannot precompile cstring");
}

#[test]
fn a_binary_input_arrives_as_it_is_and_a_text_as_a_clean_one() {
    let counts = "#include <cstdio>\nconst char *greeting() { FILE *F = fopen(\"in\", \"rb\");
        for (int C; (C = fgetc(F)) != EOF;) printf(\"%02x\", C); return \"\"; }";
    let inputs: [(&[u8], _); 4] = [
        (b"BC\xc0\xde\r\n", "4243c0de0d0a"),
        (b"\0\r\n", "000d0a"),
        (b"\xff\xfe\0\0", "fffe0000"),
        (b"\xef\xbb\xbfa\r\n", "610a"),
    ];
    let desk = Desk::new();
    desk.edit_lab("run: greet,", "run: greet in,");
    for (bytes, seen) in inputs {
        desk.write("labs/greeting/inputs/in", bytes);
        desk.submit(counts).prints(&format!("+ {seen}\n"));
    }
}

#[test]
fn junit_holds_only_characters_that_xml_allows() {
    let desk = Desk::new();
    let bytes = "\u{1}\u{b}\u{7f}\u{85}\u{fffe}\u{ffff}]]>".bytes();
    let escaped: String = bytes.map(|byte| format!("\\{byte:03o}")).collect();
    desk.edit_lab("run: greet,", "run: greet aloud,");
    for source in
        [format!("const char *greeting() {{ return \"{escaped}\"; }}"), "#error \u{fffe}".into()]
    {
        desk.write("mine/src/a.cpp", source);
        let xml =
            desk.command().args(["--format", "junit"]).run().exits(1).prints("<failure").stdout;
        let is_allowed = |c| matches!(c, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
        assert!(xml.chars().all(is_allowed) && !xml.contains("]]>"), "{xml}");
    }
}
