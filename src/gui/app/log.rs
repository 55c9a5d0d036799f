//! The window's log file, which keeps failures after their banners are dismissed.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The size above which the log is rotated to `pakstack.old.log`.
const MAX_LOG_BYTES: u64 = 1_000_000;

/// The path of `pakstack.log`.
#[derive(Clone)]
pub(crate) struct LogFile(PathBuf);

impl LogFile {
    pub(crate) fn from_directory(settings_directory: &Path) -> Self {
        Self(settings_directory.join("pakstack.log"))
    }

    pub(crate) fn as_path(&self) -> &Path {
        &self.0
    }

    /// Appends a timestamped line. I/O errors are ignored, because there is nowhere to report them.
    pub(crate) fn append_line(&self, subject: &str, text: &str) {
        if fs::metadata(&self.0).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            fs::rename(&self.0, self.0.with_extension("old.log")).ok();
        }
        let line = format!("{} {subject}: {text}\n", humantime::format_rfc3339_seconds(SystemTime::now()));
        self.write_line(&line).ok();
    }

    fn write_line(&self, line: &str) -> std::io::Result<()> {
        if let Some(directory) = self.0.parent() {
            fs::create_dir_all(directory)?;
        }
        File::options().create(true).append(true).open(&self.0)?.write_all(line.as_bytes())
    }

    /// Logs every panic, because a window that was started from a desktop menu has no visible stderr.
    pub(crate) fn install_panic_hook(self) {
        let default_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            self.append_line("Pakstack", &panic.to_string());
            default_hook(panic);
        }));
    }
}
