//! Runs a program on any of the four engines, and reports each step as it happens.

use std::ffi::{CString, c_char};
use std::fmt::{self, Display};
use std::process::ExitStatus;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use inkwell::module::Module;
use serde::{Deserialize, Serialize};

use crate::insight::{Detail, Setup, View};
use crate::legacy::{Interpreter, Mcjit};
use crate::signature::{self, Arguments, Checked};
use crate::{
    Call, CodeGen, Config, Dylib, Error, Event, Mode, Partition, Session, Trace, Trusted, Unit,
    shim,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Interpreter,
    Mcjit,
    Lljit,
    Lazy,
}

impl Engine {
    pub const ALL: [Self; 4] = [Self::Interpreter, Self::Mcjit, Self::Lljit, Self::Lazy];
}

impl Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Interpreter => "Interpreter",
            Self::Mcjit => "MCJIT",
            Self::Lljit => "LLJIT",
            Self::Lazy => "LLLazyJIT",
        })
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Options {
    pub codegen: CodeGen,
    pub partition: Partition,
    /// The `argv` of a `main` that takes one.
    pub command_line: Vec<String>,
}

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

/// Makes `calls` in order, in this process, with every module in one dylib.
pub fn run(engine: Engine, options: &Options, modules: Vec<Trusted>, calls: &[Call]) -> Trace {
    let (sender, events) = mpsc::channel();
    let sink = Arc::new(move |event| sender.send(event).expect("the receiver outlives the run"));
    let error = Program::check(modules, calls)
        .map_err(|problem| Error::Other(problem.cause))
        .and_then(|program| Run::start(engine, options, program, sink, None)?.finish())
        .err();
    Trace { events: events.try_iter().collect(), error }
}

pub(crate) type Sink = Arc<dyn Fn(Event) + Send + Sync>;

/// What only a worker asks for. It runs anyone's IR, where [`run`] runs only ours.
pub(crate) struct Hosting<'a> {
    pub setup: &'a Setup,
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
    pub fn check(modules: Vec<Trusted>, calls: &[Call]) -> support::Result<Self> {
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

impl Hosting<'_> {
    fn session(
        &self,
        config: Config,
        on_compile: impl Fn(Unit) + Send + 'static,
    ) -> Result<Session, Error> {
        let (on_detail, shows_ir) = (self.on_detail, self.setup.views.contains(&View::Ir));
        let on_compile = move |unit, module: &Module<'_>| {
            on_compile(unit);
            let ir = shows_ir.then(|| module.print_to_string().to_string_lossy().into_owned());
            on_detail(Detail::Compiling { thread: format!("{:?}", thread::current().id()), ir });
        };
        let mut session =
            Session::set_up(config, self.setup, shim::Listener::detailed(on_compile, on_detail))?;
        if let Some(executor) = session.executor() {
            on_detail(Detail::Processes { jit: std::process::id(), executor });
        }
        for &(name, address) in self.symbols {
            let address = std::ptr::with_exposed_provenance(address);
            session.define(session.process_symbols(), name, address)?;
        }
        Ok(session)
    }
}

enum Backend {
    Interpreter(Interpreter),
    Mcjit(Mcjit),
    Orc(Session),
}

impl Backend {
    fn construct(&self) -> Result<(), Error> {
        match self {
            Self::Interpreter(interpreter) => interpreter.engine.run_constructors(),
            Self::Mcjit(mcjit) => mcjit.engine.run_constructors(),
            Self::Orc(session) => session.initialize(session.main())?,
        }
        Ok(())
    }

    fn destruct(&self) -> Result<(), Error> {
        match self {
            Self::Interpreter(interpreter) => interpreter.engine.run_destructors(),
            Self::Mcjit(mcjit) => mcjit.engine.run_destructors(),
            Self::Orc(session) => session.deinitialize(session.main())?,
        }
        Ok(())
    }
}

/// An engine that holds a program.
pub(crate) struct Run {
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

impl Run {
    pub fn start(
        engine: Engine,
        options: &Options,
        program: Program,
        sink: Sink,
        hosting: Option<&Hosting<'_>>,
    ) -> Result<Self, Error> {
        let has_constructors = program.mentions(&["llvm.global_ctors"]);
        let has_destructors = program.mentions(&["llvm.global_dtors", "atexit", "__cxa_atexit"]);
        let Program { modules, calls } = program;
        let on_compile = {
            let sink = Arc::clone(&sink);
            move |unit| sink(Event::Compiled(unit))
        };
        // Before an executor is forked, which is to have it too.
        let command_line = CommandLine::new(&options.command_line)?;
        let (began, mut dylibs) = (Instant::now(), Vec::new());
        let backend = match engine {
            Engine::Interpreter => Backend::Interpreter(Interpreter::new(modules)?),
            Engine::Mcjit => Backend::Mcjit(Mcjit::new(modules, options.codegen, on_compile)?),
            Engine::Lljit | Engine::Lazy => {
                let lazy = engine == Engine::Lazy;
                let config = Config {
                    mode: if lazy { Mode::Lazy(options.partition) } else { Mode::Eager },
                    codegen: options.codegen,
                    // The same platform registers what exceptions need.
                    initializers: has_constructors || has_destructors || hosting.is_some(),
                };
                let mut session = match hosting {
                    Some(hosting) => hosting.session(config, on_compile)?,
                    None => Session::new(config, on_compile)?,
                };
                for (number, module) in modules.into_iter().enumerate() {
                    if number > 0 && hosting.is_some_and(|it| it.setup.own_dylibs) {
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
    pub fn finish(&self) -> Result<Times, Error> {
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
            self.timed(&mut times, || self.backend.construct())?;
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
            self.backend.destruct()?;
        }
        link_error.map_or(Ok(times), Err)
    }

    pub fn has_lost_executor(&self) -> bool {
        matches!(&self.backend, Backend::Orc(session) if session.has_lost_executor())
    }

    pub fn end_executor(&self) -> Option<ExitStatus> {
        let Backend::Orc(session) = &self.backend else { return None };
        session.end_executor()
    }

    /// Ends the process while the engine is alive, for the sake of the program's `atexit` handlers.
    pub fn exit(&self) -> ! {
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
        let compile_time = || match &self.backend {
            Backend::Orc(session) => session.compile_time(),
            _ => Duration::ZERO,
        };
        let (compiled_before, began) = (compile_time(), Instant::now());
        let outcome = code();
        let (elapsed, compiling) = (began.elapsed(), compile_time() - compiled_before);
        times.compile += compiling;
        times.run += elapsed.saturating_sub(compiling);
        outcome
    }
}

type Callable<'r> = Box<dyn Fn(&[i64]) -> Result<i64, Error> + 'r>;

/// The `argv` of a C program.
struct CommandLine {
    _words: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CommandLine {
    fn new(words: &[String]) -> Result<Self, Error> {
        let words = words.iter().map(|word| CString::new(word.as_str()).map_err(Error::other));
        let words: Vec<CString> = words.collect::<Result<_, _>>()?;
        let pointers = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
        Ok(Self { _words: words, pointers })
    }

    /// `argc`, `argv` and `envp`.
    fn arguments(&self) -> Vec<i64> {
        unsafe extern "C" {
            static mut environ: *const *const c_char;
        }
        // SAFETY: the C library defines it so, and only its value is read.
        let envp = unsafe { environ };
        vec![self.pointers.len() as i64 - 1, self.pointers.as_ptr() as i64, envp as i64]
    }
}
