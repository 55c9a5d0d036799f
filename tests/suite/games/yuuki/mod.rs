//! Yuuki: reading packs, flattening them, and what Health says.

pub mod fixture;
mod flattening;
mod health;
mod installing;
mod playing;
mod reading;
mod recorded;
#[cfg(feature = "window")]
mod window;
