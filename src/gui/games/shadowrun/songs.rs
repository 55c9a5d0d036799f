//! My songs: the library beside the track list.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use eframe::egui::{
    Align, Align2, Color32, ColorImage, Context, DragAndDrop, Id, Key, LayerId, Layout, Order, Rect,
    Response, Role, Sense, Stroke, StrokeKind, TextureHandle, TextureOptions, Ui, WidgetInfo, pos2, vec2,
};

use super::SoundtrackExtension;
use super::tracks::{AudioSource, TrackRow};
use crate::formats::audio::Sound;
use crate::games::shadowrun::edit::format_milliseconds;
use crate::games::shadowrun::library::LibrarySong;
use crate::games::shadowrun::{AddSongs, AssignSong, KIND, RemoveSongs, Shadowrun, TRACK_NOUN, names};
use crate::gui::task::{AsyncValue, MemoizedValue};
use crate::gui::theme::{self, CORNER_RADIUS, GAP, get_palette};
use crate::gui::view::PageView;
use crate::gui::widgets::{self, PathPickerMode, RowCells, sound};
use crate::model::Host;

const CARD_HEIGHT: f32 = 48.0;
const COVER_SIZE: f32 = 36.0;

/// The drag-and-drop payload of a library song.
pub(super) struct DraggedSong {
    pub(super) id: String,
    title: String,
}

/// The state of the library panel.
#[derive(Default)]
pub(super) struct LibraryPanel {
    /// By session revision and proposal revision.
    cards: MemoizedValue<(u64, u64), Rc<[SongCard]>>,
    /// The texture of each cover path.
    covers: AsyncValue<Vec<PathBuf>, HashMap<PathBuf, TextureHandle>>,
    /// The title and directory of each other Shadowrun game on this computer.
    other_games: AsyncValue<(), Vec<(String, PathBuf)>>,
}

enum SongOrigin {
    Library {
        id: String,
    },
    /// A song that matched no track. `path` is its path in the download.
    Pack {
        pack_id: String,
        path: String,
    },
}

/// The displayed data of one song. The name of `audio` is its title.
struct SongCard {
    origin: SongOrigin,
    audio: AudioSource,
    artist: Option<String>,
    /// The heading under which the song is listed.
    section: Option<String>,
    caption: String,
    cover_path: Option<PathBuf>,
    /// The names of the tracks that play the song.
    tracks: Vec<String>,
}

fn list_song_cards(game: &Shadowrun, tracks: &[TrackRow]) -> Rc<[SongCard]> {
    let build_card = |song: &LibrarySong| {
        let plays_song = |track: &&TrackRow| {
            track
                .song
                .as_ref()
                .and_then(|song| song.source.as_ref())
                .is_some_and(|(source, _)| source.id == song.id)
        };
        let tracks: Vec<String> = tracks.iter().filter(plays_song).map(|track| track.name.clone()).collect();
        let usage = if tracks.is_empty() { "unused".into() } else { TRACK_NOUN.format_count(tracks.len()) };
        let duration = format_milliseconds(song.metadata.analysis.duration_ms);
        SongCard {
            origin: SongOrigin::Library { id: song.id.clone() },
            audio: AudioSource::from_library_song(song, song.metadata.title.clone()),
            artist: song.metadata.artist.clone(),
            section: song.metadata.collection.as_ref().map(|name| format!("From {name}")),
            caption: format!("{duration} · {} · {usage}", game.describe_song_mood(song)),
            cover_path: song.get_cover_path(),
            tracks,
        }
    };
    let pack_cards = game.iter_unassigned_songs().map(|(pack, song)| SongCard {
        origin: SongOrigin::Pack { pack_id: pack.id.to_string(), path: song.name.clone() },
        audio: AudioSource::new(
            Id::unique((&song.file, &song.name, pack.size_bytes)),
            names::format_song_title(song.name.rsplit('/').next().unwrap_or_default()),
            Sound::from_file(&song.file),
        ),
        artist: None,
        section: Some(format!("In the pack {}", pack.name)),
        caption: "matched no track".into(),
        cover_path: None,
        tracks: Vec::new(),
    });
    game.get_library().iter().map(build_card).chain(pack_cards).collect()
}

fn load_cover(context: &Context, path: &Path) -> Option<TextureHandle> {
    let pixels = image::open(path).ok()?.into_rgba8();
    let size = [pixels.width() as usize, pixels.height() as usize];
    Some(context.load_texture(
        "cover",
        ColorImage::from_rgba_unmultiplied(size, &pixels),
        TextureOptions::LINEAR,
    ))
}

impl SoundtrackExtension {
    pub(super) fn show_library(&mut self, ui: &mut Ui, view: &mut PageView<'_>, game: &Shadowrun) {
        let tracks = self.get_track_rows(game, view);
        let key = (view.session.revision, self.proposal.revision);
        let cards = self.library.cards.get_or_compute(key, || list_song_cards(game, &tracks)).clone();
        let cover_paths: Vec<PathBuf> = cards.iter().filter_map(|card| card.cover_path.clone()).collect();
        self.library.covers.request_value(ui.ctx(), cover_paths.clone(), || {
            let context = ui.ctx().clone();
            move |_: &_| {
                cover_paths
                    .into_iter()
                    .filter_map(|path| Some((path.clone(), load_cover(&context, &path)?)))
                    .collect()
            }
        });

        ui.horizontal(|ui| {
            ui.heading("My songs");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                widgets::show_menu(ui, "Add music", "+ Add", |ui| self.show_add_menu(ui, view));
            });
        });
        let hint = match self.selected_tracks.len() {
            _ if cards.is_empty() => {
                "Drop an album here: songs, a folder or an archive. Then fill the game from it.".into()
            }
            0 => "Select tracks and click a song, or drag it onto a track or a heading.".into(),
            1 => "Click one to use it for the selected track, or drag it onto a track or a heading.".into(),
            count => format!(
                "Click one to use it for the {count} selected tracks, or drag it onto a track or a heading."
            ),
        };
        widgets::show_hint(ui, &hint);
        ui.spacing_mut().item_spacing.y = 4.0;
        for section_cards in cards.chunk_by(|a, b| a.section == b.section) {
            if let Some(heading) = &section_cards[0].section {
                widgets::show_section_heading(ui, heading);
            }
            for card in section_cards {
                self.show_song_card(ui, view, card);
            }
        }
        paint_dragged_song(ui);
    }

    fn show_add_menu(&mut self, ui: &mut Ui, view: &mut PageView<'_>) {
        for (label, mode) in [
            ("Songs or an archive…", PathPickerMode::Files),
            ("A folder or another Shadowrun…", PathPickerMode::Directory),
        ] {
            if widgets::show_menu_item(ui, label, false) {
                self.prompt_for_collection(view, mode);
            }
        }
        let other_games = self.library.other_games.request_value(ui.ctx(), (), || {
            let own_directory = view.snapshot.game.info().home_directory.clone();
            move |_: &_| {
                let configs = Host::detect_current().map_or_default(|host| (KIND.detect)(&host));
                let games = configs.iter().filter_map(|config| {
                    Some((config.name.clone(), config.get_directory().ok()?.to_owned()))
                });
                games.filter(|(_, directory)| !own_directory.starts_with(directory)).collect()
            }
        });
        for (title, directory) in other_games.get_current().into_iter().flatten() {
            if widgets::show_menu_item(ui, &format!("The music of {title}"), false) {
                view.submit_intent(AddSongs(vec![directory.clone()]));
            }
        }
        ui.separator();
        for (label, mode) in [
            ("Install a pack…", PathPickerMode::Files),
            ("Install a pack's folder…", PathPickerMode::Directory),
        ] {
            if widgets::show_menu_item(ui, label, false) {
                self.prompt_for_pack(view, mode);
            }
        }
    }

    fn show_song_card(&mut self, ui: &mut Ui, view: &mut PageView<'_>, card: &SongCard) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), CARD_HEIGHT), Sense::click_and_drag());
        let title = &card.audio.name;
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Use {title}")));
        // Polling keeps the song playing while its card is scrolled out of view.
        sound::poll_playback_position(ui.ctx(), card.audio.id);
        if !ui.is_rect_visible(rect) {
            return;
        }
        self.paint_song_card(ui, card, &response);
        let button = Rect::from_center_size(rect.right_center() - vec2(20.0, 0.0), vec2(32.0, 32.0));
        card.audio.to_clip().show_play_button(
            ui,
            &ui.interact(button, response.id.with("play"), Sense::click()),
            0.0,
        );

        if response.clicked() {
            match (&card.origin, self.selected_tracks.first()) {
                (_, None) => card.audio.to_clip().toggle_playback(ui.ctx(), 0.0),
                (SongOrigin::Library { id }, _) => self.assign_song(view, id, self.list_selected_tracks()),
                (SongOrigin::Pack { pack_id, path }, Some(track)) => {
                    view.submit_intent(AssignSong {
                        pack: pack_id.clone(),
                        song: path.clone(),
                        track: track.clone(),
                    });
                }
            }
        }
        let SongOrigin::Library { id } = &card.origin else { return };
        response.dnd_set_drag_payload(DraggedSong { id: id.clone(), title: title.clone() });
        if response.has_focus() && ui.input(|input| input.key_pressed(Key::Delete)) {
            view.submit_intent(RemoveSongs(vec![id.clone()]));
        }
        widgets::show_context_menu(&response, |ui| {
            if !card.tracks.is_empty() && ui.button("Select its tracks").clicked() {
                self.selected_tracks = card.tracks.iter().cloned().collect();
            }
            if ui.button("Remove from My songs").clicked() {
                view.submit_intent(RemoveSongs(vec![id.clone()]));
            }
        });
    }

    fn paint_song_card(&self, ui: &Ui, card: &SongCard, response: &Response) {
        let colours = get_palette(ui);
        let rect = response.rect;
        let fill = if card.tracks.iter().any(|name| self.selected_tracks.contains(name)) {
            colours.selected
        } else if response.hovered() {
            colours.hovered
        } else {
            Color32::TRANSPARENT
        };
        let outline =
            Stroke::new(1.0, if response.has_focus() { colours.accent_text } else { colours.border });
        ui.painter().rect(rect, CORNER_RADIUS, fill, outline, StrokeKind::Inside);
        let cover = Rect::from_min_size(rect.min + vec2(6.0, 6.0), vec2(COVER_SIZE, COVER_SIZE));
        match card.cover_path.as_ref().and_then(|path| self.library.covers.get_latest_value()?.get(path)) {
            Some(texture) => {
                let uv = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                ui.painter().image(texture.id(), cover, uv, Color32::WHITE);
            }
            None => {
                let initial: String = card.audio.name.chars().take(1).collect();
                ui.painter().rect_filled(cover, 4, colours.control);
                let font = theme::get_semibold_font(16.0);
                ui.painter().text(cover.center(), Align2::CENTER_CENTER, initial, font, colours.weak_text);
            }
        }
        let text_rect =
            rect.with_min_x(cover.right() + GAP).with_max_x(rect.right() - 36.0).shrink2(vec2(0.0, 6.0));
        let (title_rect, caption_rect) = text_rect.split_top_bottom_at_fraction(0.55);
        let remainder = RowCells::paint_text(ui, title_rect, &card.audio.name, colours.text);
        if let Some(artist) = &card.artist {
            RowCells::paint_caption(ui, remainder, artist, Align::Min);
        }
        RowCells::paint_caption(ui, caption_rect, &card.caption, Align::Min);
    }
}

/// Paints the title of the dragged song beside the pointer.
fn paint_dragged_song(ui: &Ui) {
    let Some(song) = DragAndDrop::payload::<DraggedSong>(ui.ctx()) else { return };
    let Some(pointer) = ui.ctx().pointer_latest_pos() else { return };
    let colours = get_palette(ui);
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::unique("dragged song")));
    let galley = painter.layout_no_wrap(song.title.clone(), theme::get_body_font(), colours.on_accent);
    let rect = Rect::from_min_size(pointer + vec2(18.0, 12.0), galley.size());
    painter.rect_filled(rect.expand(5.0), CORNER_RADIUS, colours.accent);
    painter.galley(rect.min, galley, colours.on_accent);
}
