//! Quake 3 and the other titles on its engines.

mod checks;
mod detect;
mod engines;
mod install;
mod real_client;
mod real_engine;
mod real_engine_patch;
mod recorded;
mod running;
