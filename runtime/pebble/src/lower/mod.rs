//! From PIR to LLVM IR.
//!
//! The module defines the program's functions and no others, because the lab counts bodies. It
//! calls only the runtime, `fmod` and the program's `extern` functions: no `memcpy`, no `memset`.
//!
//! A struct or an array is always handled by its address, and is returned through a first
//! parameter. A `str` points to its length, which its bytes and a NUL follow.

mod arithmetic;
mod expression;
mod memory;
mod statement;
mod unit;

use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::module::Module;

use self::statement::Emitter;
use self::unit::Unit;
use crate::backend::Linking;
use crate::pir::Program;

type Result<T> = std::result::Result<T, BuilderError>;

pub(crate) fn lower<'ctx>(
    program: &Program,
    linking: Linking,
    context: &'ctx Context,
) -> Result<Module<'ctx>> {
    let unit = Unit::declare(program, linking, context);
    for function in &program.functions {
        if let Some(body) = &function.body {
            Emitter::define(&unit, function, body)?;
        }
    }
    if linking == Linking::Native {
        unit.define_c_main()?;
    }
    Ok(unit.module)
}
