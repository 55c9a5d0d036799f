//! The commands that the menu and the keyboard share.

use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Response, Ui};

use crate::gui::view::{PageRequest, PageView};
use crate::manager::Action;

/// A command with a label and, in most cases, a keyboard shortcut.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AppCommand {
    Undo,
    Redo,
    Rescan,
    OpenDirectory,
    Settings,
    AddGame,
    About,
    Play,
    Install,
    Remove,
    NextGame,
    PreviousGame,
    FocusInspector,
    OpenActionMenu,
    Quit,
}

impl AppCommand {
    /// The commands of the game's menu, in order. The others have their own buttons.
    pub(crate) const GAME_MENU: [Self; 5] =
        [Self::Undo, Self::Redo, Self::Rescan, Self::OpenDirectory, Self::Settings];

    pub(crate) fn list_all() -> impl Iterator<Item = Self> {
        [Self::Play, Self::Install, Self::Remove].into_iter().chain(Self::GAME_MENU).chain([
            Self::FocusInspector,
            Self::OpenActionMenu,
            Self::NextGame,
            Self::PreviousGame,
            Self::AddGame,
            Self::About,
            Self::Quit,
        ])
    }

    pub(crate) fn get_label(self) -> &'static str {
        match self {
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Rescan => "Rescan",
            Self::OpenDirectory => "Open the game's folder",
            Self::Settings => "Game settings…",
            Self::AddGame => "Add a game…",
            Self::About => "About, theme and keys",
            Self::Play => "Play",
            Self::Install => "Install mods…",
            Self::Remove => "Remove",
            Self::NextGame => "Next game",
            Self::PreviousGame => "Previous game",
            Self::FocusInspector => "Go to the inspector, and back",
            Self::OpenActionMenu => "More actions",
            Self::Quit => "Quit",
        }
    }

    fn list_shortcuts(self) -> Vec<KeyboardShortcut> {
        let with_command_key = |key| KeyboardShortcut::new(Modifiers::COMMAND, key);
        match self {
            Self::Undo => vec![with_command_key(Key::Z)],
            Self::Redo => {
                vec![
                    KeyboardShortcut::new(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z),
                    with_command_key(Key::Y),
                ]
            }
            Self::Rescan => vec![KeyboardShortcut::new(Modifiers::NONE, Key::F5)],
            Self::Settings => vec![with_command_key(Key::Comma)],
            Self::AddGame => vec![with_command_key(Key::N)],
            Self::About => vec![KeyboardShortcut::new(Modifiers::NONE, Key::F1)],
            // egui handles this shortcut itself.
            Self::Quit => vec![with_command_key(Key::Q)],
            Self::Play => vec![with_command_key(Key::Enter)],
            Self::Install => vec![with_command_key(Key::O)],
            Self::Remove => vec![KeyboardShortcut::new(Modifiers::NONE, Key::Delete)],
            Self::NextGame => vec![with_command_key(Key::PageDown)],
            Self::PreviousGame => vec![with_command_key(Key::PageUp)],
            Self::FocusInspector => vec![KeyboardShortcut::new(Modifiers::NONE, Key::F6)],
            Self::OpenActionMenu => vec![
                KeyboardShortcut::new(Modifiers::SHIFT, Key::F10),
                KeyboardShortcut::new(Modifiers::NONE, Key::Menu),
            ],
            Self::OpenDirectory => Vec::new(),
        }
    }

    /// Formats the command's first shortcut in the operating system's notation.
    pub(crate) fn format_shortcut(self, context: &Context) -> Option<String> {
        self.list_shortcuts().first().map(|shortcut| context.format_shortcut(shortcut))
    }

    /// Formats the label and shortcut as the tooltip of the command's button.
    pub(crate) fn format_tooltip(self, context: &Context) -> String {
        format!(
            "{} ({})",
            self.get_label().trim_end_matches('…'),
            self.format_shortcut(context).unwrap_or_default()
        )
    }

    /// Consumes the command's shortcut. Undo, Redo and Remove are left to a focused text field.
    pub(crate) fn is_pressed(self, ui: &Ui) -> bool {
        let is_typing = matches!(self, Self::Undo | Self::Redo | Self::Remove) && ui.text_edit_focused();
        !is_typing
            && self
                .list_shortcuts()
                .iter()
                .any(|shortcut| crate::gui::widgets::consume_shortcut(ui, shortcut))
    }

    /// Returns the command's request, or `None` if it is unavailable or is handled by an extension or the
    /// application.
    pub(crate) fn create_request(self, view: &PageView<'_>) -> Option<PageRequest> {
        let session = view.session;
        match self {
            Self::Undo => (session.status.undo_label.is_some() || session.is_writing())
                .then_some(PageRequest::RunAction(Action::Undo)),
            Self::Redo => (session.status.redo_label.is_some() || session.is_writing())
                .then_some(PageRequest::RunAction(Action::Redo)),
            Self::Rescan => Some(PageRequest::Rescan),
            Self::OpenDirectory => {
                Some(PageRequest::OpenDirectory(view.snapshot.game.info().home_directory.clone()))
            }
            Self::Settings => Some(PageRequest::OpenSettings),
            Self::About => Some(PageRequest::OpenAbout),
            Self::AddGame
            | Self::Play
            | Self::Install
            | Self::Remove
            | Self::FocusInspector
            | Self::OpenActionMenu
            | Self::Quit
            | Self::NextGame
            | Self::PreviousGame => None,
        }
    }

    pub(crate) fn show_menu_item(self, ui: &mut Ui, view: &mut PageView<'_>) {
        let step_label = match self {
            Self::Undo => view.session.status.undo_label.as_ref(),
            Self::Redo => view.session.status.redo_label.as_ref(),
            _ => None,
        };
        let text = step_label.map_or_else(
            || self.get_label().into(),
            |step_label| format!("{} “{step_label}”", self.get_label()),
        );
        let request = self.create_request(view);
        if self.show_labeled_button(ui, &text, request.is_some()).clicked() {
            view.requests.extend(request);
            ui.close();
        }
    }

    /// Shows the menu item of a command that the caller handles, and returns whether it was clicked.
    pub(crate) fn show_menu_button(self, ui: &mut Ui, enabled: bool) -> bool {
        self.show_labeled_button(ui, self.get_label(), enabled).clicked()
    }

    fn show_labeled_button(self, ui: &mut Ui, text: &str, enabled: bool) -> Response {
        let button = Button::new(text).shortcut_text(self.format_shortcut(ui).unwrap_or_default()).truncate();
        ui.add_enabled(enabled, button).accessible_name(self.get_label())
    }
}
