//! Runs untrusted processes under limits.
