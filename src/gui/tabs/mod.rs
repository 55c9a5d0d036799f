//! The tabs that every game has.

pub(crate) mod health;
pub(crate) mod masking;
pub(crate) mod mods;
pub(crate) mod overrides;
