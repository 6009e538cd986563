//! Puts a failure into words, from what its commands printed. Nothing here decides whether a test passed.

use crate::verdict::Verdict;

/// The symptom of output that would pass, but for `file_check.sh`.
pub const REPEATS_ITS_CHECKS: &str = "the output only repeats the test's CHECK lines";

const RUN_PLACE: &str = "RUN: at line ";

const CRASHES: [&str; 6] = [
    "Stack dump:",
    "PLEASE submit a bug",
    "exit status: -",
    "Segmentation fault",
    "Exception: ",
    "Subprocess aborted",
];

/// With what the test's own commands printed. `script` is the test's file.
pub(super) fn of_lit(code: &str, output: &str, script: &str) -> (Verdict, String) {
    let (run, said) = (run_line(output, script), commands_output(output));
    let verdict = match code {
        "PASS" | "XFAIL" | "FLAKYPASS" => Verdict::Passed,
        "UNSUPPORTED" => Verdict::Skipped,
        "XPASS" => Verdict::failed("a test that is meant to fail passes", &run, "XFAIL", code),
        "FAIL" => {
            let status = output.lines().find_map(|line| line.strip_prefix("Exit Code: "));
            return failure(&run, script, &said, status.unwrap_or("?"), has_crashed(output));
        }
        _ => Verdict::failed("lit cannot run the test", &run, "PASS", code),
    };
    (verdict, said)
}

/// A negative `status` is a signal's number.
pub(super) fn of_command(run: &str, output: &str, status: i32) -> (Verdict, String) {
    let said = without_file_checks_dump(output.lines());
    failure(run, "", &said, &status.to_string(), status < 0 || has_crashed(output))
}

/// `log` is what CTest printed, and `said` what the test did.
pub(super) fn of_ctest(command: &[String], number: usize, log: &str, said: &str) -> Verdict {
    let arguments: String = command.iter().skip(1).map(|word| format!(" {word:?}")).collect();
    let run = format!("RUN: {}{arguments}", command.first().map_or("", String::as_str));
    let line = log.lines().rfind(|line| line.contains(&format!(" #{number}: ")));
    let result = line.and_then(|it| it.rsplit_once("***")).map_or("it is not there", |(_, it)| it);
    let result =
        result.strip_suffix(" sec").and_then(|it| it.rsplit_once(' ')).map_or(result, |(it, _)| it);
    let (symptom, actual) = match result.split_once(" Regex=[") {
        _ if said.contains(REPEATS_ITS_CHECKS) => (REPEATS_ITS_CHECKS, result.into()),
        Some((reason, pattern)) => (
            "the output is wrong",
            format!("{} {pattern}", reason.trim_start_matches("Failed").trim()),
        ),
        None if has_crashed(result) => ("the program crashes", result.into()),
        None if result.starts_with("Timeout") => ("the program runs out of time", result.into()),
        None if result.starts_with("Not Run") => {
            ("the test lacks its program or a fixture", result.into())
        }
        None => ("the program has the wrong exit status", result.into()),
    };
    Verdict::failed(symptom, &run, "Passed", &actual)
}

fn has_crashed(output: &str) -> bool {
    CRASHES.iter().any(|sign| output.contains(sign))
}

/// The verdict, and what it leaves untold of `said`.
fn failure(
    run: &str,
    script: &str,
    said: &str,
    status: &str,
    has_crashed: bool,
) -> (Verdict, String) {
    let mut lines: Vec<_> = said.lines().collect();
    let mut check = None;
    let failed = lines.iter().enumerate().find_map(|(at, it)| Some((at, failed_check(it)?)));
    if let Some((at, (place, message))) = failed {
        // The directive follows, and then a mark below it.
        let directive = lines.drain(at..lines.len().min(at + 3)).nth(1).unwrap_or_default();
        check = Some((format!("{} ({place})", directive.trim()), message));
    }
    let tool = run.split_whitespace().nth(1).unwrap_or("the test");
    // A line that only runs FileCheck is about what an earlier one made.
    let subject = passes(if tool == "FileCheck" { script } else { run }).unwrap_or(tool);
    let expected = check.as_ref().map_or("exit status 0", |(directive, _)| directive);
    let complaint = said.lines().find_map(complaint).filter(|it| !it.contains("warning"));
    let (symptom, expected, actual) = if said.contains(REPEATS_ITS_CHECKS) {
        (REPEATS_ITS_CHECKS.into(), "what the CHECK lines ask for", "a copy of them")
    } else if has_crashed {
        (format!("`{subject}` crashes"), expected, "it crashed")
    } else if let Some(complaint) = complaint {
        (complaint.into(), expected, complaint)
    } else if said.contains("FileCheck error: '<stdin>' is empty") {
        (format!("`{subject}` prints nothing"), "output for FileCheck", "no output")
    } else if let Some((_, message)) = check.as_ref() {
        (format!("the output of `{subject}` fails a CHECK"), expected, *message)
    } else {
        (
            format!("`{subject}` has the wrong exit status"),
            expected,
            &*format!("exit status {status}"),
        )
    };
    let verdict = Verdict::failed(&symptom, run, expected, actual);
    (verdict, lines.iter().map(|line| format!("{line}\n")).collect())
}

/// The file and line, and the message, from `a.ll:3:10: error: CHECK: message`.
fn failed_check(line: &str) -> Option<(&str, &str)> {
    let (place, rest) = line.split_once(": error: ")?;
    let ((place, column), (prefix, message)) = (place.rsplit_once(':')?, rest.split_once(": ")?);
    let is_prefix = prefix.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_prefix && column.parse::<u32>().is_ok()).then_some((place, message))
}

/// What one of LLVM's tools says, without its folder.
fn complaint(line: &str) -> Option<&str> {
    let speaker = line.split_once(": ")?.0;
    let name = support::text::file_name(speaker);
    let tool = name.split(['-', '+']).next()?;
    let is_llvms = ["opt", "llc", "lli", "clang", "LLVM ERROR"].contains(&tool);
    is_llvms.then(|| &line[speaker.len() - name.len()..])
}

fn passes(text: &str) -> Option<&str> {
    let rest = text.split_once("passes=")?.1.trim_start_matches(['"', '\'']);
    rest.split(|c: char| c.is_whitespace() || "\"'".contains(c)).next()
}

/// The last one that was run, as it is written, with its continuations.
fn run_line(output: &str, script: &str) -> String {
    let after = output.rsplit_once(RUN_PLACE).map_or("", |(_, rest)| rest);
    let digits = after.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let lines = script.lines().skip(digits.parse().unwrap_or(1usize).saturating_sub(1));
    let mut command = "RUN:".to_owned();
    for (_, part) in lines.filter_map(|it| it.split_once("RUN:")) {
        command = format!("{command} {}", part.trim_end().trim_end_matches('\\').trim());
        if !part.trim_end().ends_with('\\') {
            break;
        }
    }
    command
}

/// What the last RUN line's commands printed, without lit's frames.
fn commands_output(output: &str) -> String {
    let last = output.rsplit_once(RUN_PLACE).map_or(output, |(_, rest)| rest);
    // Only lit's own shell marks it so.
    let is_framed = last.contains("\n# executed command");
    without_file_checks_dump(last.lines().skip(1).filter_map(|line| match is_framed {
        true => line.strip_prefix("# | "),
        false => Some(line).filter(|it| !it.starts_with("+ ") && *it != "--"),
    }))
}

fn without_file_checks_dump<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines =
        lines.take_while(|it| !it.starts_with("Input file: ") && !it.starts_with("PLEASE submit"));
    let lines = lines.filter(|it| !it.is_empty() && !it.starts_with("FileCheck command line"));
    lines.map(|line| format!("{line}\n")).collect()
}
