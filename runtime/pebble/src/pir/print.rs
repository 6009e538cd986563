//! PIR as text. An operation is written `(name:type operands @position)`.

use std::fmt::{self, Display, Formatter, from_fn};

use itertools::Itertools;

use super::{Body, Expr, ExprKind, Function, LocalId, Program, Statement};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "// {}", self.name)?;
        for definition in &self.structs {
            let fields = definition.fields.iter().map(|it| format!("{}: {}", it.name, it.ty));
            writeln!(f, "\nstruct {} {{ {} }}", definition.name, fields.format(", "))?;
        }
        self.functions.iter().try_for_each(|function| self.function(f, function))
    }
}

impl Program {
    fn function(&self, f: &mut Formatter<'_>, function: &Function) -> fmt::Result {
        let Function { symbol, signature, body } = function;
        let (types, result) = (&signature.parameters, &signature.result);
        let Some(body) = body else {
            return writeln!(f, "\nextern fn @{symbol}({}) -> {result}", types.iter().join(", "));
        };
        let printer = Printer { program: self, body };
        let parameters = (0..types.len()).map(|index| printer.declaration(LocalId(index)));
        writeln!(f, "\nfn @{symbol}({}) -> {result}", parameters.format(", "))?;
        printer.block(f, &body.statements, 1)
    }
}

struct Printer<'a> {
    program: &'a Program,
    body: &'a Body,
}

impl Printer<'_> {
    fn block(&self, f: &mut Formatter<'_>, block: &[Statement], depth: usize) -> fmt::Result {
        block.iter().try_for_each(|statement| self.statement(f, statement, depth))
    }

    fn statement(&self, f: &mut Formatter<'_>, statement: &Statement, depth: usize) -> fmt::Result {
        let mut line = |head: fmt::Arguments<'_>, body: &[Statement]| {
            writeln!(f, "{}{head}", "    ".repeat(depth))?;
            self.block(f, body, depth + 1)
        };
        match statement {
            Statement::Let(local, value) => {
                line(format_args!("let {} = {}", self.declaration(*local), self.show(value)), &[])
            }
            Statement::Assign { place, operator, value } => {
                let (op, at) = operator.map(|(op, at)| (op.symbol(), format!(" @{at}"))).unzip();
                let (op, at) = (op.unwrap_or_default(), at.unwrap_or_default());
                line(format_args!("{} {op}= {}{at}", self.show(place), self.show(value)), &[])
            }
            Statement::If { arms, otherwise } => {
                for (index, (condition, body)) in arms.iter().enumerate() {
                    let keyword = if index == 0 { "if" } else { "else if" };
                    line(format_args!("{keyword} {}", self.show(condition)), body)?;
                }
                if otherwise.is_empty() { Ok(()) } else { line(format_args!("else"), otherwise) }
            }
            Statement::While { condition, body } => {
                line(format_args!("while {}", self.show(condition)), body)
            }
            Statement::For { counter, range, body } => {
                let (start, end) = (self.show(&range.start), self.show(&range.end));
                let dots = if range.inclusive { "..=" } else { ".." };
                line(format_args!("for {} in {start} {dots} {end}", self.local(*counter)), body)
            }
            Statement::Break => line(format_args!("break"), &[]),
            Statement::Continue => line(format_args!("continue"), &[]),
            Statement::Return(None) => line(format_args!("return"), &[]),
            Statement::Return(Some(value)) => {
                line(format_args!("return {}", self.show(value)), &[])
            }
            Statement::Evaluate(value) => line(format_args!("{}", self.show(value)), &[]),
        }
    }

    fn show(&self, value: &Expr) -> impl Display {
        from_fn(move |f| self.expression(f, value))
    }

    fn expression(&self, f: &mut Formatter<'_>, value: &Expr) -> fmt::Result {
        let (name, operands, at): (String, Vec<&Expr>, _) = match &value.kind {
            ExprKind::Int(value) => return write!(f, "{value}"),
            ExprKind::Float(value) => return write!(f, "{value:?}"),
            ExprKind::Bool(value) => return write!(f, "{value}"),
            ExprKind::Str(value) => return write!(f, "{value:?}"),
            ExprKind::Local(local) => return f.write_str(&self.local(*local)),
            ExprKind::Struct(fields) => {
                write!(f, "(struct:{}", value.ty)?;
                for (field, value) in fields {
                    write!(f, " {}={}", field.name, self.show(value))?;
                }
                return f.write_str(")");
            }
            ExprKind::Field(owner, field) => (format!(".{}", field.name), vec![owner], None),
            ExprKind::Index { array, index, at } => ("index".into(), vec![array, index], Some(at)),
            ExprKind::Call(callee, arguments) => {
                let symbol = &self.program.functions[callee.0].symbol;
                (format!("@{symbol}"), arguments.iter().collect(), None)
            }
            ExprKind::Print(operand) => ("print".into(), vec![operand], None),
            ExprKind::Assert(condition, at) => ("assert".into(), vec![condition], Some(at)),
            ExprKind::Array(elements) => ("array".into(), elements.iter().collect(), None),
            ExprKind::Repeat(element) => ("repeat".into(), vec![element], None),
            ExprKind::Unary(op, operand, at) => (op.symbol().into(), vec![operand], Some(at)),
            ExprKind::Binary(op, a, b, at) => (op.symbol().into(), vec![a, b], Some(at)),
            ExprKind::Cast(operand) => ("as".into(), vec![operand], None),
        };
        write!(f, "({name}:{}", value.ty)?;
        operands.iter().try_for_each(|operand| write!(f, " {}", self.show(operand)))?;
        at.iter().try_for_each(|at| write!(f, " @{at}"))?;
        f.write_str(")")
    }

    /// The number tells apart variables that shadow one another.
    fn local(&self, local: LocalId) -> String {
        format!("%{}.{}", self.body.locals[local.0].name, local.0)
    }

    fn declaration(&self, local: LocalId) -> String {
        format!("{}: {}", self.local(local), self.body.locals[local.0].ty)
    }
}
