//! Makes a whole program count the instructions that it runs, so that the real JIT can run it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::line;
use crate::module::Module;

const ENTRIES: [&str; 2] = ["main", pebble::ENTRY];
const ENDINGS: [&str; 3] = ["@exit(", "@_exit(", "@_Exit("];

const METER: &str = r#"
@meter.total = internal global i64 0
@meter.format = private constant [6 x i8] c"%llu\0A\00"
"#;

const OPCODES: &str = "all ret br switch unreachable fneg add fadd sub fsub mul fmul udiv sdiv fdiv urem \
    srem frem shl lshr ashr and or xor alloca load store getelementptr trunc zext sext fptoui fptosi \
    uitofp sitofp fptrunc fpext ptrtoint ptrtoaddr inttoptr bitcast icmp fcmp phi call select freeze \
    extractelement insertelement shufflevector extractvalue insertvalue indirectbr invoke resume \
    landingpad fence cmpxchg atomicrmw addrspacecast va_arg";

/// What running each opcode once costs. `all` stands for those that are not named.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Weights(pub BTreeMap<String, u16>);

impl Weights {
    pub fn keys_allowed() -> impl Iterator<Item = &'static str> {
        OPCODES.split(' ')
    }

    pub(crate) fn of(&self, opcode: &str) -> u64 {
        self.0.get(opcode).or(self.0.get("all")).copied().unwrap_or(0).into()
    }
}

pub(crate) fn is_entry(name: &str) -> bool {
    ENTRIES.contains(&name)
}

/// A program whose last line on descriptor 3 is its cost.
#[derive(Debug, Serialize, Deserialize)]
pub struct Metered {
    pub entry: String,
    pub text: String,
}

impl Metered {
    /// `None` if `module` is not a whole program.
    pub(crate) fn of(mut module: Module, weights: &Weights) -> Option<Self> {
        let entry = module.names().find(|name| is_entry(name))?.to_owned();
        if !module.prelude.contains("@dprintf(") {
            module.prelude += "declare i32 @dprintf(i32, ptr, ...)\n";
        }
        module.prelude += METER;
        for function in &mut module.functions {
            let lines = std::mem::take(&mut function.lines);
            for (number, block) in lines.chunk_by(|_, next| line::label(next).is_none()).enumerate()
            {
                let cost: u64 = block[1..].iter().map(|it| weights.of(line::opcode(it))).sum();
                let is_last = |it: &String| {
                    (function.name == entry && line::opcode(it) == "ret")
                        || ENDINGS.iter().any(|end| it.contains(end))
                };
                let start =
                    1 + block[1..].iter().take_while(|it| line::opcode(it) == "phi").count();
                function.lines.extend_from_slice(&block[..start]);
                function.lines.extend([
                    format!("%meter.old{number} = load i64, ptr @meter.total"),
                    format!("%meter.new{number} = add i64 %meter.old{number}, {cost}"),
                    format!("store i64 %meter.new{number}, ptr @meter.total"),
                ]);
                for (at, line) in block.iter().enumerate().skip(start) {
                    // A call that never returns stands just before its `unreachable`.
                    if is_last(line) || block.get(at + 1).is_some_and(|it| it == "unreachable") {
                        let total = format!("%meter.total{number}.{at}");
                        function.lines.extend([
                            format!("{total} = load i64, ptr @meter.total"),
                            format!("{total}.said = call i32 (i32, ptr, ...) @dprintf(i32 3, ptr @meter.format, i64 {total})"),
                        ]);
                    }
                    function.lines.push(line.clone());
                }
            }
        }
        Some(Self { entry, text: module.to_string() })
    }
}
