//! What a module's functions share: their declarations, the runtime's, and constants.

use std::cell::RefCell;
use std::collections::BTreeMap;

use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicValue, FunctionValue, PointerValue};

use super::Result;
use crate::ENTRY;
use crate::backend::Linking;
use crate::pir::{Function, Program, Type};

pub(crate) struct Unit<'a, 'ctx> {
    pub program: &'a Program,
    pub context: &'ctx Context,
    pub module: Module<'ctx>,
    c_strings: RefCell<BTreeMap<String, PointerValue<'ctx>>>,
}

impl<'a, 'ctx> Unit<'a, 'ctx> {
    pub(crate) fn declare(program: &'a Program, linking: Linking, context: &'ctx Context) -> Self {
        let module = context.create_module(&program.name);
        // The builder takes alignments from the layout, so it cannot be left for later.
        engines::fill_in_target(&module);
        let unit = Self { program, context, module, c_strings: RefCell::default() };
        for function in &program.functions {
            let value = unit.add_function(&function.symbol, unit.function_type(function));
            if function.body.is_some() {
                // A frame larger than the guard page must not step over it.
                let probes = context.create_string_attribute("probe-stack", "inline-asm");
                value.add_attribute(AttributeLoc::Function, probes);
                if linking == Linking::Native {
                    value.set_linkage(Linkage::Internal);
                }
            }
        }
        unit
    }

    pub(crate) fn function(&self, symbol: &str) -> FunctionValue<'ctx> {
        self.module.get_function(symbol).expect("every function is declared before any is defined")
    }

    /// Declares a runtime function at its first use.
    pub(crate) fn runtime(&self, name: &str, ty: FunctionType<'ctx>) -> FunctionValue<'ctx> {
        self.module.get_function(name).unwrap_or_else(|| self.add_function(name, ty))
    }

    /// How a value is passed, and held between operations.
    pub(crate) fn register(&self, ty: &Type) -> BasicTypeEnum<'ctx> {
        match ty {
            Type::Int => self.context.i64_type().into(),
            Type::Float => self.context.f64_type().into(),
            Type::Bool => self.context.bool_type().into(),
            _ => self.context.ptr_type(AddressSpace::default()).into(),
        }
    }

    pub(crate) fn constant(&self, name: &str, value: &dyn BasicValue<'ctx>) -> PointerValue<'ctx> {
        let global = self.module.add_global(value.as_basic_value_enum().get_type(), None, name);
        global.set_initializer(value);
        global.set_constant(true);
        global.set_linkage(Linkage::Private);
        global.set_unnamed_addr(true);
        global.as_pointer_value()
    }

    pub(crate) fn c_string(&self, text: &str) -> PointerValue<'ctx> {
        let define = || self.constant(".text", &self.context.const_string(text.as_bytes(), true));
        *self.c_strings.borrow_mut().entry(text.to_owned()).or_insert_with(define)
    }

    pub(crate) fn string(&self, text: &str) -> PointerValue<'ctx> {
        let length = self.context.i64_type().const_int(text.len() as u64, false);
        let bytes = self.context.const_string(text.as_bytes(), true);
        self.constant(".str", &self.context.const_struct(&[length.into(), bytes.into()], false))
    }

    pub(crate) fn flag(&self, name: &str) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0)
    }

    pub(crate) fn define_c_main(&self) -> Result<()> {
        let status = self.context.i32_type();
        let main = self.add_function("main", status.fn_type(&[], false));
        let builder = self.context.create_builder();
        builder.position_at_end(self.context.append_basic_block(main, "entry"));
        let result = builder.build_call(self.function(ENTRY), &[], "")?.try_as_basic_value();
        let result =
            builder.build_int_truncate(result.unwrap_basic().into_int_value(), status, "")?;
        builder.build_return(Some(&result)).map(drop)
    }

    fn function_type(&self, function: &Function) -> FunctionType<'ctx> {
        let result = &function.signature.result;
        let passed = result.is_aggregate().then_some(result).into_iter();
        let passed = passed.chain(&function.signature.parameters);
        let parameters: Vec<_> = passed.map(|ty| self.register(ty).into()).collect();
        if function.symbol == ENTRY {
            self.context.i64_type().fn_type(&parameters, false)
        } else if result.is_aggregate() || *result == Type::Unit {
            self.context.void_type().fn_type(&parameters, false)
        } else {
            self.register(result).fn_type(&parameters, false)
        }
    }

    fn add_function(&self, name: &str, ty: FunctionType<'ctx>) -> FunctionValue<'ctx> {
        let function = self.module.add_function(name, ty, None);
        // Without this LLVM turns loops into `memcpy`, and takes a user's `sqrt` for the real one.
        let no_builtins = self.context.create_string_attribute("no-builtins", "");
        function.add_attribute(AttributeLoc::Function, no_builtins);
        function.add_attribute(AttributeLoc::Function, self.flag("nobuiltin"));
        function.add_attribute(AttributeLoc::Function, self.flag("nounwind"));
        for (index, parameter) in (0..).zip(ty.get_param_types()) {
            // C expects its `bool` to fill a register.
            if parameter == self.context.bool_type().into() {
                function.add_attribute(AttributeLoc::Param(index), self.flag("zeroext"));
            }
        }
        function
    }
}
