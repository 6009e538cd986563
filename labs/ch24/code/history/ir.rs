//! A module as text.

use std::fmt::{self, Display};

use super::module::{Deed, Function, Module, PRINTS};

const RUNTIME: &str = r#"@.text = private constant [8 x i8] c"leaflet\00"
@.real = global double 8.5
declare void @pebble_print_int(i64)
declare void @pebble_print_bool(i1 zeroext)
declare void @pebble_print_str(ptr, i64)
declare void @pebble_print_float(double)
declare void @pebble_print_newline()
declare void @pebble_trap(ptr, ptr, i32, i32)
"#;

impl Module {
    fn symbol(&self, index: usize) -> String {
        match &*self.functions[index].name {
            "" => "@0".into(),
            name => format!("@\"{name}\""),
        }
    }

    /// The instructions of the deed at `place` in its function. `%N` starts a name of its own.
    fn code(&self, deed: Deed, place: usize) -> String {
        let code = match deed {
            Deed::Call(callee) => format!("call i64 {}()", self.symbol(callee)),
            Deed::CallThroughPointer(callee) => {
                format!("%Nf = load volatile ptr, ptr @.to{callee}\n  call i64 %Nf()")
            }
            Deed::CallThroughAlias(callee) => format!("call i64 @alias{callee}()"),
            Deed::PassBy(callee) => format!(
                "%Nc = load volatile i1, ptr @.never\n  \
                 br i1 %Nc, label %taken{place}, label %past{place}, !prof !0\n\
                 taken{place}:\n  call i64 {}()\n  br label %past{place}\npast{place}:",
                self.symbol(callee)
            ),
            Deed::Print(way) => format!(
                "%Nv = load i64, ptr @.value\n  {}\n  call void @pebble_print_newline()",
                PRINTS[way].0
            ),
            Deed::CallUndefined => "call void @defined_nowhere()".into(),
            Deed::Trap => "call void @pebble_trap(ptr @.text, ptr @.text, i32 1, i32 2)".into(),
        };
        code.replace("%N", &format!("%deed{place}."))
    }
}

/// Definitions come before declarations, so that the Nth of `functions` is the module's Nth.
impl Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Function { prefix, addend, deeds, .. }) in self.functions.iter().enumerate() {
            writeln!(f, "define {prefix}i64 {}() noinline optnone {{", self.symbol(index))?;
            writeln!(f, "  %old = load i64, ptr @.value\n  %tripled = mul i64 %old, 3")?;
            writeln!(f, "  %new = add i64 %tripled, {addend}\n  store i64 %new, ptr @.value")?;
            for (place, deed) in deeds.iter().enumerate() {
                writeln!(f, "  {}", self.code(*deed, place))?;
            }
            writeln!(f, "  %result = load i64, ptr @.value\n  ret i64 %result\n}}")?;
        }
        writeln!(f, "@.value = {}global i64 {}", self.variable, self.start)?;
        writeln!(f, "@.never = global i1 false")?;
        self.bystanders.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        for index in 0..self.functions.len() {
            if self.deeds().any(|deed| deed == Deed::CallThroughPointer(index)) {
                writeln!(f, "@.to{index} = global ptr {}", self.symbol(index))?;
            }
            if self.deeds().any(|deed| deed == Deed::CallThroughAlias(index)) {
                writeln!(f, "@alias{index} = alias i64 (), ptr {}", self.symbol(index))?;
            }
        }
        if self.deeds().any(|deed| matches!(deed, Deed::Print(_) | Deed::Trap)) {
            f.write_str(RUNTIME)?;
        }
        writeln!(f, "declare void @defined_nowhere()\n!0 = !{{!\"branch_weights\", i32 99, i32 1}}")
    }
}
