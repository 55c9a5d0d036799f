//! The engine's load procedure: a state machine that runs in time-limited steps.

mod buffer;
mod objects;
mod passes;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::buffer::ReadBuffer;
use self::objects::{LoadedObject, PendingObject};
use super::reader::create_corruption_error;
use super::{BigFile, BigFileHeader, BigFileReader, BigFileVersion, ByteOrder, ObjectPool, SECTOR_SIZE, lz};
use crate::{Error, Progress, Result};

/// The maximum number of bytes that are read or decompressed between two deadline checks.
const CHUNK_SIZE: usize = 256 << 10;
/// The duration of each step of [`BigFileLoader::run_to_completion`].
const STEP_TIME_BUDGET: Duration = Duration::from_millis(4);

/// The stages of a load. The discriminants are the engine's stage numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoadStage {
    /// Parses the version string.
    CheckVersion = 0,
    /// Parses the header sector.
    ReadHeader = 1,
    /// Reads the pool manifest and assigns the first working buffer.
    PrepareBuffers = 2,
    /// Reads block 0.
    LoadFirstBlock = 3,
    /// Prefetches the block after the current one.
    TakeBlock = 4,
    /// Loads the objects of the current block.
    LoadObjects = 5,
    /// Advances to the next block.
    NextBlock = 6,
    /// Resolves references.
    EndLoad = 7,
    /// Records reverse references and validates sizes.
    AfterEndLoad = 8,
    /// Adds the objects to the result.
    LoadDone = 9,
    /// The load has succeeded.
    Finished = 10,
    /// The load has failed or was cancelled.
    Aborted = 11,
}

impl LoadStage {
    fn get_description(self) -> &'static str {
        match self {
            Self::CheckVersion => "checking the version",
            Self::ReadHeader => "reading the header",
            Self::PrepareBuffers => "reading the pool manifest",
            Self::LoadFirstBlock | Self::TakeBlock | Self::NextBlock => "reading",
            Self::LoadObjects => "loading objects",
            Self::EndLoad => "resolving names",
            Self::AfterEndLoad => "checking objects",
            Self::LoadDone => "publishing objects",
            Self::Finished => "finished",
            Self::Aborted => "aborted",
        }
    }
}

/// The result of one step. The engine returns 1 and 0 respectively.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepStatus {
    /// More steps are required.
    Pending,
    /// The file is closed.
    Done,
}

/// The parts of the file that a load reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoadDepth {
    /// Only the object headers, without references or media descriptions.
    Headers,
    /// Every block, as in the game, and the pooled bodies that contain a description or a reference.
    Blocks,
    /// Every block and every pool copy.
    Full,
}

/// A monotonic time source, which tests replace.
pub trait Clock {
    /// Returns the time since an arbitrary fixed instant.
    fn get_elapsed_time(&mut self) -> Duration;
}

impl Clock for Instant {
    fn get_elapsed_time(&mut self) -> Duration {
        self.elapsed()
    }
}

/// An incremental loader that follows the engine's [`LoadStage`]s.
///
/// Each call of [`Self::run_step`] does a bounded amount of work, so a caller can report progress or abort
/// between steps. [`BigFile::load`] runs all steps.
pub struct BigFileLoader {
    path: PathBuf,
    stage: LoadStage,
    /// `None` after the file is closed.
    state: Option<LoaderState>,
    loaded_file: Option<BigFile>,
}

/// The state of a load while the file is open.
struct LoaderState {
    reader: BigFileReader,
    depth: LoadDepth,
    /// The result. Its header is set in stage 1, and its objects in stage 9.
    file: BigFile,
    /// The buffers for even and odd blocks, so that the next block is read while the current one is in use.
    working_buffers: [ReadBuffer; 2],
    /// The buffer for the pool manifest, and then for each pool copy.
    stream_buffer: ReadBuffer,
    /// The game decompresses into the start of the working buffer. This decoder has a separate buffer, so
    /// insufficient decompression space is reported and corrupts nothing.
    decoder: lz::LzDecoder,
    block_index: usize,
    /// The file offset of the next object.
    cursor: u64,
    remaining_object_count: u32,
    pending_object: Option<PendingObject>,
    objects: Vec<LoadedObject>,
    /// The number of objects that the current pass has visited.
    visited_count: usize,
}

impl BigFileLoader {
    /// Opens the file at `path` for a load to `depth`.
    pub fn new(path: &Path, depth: LoadDepth) -> Result<Self> {
        Ok(Self::from_reader(BigFileReader::open(path)?, path, depth))
    }

    pub(super) fn from_reader(reader: BigFileReader, path: &Path, depth: LoadDepth) -> Self {
        let state = LoaderState {
            file: BigFile::from_header(
                path.into(),
                BigFileHeader::new_empty(BigFileVersion::FUEL_PC),
                reader.fingerprint,
            ),
            reader,
            depth,
            working_buffers: Default::default(),
            stream_buffer: ReadBuffer::default(),
            decoder: lz::LzDecoder::default(),
            block_index: 0,
            cursor: 0,
            remaining_object_count: 0,
            pending_object: None,
            objects: Vec::new(),
            visited_count: 0,
        };
        Self { path: path.into(), stage: LoadStage::CheckVersion, state: Some(state), loaded_file: None }
    }

    /// Returns the stage that the next step runs.
    pub fn stage(&self) -> LoadStage {
        self.stage
    }

    /// Returns the current block index and the block count, during stages 4 to 6.
    pub fn get_block_progress(&self) -> Option<(usize, usize)> {
        if !(LoadStage::TakeBlock..=LoadStage::NextBlock).contains(&self.stage) {
            return None;
        }
        let state = self.state.as_ref()?;
        Some((state.block_index, state.file.header.blocks.len()))
    }

    /// Runs until the stage ends or `budget` has elapsed on `clock`. A zero `budget` still makes progress.
    pub fn run_step(&mut self, clock: &mut impl Clock, budget: Duration) -> Result<StepStatus> {
        let deadline = clock.get_elapsed_time().saturating_add(budget);
        loop {
            let stage = self.stage;
            let state = match &mut self.state {
                Some(state) if stage < LoadStage::Finished => state,
                _ => {
                    self.close_file();
                    return Ok(StepStatus::Done);
                }
            };
            match state.advance_stage(stage) {
                Ok(next_stage) => self.stage = next_stage,
                Err(error) => {
                    self.abort();
                    return Err(error);
                }
            }
            // Stage 4 falls through to stage 5 within one step.
            let falls_through = (stage, self.stage) == (LoadStage::TakeBlock, LoadStage::LoadObjects);
            if !falls_through && (self.stage != stage || clock.get_elapsed_time() >= deadline) {
                return Ok(StepStatus::Pending);
            }
        }
    }

    /// Drops the open file, and keeps the result if the load has finished.
    fn close_file(&mut self) {
        if let Some(state) = self.state.take()
            && self.stage == LoadStage::Finished
        {
            self.loaded_file = Some(state.file);
        }
    }

    /// Cancels the load. The next step closes the file.
    pub fn abort(&mut self) {
        self.stage = LoadStage::Aborted;
    }

    /// Returns the file if a step has returned [`StepStatus::Done`] and the load was not aborted.
    pub fn finish(self) -> Option<BigFile> {
        self.loaded_file
    }

    /// Runs all remaining steps. After each, updates `progress` and checks it for cancellation.
    pub(crate) fn run_to_completion(mut self, progress: &Progress) -> Result<BigFile> {
        let mut clock = Instant::now();
        let mut reported_offset = 0;
        progress.begin_stage("", self.state.as_ref().map_or(0, |state| state.file.get_size()));
        while self.run_step(&mut clock, STEP_TIME_BUDGET)? == StepStatus::Pending {
            let name = self.path.file_name().unwrap_or_default().display();
            let block_suffix = self.get_block_progress().map_or_default(|(block_index, block_count)| {
                format!(", block {} of {block_count}", block_index + 1)
            });
            let stage_number = self.stage as u8;
            let stage_description = self.stage.get_description();
            progress.set_label(format!("{name}: stage {stage_number}, {stage_description}{block_suffix}"));
            let cursor = self.state.as_ref().map_or(reported_offset, |state| state.cursor);
            if progress.advance(cursor - reported_offset).is_err() {
                self.abort();
            }
            reported_offset = cursor;
        }
        self.finish().ok_or(Error::Cancelled)
    }

    pub(super) fn read_file_version(path: &Path) -> Result<BigFileVersion> {
        read_version(&mut BigFileReader::open(path)?, path)
    }
}

fn read_version(reader: &mut BigFileReader, path: &Path) -> Result<BigFileVersion> {
    let prefix = reader.read_range(0..reader.fingerprint.0.min(0x108))?;
    let order = ByteOrder::from_extension(path).unwrap_or_else(|| BigFileHeader::detect_byte_order(&prefix));
    BigFileVersion::parse(&prefix, order).map_err(|cause| Error::new_invalid(path, cause))
}

impl LoaderState {
    /// Does a bounded amount of the work of `stage`. Returns the next stage, or `stage` if it is incomplete.
    fn advance_stage(&mut self, stage: LoadStage) -> Result<LoadStage> {
        let (is_finished, next_stage) = match stage {
            LoadStage::CheckVersion => {
                self.file.header.version = read_version(&mut self.reader, &self.file.path)?;
                (true, LoadStage::ReadHeader)
            }
            LoadStage::ReadHeader => (self.read_header()?, LoadStage::PrepareBuffers),
            LoadStage::PrepareBuffers => (self.prepare_buffers()?, LoadStage::LoadFirstBlock),
            LoadStage::LoadFirstBlock => (self.read_block_chunk(0)?, self.start_block(0)),
            LoadStage::TakeBlock => (self.read_block_chunk(self.block_index + 1)?, LoadStage::LoadObjects),
            LoadStage::LoadObjects => (self.load_objects()?, LoadStage::NextBlock),
            LoadStage::NextBlock => (true, self.start_block(self.block_index + 1)),
            LoadStage::EndLoad => (self.visit_next_object(Self::resolve_references), LoadStage::AfterEndLoad),
            LoadStage::AfterEndLoad => {
                (self.visit_next_object(Self::link_and_validate_object), LoadStage::LoadDone)
            }
            LoadStage::LoadDone => (self.visit_next_object(Self::publish_object), LoadStage::Finished),
            LoadStage::Finished | LoadStage::Aborted => (true, stage),
        };
        Ok(if is_finished { next_stage } else { stage })
    }

    fn read_header(&mut self) -> Result<bool> {
        let sector = self.reader.read_range(0..self.file.get_size().min(SECTOR_SIZE))?;
        let header = BigFileHeader::parse(&sector, self.file.get_version(), self.file.get_size());
        self.file.header = header.map_err(|cause| create_corruption_error(&self.file.path, cause))?;
        self.stream_buffer.set_range(self.file.header.manifest.clone().unwrap_or_default());
        Ok(true)
    }

    fn prepare_buffers(&mut self) -> Result<bool> {
        self.stream_buffer.read_chunk(&mut self.reader)?;
        if !self.stream_buffer.is_full() {
            return Ok(false);
        }
        if let Some(range) = self.file.header.manifest.clone() {
            let manifest = self.stream_buffer.get_bytes(range.clone()).unwrap_or_default().to_vec();
            let pool = ObjectPool::parse(
                manifest,
                self.file.get_version().byte_order,
                range.end,
                self.file.get_size(),
            );
            self.file.pool = Some(pool.map_err(|cause| create_corruption_error(&self.file.path, cause))?);
        }
        self.check_layout();
        self.assign_block_buffer(0);
        Ok(true)
    }

    /// Assigns the block at `block_index` to the even or odd working buffer.
    fn assign_block_buffer(&mut self, block_index: usize) {
        let buffer = &mut self.working_buffers[block_index % 2];
        if self.file.header.is_rtc {
            // The engine allocates a new buffer for each block of an RTC file.
            *buffer = ReadBuffer::default();
        }
        buffer.set_range(match self.file.header.blocks.get(block_index) {
            Some(block) if self.depth > LoadDepth::Headers => block.get_data_range(),
            _ => 0..0,
        });
    }

    /// Reads one chunk of the block at `block_index`. Returns whether the block is completely buffered.
    fn read_block_chunk(&mut self, block_index: usize) -> Result<bool> {
        let buffer = &mut self.working_buffers[block_index % 2];
        buffer.read_chunk(&mut self.reader)?;
        Ok(buffer.is_full())
    }

    fn start_block(&mut self, block_index: usize) -> LoadStage {
        let Some(block) = self.file.header.blocks.get(block_index) else { return LoadStage::EndLoad };
        self.block_index = block_index;
        self.cursor = block.offset;
        self.remaining_object_count = block.object_count;
        self.assign_block_buffer(block_index + 1);
        LoadStage::TakeBlock
    }
}
