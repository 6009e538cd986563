//! Runs the real engines in this process.

use std::path::Path;

use engines::{Call, Engine, Error, Event, Ir, Mode, Options, Partition, Session, Trace, Trusted};

fn module(name: &str, text: &str) -> Trusted {
    // SAFETY: every module here is written for these tests.
    unsafe { Ir::parse(name, text.as_bytes()).unwrap().assume_trusted() }
}

fn constant(function: &str, value: i64) -> Trusted {
    module(function, &format!("define i64 @{function}() {{ ret i64 {value} }}"))
}

fn forwarder(function: &str, callee: &str) -> Trusted {
    let body = format!("%r = call i64 @{callee}()\n ret i64 %r");
    module(function, &format!("declare i64 @{callee}()\ndefine i64 @{function}() {{ {body} }}"))
}

fn session(mode: Mode) -> Session {
    Session::new(mode, |_| {}).unwrap()
}

fn not_found<T>(name: &str) -> Result<T, Error> {
    Err(Error::NotFound(vec![name.into()]))
}

fn run_case(case: &Path, engine: Engine, options: &Options, argument: i64) -> Trace {
    let read = |name| Some(module(name, &std::fs::read_to_string(case.join(name)).ok()?));
    let modules = ["m1.ll", "m2.ll", "m3.ll"].into_iter().filter_map(read).collect();
    engines::run(engine, options, modules, &[Call::new("entry", [argument])])
}

fn cases() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/orc-cases"))
}

/// An event as the `observed.txt` files write it.
fn observed(event: &Event) -> String {
    match event {
        Event::Lookup { function } => format!("lookup {function}"),
        Event::Call(call) => format!("call {call}"),
        Event::Result { value } => format!("  result {}", value.unwrap()),
        Event::Unresolved { symbols } => {
            format!("  ERROR(hasError) Symbol not found: {}", symbols.concat())
        }
        Event::Compiled(unit) => {
            let linked = |name| unit.renamed.get(name).unwrap_or(name).as_str();
            let functions = unit.functions.iter().map(linked).collect::<Vec<_>>().join(" ");
            let functions = if functions.is_empty() { "(no functions)" } else { &functions };
            let data: String = unit.data.iter().map(|name| format!("  | data: {name}")).collect();
            format!("  [compile] {functions}{data}")
        }
        other => unreachable!("no case has {other:?}"),
    }
}

#[test]
fn every_recorded_trace_is_reproduced() {
    let mut checked = 0;
    for case in cases().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let record = std::fs::read_to_string(case.join("observed.txt")).unwrap();
        let engines = [Engine::Mcjit, Engine::Lljit, Engine::Lazy];
        for (section, engine) in record.split("== ").skip(1).zip(engines) {
            // The record ends with ORC's own complaints, which a trace holds as one error.
            let is_event = |line: &&str| !line.is_empty() && !line.starts_with("JIT session error");
            let expected: Vec<_> = section.lines().skip(1).take_while(is_event).collect();
            let trace = run_case(&case, engine, &Options::default(), 5);
            let events: Vec<_> = trace.events.iter().map(observed).collect();
            assert_eq!(events, expected, "{engine} on {}", case.display());
            let error = section.contains("not found").then(|| not_found::<()>("nowhere"));
            assert_eq!(trace.error.map(Err), error);
            checked += 1;
        }
    }
    assert_eq!(checked, 21);
}

#[test]
fn all_four_engines_agree_across_modules() {
    for engine in Engine::ALL {
        let trace = run_case(&cases().join("lesson"), engine, &Options::default(), 500);
        assert_eq!((trace.results(), trace.error), (vec![501], None), "{engine}");
    }
}

#[test]
fn whole_module_partitions_compile_a_module_at_the_first_call_into_it() {
    let options = Options { partition: Partition::WholeModule, ..Options::default() };
    let trace = run_case(&cases().join("lesson"), Engine::Lazy, &options, 5);
    assert_eq!(trace.compiled(), ["entry", "used", "never_called"]);
}

#[test]
fn lazy_units_name_the_module_and_functions_as_written() {
    let trace =
        run_case(&cases().join("internal-not-called"), Engine::Lazy, &Options::default(), 5);
    assert_eq!(trace.compiled(), ["entry", "lo", "hi", "deep"]);
    assert!(trace.events.iter().all(|e| !matches!(e, Event::Compiled(u) if u.module != "m1.ll")));
}

#[test]
fn narrow_integers_keep_their_meaning_on_every_engine() {
    let text = "define i32 @same(i32 %x) { ret i32 %x }
         define zeroext i8 @byte(i8 zeroext %x) { ret i8 %x }
         define i1 @negative(i16 signext %x) { %r = icmp slt i16 %x, 0  ret i1 %r }
         define void @nothing() { ret void }
         define i64 @last(i8, i8, i8, i8, i8, i8, i8, i64 %x) { ret i64 %x }";
    let calls = ["same(-7)", "byte(200)", "negative(65535)", "nothing", "last(1,2,3,4,5,6,7,-8)"];
    let calls = calls.map(|call| call.parse().unwrap());
    for engine in Engine::ALL {
        let trace = engines::run(engine, &Options::default(), vec![module("narrow", text)], &calls);
        assert_eq!(trace.results(), [-7, 200, 1, -8], "{engine}");
    }
}

#[test]
fn references_follow_the_link_order_and_lookups_do_not() {
    let mut session = session(Mode::Eager);
    let [app, first, second] = ["app", "a", "b"].map(|name| session.create_dylib(name).unwrap());
    session.add(first, constant("f", 1)).unwrap();
    session.add(second, constant("f", 2)).unwrap();
    session.add(app, forwarder("entry", "f")).unwrap();
    session.set_link_order(app, &[second, first]);
    assert_eq!(session.lookup(app, "entry").unwrap().call(&[]), Ok(2));
    assert_eq!(session.lookup(app, "f").map(|_| ()), not_found("f"));
}

#[test]
fn removing_a_module_frees_its_names() {
    let mut session = session(Mode::Eager);
    let main = session.main();
    let tracker = session.create_tracker(main);
    session.add_tracked(&tracker, constant("f", 1)).unwrap();
    assert_eq!(session.add(main, constant("f", 2)), Err(Error::Duplicate("f".into())));
    session.remove(tracker).unwrap();
    assert_eq!(session.lookup(main, "f").map(|_| ()), not_found("f"));
    session.add(main, constant("f", 3)).unwrap();
    assert_eq!(session.lookup(main, "f").unwrap().call(&[]), Ok(3));
}

#[test]
fn a_module_that_failed_to_link_is_not_tried_again() {
    let mut session = session(Mode::Eager);
    let main = session.main();
    session.add(main, forwarder("early", "late")).unwrap();
    assert_eq!(session.lookup(main, "early").map(|_| ()), not_found("late"));
    session.add(main, constant("late", 1)).unwrap();
    let error = session.lookup(main, "early").unwrap_err();
    assert!(error.to_string().starts_with("Failed to materialize"), "{error}");
}

#[test]
fn a_lazy_session_outlives_a_call_that_could_not_be_linked() {
    extern "C" fn answer() -> i64 {
        42
    }
    let mut session = session(Mode::Lazy);
    let main = session.main();
    session.define(&[("answer", (answer as *const ()).expose_provenance())]).unwrap();
    session.add(main, forwarder("broken", "nowhere")).unwrap();
    session.add(main, forwarder("sound", "answer")).unwrap();
    assert_eq!(session.lookup(main, "broken").unwrap().call(&[]), not_found("nowhere"));
    assert_eq!(session.lookup(main, "sound").unwrap().call(&[]), Ok(42));
}

#[test]
fn a_module_that_does_not_verify_is_refused() {
    let error =
        Ir::parse("bad", b"define i64 @f() { %x = add i64 %x, 1  ret i64 %x }").unwrap_err();
    assert!(error.to_string().contains("Only PHI nodes may reference their own value"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_engine_frees_what_it_allocated() {
    // The first round outlasts the other tests, whose allocations would be counted too.
    const RUNS: usize = 150;
    let run_all = |runs| {
        for engine in Engine::ALL.into_iter().cycle().take(4 * runs) {
            let modules = vec![forwarder("entry", "f"), constant("f", 1)];
            let calls = [Call::new("entry", [])];
            assert_eq!(engines::run(engine, &Options::default(), modules, &calls).results(), [1]);
        }
        // SAFETY: `mallinfo2` only reads the allocator's counters.
        unsafe { libc::mallinfo2() }.uordblks
    };
    let warm = run_all(RUNS);
    let grown = run_all(RUNS).saturating_sub(warm);
    assert!(grown < RUNS * 2_000, "the heap grew by {grown} bytes");
}
