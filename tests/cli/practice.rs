//! `course practice`, as a script and a student at a terminal use it.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::folder::Folder;
use crate::harness::{Finished, Run};

struct Student(Folder);

impl Student {
    fn new() -> Self {
        Self(Folder::with(&[]))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.0.course(line.split(' '));
        command.env("COURSE_STATE", self.0.path("state"));
        command
    }

    fn json(&self, line: &str) -> Value {
        self.command(line).arg("--format=json").run().exits(0).json()
    }

    fn ideas(&self) -> Vec<Value> {
        self.json("practice --status")["ideas"].as_array().unwrap().clone()
    }

    /// Each part's id and key, for the paper that `facts` name.
    fn keys(&self, facts: &Value) -> serde_json::Map<String, Value> {
        let text = |name: &str| facts[name].as_str();
        let paper = match text("drill") {
            Some(drill) => format!("drill {drill} --difficulty {}", text("difficulty").unwrap()),
            None => format!("quiz {}", text("quiz").unwrap()),
        };
        self.json(&format!("{paper} --seed {} --solution", facts["seed"]))["solution"]
            .as_object()
            .unwrap()
            .clone()
    }

    fn answer_rightly(&self) -> Value {
        let question = self.json("practice");
        let keys = self.keys(&question);
        let ids = question["parts"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
        self.command("practice").args(ids.map(|id| flag(id, &keys[id]))).run().exits(0);
        question
    }

    /// `script` gives the command a terminal.
    fn types(&self, line: &str, typed: &str) -> Finished {
        let mut script = Command::new("script");
        script
            .args(["-qec", &format!("\"$COURSE\" {line}"), "/dev/null"])
            .env("COURSE", env!("CARGO_BIN_EXE_course"));
        script
            .env("COURSE_STATE", self.0.path("state"))
            .env("NO_COLOR", "1")
            .env("TERM", "dumb")
            .run_with(typed)
    }
}

fn flag(part: &str, key: &Value) -> String {
    format!("--answer={part}={}", key.to_string().replace('"', ""))
}

#[test]
fn a_question_waits_for_its_answer_and_right_ones_raise_the_level() {
    let student = Student::new();
    student.command("practice --answer eager=m1").run().exits(2).tells("no question awaits");
    let first = student.json("practice");
    student.command("practice --answer eager=nobody").run().exits(2);
    assert_eq!(student.answer_rightly(), first);
    assert_eq!(
        (&first["difficulty"], &student.json("practice")["difficulty"]),
        (&"medium".into(), &"hard".into())
    );
    assert!((0..12).any(|_| student.answer_rightly()["quiz"].is_string()));
    assert!(student.ideas().is_sorted_by_key(|idea| idea["mastery"].as_f64()));
}

#[test]
fn a_wrong_idea_at_a_drills_prompt_is_what_practice_asks_about_next() {
    let student = Student::new();
    let typed =
        "brook otter shale plum rowan\nhint\nbrook otter shale plum rowan\nretry\nall\nquit\n";
    student.types("drill jit-compile-set --seed 2", typed).prints("Score: 20/20");
    let ideas = student.ideas();
    assert_eq!(
        (ideas.len(), &ideas[0]["id"], &ideas[0]["mastery"]),
        (1, &"only-what-ran".into(), &0.0.into())
    );

    let question = student.json("practice");
    let what_ran = flag("eager", &student.keys(&question)["lazy"]);
    student
        .command("practice")
        .arg(what_ran)
        .run()
        .exits(1)
        .prints("Weak:")
        .prints("compiles only what ran");
    student.types("practice", "quit\n").exits(0).prints("0 of 0").prints("Weak:");
}

#[test]
fn an_exam_mixes_its_questions_and_holds_its_feedback() {
    let student = Student::new();
    let exam = student.json("practice --exam");
    let questions = exam["questions"].as_array().unwrap();
    assert_eq!(questions.iter().filter(|it| it["quiz"].is_string()).count() * 2, questions.len());
    let first = exam["parts"][0]["id"].as_str().unwrap();
    let key = &student.keys(&questions[0])[&first[2..]];
    let typed = format!("hint\n{}\nskip\nquit\n", key.to_string().replace('"', ""));
    let screen = student.types("practice --exam", &typed).prints("no hints").stdout;
    assert!(screen.rfind("> ") < screen.find(&format!("{first}: right")), "{screen}");
    assert!(!student.ideas().is_empty() && student.json("practice --exam") != exam);
}

#[test]
fn of_terminals_that_answer_at_once_exactly_one_counts() {
    let student = Student::new();
    student.json("practice");
    let start = |_| {
        student
            .command("practice --answer eager=m1")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let codes: Vec<_> = [(); 4].map(start).map(|mut it| it.wait().unwrap().code()).into();
    assert_eq!(codes.iter().filter(|code| **code == Some(2)).count(), 3);
    assert_eq!(student.json("practice --status")["questions"], 1);
}

#[test]
fn a_damaged_state_is_named_and_kept_and_a_later_one_is_left_alone() {
    let student = Student::new();
    for (number, damaged) in [(1, "{\"version\":1,\"lev"), (2, "")] {
        student.0.write("state/practice.json", damaged);
        student
            .command("practice")
            .run()
            .exits(0)
            .tells(&format!("practice.json.damaged-{number}"));
        assert_eq!(student.0.read(&format!("state/practice.json.damaged-{number}")), damaged);
    }
    student.0.write("state/practice.json", "{\"version\":2}");
    student.command("practice").run().exits(2).tells("later release");
    student.types("drill jit-compile-set --seed 2", "all\nquit\n").prints("eager: right");
    assert_eq!(student.0.read("state/practice.json"), "{\"version\":2}");
}
