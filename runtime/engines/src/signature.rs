//! Checks a [`Call`] against the function that it names.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Linkage;
use inkwell::types::BasicTypeEnum;
use inkwell::values::FunctionValue;
use llvm_sys::LLVMCallConv;
use support::Problem;
use support::text::{closest, count, list};

use crate::event::definitions;
use crate::shim::MAX_ARGUMENTS;
use crate::{Call, Ir};

/// An integer type, and how a 64-bit register holds it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Integer {
    bits: u32,
    unsigned: bool,
}

impl Integer {
    fn of(function: FunctionValue<'_>, place: AttributeLoc, ty: BasicTypeEnum<'_>) -> Option<Self> {
        let BasicTypeEnum::IntType(integer) = ty else { return None };
        let bits = integer.get_bit_width();
        let zero_extended = Attribute::get_named_enum_kind_id("zeroext");
        let unsigned = bits == 1 || function.get_enum_attribute(place, zero_extended).is_some();
        (bits <= 64).then_some(Self { bits, unsigned })
    }

    /// The value in the low bits of `register`.
    pub(crate) fn extend(self, register: i64) -> i64 {
        let spare = 64 - self.bits;
        let top = register << spare;
        if self.unsigned { (top.cast_unsigned() >> spare).cast_signed() } else { top >> spare }
    }

    /// IR integers have no sign, so either reading will do.
    fn holds(self, value: i64) -> bool {
        [true, false].into_iter().any(|unsigned| Self { unsigned, ..self }.extend(value) == value)
    }
}

#[derive(Debug)]
pub(crate) enum Arguments {
    Integers(Vec<i64>),
    /// `argc` and `argv`.
    CommandLine,
}

/// A call that its function can take.
#[derive(Debug)]
pub(crate) struct Checked {
    pub call: Call,
    pub arguments: Arguments,
    /// `None` for `void`.
    pub returns: Option<Integer>,
}

pub(crate) fn check(call: &Call, modules: &[&Ir]) -> Result<Checked, Problem> {
    let in_module = |ir: &&Ir| {
        ir.with(|module| {
            let function = module.get_function(&call.function)?;
            let defined = !function.as_global_value().is_declaration();
            defined.then(|| (precedence(function), check_against(call, function)))
        })
    };
    let found = modules.iter().filter_map(in_module).min_by_key(|(precedence, _)| *precedence);
    found.map_or_else(|| Err(no_such_function(&call.function, modules)), |(_, checked)| checked)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Strong,
    Weak,
    Local,
}

fn precedence(function: FunctionValue<'_>) -> Precedence {
    match function.get_linkage() {
        Linkage::External => Precedence::Strong,
        Linkage::Internal | Linkage::Private => Precedence::Local,
        _ => Precedence::Weak,
    }
}

fn check_against(call: &Call, function: FunctionValue<'_>) -> Result<Checked, Problem> {
    let name = &call.function;
    if precedence(function) == Precedence::Local {
        return Err(Problem::input(format!("`{name}` is internal, so no lookup can find it"))
            .help("call a function that uses it, or remove `internal` (`static` in C)"));
    }
    let ty = function.get_type();
    let unsupported = || {
        let ty = ty.print_to_string().to_string_lossy().into_owned();
        Problem::input(format!("`{name}` has the type `{ty}`, which the host cannot call")).help(
            format!(
                "call it from a wrapper that has the C calling convention, takes at most \
                 {MAX_ARGUMENTS} integers and returns an integer or void"
            ),
        )
    };
    if ty.is_var_arg() || function.get_call_conventions() != LLVMCallConv::LLVMCCallConv as u32 {
        return Err(unsupported());
    }
    let returned = |ty| Integer::of(function, AttributeLoc::Return, ty).ok_or_else(unsupported);
    let returns = ty.get_return_type().map(returned).transpose()?;
    let types: Vec<_> = function.get_param_iter().map(|parameter| parameter.get_type()).collect();
    let arguments = if name == "main" && takes_command_line(&types) {
        if !call.args.is_empty() {
            return Err(Problem::input(format!("`main` takes argc and argv, not `{call}`"))
                .help("put the program's arguments after `--`"));
        }
        Arguments::CommandLine
    } else {
        let integer = |(index, ty)| Integer::of(function, AttributeLoc::Param(index), ty);
        let parameters: Option<Vec<_>> = (0..).zip(types).map(integer).collect();
        let parameters = parameters.filter(|all| all.len() <= MAX_ARGUMENTS);
        Arguments::Integers(fit(call, &parameters.ok_or_else(unsupported)?)?)
    };
    Ok(Checked { call: call.clone(), arguments, returns })
}

fn takes_command_line(parameters: &[BasicTypeEnum<'_>]) -> bool {
    use BasicTypeEnum::{IntType, PointerType};
    match parameters {
        [IntType(argc), PointerType(_)] | [IntType(argc), PointerType(_), PointerType(_)] => {
            argc.get_bit_width() == 32
        }
        _ => false,
    }
}

fn fit(call: &Call, parameters: &[Integer]) -> Result<Vec<i64>, Problem> {
    let name = &call.function;
    if call.args.len() != parameters.len() {
        let (wanted, given) = (count(parameters.len(), "argument"), call.args.len());
        let example = Call::new(name, (1..).take(parameters.len()).collect::<Vec<_>>());
        return Err(Problem::input(format!("`{name}` takes {wanted}, but `{call}` gives {given}"))
            .help(format!("call it as in --call '{example}'")));
    }
    let fitted = |(parameter, &value): (&Integer, &i64)| {
        let too_wide =
            || format!("{value} does not fit the i{} that `{name}` takes", parameter.bits);
        let fitted = parameter.holds(value).then(|| parameter.extend(value));
        fitted.ok_or_else(|| Problem::input(too_wide()))
    };
    parameters.iter().zip(&call.args).map(fitted).collect()
}

fn no_such_function(name: &str, modules: &[&Ir]) -> Problem {
    const LISTED: usize = 8;
    let callable = |ir: &&Ir| {
        ir.with(|module| {
            let visible = module.get_functions().filter(|&f| precedence(f) != Precedence::Local);
            definitions(visible.map(FunctionValue::as_global_value))
        })
    };
    let names: Vec<String> = modules.iter().flat_map(callable).collect();
    let quoted = names.iter().take(LISTED).map(|name| format!("`{name}`"));
    let more = (names.len() > LISTED).then(|| format!("{} more", names.len() - LISTED));
    let help = match closest(name, names.iter().map(String::as_str)) {
        Some(near) => format!("the closest is `{near}`; name it with --call"),
        None if names.is_empty() => "there is no function to call in these files".to_owned(),
        None => format!("name one with --call 'NAME(ARGS)': {}", list(quoted.chain(more))),
    };
    Problem::input(format!("no module defines a function `{name}`")).help(help)
}
