//! Read-only queries: health, masking and reports.

mod health;
mod masking;
mod references;
mod report;
