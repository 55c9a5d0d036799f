//! Pakstack, a mod manager for games that load content from an ordered list of layers.
//!
//! One model serves every game: each layer provides entries under keys, and the highest enabled entry wins.
//!
//! # The path of one change
//!
//! 1. A [`model::GameKind`] scans an installation into a [`model::Game`], which lists its layers.
//! 2. A [`model::Resolution`] applies the active profile to those layers and finds the winner of each key.
//!    A [`model::GameSnapshot`] holds both.
//! 3. A front end submits a [`model::Intent`], which reads the snapshot and records reversible
//!    [`state::Edit`]s in a [`state::ChangeBuilder`].
//! 4. [`manager`] applies the edits and asks the game's [`model::Deployer`] for a [`deploy::Plan`]. It commits
//!    that plan and the new [`state::GameState`] in one journalled [`deploy::Transaction`].
//!
//! `docs/architecture.md` lists the modules and their import rules.

#![warn(missing_docs, unreachable_pub)]
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports, reason = "the window uses them"))]

pub mod analysis;
pub mod cache;
pub mod cli;
pub mod demo;
pub mod deploy;
pub mod error;
pub mod formats;
pub mod games;
#[cfg(feature = "window")]
pub mod gui;
pub mod intents;
pub mod manager;
pub mod model;
pub mod progress;
pub(crate) mod render;
pub mod resolver;
pub mod state;
pub(crate) mod text;

pub(crate) use error::IoContext;
pub use error::{Error, Result};
pub use progress::Progress;
pub(crate) use text::get_file_name;
