//! The readers and writers of file formats.

mod download;
mod media;
mod real_media;
mod shader;
