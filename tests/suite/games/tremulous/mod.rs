//! Tremulous, and pure servers in Quake 3.

mod fixture;
mod install;
mod newfs;
mod pure;
mod recorded;
mod wiki;
#[cfg(feature = "window")]
mod window;
