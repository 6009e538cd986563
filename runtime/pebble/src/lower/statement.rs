//! Lowers one function: its frame and its control flow.

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::values::{FunctionValue, IntValue, PointerValue};

use super::Result;
use super::memory::Temporaries;
use super::unit::Unit;
use crate::ENTRY;
use crate::pir::{BinaryOp, Body, Expr, Function, LocalId, Position, Range, Statement, Type};

#[derive(Clone, Copy)]
struct Loop<'ctx> {
    next: BasicBlock<'ctx>,
    done: BasicBlock<'ctx>,
}

pub(crate) struct Emitter<'a, 'ctx> {
    pub unit: &'a Unit<'a, 'ctx>,
    pub body: &'a Body,
    pub builder: Builder<'ctx>,
    /// Writes to the entry block, where LLVM wants every `alloca`.
    pub frame: Builder<'ctx>,
    pub locals: Vec<PointerValue<'ctx>>,
    pub temporaries: Temporaries<'ctx>,
    function: &'a Function,
    value: FunctionValue<'ctx>,
    loops: Vec<Loop<'ctx>>,
}

impl<'a, 'ctx> Emitter<'a, 'ctx> {
    pub(crate) fn define(
        unit: &'a Unit<'a, 'ctx>,
        function: &'a Function,
        body: &'a Body,
    ) -> Result<()> {
        let mut emitter = Self {
            unit,
            body,
            builder: unit.context.create_builder(),
            frame: unit.context.create_builder(),
            locals: Vec::new(),
            temporaries: Temporaries::default(),
            function,
            value: unit.function(&function.symbol),
            loops: Vec::new(),
        };
        let [entry, start] = emitter.blocks(["entry", "start"]);
        emitter.frame.position_at_end(entry);
        emitter.enter(start);
        emitter.allocate_locals()?;
        emitter.block(&body.statements)?;
        emitter.finish()?;
        emitter.frame.build_unconditional_branch(start).map(drop)
    }

    pub(crate) fn blocks<const N: usize>(&self, names: [&str; N]) -> [BasicBlock<'ctx>; N] {
        names.map(|name| self.unit.context.append_basic_block(self.value, name))
    }

    pub(crate) fn current_block(&self) -> BasicBlock<'ctx> {
        self.builder.get_insert_block().expect("the builder is always in a block")
    }

    /// Goes on in `block`, and puts it next so that the IR reads in the program's order.
    pub(crate) fn enter(&self, block: BasicBlock<'ctx>) {
        if let Some(current) = self.builder.get_insert_block() {
            block.move_after(current).expect("both blocks are in this function");
        }
        self.builder.position_at_end(block);
    }

    /// Ends the current block with a jump, unless a `return`, `break` or `continue` has ended it.
    pub(crate) fn jump(&self, target: BasicBlock<'ctx>) -> Result<()> {
        if self.is_open() {
            self.builder.build_unconditional_branch(target)?;
        }
        Ok(())
    }

    /// Branches, and goes on in `then`.
    pub(crate) fn branch(
        &self,
        condition: IntValue<'ctx>,
        then: BasicBlock<'ctx>,
        otherwise: BasicBlock<'ctx>,
    ) -> Result<()> {
        self.builder.build_conditional_branch(condition, then, otherwise)?;
        self.enter(then);
        Ok(())
    }

    fn is_open(&self) -> bool {
        self.current_block().get_terminator().is_none()
    }

    fn allocate_locals(&mut self) -> Result<()> {
        let hidden = usize::from(self.function.signature.result.is_aggregate());
        let mut arguments = self.value.get_param_iter().skip(hidden);
        for local in &self.body.locals {
            let address = match arguments.next() {
                // Parameters never change, so the caller's value serves as the copy.
                Some(argument) if local.ty.is_aggregate() => argument.into_pointer_value(),
                Some(argument) => {
                    let address = self.allocate(&local.ty, &local.name)?;
                    self.store(address, argument, &local.ty)?;
                    address
                }
                None => self.allocate(&local.ty, &local.name)?,
            };
            self.locals.push(address);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        match self.function.signature.result {
            _ if !self.is_open() => Ok(()),
            Type::Unit => self.leave(None),
            // The checker has shown that every path returns before here.
            _ => self.builder.build_unreachable().map(drop),
        }
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        for statement in statements {
            if self.is_open() {
                self.temporaries.release();
                self.statement(statement)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let innermost = || *self.loops.last().expect("the checker saw the loop");
        match statement {
            Statement::Let(local, value) => self.initialize(self.locals[local.0], value),
            Statement::Assign { place, operator, value } => self.assign(place, *operator, value),
            Statement::If { arms, otherwise } => self.branches(arms, otherwise),
            Statement::While { condition, body } => self.while_loop(condition, body),
            Statement::For { counter, range, body } => self.for_loop(*counter, range, body),
            Statement::Break => self.jump(innermost().done),
            Statement::Continue => self.jump(innermost().next),
            Statement::Return(value) => self.leave(value.as_ref()),
            Statement::Evaluate(value) => self.evaluate(value),
        }
    }

    /// As in Rust, the value is worked out before the place.
    fn assign(
        &mut self,
        place: &Expr,
        operator: Option<(BinaryOp, Position)>,
        value: &Expr,
    ) -> Result<()> {
        let mut value = self.value(value)?;
        let address = self.address(place)?;
        if let Some((op, at)) = operator {
            value = self.binary(op, &place.ty, self.load(address, &place.ty)?, value, at)?;
        }
        self.store(address, value, &place.ty)
    }

    fn branches(&mut self, arms: &[(Expr, Vec<Statement>)], last: &[Statement]) -> Result<()> {
        let [done] = self.blocks(["if.done"]);
        for (condition, body) in arms {
            let condition = self.integer(condition)?;
            let [then, otherwise] = self.blocks(["if.then", "if.else"]);
            self.branch(condition, then, otherwise)?;
            self.block(body)?;
            self.jump(done)?;
            self.enter(otherwise);
        }
        self.block(last)?;
        self.jump(done)?;
        self.enter(done);
        Ok(())
    }

    fn while_loop(&mut self, condition: &Expr, body: &[Statement]) -> Result<()> {
        let [test, inside, done] = self.blocks(["while.test", "while.body", "while.done"]);
        self.jump(test)?;
        self.enter(test);
        let condition = self.integer(condition)?;
        self.branch(condition, inside, done)?;
        self.loop_body(body, Loop { next: test, done })?;
        self.enter(done);
        Ok(())
    }

    /// The loop ends on equality, so that `..=` can reach the greatest `int`.
    fn for_loop(&mut self, counter: LocalId, range: &Range, body: &[Statement]) -> Result<()> {
        let (start, end) = (self.integer(&range.start)?, self.integer(&range.end)?);
        let counter = self.locals[counter.0];
        let within = if range.inclusive { IntPredicate::SLE } else { IntPredicate::SLT };
        let [inside, next, done] = self.blocks(["for.body", "for.next", "for.done"]);
        self.store(counter, start.into(), &Type::Int)?;
        self.branch(self.builder.build_int_compare(within, start, end, "")?, inside, done)?;
        self.loop_body(body, Loop { next, done })?;

        self.enter(next);
        let current = self.load(counter, &Type::Int)?.into_int_value();
        let following = self.builder.build_int_add(current, self.word(1), "")?;
        self.store(counter, following.into(), &Type::Int)?;
        let tested = if range.inclusive { current } else { following };
        let finished = self.builder.build_int_compare(IntPredicate::EQ, tested, end, "")?;
        self.branch(finished, done, inside)
    }

    fn loop_body(&mut self, body: &[Statement], targets: Loop<'ctx>) -> Result<()> {
        self.loops.push(targets);
        self.block(body)?;
        self.loops.pop();
        self.jump(targets.next)
    }

    fn leave(&mut self, value: Option<&Expr>) -> Result<()> {
        let result = match value {
            Some(value) if value.ty.is_aggregate() => {
                let result = self.value.get_first_param().expect("it was declared with one");
                self.initialize(result.into_pointer_value(), value)?;
                None
            }
            Some(value) => Some(self.value(value)?),
            None => (self.function.symbol == ENTRY).then(|| self.word(0).into()),
        };
        self.builder.build_return(result.as_ref().map(|value| value as _)).map(drop)
    }
}
