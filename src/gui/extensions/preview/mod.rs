//! Previews of images, sounds, models, text and binary data, alone or compared with another candidate.

mod candidates;
mod content;
mod input;
mod large;
mod lines;
mod model;
mod picture;
mod small;

use eframe::egui::Ui;

pub(crate) use candidates::PreviewExtension;
pub(crate) use content::PreviewInput;

use crate::gui::task::AsyncValue;
use crate::gui::widgets;
use content::PreviewContent;
use large::LargePreview;

/// The maximum size of a file that is read for a preview.
pub(crate) const MAX_PREVIEW_BYTES: u64 = 300_000_000;

/// An inline preview in the inspector, which can open a large preview. `K` identifies the content.
pub(crate) struct PreviewPanel<K> {
    content: AsyncValue<K, Option<PreviewContent>>,
    large_preview: Option<LargePreview>,
}

impl<K> Default for PreviewPanel<K> {
    fn default() -> Self {
        Self { content: AsyncValue::default(), large_preview: None }
    }
}

impl<K: PartialEq> PreviewPanel<K> {
    /// Requests the preview of `key`. Calls `create_job` only if `key` has changed. The job runs in the
    /// background, and reads one input, or two to compare.
    pub(crate) fn request_content<J>(&mut self, ui: &Ui, key: K, create_job: impl FnOnce() -> J) -> &mut Self
    where
        J: FnOnce() -> Vec<PreviewInput> + Send + 'static,
    {
        self.content.request_value(ui.ctx(), key, || {
            let read_inputs = create_job();
            let context = ui.ctx().clone();
            move |progress: &_| PreviewContent::new(&context, read_inputs(), progress)
        });
        self
    }

    /// Shows the preview. `heading` and `controls` appear at the top of the large preview.
    pub(crate) fn show_content(&mut self, ui: &mut Ui, heading: &str, controls: impl FnOnce(&mut Ui)) {
        let content = self.content.get_current().and_then(Option::as_ref);
        ui.push_id(self.content.generation, |ui| match content {
            Some(content) if small::show_inline_preview(ui, content) => {
                self.large_preview = Some(LargePreview::default())
            }
            Some(_) => {}
            None if self.content.has_failed() => widgets::show_error(ui, "The preview failed."),
            None => widgets::show_hint(ui, "Reading…"),
        });
        if self
            .large_preview
            .as_mut()
            .is_some_and(|large| large.show_dialog(ui.ctx(), heading, content, controls))
        {
            self.large_preview = None;
        }
    }
}
