//! Reads a module through LLVM's C API, which has much that inkwell does not reach.
//!
//! A handle borrows its module, so it never dangles. The API also wants each value to be of the
//! kind that a function is for, and the callers in this folder match on the kind first.

use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::ptr::null_mut;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, CallSiteValue, FunctionValue};
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMTypeRef, LLVMValueRef};
use llvm_sys::target::{
    LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout, LLVMOffsetOfElement,
    LLVMStoreSizeOfType, LLVMTargetDataRef,
};
use llvm_sys::{
    LLVMAtomicOrdering, LLVMIntPredicate, LLVMLinkage, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind,
    LLVMValueKind,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Value<'m>(pub LLVMValueRef, PhantomData<&'m ()>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ty<'m>(pub LLVMTypeRef, PhantomData<&'m ()>);

/// Defines methods that each make a call or two of the C API on `$raw`, the handle's pointer.
macro_rules! readers {
    ($raw:ident; $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        $(pub(super) fn $name(self, $($argument: $type),*) -> $result {
            let $raw = self.0;
            // SAFETY: the handle is alive and of the right kind, as the top of this file says.
            unsafe { $body }
        })*
    };
}

fn value<'m>(raw: LLVMValueRef) -> Value<'m> {
    Value(raw, PhantomData)
}

pub(super) fn ty<'m>(raw: LLVMTypeRef) -> Ty<'m> {
    Ty(raw, PhantomData)
}

fn maybe<'m>(raw: LLVMValueRef) -> Option<Value<'m>> {
    Some(value(raw)).filter(|_| !raw.is_null())
}

impl<'m> Value<'m> {
    pub(super) fn of(known: &(impl AsValueRef + 'm)) -> Self {
        value(known.as_value_ref())
    }

    readers! { it;
        fn kind() -> LLVMValueKind = LLVMGetValueKind(it);
        fn ty() -> Ty<'m> = ty(LLVMTypeOf(it));
        fn text() -> String = take_message(LLVMPrintValueToString(it));
        fn name() -> String = counted(|length| LLVMGetValueName2(it, length));
        fn rename(name: &str) -> () = LLVMSetValueName2(it, name.as_ptr().cast(), name.len());
        fn is_null() -> bool = LLVMIsNull(it) != 0;
        fn is_constant() -> bool = LLVMIsConstant(it) != 0;
        fn is_function() -> bool = !LLVMIsAFunction(it).is_null();
        fn operand(index: u32) -> Self = value(LLVMGetOperand(it, index));
        fn operands() -> Vec<Self> =
            (0..LLVMGetNumOperands(it) as u32).map(|at| value(LLVMGetOperand(it, at))).collect();
        fn users() -> Vec<Self> = {
            let some = |raw: *mut llvm_sys::LLVMUse| Some(raw).filter(|raw| !raw.is_null());
            let next = |&last: &_| some(LLVMGetNextUse(last));
            let uses = std::iter::successors(some(LLVMGetFirstUse(it)), next);
            uses.map(|one| value(LLVMGetUser(one))).collect()
        };

        fn small_integer() -> u64 = LLVMConstIntGetZExtValue(it);
        fn element(index: u32) -> Option<Self> = maybe(LLVMGetAggregateElement(it, index));
        fn as_integer(width: u32) -> Self =
            value(LLVMConstBitCast(it, LLVMIntTypeInContext(LLVMGetValueContext(it), width)));
        fn constant_opcode() -> LLVMOpcode = LLVMGetConstOpcode(it);

        fn linkage() -> LLVMLinkage = LLVMGetLinkage(it);
        fn is_declaration() -> bool = LLVMIsDeclaration(it) != 0;
        fn value_type() -> Ty<'m> = ty(LLVMGlobalGetValueType(it));
        fn initializer() -> Option<Self> = maybe(LLVMGetInitializer(it));
        fn is_constant_variable() -> bool = LLVMIsGlobalConstant(it) != 0;
        fn is_externally_initialized() -> bool = LLVMIsExternallyInitialized(it) != 0;
        fn convention() -> u32 = LLVMGetFunctionCallConv(it);
        fn parameters() -> Vec<Self> =
            (0..LLVMCountParams(it)).map(|at| value(LLVMGetParam(it, at))).collect();
        fn blocks() -> Vec<Self> = {
            let mut blocks = vec![null_mut(); LLVMCountBasicBlocks(it) as usize];
            LLVMGetBasicBlocks(it, blocks.as_mut_ptr());
            blocks.into_iter().map(|block| value(LLVMBasicBlockAsValue(block))).collect()
        };
        fn instructions() -> Vec<Self> = {
            let first = maybe(LLVMGetFirstInstruction(LLVMValueAsBasicBlock(it)));
            std::iter::successors(first, |last| maybe(LLVMGetNextInstruction(last.0))).collect()
        };
        fn phis() -> Vec<Self> = {
            let phi = |raw| maybe(LLVMIsAPHINode(raw));
            let first = phi(LLVMGetFirstInstruction(LLVMValueAsBasicBlock(it)));
            std::iter::successors(first, |last| phi(LLVMGetNextInstruction(last.0))).collect()
        };

        fn opcode() -> LLVMOpcode = LLVMGetInstructionOpcode(it);
        fn block() -> Self = value(LLVMBasicBlockAsValue(LLVMGetInstructionParent(it)));
        fn align() -> u64 = LLVMGetAlignment(it).into();
        fn has_nuw() -> bool = LLVMGetNUW(it) != 0;
        fn has_nsw() -> bool = LLVMGetNSW(it) != 0;
        fn is_exact() -> bool = LLVMGetExact(it) != 0;
        fn has_nneg() -> bool = LLVMGetNNeg(it) != 0;
        fn is_disjoint() -> bool = LLVMGetIsDisjoint(it) != 0;
        fn has_samesign() -> bool = LLVMGetICmpSameSign(it) != 0;
        fn fast_math() -> u32 =
            if LLVMCanValueUseFastMathFlags(it) != 0 { LLVMGetFastMathFlags(it) } else { 0 };
        fn offset_flags() -> u32 = LLVMGEPGetNoWrapFlags(it);
        fn int_predicate() -> LLVMIntPredicate = LLVMGetICmpPredicate(it);
        fn float_predicate() -> LLVMRealPredicate = LLVMGetFCmpPredicate(it);
        fn is_volatile() -> bool = LLVMGetVolatile(it) != 0;
        fn is_atomic() -> bool =
            LLVMGetOrdering(it) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic;
        fn allocated_type() -> Ty<'m> = ty(LLVMGetAllocatedType(it));
        fn indexed_type() -> Ty<'m> = ty(LLVMGetGEPSourceElementType(it));
        fn indices() -> Vec<u32> =
            std::slice::from_raw_parts(LLVMGetIndices(it), LLVMGetNumIndices(it) as usize).to_vec();
        fn shuffle_mask() -> Vec<i32> =
            (0..LLVMGetNumMaskElements(it)).map(|at| LLVMGetMaskValue(it, at)).collect();
        fn incoming_block(index: u32) -> Self =
            value(LLVMBasicBlockAsValue(LLVMGetIncomingBlock(it, index)));
        fn successors() -> Vec<Self> = (0..LLVMGetNumSuccessors(it))
            .map(|at| value(LLVMBasicBlockAsValue(LLVMGetSuccessor(it, at))))
            .collect();
        fn case_value(successor: u32) -> Self = value(LLVMGetSwitchCaseValue(it, successor));

        fn callee() -> Self = value(LLVMGetCalledValue(it));
        fn called_type() -> Ty<'m> = ty(LLVMGetCalledFunctionType(it));
        fn call_convention() -> u32 = LLVMGetInstructionCallConv(it);
        fn is_tail_call() -> bool = LLVMIsTailCall(it) != 0;
        fn arguments() -> Vec<Self> =
            (0..LLVMGetNumArgOperands(it)).map(|at| value(LLVMGetOperand(it, at))).collect();
        fn bundles() -> Vec<(String, Vec<Self>)> = (0..LLVMGetNumOperandBundles(it))
            .map(|at| {
                let bundle = LLVMGetOperandBundleAtIndex(it, at);
                let tag = counted(|length| LLVMGetOperandBundleTag(bundle, length));
                let operands = (0..LLVMGetNumOperandBundleArgs(bundle))
                    .map(|at| value(LLVMGetOperandBundleArgAtIndex(bundle, at)))
                    .collect();
                LLVMDisposeOperandBundle(bundle);
                (tag, operands)
            })
            .collect();

        fn attributes(at: AttributeLoc) -> Vec<Attribute> = match FunctionValue::new(it) {
            Some(function) => function.attributes(at),
            None => CallSiteValue::new(it).attributes(at),
        };
        fn metadata(name: &str) -> Option<Self> = {
            let (context, length) = (LLVMGetValueContext(it), name.len() as u32);
            let kind = LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), length);
            maybe(LLVMGetMetadata(it, kind))
        };
        fn node_operands() -> Vec<Self> = {
            let mut operands = vec![null_mut(); LLVMGetMDNodeNumOperands(it) as usize];
            LLVMGetMDNodeOperands(it, operands.as_mut_ptr());
            operands.into_iter().filter_map(maybe).collect()
        };
    }
}

impl<'m> Ty<'m> {
    readers! { it;
        fn kind() -> LLVMTypeKind = LLVMGetTypeKind(it);
        fn text() -> String = take_message(LLVMPrintTypeToString(it));
        fn is_sized() -> bool = LLVMTypeIsSized(it) != 0;
        fn width() -> u32 = LLVMGetIntTypeWidth(it);
        fn address_space() -> u32 = LLVMGetPointerAddressSpace(it);
        fn result() -> Self = ty(LLVMGetReturnType(it));
        fn is_structure() -> bool = LLVMGetTypeKind(it) == LLVMTypeKind::LLVMStructTypeKind;
        fn member_count() -> u64 = match LLVMGetTypeKind(it) {
            LLVMTypeKind::LLVMStructTypeKind => LLVMCountStructElementTypes(it).into(),
            LLVMTypeKind::LLVMArrayTypeKind => LLVMGetArrayLength2(it),
            LLVMTypeKind::LLVMVectorTypeKind => LLVMGetVectorSize(it).into(),
            _ => 0,
        };
        fn member(index: u64) -> Self = match LLVMGetTypeKind(it) {
            LLVMTypeKind::LLVMStructTypeKind => ty(LLVMStructGetTypeAtIndex(it, index as u32)),
            _ => ty(LLVMGetElementType(it)),
        };
    }
}

/// A module's data layout. Its methods are for types that have a fixed size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Layout<'m>(LLVMTargetDataRef, PhantomData<&'m ()>);

impl<'m> Layout<'m> {
    pub(super) fn of(module: &'m Module<'_>) -> Self {
        // SAFETY: the module is alive, and owns the layout.
        Self(unsafe { LLVMGetModuleDataLayout(module.as_mut_ptr()) }, PhantomData)
    }

    readers! { it;
        fn size(of: Ty<'m>) -> u64 = LLVMABISizeOfType(it, of.0);
        fn stored_size(of: Ty<'m>) -> u64 = LLVMStoreSizeOfType(it, of.0);
        fn align(of: Ty<'m>) -> u64 = LLVMABIAlignmentOfType(it, of.0).into();
        fn offset(of: Ty<'m>, member: u64) -> u64 = match of.kind() {
            LLVMTypeKind::LLVMStructTypeKind => LLVMOffsetOfElement(it, of.0, member as u32),
            LLVMTypeKind::LLVMVectorTypeKind => member * LLVMStoreSizeOfType(it, of.member(0).0),
            _ => member * LLVMABISizeOfType(it, of.member(0).0),
        };
    }
}

/// # Safety
///
/// `message` must be a string that LLVM has handed over.
pub(super) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: it ends in NUL, and is ours to free.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// # Safety
///
/// `get` must give the start and the length of a string.
unsafe fn counted(get: impl FnOnce(&mut usize) -> *const c_char) -> String {
    let mut length = 0;
    let start = get(&mut length);
    if length == 0 {
        return String::new();
    }
    // SAFETY: the caller vouches for it.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into()
}
