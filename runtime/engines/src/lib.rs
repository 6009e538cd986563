//! LLVM's four execution engines, traced.
