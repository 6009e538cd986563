//! Small changes to a function, each of a kind that a pass may have forgotten about.

use support::dice::Dice;

use crate::line::{self, ARITHMETIC, FAMILIES, Operand};
use crate::module::Function;

/// What edits may call. Only the first can change memory that the function sees.
pub(crate) const DECLARATIONS: &str = "\
declare void @unknown.call(...)
declare void @unknown.reader(...) memory(read, inaccessiblemem: readwrite) nounwind
declare void @unknown.user(...) memory(inaccessiblemem: readwrite) nounwind willreturn
";

const PREDICATES: [(&str, &[&str]); 2] = [
    ("icmp", &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]),
    ("fcmp", &["oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une", "ult", "ugt", "uno"]),
];
const FLOATS: [&str; 8] = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "3.0", "0.5", "0x7FF0000000000000"];

/// Changes the instruction at a line, or what is around it. Each option is another change, and
/// one that is past the last gives `None`.
pub(crate) type Edit = fn(&Function, usize, usize) -> Option<Function>;

pub(crate) const EDITS: [Edit; 12] = [
    flags, constant, swap, predicate, opcode, division, operand, extra_use, between, sometimes,
    repeat, control,
];

/// Line `at` becomes `line`, and so do the others that did just the same.
fn everywhere(function: &Function, at: usize, line: &str) -> Function {
    let (old, new) = (line::operation(&function.lines[at]), line::operation(line));
    let mut changed = function.clone();
    for other in changed.lines.iter_mut().filter(|it| line::operation(it) == old) {
        other.replace_range(other.len() - old.len().., new);
    }
    changed
}

fn flags(function: &Function, at: usize, option: usize) -> Option<Function> {
    let line = &function.lines[at];
    let (opcode, all) = (line::opcode(line), line::flags_of(line::opcode(line)));
    if all.is_empty() || option >= 1 << all.len() {
        return None;
    }
    let chosen = (0..all.len()).filter(|bit| option >> bit & 1 == 1).map(|bit| all[bit]);
    Some(function.with(at..at + 1, vec![line::restyled(line, opcode, &Vec::from_iter(chosen))]))
}

/// Each edge, with none of the instruction's flags and with all.
pub(crate) fn constant(function: &Function, at: usize, option: usize) -> Option<Function> {
    let line = &function.lines[at];
    let literals = line::operands(line).into_iter().filter(Operand::is_literal);
    let mut options =
        literals.flat_map(|it| edges(it.ty).into_iter().map(move |edge| (it.place.clone(), edge)));
    let (place, edge) = options.nth(option / 2)?;
    let (mut line, opcode) = (line::replaced(line, place, &edge), line::opcode(line));
    if opcode != "store" && !line::flags_of(opcode).is_empty() {
        let flags = if option % 2 == 1 { line::flags_of(opcode) } else { &[] };
        line = line::restyled(&line, opcode, flags);
    }
    Some(everywhere(function, at, &line))
}

fn edges(ty: &str) -> Vec<String> {
    if ty == "float" || ty == "double" {
        return FLOATS.map(String::from).into();
    }
    let Some(width) = line::width(ty).filter(|width| *width <= 128) else { return Vec::new() };
    let least = i128::MIN >> (128 - width);
    let all = [least, -1, 0, 1, 2, 3, -2, !least, (!least >> 1) + 1, i128::from(width) - 1];
    // These go wrong where a pass keeps a constant in an `int` or a `uint64_t`.
    let words = [32, 64].into_iter().filter(|word| *word < width);
    let wide = words.flat_map(|word| [1 << word, (1 << word) + 4, (1 << word) - 1]);
    all.into_iter().chain(wide).map(|number| spell(number, width)).collect()
}

/// `number` as an integer of `width` bits holds it.
pub(crate) fn spell(number: i128, width: u32) -> String {
    let spare = 128_u32.saturating_sub(width);
    (number << spare >> spare).to_string()
}

/// A constant of `ty`: an edge, a power of two or its neighbour, a sparse pattern or any.
pub(crate) fn any_constant(ty: &str, dice: &mut Dice) -> Option<String> {
    let Some(width) = line::width(ty).filter(|width| *width <= 128) else {
        return dice.choose(edges(ty));
    };
    let [high, low] = [width, width.min(8)].map(|most| 1i128 << dice.below(most as usize));
    let number = match dice.below(12) {
        0..2 => return dice.choose(edges(ty)),
        2..4 => high,
        4 => low,
        5 => dice.pick(&[high, low]).wrapping_neg(),
        6 | 7 => dice.pick(&[high, low]).wrapping_add(dice.pick(&[1, -1])),
        8 => high | low,
        9 => high.wrapping_sub(low),
        10 => dice.between(-4..=20).into(),
        _ => dice.word().cast_signed().into(),
    };
    Some(spell(number, width))
}

fn swap(function: &Function, at: usize, option: usize) -> Option<Function> {
    let line = &function.lines[at];
    let [.., a, b] = &line::operands(line)[..] else { return None };
    let swapped =
        line::replaced(&line::replaced(line, b.place.clone(), a.text), a.place.clone(), b.text);
    (option == 0 && a.ty == b.ty).then(|| function.with(at..at + 1, vec![swapped]))
}

fn predicate(function: &Function, at: usize, option: usize) -> Option<Function> {
    let line = &function.lines[at];
    let (_, all) = PREDICATES.iter().find(|it| it.0 == line::opcode(line))?;
    let new = *all.get(option)?;
    let line = line::reworded(line, |it| all.contains(&it).then(|| new.into()));
    Some(function.with(at..at + 1, vec![line]))
}

/// Of this instruction alone, and of all that have its opcode.
fn opcode(function: &Function, at: usize, option: usize) -> Option<Function> {
    let old = line::opcode(&function.lines[at]);
    let family = FAMILIES.iter().find(|family| family.iter().any(|it| it.0 == old))?;
    let (new, _) = family.iter().filter(|it| it.0 != old).nth(option / 2)?;
    let mut changed = function.clone();
    for (index, line) in changed.lines.iter_mut().enumerate() {
        if index == at || (option % 2 == 1 && line::opcode(line) == old) {
            *line = line::restyled(line, new, &[]);
        }
    }
    Some(changed)
}

/// It becomes a division by a constant, which is undefined for some dividends or for all.
fn division(function: &Function, at: usize, option: usize) -> Option<Function> {
    let line = &function.lines[at];
    ARITHMETIC.iter().find(|it| it.0 == line::opcode(line))?;
    let (opcode, divisor) =
        *[("sdiv", "-1"), ("srem", "-1"), ("udiv", "0"), ("sdiv", "2")].get(option)?;
    let line = line::replaced(line, line::operands(line).pop()?.place, divisor);
    Some(everywhere(function, at, &line::restyled(&line, opcode, &[])))
}

/// It becomes a new parameter, a constant, or another value.
fn operand(function: &Function, at: usize, option: usize) -> Option<Function> {
    const WAYS: usize = 5;
    let line = &function.lines[at];
    let Operand { place, text, ty } = line::operands(line).into_iter().nth(option / WAYS)?;
    let mut others = function.values(at).into_iter().filter(|it| it.1 == ty && it.0 != text);
    let mut changed = function.clone();
    let new = match option % WAYS {
        0 => changed.add_parameter(ty),
        1 => others.next().map_or(text, |it| it.0).to_owned(),
        2 => others.next_back().map_or(text, |it| it.0).to_owned(),
        way => edges(ty).into_iter().nth(if way == 3 { 1 } else { 4 }).unwrap_or(text.into()),
    };
    changed.lines[at] = line::replaced(line, place, &new);
    Some(changed)
}

fn use_of((name, ty): (&str, &str)) -> String {
    format!("call void (...) @unknown.user({ty} {name})")
}

/// At once, and before the function's last `ret`.
fn extra_use(function: &Function, at: usize, option: usize) -> Option<Function> {
    let (lines, value) = (&function.lines, line::definition(&function.lines[at])?);
    let place = match option {
        0 => (at + 1..lines.len()).find(|&it| line::has_room_before(&lines[it]))?,
        1 => lines.iter().rposition(|it| line::opcode(it) == "ret")?,
        _ => return None,
    };
    Some(function.with(place..place, vec![use_of(value)]))
}

/// Something that reads memory, changes it or may not return, just before this instruction.
fn between(function: &Function, at: usize, option: usize) -> Option<Function> {
    if !line::has_room_before(&function.lines[at]) {
        return None;
    }
    let accesses = function.lines.iter().filter(|it| ["load", "store"].contains(&line::opcode(it)));
    let pointers = accesses.filter_map(|it| line::operands(it).pop());
    let values = function.values(at);
    let pointer =
        pointers.map(|it| it.text).rfind(|it| it.starts_with('@') || values.contains(&(it, "ptr")));
    let mut changed = function.clone();
    let name = format!("%{}", changed.fresh("extra"));
    let mut another = || pointer.map(|_| changed.add_parameter("ptr"));
    let lines = match option {
        0 => vec!["call void (...) @unknown.call()".to_owned()],
        1 => vec!["call void (...) @unknown.reader()".to_owned()],
        2 => vec![format!("store i32 77, ptr {}", another()?)],
        3 => vec![format!("store i8 77, ptr {}", pointer?)],
        4 => vec![
            format!("{name} = getelementptr i8, ptr {}, i64 1", pointer?),
            format!("store i8 77, ptr {name}"),
        ],
        5 => vec![format!("call void (...) @unknown.call(ptr {})", pointer?)],
        6 => {
            vec![format!("call void @llvm.memset.p0.i64(ptr {}, i8 77, i64 1, i1 false)", pointer?)]
        }
        7 => vec![format!("{name} = load i8, ptr {}", pointer?), use_of((&name, "i8"))],
        8 => vec![format!("{name} = load i32, ptr {}", another()?), use_of((&name, "i32"))],
        _ => return None,
    };
    changed.lines.splice(at..at, lines);
    Some(changed)
}

/// The same for a call or a store that runs only on a condition, in a block of its own.
fn sometimes(function: &Function, at: usize, option: usize) -> Option<Function> {
    control(&between(function, at, *[0, 2, 3].get(option)?)?, at, 2)
}

/// The same instruction again: at once, at the end of its block, and at the end of the function.
fn repeat(function: &Function, at: usize, option: usize) -> Option<Function> {
    let (lines, line) = (&function.lines, &function.lines[at]);
    if line::label(line).is_some() || line::is_terminator(line) || line::opcode(line) == "phi" {
        return None;
    }
    let end_of_block = (at..lines.len()).find(|&it| line::is_terminator(&lines[it]))?;
    let place = *[at + 1, end_of_block, lines.len() - 1].get(option)?;
    let name = format!("%{}", function.fresh("again"));
    let copy = match line::definition(line) {
        Some((_, ty)) => vec![format!("{name} = {}", line::operation(line)), use_of((&name, ty))],
        None => vec![line.clone()],
    };
    Some(function.with(place..place, copy))
}

/// The instruction starts a block, runs only on a condition, or comes after an early return.
fn control(function: &Function, at: usize, option: usize) -> Option<Function> {
    let line = &function.lines[at];
    if !line::has_room_before(line) || option > 2 {
        return None;
    }
    let (mut changed, block) = (function.clone(), function.block_of(at));
    let [aside, rest, inner] = ["aside", "rest", "inner"].map(|stem| function.fresh(stem));
    changed.redirect_phis(block, &rest);
    let mut fork = || {
        let condition = changed.add_parameter("i1");
        format!("br i1 {condition}, label %{aside}, label %{rest}\n{aside}:")
    };
    let text = match (option, line::definition(line)) {
        (0, _) => format!("br label %{rest}\n{rest}:\n{line}"),
        (1, _) => {
            let last = function.lines.iter().rfind(|it| line::opcode(it) == "ret")?;
            let value =
                line::operands(last).pop().map(|it| format!("{} {}", it.ty, line::zero(it.ty)));
            format!("{}\nret {}\n{rest}:\n{line}", fork(), value.as_deref().unwrap_or("void"))
        }
        (_, Some((name, ty))) => {
            let (operation, zero) = (line::operation(line), line::zero(ty));
            let phi = format!("{name} = phi {ty} [ %{inner}, %{aside} ], [ {zero}, %{block} ]");
            format!("{}\n%{inner} = {operation}\nbr label %{rest}\n{rest}:\n{phi}", fork())
        }
        _ if line::is_terminator(line) => return None,
        _ => format!("{}\n{line}\nbr label %{rest}\n{rest}:", fork()),
    };
    changed.lines.splice(at..=at, text.lines().map(str::to_owned));
    Some(changed)
}
