//! One-line functions, for the drills that are about linking. What such a function returns shows
//! which definitions it reached.

use std::fmt::{self, Display};
use std::sync::mpsc::{self, Receiver};

use engines::{Ir, Mode, Session, Trusted, Unit};
use inkwell::GlobalVisibility;
use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use support::{Context as _, Result};

use crate::IrModule;

/// Why building a drill's IR cannot fail.
pub(crate) const WELL_FORMED: &str = "the builder is in a block, and every operand has its type";

pub(crate) type Name = &'static str;

/// `name() = callee() + constant`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Toy {
    pub name: Name,
    pub callee: Option<Name>,
    pub constant: i64,
    pub binding: Binding,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binding {
    Strong,
    Weak,
    Hidden,
}

impl Toy {
    pub(crate) fn returning(name: Name, constant: i64) -> Self {
        Self { name, callee: None, constant, binding: Binding::Strong }
    }

    pub(crate) fn calling(name: Name, callee: Name, constant: i64) -> Self {
        Self { callee: Some(callee), ..Self::returning(name, constant) }
    }

    fn define<'c>(self, context: &'c Context, module: &Module<'c>) -> Result<(), BuilderError> {
        let (function, builder) = (declare(context, module, self.name), context.create_builder());
        match self.binding {
            Binding::Strong => {}
            Binding::Weak => function.set_linkage(Linkage::WeakAny),
            Binding::Hidden => function.as_global_value().set_visibility(GlobalVisibility::Hidden),
        }
        builder.position_at_end(context.append_basic_block(function, "start"));
        let mut value = context.i64_type().const_int(self.constant.cast_unsigned(), true);
        if let Some(callee) = self.callee {
            let call = builder.build_call(declare(context, module, callee), &[], "call")?;
            let called = call.try_as_basic_value().unwrap_basic().into_int_value();
            value = match self.constant {
                0 => called,
                _ => builder.build_int_add(called, value, "sum")?,
            };
        }
        builder.build_return(Some(&value)).map(drop)
    }
}

impl Display for Toy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = match self.binding {
            Binding::Strong => "",
            Binding::Weak => "weak ",
            Binding::Hidden => "hidden ",
        };
        write!(f, "{keyword}{}() = ", self.name)?;
        match (self.callee, self.constant) {
            (None, constant) => write!(f, "{constant}"),
            (Some(callee), 0) => write!(f, "{callee}()"),
            (Some(callee), constant) => write!(f, "{callee}() + {constant}"),
        }
    }
}

/// An `LLJIT`, and word of each module that it compiles.
pub(crate) fn lljit() -> Result<(Session, Receiver<Unit>)> {
    let (sender, compiled) = mpsc::channel();
    let on_compile = move |unit| sender.send(unit).expect("the receiver outlives every lookup");
    Ok((Session::new(Mode::Eager, on_compile).or_machine("start LLJIT")?, compiled))
}

/// A module for a JIT.
pub(crate) fn runnable(name: &str, toys: &[Toy]) -> Result<Trusted> {
    trusted(Ir::build(|context| module(context, name, toys)))
}

/// For what a drill's own generator built.
#[expect(unsafe_code)]
pub(crate) fn trusted(built: Result<Ir, engines::Error>) -> Result<Trusted> {
    // SAFETY: drills' programs only do arithmetic and call each other, as the host calls them.
    built.map(|ir| unsafe { ir.assume_trusted() }).or_machine("build the drill's program")
}

/// The same module for a reader, with a `remark` on where it goes.
pub(crate) fn readable(name: String, remark: &str, toys: &[Toy]) -> IrModule {
    let ir = format!("; {remark}\n{}", module(&Context::create(), &name, toys).to_string());
    IrModule { name, ir }
}

fn module<'c>(context: &'c Context, name: &str, toys: &[Toy]) -> Module<'c> {
    let module = context.create_module(name);
    toys.iter().try_for_each(|toy| toy.define(context, &module)).expect(WELL_FORMED);
    module
}

fn declare<'c>(context: &'c Context, module: &Module<'c>, name: &str) -> FunctionValue<'c> {
    let add = || module.add_function(name, context.i64_type().fn_type(&[], false), None);
    module.get_function(name).unwrap_or_else(add)
}
