//! The behavior shared by Quake engines: assets, health checks and map dependencies.

mod assets;
mod checks;
mod choices;
mod content_checks;
mod map_library;
mod maps;
