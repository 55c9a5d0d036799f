//! The rules of each game, and the code that pak games and Quake engines share.

pub mod asobo;
pub mod hosts;
mod idtech3;
mod openspades;
mod pak;
mod quake3;
pub mod shadowrun;
mod tremulous;
pub mod yuuki;
