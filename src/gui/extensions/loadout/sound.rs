//! The samples of the sound alternatives in one section, which are read in the background.

use eframe::egui::{Context, Response, Ui};
use foldhash::HashMap;

use crate::Progress;
use crate::analysis::loadout::SlotAlternatives;
use crate::formats::audio::Sound;
use crate::gui::task::AsyncValue;
use crate::gui::view::PageView;
use crate::gui::widgets::sound::AudioClip;
use crate::resolver::EntryRef;

/// The size above which a sample gets no play button.
const MAX_SAMPLE_BYTES: u64 = 4 << 20;

/// The samples, for the generation of the slot list and the entries that were requested.
#[derive(Default)]
pub(super) struct SoundPreviews(AsyncValue<(u64, Vec<EntryRef>), HashMap<EntryRef, Sound>>);

impl SoundPreviews {
    /// Starts to read the samples of `slots`, unless they are loaded.
    pub(super) fn request_samples(
        &mut self,
        context: &Context,
        view: &PageView<'_>,
        generation: u64,
        slots: &[SlotAlternatives],
    ) {
        let alternatives =
            slots.iter().filter(|slot| slot.slot.kind.is_audible()).flat_map(|slot| &slot.alternatives);
        let entries: Vec<EntryRef> = alternatives.filter_map(|alternative| alternative.preview).collect();
        self.0.request_value(context, (generation, entries.clone()), || {
            let snapshot = view.snapshot.clone();
            move |_: &Progress| {
                let read_sample = |entry| {
                    let bytes = snapshot.read_entry(entry, MAX_SAMPLE_BYTES).ok()?;
                    Some((
                        entry,
                        Sound::from_bytes(snapshot.content.get_entry(entry).get_key().to_string(), bytes),
                    ))
                };
                entries.into_iter().filter_map(read_sample).collect()
            }
        });
    }

    /// Returns the sample of `entry`, once it has been read.
    pub(super) fn find_sample(&self, entry: EntryRef) -> Option<&Sound> {
        self.0.get_latest_value()?.get(&entry)
    }
}

/// Makes `response` the button that plays or stops `sound`.
pub(super) fn show_play_button(ui: &Ui, response: &Response, name: &str, sound: &Sound) {
    AudioClip { id: response.id, name, sound, waveform: None }.show_play_button(ui, response, 0.0);
}
