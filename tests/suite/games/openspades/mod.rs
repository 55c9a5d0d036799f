//! OpenSpades: lookup rules and health checks.

mod checks;
mod patch;
mod real_paks;
mod recorded;
mod wiki;
mod zerospades;
