//! The report as scripts read it.

use serde::Serialize;

use super::{Comparison, Entry, entries};
use crate::Engine;
use crate::insight::Insight;
use crate::isolated::{Ending, Execution, Outline};

const VERSION: u32 = 1;

/// The top level describes one engine whatever was asked for, so that one script reads every
/// report. Of several, it is LLJIT, and `engines` has them all.
#[derive(Debug, Serialize)]
pub struct Json<'r> {
    version: u32,
    modules: &'r [Outline],
    #[serde(flatten)]
    main: Run<'r>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engines: Option<Vec<Run<'r>>>,
}

#[derive(Debug, Serialize)]
struct Run<'r> {
    engine: Engine,
    compiled: Vec<&'r str>,
    results: Vec<i64>,
    events: Vec<Entry<'r>>,
    output: &'r str,
    stderr: &'r str,
    exit_status: Option<i32>,
    error: Option<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Milliseconds>,
    #[serde(flatten)]
    processes: Option<Processes>,
}

#[derive(Debug, Serialize)]
struct Processes {
    jit_pid: u32,
    executor_pid: u32,
}

#[derive(Debug, Serialize)]
struct Fault {
    kind: &'static str,
    message: String,
}

#[derive(Debug, Serialize)]
struct Milliseconds {
    start_up_ms: f64,
    compile_ms: f64,
    run_ms: f64,
    total_ms: f64,
}

impl<'r> Comparison<'r> {
    pub fn json(&self) -> Json<'r> {
        self.json_with(&[])
    }

    /// The same, with one of `insights` for each outcome.
    pub fn json_with(&self, insights: &'r [Insight]) -> Json<'r> {
        let all: Vec<_> = self.paired(insights).collect();
        let main = *all.iter().find(|(it, _)| it.engine == Engine::Lljit).unwrap_or(&all[0]);
        Json {
            version: VERSION,
            modules: &main.0.modules,
            main: self.run(main),
            engines: (all.len() > 1).then(|| all.iter().map(|&it| self.run(it)).collect()),
        }
    }

    fn run(&self, (outcome, insight): (&'r Execution, &'r Insight)) -> Run<'r> {
        let ms = |time: std::time::Duration| time.as_nanos() as f64 / 1e6;
        Run {
            engine: outcome.engine,
            compiled: outcome.compiled(),
            results: outcome.results(),
            events: entries(outcome, insight),
            processes: insight
                .pids
                .map(|(jit_pid, executor_pid)| Processes { jit_pid, executor_pid }),
            output: &outcome.output,
            stderr: &outcome.stderr,
            exit_status: match outcome.ending {
                Ending::Exited(status) => Some(status),
                _ => None,
            },
            error: outcome.failure().map(|f| Fault { kind: f.kind(), message: f.to_string() }),
            time: outcome.times().filter(|_| self.timed).map(|times| Milliseconds {
                start_up_ms: ms(times.start_up),
                compile_ms: ms(times.compile),
                run_ms: ms(times.run),
                total_ms: ms(times.total()),
            }),
        }
    }
}
