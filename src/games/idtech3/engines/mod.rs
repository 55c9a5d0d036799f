//! The engines that several games share, one [`super::EngineSpec`] per file.

mod classic;
mod etlegacy;
mod ioquake3;
mod openjk;
mod quake3e;
mod urbanterror;

pub(crate) use classic::{CLASSIC, ID_QUAKE3};
pub(crate) use etlegacy::{ENEMY_TERRITORY, ETLEGACY};
pub(crate) use ioquake3::{IOQUAKE3, IOQUAKE3_2026};
pub(crate) use openjk::{OPENJK, OPENJK_SINGLE_PLAYER};
pub(crate) use quake3e::QUAKE3E;
pub(crate) use urbanterror::URBAN_TERROR;
