//! The report as scripts read it.

use serde::Serialize;

use super::Comparison;
use crate::isolated::{Ending, Execution, Outline, Processes};
use crate::{Engine, Event};

const VERSION: u32 = 1;

/// The top level describes one engine whatever was asked for, so that one script reads every
/// report. Of several, it is LLJIT, and `engines` has them all.
#[derive(Debug, Serialize)]
pub struct Json<'r> {
    version: u32,
    modules: &'r [Outline],
    #[serde(flatten)]
    main: EngineReport<'r>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engines: Option<Vec<EngineReport<'r>>>,
}

#[derive(Debug, Serialize)]
struct EngineReport<'r> {
    engine: Engine,
    compiled: Vec<&'r str>,
    results: Vec<i64>,
    events: &'r [Event],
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
        let all = self.outcomes;
        let main = all.iter().find(|it| it.engine == Engine::Lljit).unwrap_or(&all[0]);
        Json {
            version: VERSION,
            modules: &main.modules,
            main: self.report(main),
            engines: (all.len() > 1).then(|| all.iter().map(|it| self.report(it)).collect()),
        }
    }

    fn report(&self, outcome: &'r Execution) -> EngineReport<'r> {
        let ms = |time: std::time::Duration| time.as_nanos() as f64 / 1e6;
        EngineReport {
            engine: outcome.engine,
            compiled: outcome.compiled(),
            results: outcome.results(),
            events: &outcome.events,
            processes: outcome.processes,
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
