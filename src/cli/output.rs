//! Results go to standard output, as text or JSON; progress and warnings go to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Read, Stdout, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;

use super::hint::format_error;
use crate::{Error, IoContext, Progress, Result};

const STDOUT_NAME: &str = "standard output";

/// Discards output once the reader has closed the pipe, so that a command still exits with its own status.
struct PipeWriter(Stdout);

impl Write for PipeWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_closed_pipe(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_closed_pipe(self.0.flush(), ())
    }
}

fn ignore_closed_pipe<T>(result: io::Result<T>, value: T) -> io::Result<T> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(value) } else { Err(error) })
}

/// Buffered standard output, and unbuffered warnings on standard error.
pub(crate) struct OutputWriter {
    /// Whether results are written as JSON.
    pub(crate) json: bool,
    writer: BufWriter<PipeWriter>,
}

impl OutputWriter {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, writer: BufWriter::with_capacity(1 << 16, PipeWriter(io::stdout())) }
    }

    /// Prints `value` as JSON, or calls `write_text` with it.
    pub(crate) fn write_result<T: Serialize>(
        &mut self,
        value: &T,
        write_text: impl FnOnce(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        if !self.json {
            return write_text(self, value);
        }
        crate::text::write_json(&mut self.writer, value).with_path_context("write", STDOUT_NAME)?;
        self.write_line("")
    }

    pub(crate) fn write_line(&mut self, text: impl Display) -> Result<()> {
        writeln!(self.writer, "{}", escape_control_characters(&text.to_string()))
            .with_path_context("write", STDOUT_NAME)
    }

    /// Prints one line for each of `items`, formatted in parallel.
    pub(crate) fn write_lines<T: Sync>(
        &mut self,
        items: &[T],
        format_item: impl Fn(&T) -> String + Sync,
    ) -> Result<()> {
        let format_chunk = |items: &[T]| {
            let mut text = String::new();
            for item in items {
                text += &escape_control_characters(&format_item(item));
                text.push('\n');
            }
            text
        };
        for batch in items.chunks(1 << 15) {
            let chunk_texts: Vec<String> = batch.par_chunks(1 << 10).map(format_chunk).collect();
            for text in chunk_texts {
                self.writer.write_all(text.as_bytes()).with_path_context("write", STDOUT_NAME)?;
            }
        }
        Ok(())
    }

    /// Prints `rows` with aligned columns.
    pub(crate) fn write_table<const N: usize>(&mut self, rows: &[[String; N]]) -> Result<()> {
        // The width is capped, so that one long cell does not widen every row.
        let measure_column =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
        let widths: [usize; N] = std::array::from_fn(measure_column);
        for row in rows {
            let cells: String =
                row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            self.write_line(cells.trim_end())?;
        }
        Ok(())
    }

    pub(crate) fn copy_stream(&mut self, content: &mut dyn Read) -> Result<()> {
        io::copy(content, &mut self.writer).map(drop).with_path_context("copy to", STDOUT_NAME)
    }

    pub(crate) fn print_warning(&self, text: impl Display) {
        // A failure to write to standard error cannot be reported.
        writeln!(io::stderr(), "pakstack: {}", escape_control_characters(&text.to_string())).ok();
    }

    /// Prints each of `warnings` on its own line.
    pub(crate) fn print_warnings(&self, warnings: impl IntoIterator<Item: Display>) {
        for warning in warnings {
            self.print_warning(warning);
        }
    }

    /// Prints `error` and its hint to standard error.
    pub(crate) fn print_error(&self, error: &Error) {
        self.print_warning(format_error(error));
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.writer.flush().with_path_context("write", STDOUT_NAME)
    }
}

/// Escapes the control characters in `text`, so that a name in a mod cannot inject lines or terminal
/// sequences.
fn escape_control_characters(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

pub(crate) fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if source.kind() == ErrorKind::BrokenPipe)
}

/// Runs `job`, and shows a progress bar after 250 ms if standard error is a terminal.
pub(crate) fn run_with_progress<T>(job: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress::default();
    if !io::stderr().is_terminal() {
        return job(&progress);
    }
    std::thread::scope(|scope| {
        // Dropping the sender ends the progress thread.
        let (_sender, receiver) = mpsc::channel::<()>();
        let shared_progress = progress.clone();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%")
                .unwrap_or(ProgressStyle::default_bar());
            let bar = ProgressBar::no_length().with_style(style);
            while receiver.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                let progress_state = shared_progress.get_snapshot();
                bar.set_length(progress_state.total.max(1));
                bar.set_position(progress_state.completed);
                bar.set_message(escape_control_characters(&progress_state.label).into_owned());
            }
            bar.finish_and_clear();
        });
        job(&progress)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_control_characters_changes_only_control_characters() {
        assert_eq!(escape_control_characters("é\n\x1b[0m"), r"é\n\u{1b}[0m");
        assert_eq!(escape_control_characters(r"maps\é.bsp"), r"maps\é.bsp");
    }
}
