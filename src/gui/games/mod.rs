//! The window's registry of game-specific code. No other module of the window names a game.

pub mod asobo;
pub mod idtech3;
mod references;
pub mod shadowrun;
pub mod yuuki;

pub(super) use self::asobo::BigFileViewer as FileViewer;
use super::extensions::PageExtension;

/// Creates the extensions of every game for one page. An extension draws nothing for another game's page.
pub(super) fn create_extensions() -> Vec<Box<dyn PageExtension>> {
    let mut extensions = idtech3::create_extensions();
    extensions.push(Box::<yuuki::DefinitionsExtension>::default());
    extensions.push(Box::<shadowrun::SoundtrackExtension>::default());
    extensions.push(Box::<asobo::BigFilesExtension>::default());
    extensions.push(Box::<references::ReferencesExtension>::default());
    extensions
}
