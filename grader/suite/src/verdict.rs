//! Reads how a test went from what its runner printed.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use support::text::clip;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    Skipped,
    Failed(Failure),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The same for tests that fail in the same way.
    pub symptom: String,
    /// The RUN line, or the place of the assertion.
    pub action: String,
    pub expected: String,
    pub actual: String,
    /// Whether a sanitizer's report ends what the test said.
    pub is_reported: bool,
}

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {$(
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("it is valid"));
    )*};
}

patterns! {
    RUN_PLACE = r"RUN: at line (\d+)";
    CHECK = r"(?m)^(\S+:\d+):\d+: error: [\w-]+: (.*)\n(.*)";
    COMPLAINT = r"(?m)^(?:\S*/)?((?:opt|llc|lli|clang|LLVM ERROR)\b[^:\n]*: .*)";
    CRASH = r"Stack dump:|PLEASE submit a bug|exit status: -\d|Segmentation fault|Exception: |Subprocess aborted";
    PASSES = r#"passes=["']?([^\s"']+)"#;
    ASSERTION = r"(?ms)^(\S+:\d+): Failure\n(.*?)^(?:\[|\S+:\d+: Failure)";
    GTEST_CASE = r"\[ RUN      \] ([^.\s]+)\.";
    CTEST_PATTERN = r"\*Failed +(\w+ regular expression .*) Regex=\[(.*)";
    CTEST_LINE = r"(?m)^\d+: (.*)";
}

impl Verdict {
    /// The last line of a job's report.
    pub fn of_report(report: &[u8]) -> Option<Self> {
        serde_json::from_slice(report.trim_ascii_end().rsplit(|byte| *byte == b'\n').next()?).ok()
    }

    pub(crate) fn note_sanitizer(&mut self) {
        let failure = if let Self::Failed(it) = self { it.clone() } else { Failure::default() };
        *self = Self::Failed(Failure { is_reported: true, actual: String::new(), ..failure });
    }
}

fn failed(symptom: impl Into<String>, action: &str, expected: &str, actual: &str) -> Verdict {
    let [action, expected, actual] = [action, expected, actual].map(|it| clip(it.trim()));
    Verdict::Failed(Failure {
        symptom: clip(&symptom.into()),
        action,
        expected,
        actual,
        is_reported: false,
    })
}

/// With what the test's own commands printed. `script` is the test's file.
pub fn of_lit(code: &str, output: &str, script: &str) -> (Verdict, String) {
    let (run, said) = (run_line(output, script), commands_output(output));
    let check = CHECK.captures(&said);
    let line = check.as_ref().map(|it| format!("{} ({})", it[3].trim(), &it[1]));
    let expected = line.as_deref().unwrap_or("exit status 0");
    let status = output.lines().find_map(|line| line.strip_prefix("Exit Code: ")).unwrap_or("?");
    let tool = run.split_whitespace().nth(1).unwrap_or("the test");
    // A line that only runs FileCheck is about what an earlier one made.
    let passes = PASSES.captures(if tool == "FileCheck" { script } else { &run });
    let subject = passes.and_then(|it| it.get(1)).map_or(tool, |it| it.as_str());
    let fail = |symptom: String, actual: &str| failed(symptom, &run, expected, actual);
    let verdict = match (code, COMPLAINT.captures(&said), &check) {
        ("PASS" | "XFAIL" | "FLAKYPASS", ..) => Verdict::Passed,
        ("UNSUPPORTED" | "SKIPPED", ..) => Verdict::Skipped,
        ("XPASS", ..) => failed("a test that is meant to fail passes", &run, "XFAIL", code),
        ("FAIL", ..) if CRASH.is_match(output) => {
            fail(format!("`{subject}` crashes"), "it crashed")
        }
        ("FAIL", Some(it), _) if !it[1].contains("warning") => fail(it[1].to_owned(), &it[1]),
        ("FAIL", ..) if said.contains("FileCheck error: '<stdin>' is empty") => {
            failed(format!("`{subject}` prints nothing"), &run, "output for FileCheck", "no output")
        }
        ("FAIL", _, Some(it)) => fail(format!("the output of `{subject}` fails a CHECK"), &it[2]),
        ("FAIL", ..) => {
            fail(format!("`{subject}` has the wrong exit status"), &format!("exit status {status}"))
        }
        _ => failed("lit cannot run the test", &run, "PASS", code),
    };
    let rest = check.and_then(|it| said.split_once(&it[0])).map(|(before, after)| {
        format!("{before}{}", after.lines().skip(2).map(|it| format!("{it}\n")).collect::<String>())
    });
    (verdict, rest.unwrap_or(said))
}

/// The last one that was run, as it is written, with its continuations.
fn run_line(output: &str, script: &str) -> String {
    let number = RUN_PLACE.captures_iter(output).last().and_then(|it| it[1].parse::<usize>().ok());
    let mut command = "RUN:".to_owned();
    for part in script
        .lines()
        .skip(number.unwrap_or(1).saturating_sub(1))
        .filter_map(|it| it.split_once("RUN:"))
    {
        command = format!("{command} {}", part.1.trim_end().trim_end_matches('\\').trim());
        if !part.1.trim_end().ends_with('\\') {
            break;
        }
    }
    command
}

/// What the last RUN line's commands printed, without lit's frames or FileCheck's copy of its input.
fn commands_output(output: &str) -> String {
    let last = output.rsplit_once("RUN: at line").map_or(output, |(_, rest)| rest);
    // Only lit's own shell marks it so.
    let is_framed = last.contains("\n# executed command");
    let own = |line: &'_ str| match is_framed {
        true => line.strip_prefix("# | ").map(str::to_owned),
        false => (!line.starts_with("+ ") && line != "--").then(|| line.to_owned()),
    };
    let lines =
        last.lines().skip(1).filter_map(own).take_while(|it| !it.starts_with("Input file: "));
    let lines = lines.filter(|it| !it.is_empty() && !it.starts_with("FileCheck command line"));
    lines.take_while(|it| !it.starts_with("PLEASE submit")).map(|it| it + "\n").collect()
}

/// A test passes only if gtest says so, since code that calls `exit(0)` would otherwise pass them all.
pub fn of_gtest(has_succeeded: bool, output: &str) -> (Verdict, String) {
    let suite = GTEST_CASE.captures(output).map_or("gtest".into(), |it| it[1].to_owned());
    let verdict = match ASSERTION.captures(output) {
        Some(it) => {
            let (expected, actual) = it[2].split_once('\n').unwrap_or((&it[2], ""));
            let actual = actual.split_whitespace().collect::<Vec<_>>().join(" ");
            failed(
                format!("an assertion of {suite} fails"),
                &format!("RUN: {}", &it[1]),
                expected,
                &actual,
            )
        }
        None if has_succeeded && output.contains("[       OK ]") => Verdict::Passed,
        None if has_succeeded && output.contains("[  PASSED  ]") => Verdict::Skipped,
        None => failed(
            "the program ends before its test does",
            &format!("RUN: {suite}"),
            "OK",
            "no result",
        ),
    };
    let own = output.lines().filter(|it| !it.starts_with('[') && !it.is_empty());
    let own = own
        .filter(|it| !["Running main()", "Note: Google"].iter().any(|start| it.starts_with(start)));
    let is_told = ASSERTION.is_match(output);
    (verdict, own.filter(|_| !is_told).map(|it| format!("{it}\n")).collect())
}

pub fn of_ctest(has_succeeded: bool, output: &str, is_gtest: bool) -> (Verdict, String) {
    let own = CTEST_LINE.captures_iter(output).map(|it| format!("{}\n", &it[1]));
    let (command, said): (Vec<_>, Vec<_>) = own.partition(|it| it.starts_with("Test command: "));
    let is_ctests = |it: &String| {
        ["Working Directory: ", "Test timeout "].iter().any(|start| it.starts_with(start))
    };
    let said: String = said.into_iter().filter(|it| !is_ctests(it)).collect();
    let run = command.concat().replace("Test command", "RUN");
    let result =
        output.lines().find(|it| it.contains("1/1 Test")).and_then(|it| it.rsplit("...").next());
    let result = result.unwrap_or("it is not there").trim_matches(['.', '*', ' ']);
    let result = result.rsplit_once("  ").map_or(result, |(it, _seconds)| it.trim());
    let verdict = match result {
        _ if result.contains("Skipped") || result.contains("Disabled") => Verdict::Skipped,
        _ if is_gtest => return of_gtest(has_succeeded, &said),
        _ if has_succeeded => Verdict::Passed,
        _ if CRASH.is_match(result) => failed("the program crashes", &run, "Passed", result),
        _ if let Some(it) = CTEST_PATTERN.captures(output) => {
            failed("the output is wrong", &run, "Passed", &format!("{} {}", &it[1], &it[2]))
        }
        _ => failed("the program has the wrong exit status", &run, "Passed", result),
    };
    (verdict, said)
}
