//! Calls, and the few functions of the C library that we know.

use inkwell::attributes::AttributeLoc;
use llvm_sys::LLVMLinkage::LLVMAvailableExternallyLinkage;

use super::attributes::Attributes;
use super::builder::Builder;
use super::constants::Lowered;
use super::llvm::Value;
use crate::code::{Access, Operand, Unmodelled};
use crate::op::{Argument, Call, Callee, Op};

/// These are effects like any other, but never change the program's memory.
const STDIO: [&str; 4] = ["getchar", "printf", "putchar", "puts"];
/// No two machines round these intrinsics alike, so each is taken as a function of the library.
const INEXACT: [&str; 10] =
    ["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "powi", "sin"];

impl<'m> Builder<'_, 'm> {
    pub(super) fn call(&mut self, call: Value<'m>, to: &Operand) -> Lowered<()> {
        let callee = call.callee();
        let is_direct = callee.is_function();
        if is_direct && callee.value_type() != call.called_type() {
            return Err(Unmodelled("a call whose type is not its callee's".into()));
        }
        if is_direct && callee.convention() != call.call_convention() {
            self.emit(Op::Undefined("the calling conventions differ"));
        }
        let declared = Some(callee.name()).filter(|_| is_direct && callee.is_declaration());
        let intrinsic = declared.as_deref().and_then(|name| name.strip_prefix("llvm."));
        if intrinsic.is_some_and(|name| name.starts_with("experimental.noalias.scope.decl")) {
            return Ok(());
        }
        if !call.bundles().is_empty() && intrinsic != Some("assume") {
            return Err(Unmodelled("an operand bundle".into()));
        }
        let library = declared.as_deref().filter(|name| self.library.contains(*name));
        let is_stdio = library.is_some_and(|name| STDIO.contains(&name));
        let stem = intrinsic.and_then(|name| name.split('.').next());
        let is_inexact = stem.is_some_and(|stem| INEXACT.contains(&stem));
        self.doubt_metadata(call);

        let (mut operands, mut arguments) = (Vec::new(), Vec::new());
        for (index, value) in (0..).zip(call.arguments()) {
            let attributes = Attributes::of(call, AttributeLoc::Param(index))?;
            let (mut operand, mut facts) = (self.operand(value)?, attributes.facts()?);
            let mut usage = attributes.usage();
            facts.is_noundef |= is_stdio;
            usage.is_not_kept |= is_stdio;
            if attributes.by_value().is_some() {
                facts.align = 0;
            }
            if declared.is_some() {
                operand = self.copy_by_value(&operand, &attributes)?;
                if attributes.has("initializes") || usage.is_dead_on_return {
                    self.emit(Op::Doubt("`initializes` and `dead_on_return` on a declaration"));
                }
            }
            let operand = self.vouched(operand, facts);
            let lanes = (operand.slot..).zip(&operand.ty.lanes);
            arguments.extend(lanes.map(|(slot, &lane)| Argument { slot, lane, usage }));
            operands.push(operand);
        }

        let result = Attributes::of(call, AttributeLoc::Return)?;
        match (intrinsic, library) {
            (Some(name), _) if !name.ends_with("trap") && !is_inexact => {
                self.intrinsic(name, call, to, &operands)?;
            }
            (_, Some(name @ ("malloc" | "calloc"))) => {
                let count = operands.get(1).map_or_else(|| self.number(1), |it| it.slot);
                let factors = [operands[0].slot, count];
                self.emit(Op::Malloc { to: to.slot, factors, is_zeroed: name == "calloc" });
            }
            (_, Some("free")) => self.emit(Op::Free { pointer: operands[0].slot }),
            _ => {
                let attributes = Attributes::of(call, AttributeLoc::Function)?;
                let mut conduct = attributes.conduct();
                (conduct.is_tail, conduct.is_stdio) = (call.is_tail_call(), is_stdio);
                if is_stdio {
                    conduct.argument_memory &= Access::READ;
                    conduct.other_memory = Access::empty();
                } else if library.is_some_and(|name| name == "exit" || name == "abort") {
                    conduct.never_returns = true;
                } else if library.is_some() || is_inexact {
                    self.emit(Op::Library);
                } else if declared.is_some() && is_allocator(&attributes, &result) {
                    self.emit(Op::Doubt("an allocator other than `malloc` and `calloc`"));
                } else if is_direct && callee.linkage() == LLVMAvailableExternallyLinkage {
                    self.emit(Op::Doubt("an `available_externally` function"));
                }
                let callee = match &declared {
                    Some(name) => Callee::Outside(format!("@{name}")),
                    None => Callee::Pointer(self.operand(callee)?.slot),
                };
                let (slot, result) = (to.slot, to.ty.lanes.clone());
                self.emit(Op::Call(Call { callee, arguments, to: slot, result, conduct }.into()));
                self.apply_fast_math(call, to);
            }
        }
        self.apply_metadata(call, to)?;
        self.vouch(to.slot, to, result.facts()?);
        Ok(())
    }
}

fn is_allocator(function: &Attributes<'_>, result: &Attributes<'_>) -> bool {
    result.has("noalias") || function.has("allockind") || function.has("allocsize")
}
