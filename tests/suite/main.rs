//! The integration tests, in one binary so that they link once. The modules mirror `src/`.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod analysis;
mod architecture;
mod cli;
mod compatibility;
mod deploy;
mod formats;
mod games;
#[cfg(feature = "window")]
mod gui;
mod intents;
mod manager;
mod resolver;
mod state;
mod support;
