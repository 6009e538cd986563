//! The `session` program. It does one step for each line of stdin, and answers on descriptor 3.
//!
//! | Step | Answer |
//! |---|---|
//! | `create [traced] [other-engine] [from-temporary]` | `ok`, or `error: MESSAGE` |
//! | `run FILE [ENTRY]`, where `#N` names the Nth function | `result N`, or `error: MESSAGE` |
//! | `trap FILE ENTRY`, a run that is to end the process | `ok`, before it starts |
//! | `run-constant N`, a module whose entry returns N | the same |
//! | `count` | `compiledFunctions()` |
//! | `use NAME`, which later steps then apply to | `ok` |
//! | `destroy` | `ok` |
//! | `wait`, for other threads to do what they will | `ok` |
//!
//! The handout lists the further steps of the stretch goals.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use inkwell::attributes::{Attribute, AttributeLoc};
use pebble::{ENTRY, Level, Linking, Source};
use pebble_jit::{Ir, Options, Session};
use support::{Context, Problem, Result, text};

use super::probe;
use super::session::{Adapter, Lifetime, StudentSession};

/// What follows a named entry in memory, since a `string_view` need not end at a NUL.
const BEYOND_THE_VIEW: &str = "_and_what_lies_beyond_the_view";

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[arg(long)]
    lazy: bool,

    /// Applies to Pebble programs only
    #[arg(short = 'O', default_value_t)]
    level: Level,

    /// Mark the end of each run on stdout and stderr
    #[arg(long)]
    marked: bool,

    /// Say on stderr how long each step takes
    #[arg(long)]
    time: bool,
}

/// What shows that a line was written in time.
pub(super) fn mark(run: usize) -> String {
    format!("(end of run {run})")
}

pub(super) fn follow(adapter: Adapter, args: &Args) -> Result<u8> {
    let mut answers = contain::inherited(contain::REPORT_FD).or_machine("open descriptor 3")?;
    let (current, sessions) = Default::default();
    let mut script = Script { adapter, args, current, sessions, deferred: None };
    let mut say = |answer: &str| {
        writeln!(answers, "{}", answer.trim_end().replace('\n', " ")).or_machine("answer")
    };
    let mut runs = 0;
    for line in std::io::stdin().lines() {
        let line = line.or_input("read a step")?;
        let words: Vec<_> = line.split_whitespace().collect();
        if let ["trap", file, entry] = words[..] {
            say("ok")?;
            script.step(&["run", file, entry])?;
            break;
        }
        let began = std::time::Instant::now();
        let answer = script.step(&words)?;
        if args.time {
            eprintln!("session: {line}: {:.2} ms", began.elapsed().as_secs_f64() * 1e3);
        }
        say(&answer)?;
        if line.starts_with("create") && answer != "ok" {
            return Ok(1);
        }
        if args.marked && line.starts_with("run") {
            runs += 1;
            println!("{}", mark(runs));
            eprintln!("session: {}", mark(runs));
        }
    }
    if !script.sessions.is_empty() {
        adapter.leave(0);
    }
    Ok(0)
}

struct Script<'a> {
    adapter: Adapter,
    args: &'a Args,
    current: String,
    sessions: BTreeMap<String, StudentSession>,
    /// The address of the `main` that `defer` has left uncalled.
    deferred: Option<i64>,
}

impl Script<'_> {
    fn step(&mut self, words: &[&str]) -> Result<String> {
        let ok = |()| "ok".to_owned();
        let result = |result| format!("result {result}");
        let answer = match *words {
            ["create", ref flags @ ..] => self.create(flags)?.map(ok),
            ["run", file] => {
                let module = self.load(file)?;
                self.session()?.run(module, ENTRY).map(result)
            }
            ["run", file, entry] => self.run(file, entry)?.map(result),
            ["run-constant", number] => {
                let text = format!("define i64 @{ENTRY}() {{ ret i64 {number} }}");
                let module = quick_to_compile(parse("constant", &text)?);
                self.session()?.run(module, ENTRY).map(result)
            }
            ["count"] => Ok(self.session()?.compiled_functions().to_string()),
            ["wait"] => {
                std::thread::sleep(std::time::Duration::from_millis(40));
                Ok(ok(()))
            }
            ["use", name] => {
                name.clone_into(&mut self.current);
                Ok(ok(()))
            }
            ["destroy"] => {
                self.sessions.remove(&self.current);
                Ok(ok(()))
            }
            _ => self.stretch_step(words)?,
        };
        Ok(answer.unwrap_or_else(|message| format!("error: {message}")))
    }

    fn stretch_step(&mut self, words: &[&str]) -> Result<Result<String, String>> {
        let settled = |answer: fn() -> String| {
            probe::settle();
            Ok(answer())
        };
        Ok(match *words {
            ["tier", file, entry] => self.run(file, entry)?.map(probe::tier),
            ["code", file, entry] => match self.run(file, entry)?.inspect(|_| probe::settle()) {
                Ok(address) if probe::holds_code(address)? => Ok("still there".into()),
                ran => ran.map(|_| "gone".into()),
            },
            ["defer", file] => {
                let module = deferring(self.load(file)?);
                let ran = self.session()?.run(module, ENTRY);
                self.deferred = ran.clone().ok();
                ran.map(|_| "ok".into())
            }
            ["call"] => {
                let none = || Problem::input("there is nothing to call").help("first use `defer`");
                let main =
                    std::ptr::with_exposed_provenance::<()>(self.deferred.ok_or_else(none)? as _);
                // SAFETY: it is a Pebble program's `main`, and this process is the student's to lose.
                let main =
                    unsafe { std::mem::transmute::<*const (), extern "C" fn() -> i64>(main) };
                Ok(format!("result {}", main()))
            }
            ["reuse-memory"] => {
                probe::release_freed_memory();
                Ok("ok".into())
            }
            ["settle"] => settled(|| "ok".into()),
            ["witnesses"] => settled(|| probe::witnesses().to_string()),
            ["gate"] => {
                settled(|| if probe::is_gate_reached() { "reached" } else { "idle" }.into())
            }
            ["open-gate"] => {
                probe::open_gate_soon();
                Ok("ok".into())
            }
            _ => return Err(Problem::input(format!("`{}` is not a step", words.join(" ")))),
        })
    }

    fn run(&mut self, file: &str, entry: &str) -> Result<Result<i64, String>> {
        let module = self.load(file)?;
        let entry = numbered(&module, entry).unwrap_or_else(|| entry.to_owned());
        Ok(self.session()?.run_within(module, &entry, BEYOND_THE_VIEW))
    }

    fn create(&mut self, flags: &[&str]) -> Result<Result<(), String>> {
        let mut options = Options { lazy: self.args.lazy, trace: false };
        let mut lifetime = Lifetime::Lasting;
        for flag in flags {
            match *flag {
                "traced" => options.trace = true,
                "other-engine" => options.lazy = !self.args.lazy,
                "from-temporary" => lifetime = Lifetime::Temporary,
                _ => return Err(Problem::input(format!("`create` has no option `{flag}`"))),
            }
        }
        let created = self.adapter.create(options, lifetime);
        Ok(created.map(|session| drop(self.sessions.insert(self.current.clone(), session))))
    }

    fn session(&mut self) -> Result<&mut StudentSession> {
        let none = || Problem::input("there is no session").help("start with `create`");
        self.sessions.get_mut(&self.current).ok_or_else(none)
    }

    fn load(&self, file: &str) -> Result<Ir> {
        if file.ends_with(".ll") {
            let text = probe::plant_pipes(text::read(Path::new(file), 1)?)?;
            return parse(file, &text).inspect(probe::bind_hooks);
        }
        let program = pebble::check(&Source::read(Path::new(file))?).map_err(|errors| {
            let errors = support::style::plain(&errors.to_string());
            Problem::input(format!("{file} does not compile:\n{errors}"))
        })?;
        pebble::compile(&program, Linking::Jit, self.args.level).map(quick_to_compile)
    }
}

/// Halves the time that code generation takes. A `.ll` input is left as it is, so that it shows
/// a session that optimizes functions away before it counts them.
fn quick_to_compile(module: Ir) -> Ir {
    module.with(|module| {
        for name in ["noinline", "optnone"] {
            let kind = Attribute::get_named_enum_kind_id(name);
            let attribute = module.get_context().create_enum_attribute(kind, 0);
            let bodies =
                module.get_functions().filter(|function| function.count_basic_blocks() > 0);
            for function in bodies {
                function.add_attribute(AttributeLoc::Function, attribute);
            }
        }
    });
    module
}

/// With an entry that only returns the address of the old one.
fn deferring(module: Ir) -> Ir {
    module.with(|module| {
        let Some(old) = module.get_function(ENTRY) else { return };
        let (context, main) = (module.get_context(), old.as_global_value());
        main.set_name("deferred");
        let builder = context.create_builder();
        let entry = module.add_function(ENTRY, old.get_type(), None);
        builder.position_at_end(context.append_basic_block(entry, ""));
        let address = main.as_pointer_value().const_to_int(context.i64_type());
        builder.build_return(Some(&address)).expect("the builder is in a block");
    });
    module
}

/// The name that `#N` stands for, which may be too long for a step or have spaces in it.
fn numbered(module: &Ir, entry: &str) -> Option<String> {
    let index = entry.strip_prefix('#')?.parse::<usize>().ok()?.checked_sub(1)?;
    module.with(|it| Some(it.get_functions().nth(index)?.get_name().to_string_lossy().into()))
}

fn parse(name: &str, text: &str) -> Result<Ir> {
    Ir::parse(name, text.as_bytes()).or_input(format_args!("read {name}"))
}
