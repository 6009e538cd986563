//! Builds a program's modules with inkwell.

use inkwell::IntPredicate;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::types::FunctionType;
use inkwell::values::{CallSiteValue, FunctionValue, IntValue, PointerValue};

use super::program::{Body, FunctionId, ModuleId, Program, Sum, Test, module_name};
use crate::toy::WELL_FORMED;

type Built<T> = Result<T, BuilderError>;

pub(crate) fn module<'c>(context: &'c Context, program: &Program, id: ModuleId) -> Module<'c> {
    let emitter = Emitter::new(context, program, &module_name(id));
    let defined = &program.modules[id].functions;
    for &function in program.declarations(id).iter().chain(defined) {
        emitter.module.add_function(program.name(function), emitter.signature(), None);
    }
    defined.iter().try_for_each(|&function| emitter.define(function)).expect(WELL_FORMED);
    emitter.module
}

/// A `main` that makes the host's calls and prints their results, since `lli` can call only that.
pub(crate) fn host<'c>(context: &'c Context, program: &Program) -> Module<'c> {
    let emitter = Emitter::new(context, program, "host");
    emitter.define_main().expect(WELL_FORMED);
    emitter.module
}

struct Emitter<'c, 'p> {
    context: &'c Context,
    program: &'p Program,
    module: Module<'c>,
    builder: Builder<'c>,
}

impl<'c, 'p> Emitter<'c, 'p> {
    fn new(context: &'c Context, program: &'p Program, name: &str) -> Self {
        let (module, builder) = (context.create_module(name), context.create_builder());
        Self { context, program, module, builder }
    }

    fn define(&self, id: FunctionId) -> Built<()> {
        let (builder, function) = (&self.builder, self.function(id));
        let x = function.get_first_param().expect("it has one").into_int_value();
        x.set_name("x");
        let block = |name| self.context.append_basic_block(function, name);
        builder.position_at_end(block("start"));
        match &self.program.functions[id].body {
            Body::Plain(sum) => self.return_sum(x, sum),
            Body::Store(stored, sum) => {
                let address = self.address(*stored);
                let slot = builder.build_alloca(address.get_type(), "slot")?;
                // Nothing reads the slot, so only a volatile store is sure to reach machine code.
                builder.build_store(slot, address)?.set_volatile(true).expect("it is a store");
                self.return_sum(x, sum)
            }
            Body::Branch(test, then, otherwise) => {
                let arms = [(block("then"), then), (block("else"), otherwise)];
                builder.build_conditional_branch(self.test(x, *test)?, arms[0].0, arms[1].0)?;
                arms.into_iter().try_for_each(|(block, sum)| {
                    builder.position_at_end(block);
                    self.return_sum(x, sum)
                })
            }
            &Body::Pointer(test, then, otherwise, offset) => {
                let (then, otherwise) = (self.address(then), self.address(otherwise));
                let callee =
                    builder.build_select(self.test(x, test)?, then, otherwise, "callee")?;
                let argument = [self.plus(x, offset, "arg")?.into()];
                let callee = callee.into_pointer_value();
                let call =
                    builder.build_indirect_call(self.signature(), callee, &argument, "call")?;
                builder.build_return(Some(&result(call))).map(drop)
            }
        }
    }

    fn define_main(&self) -> Built<()> {
        let (builder, int) = (&self.builder, self.context.i32_type());
        let pointer = self.context.ptr_type(Default::default());
        let printf = self.module.add_function("printf", int.fn_type(&[pointer.into()], true), None);
        let main = self.module.add_function("main", int.fn_type(&[], false), None);
        builder.position_at_end(self.context.append_basic_block(main, "start"));
        for &(function, argument) in &self.program.host_calls {
            let line = format!("{} = %lld\n", self.program.invocation(function, argument));
            let line = builder.build_global_string_ptr(&line, "line")?.as_pointer_value();
            let value = self.call(function, self.constant(argument))?;
            builder.build_call(printf, &[line.into(), value.into()], "printed")?;
        }
        builder.build_return(Some(&int.const_zero())).map(drop)
    }

    fn return_sum(&self, x: IntValue<'c>, sum: &Sum) -> Built<()> {
        let mut total = None;
        for call in &sum.calls {
            let value = self.call(call.callee, self.plus(x, call.offset, "arg")?)?;
            total = Some(match total {
                Some(total) => self.builder.build_int_add(total, value, "sum")?,
                None => value,
            });
        }
        let total = self.plus(total.unwrap_or(x), sum.constant, "sum")?;
        self.builder.build_return(Some(&total)).map(drop)
    }

    fn call(&self, callee: FunctionId, argument: IntValue<'c>) -> Built<IntValue<'c>> {
        self.builder.build_call(self.function(callee), &[argument.into()], "call").map(result)
    }

    fn test(&self, x: IntValue<'c>, test: Test) -> Built<IntValue<'c>> {
        let (predicate, bound) = match test {
            Test::Above(bound) => (IntPredicate::SGT, bound),
            Test::Below(bound) => (IntPredicate::SLT, bound),
        };
        self.builder.build_int_compare(predicate, x, self.constant(bound), "test")
    }

    fn plus(&self, value: IntValue<'c>, constant: i64, name: &str) -> Built<IntValue<'c>> {
        match constant {
            0 => Ok(value),
            1.. => self.builder.build_int_add(value, self.constant(constant), name),
            _ => self.builder.build_int_sub(value, self.constant(-constant), name),
        }
    }

    fn constant(&self, value: i64) -> IntValue<'c> {
        self.context.i64_type().const_int(value.cast_unsigned(), true)
    }

    fn address(&self, id: FunctionId) -> PointerValue<'c> {
        self.function(id).as_global_value().as_pointer_value()
    }

    fn function(&self, id: FunctionId) -> FunctionValue<'c> {
        let name = self.program.name(id);
        let declare = || self.module.add_function(name, self.signature(), None);
        self.module.get_function(name).unwrap_or_else(declare)
    }

    fn signature(&self) -> FunctionType<'c> {
        let int = self.context.i64_type();
        int.fn_type(&[int.into()], false)
    }
}

fn result(call: CallSiteValue<'_>) -> IntValue<'_> {
    call.try_as_basic_value().unwrap_basic().into_int_value()
}
