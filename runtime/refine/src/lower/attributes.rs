//! What attributes promise.

use std::ptr::null_mut;

use inkwell::attributes::{Attribute, AttributeLoc};
use llvm_sys::LLVMAttributeReturnIndex;
use llvm_sys::core::*;

use super::llvm::{Ty, Value, take_message, ty};
use crate::code::{Access, Conduct, Facts, Unmodelled, Usage};
use crate::value::mask;

/// Attributes that change what code means, in ways that we do not follow.
const UNMODELLED: [&str; 7] = [
    "inalloca",
    "naked",
    "null_pointer_is_valid",
    "preallocated",
    "returns_twice",
    "strictfp",
    "swifterror",
];

/// The same for attributes that are strings, each with the value that is harmless.
const UNMODELLED_STRINGS: [(&str, &str); 6] = [
    ("denormal-fp-math", "ieee,ieee"),
    ("denormal-fp-math-f32", "ieee,ieee"),
    ("no-infs-fp-math", "false"),
    ("no-nans-fp-math", "false"),
    ("no-signed-zeros-fp-math", "false"),
    ("unsafe-fp-math", "false"),
];

/// The attributes at one position of a function, or of a call and of what it calls.
pub(super) struct Attributes<'m> {
    owner: Value<'m>,
    all: Vec<Attribute>,
}

impl<'m> Attributes<'m> {
    /// `owner` is a function or a call.
    pub(super) fn of(owner: Value<'m>, position: AttributeLoc) -> Result<Self, Unmodelled> {
        let mut all = owner.attributes(position);
        if !owner.is_function() && owner.callee().is_function() {
            all.extend(Self::of(owner.callee(), position)?.all);
        }
        let attributes = Self { owner, all };
        let is_set = |&(name, harmless): &(&str, &str)| {
            attributes.strings(name).any(|value| value != harmless.as_bytes())
        };
        let string = UNMODELLED_STRINGS.into_iter().find(is_set).map(|(name, _)| name);
        match UNMODELLED.into_iter().find(|name| attributes.has(name)).or(string) {
            Some(name) => Err(Unmodelled(format!("the attribute `{name}`"))),
            None => Ok(attributes),
        }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// The type that a `byval` argument is copied as.
    pub(super) fn by_value(&self) -> Option<Ty<'m>> {
        let attribute = self.named("byval").next()?;
        // SAFETY: `byval` is an attribute with a type.
        Some(ty(unsafe { LLVMGetTypeAttributeValue(attribute.as_mut_ptr()) }))
    }

    pub(super) fn facts(&self) -> Result<Facts, Unmodelled> {
        let most = |name| self.numbers(name).max().unwrap_or(0);
        let ranges = self.named("range").map(|it| self.range(it).map(|range| vec![range]));
        let ranges = ranges.collect::<Option<_>>();
        Ok(Facts {
            is_noundef: self.has("noundef"),
            is_nonnull: self.has("nonnull"),
            align: most("align"),
            dereferenceable: most("dereferenceable"),
            dereferenceable_or_null: most("dereferenceable_or_null"),
            ranges: ranges.ok_or_else(|| Unmodelled("a `range` of over 128 bits".into()))?,
            barred_classes: self.numbers("nofpclass").fold(0, |all, it| all | it as u32),
        })
    }

    pub(super) fn usage(&self) -> Usage {
        let mut access = Access::all();
        access.set(Access::READ, !self.has("readnone") && !self.has("writeonly"));
        access.set(Access::WRITE, !self.has("readnone") && !self.has("readonly"));
        // Four bits say what the result captures, and the four above what anything else does.
        let captures = self.numbers("captures").fold(u64::MAX, |all, it| all & it);
        let (read_provenance, provenance) = (0b0100, 0b1100);
        Usage {
            access,
            is_noalias: self.has("noalias"),
            is_not_kept: captures >> 4 & provenance != provenance,
            is_not_returned: captures & read_provenance == 0,
            is_returned: self.has("returned"),
            is_dead_on_return: self.has("dead_on_return"),
        }
    }

    pub(super) fn conduct(&self) -> Conduct {
        // Two bits for each of: arguments, inaccessible memory, `errno`, and the rest.
        let memory = self.numbers("memory").fold(u64::MAX, |all, it| all & it);
        let access = |location: u32| Access::from_bits_truncate((memory >> (2 * location)) as u8);
        Conduct {
            argument_memory: access(0),
            inaccessible_memory: access(1) | access(2),
            other_memory: access(3),
            will_return: self.has("willreturn"),
            never_returns: self.has("noreturn"),
            is_speculatable: self.has("speculatable"),
            ..Conduct::default()
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = Attribute> {
        let kind = Attribute::get_named_enum_kind_id(name);
        // SAFETY: every attribute but a string has a kind. (inkwell's getter panics on a `range`.)
        let kind_of = |it: &Attribute| unsafe { LLVMGetEnumAttributeKind(it.as_mut_ptr()) };
        self.all.iter().copied().filter(move |it| !it.is_string() && kind_of(it) == kind)
    }

    fn numbers(&self, name: &str) -> impl Iterator<Item = u64> {
        self.named(name).map(Attribute::get_enum_value)
    }

    fn strings(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        let strings = self.all.iter().filter(|it| it.is_string());
        let named = strings.filter(|it| it.get_string_kind_id().to_bytes() == name.as_bytes());
        named.map(|it| it.get_string_value().to_bytes())
    }

    /// The C API cannot read a range, so we have LLVM print it: `range(i8 -1, 5)`.
    fn range(&self, attribute: Attribute) -> Option<(u128, u128)> {
        // SAFETY: the scratch module is in the attribute's context, and nothing of it is kept.
        let text = unsafe {
            let context = LLVMGetValueContext(self.owner.0);
            let module = LLVMModuleCreateWithNameInContext(c"".as_ptr(), context);
            let ty = LLVMFunctionType(LLVMVoidTypeInContext(context), null_mut(), 0, 0);
            let function = LLVMAddFunction(module, c"f".as_ptr(), ty);
            LLVMAddAttributeAtIndex(function, LLVMAttributeReturnIndex, attribute.as_mut_ptr());
            let text = take_message(LLVMPrintValueToString(function));
            LLVMDisposeModule(module);
            text
        };
        let (width, bounds) = text.split_once("range(i")?.1.split_once(')')?.0.split_once(' ')?;
        let kept = mask(width.parse().ok().filter(|&width| width <= 128)?);
        let bound = |text: &str| text.parse::<i128>().ok().map(|it| it.cast_unsigned() & kept);
        let (low, high) = bounds.split_once(", ")?;
        Some((bound(low)?, bound(high)?))
    }
}
