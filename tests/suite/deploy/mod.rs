//! Transactions and recovery under injected I/O errors, crashes and power failures.

mod fault_injection;
mod faults;
mod plans;
mod power_failure;
