//! Runs a program on any of the four engines, and reports each step as it happens.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use inkwell::module::Module;
use serde::{Deserialize, Serialize};

use crate::command_line::CommandLine;
use crate::legacy::{Interpreter, Mcjit};
use crate::shim::{self, Detail, Listener, Settings, Structors};
use crate::signature::{self, Arguments, Checked};
use crate::{
    Call, Dylib, Engine, Error, Event, Options, Partition, Session, Trace, Trusted, Unit, View,
};

/// Where an engine's time went. Reading the IR is not counted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Times {
    /// Creating the engine and adding the modules.
    pub start_up: Duration,
    /// Lookups, and whatever the lazy JIT compiled in the middle of a call.
    pub compile: Duration,
    /// The rest of the calls.
    pub run: Duration,
}

impl Times {
    pub fn total(self) -> Duration {
        self.start_up + self.compile + self.run
    }
}

/// Makes `calls` in order, in this process.
pub fn run(engine: Engine, options: &Options, modules: Vec<Trusted>, calls: &[Call]) -> Trace {
    let (sender, events) = mpsc::channel();
    let sink = Arc::new(move |event| sender.send(event).expect("the receiver outlives the run"));
    let hosting = Hosting { is_worker: false, remote: false, symbols: &[], on_detail: drop };
    let error = Program::check(modules, calls)
        .map_err(|problem| Error::Other(problem.cause))
        .and_then(|program| Loaded::start(engine, options, program, sink, &hosting)?.finish())
        .err();
    Trace { events: events.try_iter().collect(), error }
}

pub(crate) type Sink = Arc<dyn Fn(Event) + Send + Sync>;

/// What the process that holds an engine asks of it.
pub(crate) struct Hosting<'a> {
    /// A worker runs anyone's IR, which may throw, where [`run`] runs only ours.
    pub is_worker: bool,
    /// Whether the code runs in yet another process.
    pub remote: bool,
    /// Functions of this process that no search of it would find.
    pub symbols: &'a [(&'a str, usize)],
    pub on_detail: fn(Detail),
}

/// Modules, and calls that they can take.
pub(crate) struct Program {
    modules: Vec<Trusted>,
    calls: Vec<Checked>,
}

impl Program {
    pub(crate) fn check(modules: Vec<Trusted>, calls: &[Call]) -> support::Result<Self> {
        let all: Vec<_> = modules.iter().map(|module| &module.0).collect();
        let calls = calls.iter().map(|call| signature::check(call, &all)).collect::<Result<_, _>>();
        Ok(Self { calls: calls?, modules })
    }

    fn mentions(&self, names: &[&str]) -> bool {
        let mentions = |module: &Module<'_>| {
            names.iter().any(|n| module.get_global(n).is_some() || module.get_function(n).is_some())
        };
        self.modules.iter().any(|module| module.0.with(mentions))
    }
}

/// Passes each unit on to `sink`, with what `options` ask to see of it.
fn listener(options: &Options, sink: Sink, on_detail: fn(Detail)) -> Arc<Listener> {
    let (shows_ir, shows_thread) = (options.views.contains(&View::Ir), options.threads > 0);
    let mut threads = Vec::new();
    let on_compile = move |mut unit: Unit, module: &Module<'_>| {
        if shows_ir {
            unit.ir = Some(module.print_to_string().to_string_lossy().into_owned());
        }
        if shows_thread {
            let this = thread::current().id();
            if !threads.contains(&this) {
                threads.push(this);
            }
            unit.thread = threads.iter().position(|it| *it == this).map(|index| index + 1);
        }
        sink(Event::Compiled(unit));
    };
    Listener::new(on_compile, on_detail)
}

enum Backend {
    Interpreter(Interpreter),
    Mcjit(Mcjit),
    Orc(Session),
}

impl Backend {
    fn run_structors(&self, which: Structors) -> Result<(), Error> {
        match self {
            Self::Interpreter(interpreter) => interpreter.engine.run_structors(which),
            Self::Mcjit(mcjit) => mcjit.engine.run_structors(which),
            Self::Orc(session) => session.run_structors(which)?,
        }
        Ok(())
    }
}

/// An engine that holds a program.
pub(crate) struct Loaded {
    backend: Backend,
    calls: Vec<Checked>,
    /// Those beside main.
    dylibs: Vec<Dylib>,
    has_constructors: bool,
    has_destructors: bool,
    command_line: CommandLine,
    sink: Sink,
    start_up: Duration,
}

impl Loaded {
    pub(crate) fn start(
        engine: Engine,
        options: &Options,
        program: Program,
        sink: Sink,
        hosting: &Hosting<'_>,
    ) -> Result<Self, Error> {
        let has_constructors = program.mentions(&["llvm.global_ctors"]);
        let has_destructors = program.mentions(&["llvm.global_dtors", "atexit", "__cxa_atexit"]);
        let Program { modules, calls } = program;
        let listener = listener(options, Arc::clone(&sink), hosting.on_detail);
        // Before an executor is forked, which is to have it too.
        let command_line = CommandLine::new(&options.command_line)?;
        let (began, mut dylibs) = (Instant::now(), Vec::new());
        let backend = match engine {
            Engine::Interpreter => Backend::Interpreter(Interpreter::new(modules)?),
            Engine::Mcjit => Backend::Mcjit(Mcjit::new(modules, options.codegen, listener)?),
            Engine::Lljit | Engine::Lazy => {
                let shows = |view| options.views.contains(&view);
                let settings = Settings {
                    lazy: engine == Engine::Lazy,
                    whole_modules: options.partition == Partition::WholeModule,
                    initializers: hosting.is_worker || has_constructors || has_destructors,
                    codegen_level: options.codegen,
                    remote: hosting.remote,
                    inspects: shows(View::Asm) || shows(View::Stubs) || shows(View::Links),
                    threads: options.threads,
                };
                let mut session = Session::listening(settings, listener)?;
                session.define(hosting.symbols)?;
                for (number, module) in modules.into_iter().enumerate() {
                    if number > 0 && options.own_dylibs {
                        let dylib = session.create_dylib(&format!("run{number}"))?;
                        session.add_to_link_order(dylib, session.main());
                        dylibs.push(dylib);
                    }
                    session.add(dylibs.last().copied().unwrap_or(session.main()), module)?;
                }
                Backend::Orc(session)
            }
        };
        let start_up = began.elapsed();
        Ok(Self {
            backend,
            calls,
            dylibs,
            has_constructors,
            has_destructors,
            command_line,
            sink,
            start_up,
        })
    }

    /// Runs the constructors, the calls and the destructors.
    pub(crate) fn finish(&self) -> Result<Times, Error> {
        let mut times = Times { start_up: self.start_up, ..Times::default() };
        let mut link_error = None;
        if self.has_constructors {
            (self.sink)(Event::Constructors);
            if let Backend::Mcjit(mcjit) = &self.backend {
                // As `lli` does. Otherwise a failure to link would show only as a crash.
                let began = Instant::now();
                mcjit.finalize();
                times.compile += began.elapsed();
                link_error = self.take_link_error();
            }
            self.timed(&mut times, || self.backend.run_structors(Structors::Constructors))?;
        }
        for (number, checked) in self.calls.iter().enumerate() {
            (self.sink)(Event::Lookup { function: checked.call.function.clone() });
            let began = Instant::now();
            let dylib = self.dylibs.get(number).or(self.dylibs.last()).copied();
            let function = self.lookup(dylib, &checked.call.function)?;
            times.compile += began.elapsed();
            link_error = link_error.or(self.take_link_error());

            let arguments = match &checked.arguments {
                Arguments::Integers(integers) => integers,
                Arguments::CommandLine => &self.command_line.arguments(),
            };
            (self.sink)(Event::Call(checked.call.clone()));
            let register = self.timed(&mut times, || function(arguments))?;
            (self.sink)(Event::Result { value: checked.returns.map(|ty| ty.extend(register)) });
        }
        if self.has_destructors {
            (self.sink)(Event::Destructors);
            self.backend.run_structors(Structors::Destructors)?;
        }
        link_error.map_or(Ok(times), Err)
    }

    pub(crate) fn session(&self) -> Option<&Session> {
        match &self.backend {
            Backend::Orc(session) => Some(session),
            _ => None,
        }
    }

    /// Ends the process while the engine is alive, for the sake of the program's `atexit` handlers.
    pub(crate) fn exit(&self) -> ! {
        if let Backend::Interpreter(interpreter) = &self.backend {
            interpreter.exit();
        }
        std::process::exit(0)
    }

    fn lookup(&self, dylib: Option<Dylib>, name: &str) -> Result<Callable<'_>, Error> {
        Ok(match &self.backend {
            Backend::Interpreter(interpreter) => {
                let function = interpreter.find(name)?;
                // SAFETY: the arguments were checked against the function's parameters.
                Box::new(move |arguments| Ok(unsafe { interpreter.call(function, arguments) }))
            }
            Backend::Mcjit(mcjit) => {
                let address = mcjit.address(name)?;
                Box::new(move |arguments| {
                    // SAFETY: the code is trusted and live, and the arguments were checked.
                    let result = unsafe { shim::call(std::ptr::null_mut(), address, arguments) };
                    Ok(result.expect("only the lazy JIT abandons a call"))
                })
            }
            Backend::Orc(session) => {
                let function = session.lookup(dylib.unwrap_or(session.main()), name)?;
                Box::new(move |arguments| function.call(arguments))
            }
        })
    }

    /// MCJIT alone carries on after it fails to link.
    fn take_link_error(&self) -> Option<Error> {
        let Backend::Mcjit(mcjit) = &self.backend else { return None };
        let error = mcjit.take_link_error()?;
        if let Error::NotFound(symbols) = &error {
            (self.sink)(Event::Unresolved { symbols: symbols.clone() });
        }
        Some(error)
    }

    /// Runs the program's code, and counts what ORC compiles meanwhile as compile time.
    fn timed<T>(&self, times: &mut Times, code: impl FnOnce() -> T) -> T {
        let compile_time = || self.session().map_or(Duration::ZERO, Session::compile_time);
        let (compiled_before, began) = (compile_time(), Instant::now());
        let outcome = code();
        let (elapsed, compiling) = (began.elapsed(), compile_time() - compiled_before);
        times.compile += compiling;
        times.run += elapsed.saturating_sub(compiling);
        outcome
    }
}

type Callable<'r> = Box<dyn Fn(&[i64]) -> Result<i64, Error> + 'r>;
