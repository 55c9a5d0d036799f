//! The bisect algorithm and versioned files.

mod bisect;
mod versioned;
