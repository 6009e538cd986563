//! Lowers expressions, from left to right.

use inkwell::IntPredicate;
use inkwell::values::{BasicValueEnum, CallSiteValue, FunctionValue, IntValue, PointerValue};

use super::Result;
use super::statement::Emitter;
use crate::pir::{BinaryOp, Expr, ExprKind, FunctionId, Position, Type};

/// A longer array of literals is copied from a constant. A store for each is slow to optimize.
const STORED_ELEMENTS: usize = 16;

impl<'ctx> Emitter<'_, 'ctx> {
    /// Runs an expression for its effects.
    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Print(value) => self.print(value),
            ExprKind::Assert(condition, at) => {
                let holds = self.integer(condition)?;
                self.trap_if(self.builder.build_not(holds, "")?, "assertion failed", *at)
            }
            ExprKind::Call(callee, arguments) if expr.ty == Type::Unit => {
                self.call(*callee, None, arguments).map(drop)
            }
            _ => self.value(expr).map(drop),
        }
    }

    /// An `int` or a `bool`.
    pub(crate) fn integer(&mut self, expr: &Expr) -> Result<IntValue<'ctx>> {
        self.value(expr).map(BasicValueEnum::into_int_value)
    }

    pub(crate) fn value(&mut self, expr: &Expr) -> Result<BasicValueEnum<'ctx>> {
        let context = self.unit.context;
        match &expr.kind {
            ExprKind::Int(value) => Ok(self.word(value.cast_unsigned()).into()),
            ExprKind::Float(value) => Ok(context.f64_type().const_float(*value).into()),
            ExprKind::Bool(value) => Ok(self.truth(*value).into()),
            ExprKind::Str(value) => Ok(self.unit.string(value).into()),
            ExprKind::Call(callee, arguments) if !expr.ty.is_aggregate() => {
                Ok(self.call(*callee, None, arguments)?.expect("the checker saw a result"))
            }
            ExprKind::Unary(op, operand, at) => {
                self.value(operand).and_then(|value| self.unary(*op, value, *at))
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right, _) => {
                self.short_circuit(*op == BinaryOp::Or, left, right)
            }
            ExprKind::Binary(op, left, right, at) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                self.binary(*op, &left.ty, a, b, *at)
            }
            ExprKind::Cast(operand) => {
                self.value(operand).and_then(|value| self.convert(value, &operand.ty))
            }
            _ => self.address(expr).and_then(|address| self.load(address, &expr.ty)),
        }
    }

    /// Where a variable, a part of one, or a newly made struct or array lies.
    pub(crate) fn address(&mut self, expr: &Expr) -> Result<PointerValue<'ctx>> {
        match &expr.kind {
            ExprKind::Local(local) => Ok(self.locals[local.0]),
            ExprKind::Field(owner, field) => {
                self.address(owner).and_then(|base| self.offset(base, field.offset))
            }
            ExprKind::Index { array, index, at } => self.index(array, index, *at),
            _ => {
                let slot = self.temporary(&expr.ty)?;
                self.initialize(slot, expr).map(|()| slot)
            }
        }
    }

    /// Builds a value directly in `slot`, which `expr` must not read.
    pub(crate) fn initialize(&mut self, slot: PointerValue<'ctx>, expr: &Expr) -> Result<()> {
        match (&expr.kind, &expr.ty) {
            (ExprKind::Call(callee, arguments), ty) if ty.is_aggregate() => {
                self.call(*callee, Some(slot), arguments).map(drop)
            }
            (ExprKind::Struct(fields), _) => fields.iter().try_for_each(|(field, value)| {
                self.initialize(self.offset(slot, field.offset)?, value)
            }),
            (ExprKind::Array(elements), ty) => match self.table(elements) {
                Some(table) => self.store(slot, table.into(), ty),
                None => (0..).zip(elements).try_for_each(|(index, element)| {
                    self.initialize(self.offset(slot, index * element.ty.words())?, element)
                }),
            },
            (ExprKind::Repeat(element), Type::Array(ty, length)) => {
                let value = self.value(element)?;
                self.repeat(*length, |index| self.store(self.element(slot, ty, index)?, value, ty))
            }
            (_, ty) => self.value(expr).and_then(|value| self.store(slot, value, ty)),
        }
    }

    pub(crate) fn invoke(
        &self,
        function: FunctionValue<'ctx>,
        arguments: &[BasicValueEnum<'ctx>],
    ) -> Result<Option<BasicValueEnum<'ctx>>> {
        let arguments: Vec<_> = arguments.iter().map(|argument| (*argument).into()).collect();
        Ok(self.builder.build_call(function, &arguments, "")?.try_as_basic_value().basic())
    }

    /// Calls one of the runtime's procedures, whose parameters have the types of `arguments`.
    pub(crate) fn call_runtime(
        &self,
        name: &str,
        arguments: &[BasicValueEnum<'ctx>],
    ) -> Result<CallSiteValue<'ctx>> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.get_type().into()).collect();
        let procedure =
            self.unit.runtime(name, self.unit.context.void_type().fn_type(&types, false));
        let arguments: Vec<_> = arguments.iter().map(|argument| (*argument).into()).collect();
        self.builder.build_call(procedure, &arguments, "")
    }

    fn truth(&self, value: bool) -> IntValue<'ctx> {
        self.unit.context.bool_type().const_int(value.into(), false)
    }

    fn table(&self, elements: &[Expr]) -> Option<PointerValue<'ctx>> {
        let word = |element: &Expr| match element.kind {
            ExprKind::Int(value) => Some(self.word(value.cast_unsigned())),
            ExprKind::Float(value) => Some(self.word(value.to_bits())),
            ExprKind::Bool(value) => Some(self.word(value.into())),
            _ => None,
        };
        let words: Vec<_> = elements.iter().map(word).collect::<Option<_>>()?;
        (words.len() > STORED_ELEMENTS).then(|| {
            self.unit.constant(".table", &self.unit.context.i64_type().const_array(&words))
        })
    }

    fn index(&mut self, array: &Expr, index: &Expr, at: Position) -> Result<PointerValue<'ctx>> {
        let Type::Array(ty, length) = &array.ty else { unreachable!("only arrays are indexed") };
        let (base, index) = (self.address(array)?, self.integer(index)?);
        // Unsigned, a negative index is past the end too.
        let outside =
            self.builder.build_int_compare(IntPredicate::UGE, index, self.word(*length), "")?;
        self.trap_if(outside, "index out of bounds", at)?;
        self.element(base, ty, index)
    }

    fn call(
        &mut self,
        callee: FunctionId,
        result: Option<PointerValue<'ctx>>,
        arguments: &[Expr],
    ) -> Result<Option<BasicValueEnum<'ctx>>> {
        let callee = &self.unit.program.functions[callee.0];
        let mut values: Vec<_> = result.into_iter().map(Into::into).collect();
        for argument in arguments {
            let value = self.value(argument)?;
            let for_c = callee.body.is_none() && argument.ty == Type::Str;
            values.push(if for_c { self.bytes_of(value)? } else { value });
        }
        self.invoke(self.unit.function(&callee.symbol), &values)
    }

    fn bytes_of(&self, string: BasicValueEnum<'ctx>) -> Result<BasicValueEnum<'ctx>> {
        self.offset(string.into_pointer_value(), 1).map(Into::into)
    }

    fn print(&mut self, expr: &Expr) -> Result<()> {
        let value = self.value(expr)?;
        match expr.ty {
            Type::Int => self.call_runtime("pebble_print_int", &[value])?,
            Type::Float => self.call_runtime("pebble_print_float", &[value])?,
            Type::Bool => self.call_runtime("pebble_print_bool", &[value])?,
            _ => {
                let length = self.load(value.into_pointer_value(), &Type::Int)?;
                self.call_runtime("pebble_print_str", &[self.bytes_of(value)?, length])?
            }
        };
        self.call_runtime("pebble_print_newline", &[]).map(drop)
    }

    /// `right` is skipped when `left` is `decisive`.
    fn short_circuit(
        &mut self,
        decisive: bool,
        left: &Expr,
        right: &Expr,
    ) -> Result<BasicValueEnum<'ctx>> {
        let left = self.integer(left)?;
        let (decided, [rest, done]) = (self.current_block(), self.blocks(["right", "joined"]));
        let (if_true, if_false) = if decisive { (done, rest) } else { (rest, done) };
        self.builder.build_conditional_branch(left, if_true, if_false)?;
        self.enter(rest);
        let (right, undecided) = (self.integer(right)?, self.current_block());
        self.jump(done)?;
        self.enter(done);
        let phi = self.builder.build_phi(right.get_type(), "")?;
        phi.add_incoming(&[(&self.truth(decisive), decided), (&right, undecided)]);
        Ok(phi.as_basic_value())
    }
}
