use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::{Run, course};

const EAGER: &str = "eager=m1 m2";
const LAZY: &str = "lazy=brook, otter, shale, plum, rowan";

fn drill(arguments: &[&str]) -> Command {
    course(["drill", "jit-compile-set"].iter().chain(arguments))
}

fn seed_2(arguments: &[&str]) -> Command {
    drill(&[&["--seed", "2"], arguments].concat())
}

#[test]
fn without_a_name_the_drills_are_listed() {
    course(["drill"]).run().exits(0).prints("jit-compile-set");
    course(["drill", "jit-compileset"]).run().exits(2).tells("did you mean `jit-compile-set`?");
}

#[test]
fn away_from_a_terminal_the_question_comes_with_the_command_that_answers_it() {
    let asked = drill(&[]).run().exits(0).prints("--answer eager='...' --answer lazy='...'");
    let seed = asked.stdout.lines().next().unwrap().rsplit(' ').next().unwrap();
    assert_eq!(drill(&["--seed", seed]).run(), asked);
    assert!(!asked.stdout.contains("Solution"));
}

#[test]
fn the_exit_code_tells_right_from_wrong_from_unusable() {
    seed_2(&["--answer", EAGER, "--answer", LAZY]).run().exits(0).prints("Score: 20/20");
    seed_2(&["--answer", "eager=m1", "--answer", LAZY]).run().exits(1).prints("entry's module");
    seed_2(&["--answer", EAGER]).run().exits(1).prints("lazy: not answered");
    seed_2(&["--answer", "lazy=brok"]).run().exits(2).tells("did you mean `brook`?");
    seed_2(&["--generator", "99"]).run().exits(2).tells("no generator 99");
    drill(&["--answer", EAGER]).run().exits(2).tells("--seed");
    drill(&["--seed", "-1"]).run().exits(2).tells("not a seed");
}

#[test]
fn answers_saved_on_windows_are_read_from_stdin() {
    let file = "\u{feff}eager: {M1, M2}\r\nlazy: [@brook, @otter, @shale, @plum, @rowan]\r\n";
    seed_2(&["--answers", "-"]).run_with(file).exits(0);
}

#[test]
fn json_has_the_promised_keys_and_no_key_unless_asked() {
    let asked = seed_2(&["--format", "json"]).run().exits(0).json();
    let facts = ["version", "drill", "generator", "seed", "difficulty", "calls", "solution"];
    assert_eq!(
        json!(facts.map(|key| &asked[key])),
        json!([1, "jit-compile-set", 1, 2, "medium", [{"function": "brook", "args": [21]}], null])
    );
    assert!(asked["modules"][1]["ir"].as_str().unwrap().contains("define i64 @wasp(i64 %x)"));
    let marked = seed_2(&["--format=json", "--solution", "--answer", EAGER]).run().exits(1).json();
    assert_eq!(marked["solution"]["lazy"], json!(["brook", "otter", "shale", "plum", "rowan"]));
    assert_eq!((&marked["score"], &marked["max_score"]), (&json!(10), &json!(20)));
}

#[test]
fn lli_run_as_printed_compiles_what_the_key_says() {
    let folder = tempfile::tempdir().unwrap();
    let hard = ["--seed", "3", "--difficulty", "hard"];
    let key = drill(&hard).args(["--solution", "--format=json"]).run().json();
    let emitted = drill(&hard).arg("--emit").arg(folder.path().join("my ir")).run().exits(0);
    let lli = toolchain::Llvm::find().unwrap().tool("lli").unwrap();
    let compiled = |line: &str| {
        let (_, arguments) = line.trim().split_once(' ').unwrap();
        let script = format!("\"$0\" {arguments}");
        let ran = Command::new("sh").arg("-c").arg(script).arg(&lli).run().exits(0);
        let units = ran.stdout.lines().filter(|line| line.starts_with('['));
        let is_drills =
            |word: &&str| !["[", "]", "main"].contains(word) && !word.contains("atexit");
        units.flat_map(str::split_whitespace).filter(is_drills).map(String::from).collect()
    };
    let lines = emitted.stdout.lines().filter(|line| line.contains("-jit-kind"));
    let [eager, lazy]: [Vec<String>; 2] =
        lines.map(compiled).collect::<Vec<_>>().try_into().unwrap();
    let eager_key: BTreeSet<String> =
        serde_json::from_value(key["solution"]["eager"].clone()).unwrap();
    assert_eq!(BTreeSet::from_iter(eager), eager_key);
    assert_eq!(json!(lazy), key["solution"]["lazy"]);
}

#[test]
fn emit_replaces_an_earlier_drill_and_never_a_file_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let emit = || drill(&[]).arg("--emit").arg(folder.path()).run();
    emit().exits(0);
    emit().exits(0);
    fs::write(folder.path().join("m2.ll"), "; mine").unwrap();
    emit().exits(2).tells("m2.ll exists");
    assert_eq!(fs::read_to_string(folder.path().join("m2.ll")).unwrap(), "; mine");
}

#[test]
fn a_class_set_holds_the_variants_from_the_seed_onward() {
    let set = seed_2(&["--count", "5", "--solution", "--format", "json"]).run().exits(0).json();
    assert_eq!(set["variants"].as_array().unwrap().len(), 5);
    assert_eq!(
        set["variants"][4],
        drill(&["--seed=6", "--solution", "--format=json"]).run().json()
    );
}

#[test]
fn a_class_set_stops_when_nobody_is_reading() {
    let mut endless = seed_2(&["--count", "1000000"]).stdout(Stdio::piped()).spawn().unwrap();
    drop(endless.stdout.take());
    assert!(endless.wait().unwrap().success());
}

#[test]
fn a_worksheet_fetches_nothing_and_has_its_key_only_when_asked() {
    let page = seed_2(&["--count", "2", "--format", "html"]).run().exits(0).stdout;
    assert_eq!(page.matches("<article").count(), 2);
    assert!(["http", "src=", "Solution"].iter().all(|text| !page.contains(text)));
    seed_2(&["--format", "html", "--solution"]).run().prints("<figure class=\"picture\">");
}

#[test]
fn a_question_bank_marks_the_key_as_right() {
    let bank = seed_2(&["--count", "2", "--format", "moodle"]).run().exits(0);
    let bank = bank.prints("<question type=\"category\">").prints(":MULTIRESPONSE:=mango#").stdout;
    let places = bank.lines().filter_map(|line| line.split_once(":MULTICHOICE:"));
    let right = places.map(|(_, blank)| blank.split(['~', '}']).find_map(|o| o.strip_prefix('=')));
    let order: Vec<&str> = right.flatten().take(6).collect();
    assert_eq!(order, ["brook", "otter", "shale", "plum", "rowan", "(no more)"]);
}

#[test]
fn homework_goes_out_without_seeds_and_comes_back_marked() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("roster.csv"), "Name;ID\r\nZoë;s1\r\nAl;s2\r\n").unwrap();
    let homework = |arguments: &[&str]| {
        let mut command = drill(&["--roster", "roster.csv", "--seed", "plover"]);
        command.args(arguments).current_dir(&folder).run().exits(0)
    };
    for format in ["text", "json", "html", "moodle"] {
        let papers = homework(&["--format", format]).prints("Zoë").stdout;
        assert!(!papers.contains("seed") && !papers.contains("plover"), "{papers}");
    }
    homework(&["--out", "hw"]);
    assert_ne!(read("hw/worksheets/s1.txt"), read("hw/worksheets/s2.txt"));
    assert_eq!(read("hw/replies.csv"), "id,name,eager,lazy\ns1,Zoë,,\ns2,Al,,\n");

    let keys = homework(&["--solution", "--format", "json"]).json();
    let cell =
        |part: &str| keys["variants"][0]["solution"][part].to_string().replace([',', '"'], " ");
    let replies = format!("id,eager,lazy\ns1,{},{}\n", cell("eager"), cell("lazy"));
    fs::write(folder.path().join("hw/replies.csv"), &replies).unwrap();
    homework(&["--out", "hw"]);
    assert_eq!(read("hw/replies.csv"), replies);
    homework(&["--answers", "hw/replies.csv", "--out", "hw"]).prints("20/20  marked   Zoë (s1)");
    assert!(read("hw/grades.csv").ends_with("s1,Zoë,20,20,marked,\ns2,Al,0,20,missing,\n"));
    assert!(read("hw/feedback/s1.txt").contains("Score: 20/20"));
}

#[test]
fn an_answer_or_a_set_without_a_drill_is_bad_input() {
    for flag in ["--answer=eager=m1", "--count=2", "--roster=class.csv"] {
        course(["drill", "--seed", "2", flag]).run().exits(2).tells("no drill is named");
    }
}

#[test]
fn homework_goes_out_and_comes_back_in_bulk() {
    let folder = crate::folder::Folder::with(&[]);
    let sheet =
        "Identifier,Full name,Grade,Maximum grade\nParticipant 7,José,,5\nParticipant 8,Bo,,5\n";
    folder.write("sheet.csv", sheet);
    let homework = |drill, more: &[&str]| {
        let words = ["drill", drill, "--roster", "sheet.csv", "--seed", "plover", "--out", "hw"];
        folder.course([&words, more].concat()).run()
    };
    let zipped = |name| crate::finals::unzip(std::fs::read(folder.path(name)).unwrap());
    homework("jit-compile-set", &["--format", "json", "--solution"]).exits(0);
    let paper = &zipped("hw/solutions.zip")["José_7_assignsubmission_file/solution.json"];
    let paper: serde_json::Value = serde_json::from_slice(paper).unwrap();
    let key = paper["solution"]["eager"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let replies = format!(
        "name,88101: eager: Which?,1.0,88102: lazy: And?\nJosé,{},,\n",
        Vec::from_iter(key).join(" ")
    );
    folder.write("replies.csv", &replies);

    homework("jit-compile-set", &["--answers", "replies.csv", "--gradebook", "sheet.csv"]).exits(0);
    assert_eq!(folder.read("hw/gradebook.csv"), sheet.replace("José,", "José,2.50"));
    assert!(zipped("hw/feedback.zip").contains_key("Bo_8_assignsubmission_file/feedback.txt"));
    homework("jit-link-order", &[]).exits(2).tells("holds homework of jit-compile-set");

    std::fs::write(folder.path("sheet.csv"), b"name\nJos\xe9\n").unwrap();
    homework("jit-compile-set", &[]).exits(2).tells("save it again as UTF-8");
}
