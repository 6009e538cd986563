//! The built-in labs.
