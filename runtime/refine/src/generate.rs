//! Random functions, of the kinds of instruction that courses meet.

use support::dice::Dice;

use crate::listing::ARITHMETIC;

/// What a module needs besides its generated functions. `@cells` is there for pointers to lead to.
pub const PRELUDE: &str = include_str!("prelude.ll");

const INTEGERS: [&str; 9] = ["i32", "i32", "i32", "i64", "i64", "i8", "i16", "i5", "i128"];
const STORED: [&str; 6] = ["i32", "i32", "i64", "i8", "i16", "double"];
const VECTOR: &str = "<4 x i8>";
const NUMBERS: [i64; 16] = [0, 1, 1, 2, 3, 4, 7, 8, 15, 16, -1, -2, 100, 127, -128, 1 << 31];

/// `i64 @name(i64 %a, i64 %b, ptr %p, ptr %q)`, where each pointer wants 32 aligned bytes. Only
/// if `is_open` does it call declared functions. It may well be undefined on some inputs.
pub fn function(name: &str, is_open: bool, dice: &mut Dice) -> String {
    let values = vec![("i64", "%a".into()), ("i64", "%b".into())];
    let (text, block) = (String::new(), "entry".into());
    let mut writer = Writer { dice, is_open, text, values, computed: vec![], block, names: 0 };
    writer.line("%local = alloca [4 x i64], align 8");
    writer.line("%sum = alloca i64, align 8");
    let set = writer.dice.pick(&[32, 32, 32, 20]);
    writer.line(&format!("call void @llvm.memset.p0.i64(ptr %local, i8 1, i64 {set}, i1 false)"));
    writer.line("store i64 0, ptr %sum, align 8");
    writer.statements(2);
    let sum = writer.define("i64", "load i64, ptr %sum, align 8");
    writer.line(&format!("ret i64 {sum}"));
    format!("define i64 @{name}(i64 %a, i64 %b, ptr %p, ptr %q) {{\nentry:\n{}}}\n", writer.text)
}

/// `i64 @name(i64, i64)`, which gives `callee` two pointers that overlap, and mixes what it leaves
/// in memory into its result.
pub fn caller(name: &str, callee: &str) -> String {
    include_str!("caller.ll")
        .replace("@f(", &format!("@{callee}("))
        .replace("@run", &format!("@{name}"))
}

type Type = &'static str;

struct Writer<'d> {
    dice: &'d mut Dice,
    is_open: bool,
    text: String,
    /// Those that may be used here.
    values: Vec<(Type, String)>,
    /// How they were computed, for doing it again.
    computed: Vec<(Type, String)>,
    block: String,
    names: usize,
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("  {line}\n");
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn define(&mut self, ty: Type, operation: &str) -> String {
        let name = self.name("%v");
        self.line(&format!("{name} = {operation}"));
        self.values.push((ty, name.clone()));
        self.computed.push((ty, operation.into()));
        name
    }

    /// Ends this block with `terminator`, and gives its label.
    fn start(&mut self, terminator: &str, next: &str) -> String {
        self.line(&format!("{terminator}\n{next}:"));
        std::mem::replace(&mut self.block, next.into())
    }

    /// They are drawn from the last to the first, which fixes what each seed gives.
    fn flag(&mut self, flags: &[&str]) -> String {
        let flag = self.dice.choose(flags.iter().rev()).filter(|_| self.dice.chance(12));
        flag.map(|flag| format!(" {flag}")).unwrap_or_default()
    }

    /// A value of `ty`, for which another may have to be converted.
    fn value(&mut self, ty: Type) -> String {
        let latest = self.values.iter().rev().filter(|it| it.0 == ty).take(4);
        if let Some((_, name)) = self.dice.choose(latest) {
            return name.clone();
        }
        let operation = match ty {
            "i1" => return self.comparison(),
            "float" | "double" => format!("sitofp i16 {}", self.value("i16")),
            "i128" => format!("{} i64 {}", self.dice.pick(&["sext", "zext"]), self.value("i64")),
            VECTOR => format!("bitcast i32 {}", self.value("i32")),
            _ => format!("trunc{} i64 {}", self.flag(&["nuw", "nsw"]), self.value("i64")),
        };
        self.define(ty, &format!("{operation} to {ty}"))
    }

    fn operand(&mut self, ty: Type) -> String {
        let number = self.dice.pick(&NUMBERS);
        if self.dice.chance(60) { self.value(ty) } else { constant(ty, number) }
    }

    fn comparison(&mut self) -> String {
        let (ty, compare, predicates) = match self.dice.chance(15) {
            true => ("double", "fcmp".into(), ["oeq", "une", "olt", "ule", "ogt", "uno"]),
            false => {
                let compare = format!("icmp{}", self.flag(&["samesign"]));
                (self.dice.pick(&INTEGERS), compare, ["eq", "ne", "slt", "sge", "ult", "ugt"])
            }
        };
        let (predicate, a, b) = (self.dice.pick(&predicates), self.value(ty), self.operand(ty));
        self.define("i1", &format!("{compare} {predicate} {ty} {a}, {b}"))
    }

    fn arithmetic(&mut self, ty: Type) -> String {
        let (opcode, flags) = self.dice.pick(&ARITHMETIC);
        let is_partial = ["sh", "div", "rem"].iter().any(|it| opcode.contains(it));
        let b = match is_partial && self.dice.chance(90) {
            true => constant(ty, self.dice.between(1..=4)),
            false => self.operand(ty),
        };
        let (flag, a) = (self.flag(flags), self.value(ty));
        self.define(ty, &format!("{opcode}{flag} {ty} {a}, {b}"))
    }

    fn intrinsic(&mut self, ty: Type) {
        let [a, b] = [self.value(ty), self.operand(ty)].map(|it| format!("{ty} {it}"));
        let (names, arguments): (&[_], _) = match self.dice.below(5) {
            0 => (&["abs", "ctlz", "cttz"], format!("{a}, i1 {}", self.dice.chance(20))),
            1 => (&["ctpop", "bitreverse"], a),
            2 => (&["fshl", "fshr"], format!("{a}, {b}, {ty} {}", self.operand(ty))),
            3 => (&["smin", "smax", "umin", "umax", "sadd.sat", "usub.sat"], format!("{a}, {b}")),
            _ => {
                let (name, pair) = (self.dice.pick(&["sadd", "usub", "smul", "umul"]), "pair");
                let call = format!("call {{{ty}, i1}} @llvm.{name}.with.overflow.{ty}({a}, {b})");
                let pair = self.define(pair, &call);
                self.define("i1", &format!("extractvalue {{{ty}, i1}} {pair}, 1"));
                self.define(ty, &format!("extractvalue {{{ty}, i1}} {pair}, 0"));
                return;
            }
        };
        let name = self.dice.pick(names);
        self.define(ty, &format!("call {ty} @llvm.{name}.{ty}({arguments})"));
    }

    fn floating_point(&mut self) {
        let ty = self.dice.pick(&["double", "double", "float"]);
        let opcode = self.dice.pick(&["fadd", "fsub", "fmul", "fdiv"]);
        let (flag, a, b) = (self.flag(&["ninf", "nnan", "nsz"]), self.value(ty), self.operand(ty));
        let result = self.define(ty, &format!("{opcode}{flag} {ty} {a}, {b}"));
        self.define("i32", &format!("call i32 @llvm.fptosi.sat({ty} {result})"));
    }

    /// An address that suits any of [`STORED`].
    fn place(&mut self) -> String {
        let base = self.dice.pick(&["%p", "%p", "%q", "%local", "@cells"]);
        let index = match self.dice.below(3) {
            0 => return base.into(),
            1 => self.dice.below(4).to_string(),
            _ => {
                let any = self.value("i64");
                self.define("i64", &format!("and i64 {any}, 3"))
            }
        };
        let flag = self.dice.pick(&["", " inbounds", " inbounds nuw"]);
        self.define("ptr", &format!("getelementptr{flag} i64, ptr {base}, i64 {index}"))
    }

    /// Ends by mixing the last of its values into the result.
    fn statements(&mut self, depth: u32) {
        for _ in 0..self.dice.between(2..=3 + 3 * i64::from(depth)) {
            self.statement(depth);
        }
        let last = self.values.iter().rev().filter(|it| INTEGERS.contains(&it.0));
        for (ty, name) in last.take(3).cloned().collect::<Vec<_>>() {
            let word = match ty {
                "i64" => name,
                "i128" => self.define("word", &format!("trunc i128 {name} to i64")),
                _ => self.define("word", &format!("zext {ty} {name} to i64")),
            };
            let old = self.define("word", "load i64, ptr %sum, align 8");
            let new = self.define("word", &format!("call i64 @mix(i64 {old}, i64 {word})"));
            self.line(&format!("store i64 {new}, ptr %sum, align 8"));
        }
    }

    fn statement(&mut self, depth: u32) {
        let (ty, stored) = (self.dice.pick(&INTEGERS), self.dice.pick(&STORED));
        match self.dice.below(24) {
            0 | 1 if depth > 0 => self.branch(ty, depth - 1),
            2 | 3 if depth > 0 => self.counted_loop(ty, depth - 1),
            4 | 5 => self.intrinsic(ty),
            6 => self.floating_point(),
            7 => {
                let (condition, a, b) = (self.comparison(), self.value(ty), self.operand(ty));
                self.define(ty, &format!("select i1 {condition}, {ty} {a}, {ty} {b}"));
            }
            8..11 => {
                let place = self.place();
                self.define(stored, &format!("load {stored}, ptr {place}"));
            }
            11..13 => {
                let (place, value) = (self.place(), self.operand(stored));
                self.line(&format!("store {stored} {value}, ptr {place}"));
            }
            13 => {
                let (vector, lane) = (self.arithmetic(VECTOR), self.dice.below(4));
                self.define("i8", &format!("extractelement {VECTOR} {vector}, i32 {lane}"));
            }
            14 => {
                let value = self.value(ty);
                self.define(ty, &format!("freeze {ty} {value}"));
            }
            15 if self.is_open => {
                let (callee, value) = (self.dice.pick(&["effect", "question"]), self.value("i32"));
                self.define("i32", &format!("call i32 @{callee}(i32 {value})"));
            }
            16..19 if !self.computed.is_empty() => {
                let (ty, again) = self.computed[self.dice.below(self.computed.len())].clone();
                self.define(ty, &again);
            }
            _ => drop(self.arithmetic(ty)),
        }
    }

    /// Statements whose values are not seen afterward, but for one of `ty`.
    fn scope(&mut self, ty: Type, depth: u32) -> String {
        let (values, computed) = (self.values.len(), self.computed.len());
        self.statements(depth);
        let value = self.value(ty);
        self.values.truncate(values);
        self.computed.truncate(computed);
        value
    }

    fn branch(&mut self, ty: Type, depth: u32) {
        let [yes, no, join] = ["yes", "no", "join"].map(|stem| self.name(stem));
        let terminator = match self.dice.chance(75) {
            true => format!("br i1 {}, label %{yes}, label %{no}", self.comparison()),
            false => {
                let cases = format!("i8 0, label %{yes} i8 3, label %{yes} i8 -1, label %{yes}");
                format!("switch i8 {}, label %{no} [{cases}]", self.value("i8"))
            }
        };
        self.start(&terminator, &yes);
        let (a, yes) = (self.scope(ty, depth), self.start(&format!("br label %{join}"), &no));
        let (b, no) = (self.scope(ty, depth), self.start(&format!("br label %{join}"), &join));
        let name = self.name("%v");
        self.line(&format!("{name} = phi {ty} [{a}, %{yes}], [{b}, %{no}]"));
        self.values.push((ty, name));
    }

    fn counted_loop(&mut self, ty: Type, depth: u32) {
        let [head, body, latch, exit] = ["head", "body", "latch", "exit"].map(|it| self.name(it));
        let (any, first) = (self.value("i32"), self.operand(ty));
        let bound = self.define("i32", &format!("and i32 {any}, 7"));
        let (i, carried) = (self.name("%i"), self.name("%v"));
        let entry = self.start(&format!("br label %{head}"), &head);
        self.line(&format!("{i} = phi i32 [0, %{entry}], [{i}.next, %{latch}]"));
        self.line(&format!("{carried} = phi {ty} [{first}, %{entry}], [{carried}.next, %{latch}]"));
        self.line(&format!("{i}.more = icmp slt i32 {i}, {bound}"));
        self.values.extend([("i32", i.clone()), (ty, carried.clone())]);
        self.start(&format!("br i1 {i}.more, label %{body}, label %{exit}"), &body);
        let step = self.scope(ty, depth);
        self.start(&format!("br label %{latch}"), &latch);
        self.line(&format!("{carried}.next = add {ty} {carried}, {step}"));
        self.line(&format!("{i}.next = add nsw i32 {i}, 1"));
        self.start(&format!("br label %{head}"), &exit);
    }
}

fn constant(ty: Type, number: i64) -> String {
    match ty {
        "float" | "double" => format!("{number}.0"),
        VECTOR => format!("splat (i8 {})", number as i8),
        _ => {
            let width = ty[1..].parse().unwrap_or(64);
            let bits = i128::from(number).cast_unsigned();
            crate::value::signed(bits, width).to_string()
        }
    }
}
