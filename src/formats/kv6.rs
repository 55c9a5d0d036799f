//! The kv6 voxel model format, as OpenSpades loads it.

use std::fmt;

use foldhash::HashSet;
use indicatif::HumanCount;

/// The first bytes of a kv6 file.
pub(crate) const SIGNATURE: &[u8] = b"Kvxl";
/// The maximum number of voxels in a decoded model.
pub(crate) const MAX_VOXELS: u32 = 1_000_000;

/// The largest size along each axis that OpenSpades accepts.
const MAX_DIMENSIONS: [u32; 3] = [4096, 4096, 64];

/// One unit cube of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voxel {
    /// The coordinates of the centre. The z axis points down.
    pub position: [i32; 3],
    /// The red, green and blue components.
    pub colour: [u8; 3],
}

/// A decoded kv6 file. Displays as "12 × 10 × 4 kv6 · 73 voxels · pivot 6, 0, 1".
#[derive(Clone, Debug, PartialEq)]
pub struct VoxelModel {
    /// The dimensions along x, y and z.
    pub size: [u32; 3],
    /// The origin about which the game positions and rotates the model.
    pub pivot: [f32; 3],
    /// The voxels in file order.
    pub voxels: Vec<Voxel>,
    /// The reason why OpenSpades rejects a model that can still be rendered.
    pub rejection_reason: Option<&'static str>,
}

impl VoxelModel {
    /// Decodes `file`. The error is a clause that states the cause.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        let truncation_error = || "it ends early".to_string();
        let body = file.strip_prefix(SIGNATURE).ok_or("it does not start with Kvxl")?;
        let (header, body) = body.split_first_chunk::<28>().ok_or_else(truncation_error)?;
        let words: &[[u8; 4]] = header.as_chunks().0;
        let size = [0, 1, 2].map(|index| u32::from_le_bytes(words[index]));
        let pivot = [3, 4, 5].map(|index| f32::from_le_bytes(words[index]));
        let voxel_count = u32::from_le_bytes(words[6]);
        if voxel_count > MAX_VOXELS {
            let [voxel_count, limit] =
                [voxel_count, MAX_VOXELS].map(|voxel_count| HumanCount(voxel_count.into()));
            return Err(format!("it has {voxel_count} voxels, and the limit is {limit}"));
        }
        if !pivot.iter().all(|coordinate| coordinate.is_finite()) {
            return Err("its pivot is not a number".into());
        }

        let (records, body) = body.split_at_checked(8 * voxel_count as usize).ok_or_else(truncation_error)?;
        // The voxel count of each x slice follows. The game ignores these counts.
        let [width, depth, height] = size.map(|dimension| dimension as usize);
        let columns = body.get(width.saturating_mul(4)..).map(|columns| columns.as_chunks::<2>().0);
        let columns = columns
            .and_then(|columns| columns.get(..width.checked_mul(depth)?))
            .ok_or_else(truncation_error)?;
        let column_lengths = columns.iter().map(|&length| usize::from(u16::from_le_bytes(length)));
        if column_lengths.clone().sum::<usize>() != voxel_count as usize {
            return Err("its columns do not add up to its number of voxels".into());
        }

        let voxel_columns =
            column_lengths.enumerate().flat_map(|(column, length)| std::iter::repeat_n(column, length));
        let decode_voxel = |(column, &[blue, green, red, _, low, high, _, _]): (usize, &[u8; 8])| Voxel {
            position: [
                (column / depth) as i32,
                (column % depth) as i32,
                u16::from_le_bytes([low, high]).into(),
            ],
            colour: [red, green, blue],
        };
        let voxels: Vec<Voxel> = voxel_columns.zip(records.as_chunks().0).map(decode_voxel).collect();
        let rejection_reason = if size.iter().zip(MAX_DIMENSIONS).any(|(&dimension, limit)| dimension > limit)
        {
            Some("it is larger than 4,096 × 4,096 × 64")
        } else if voxels.iter().any(|voxel| voxel.position[2] as usize >= height) {
            Some("a voxel lies outside it")
        } else if !voxels.is_sorted_by(|a, b| a.position < b.position) {
            Some("the voxels of a column are out of order")
        } else {
            None
        };
        Ok(Self { size, pivot, voxels, rejection_reason })
    }

    /// Returns, for each voxel and axis, whether the negative and the positive face have no adjacent voxel.
    pub fn compute_exposed_faces(&self) -> Vec<[[bool; 2]; 3]> {
        let occupied_positions: HashSet<[i32; 3]> = self.voxels.iter().map(|voxel| voxel.position).collect();
        let is_exposed = |mut position: [i32; 3], axis: usize, step: i32| {
            position[axis] += step;
            !occupied_positions.contains(&position)
        };
        let exposed_faces =
            |voxel: &Voxel| [0, 1, 2].map(|axis| [-1, 1].map(|step| is_exposed(voxel.position, axis, step)));
        self.voxels.iter().map(exposed_faces).collect()
    }
}

impl fmt::Display for VoxelModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, depth, height] = self.size;
        let [x, y, z] = self.pivot;
        let voxel_count = HumanCount(self.voxels.len() as u64);
        let noun = if voxel_count.0 == 1 { "voxel" } else { "voxels" };
        write!(formatter, "{width} × {depth} × {height} kv6 · {voxel_count} {noun} · pivot {x}, {y}, {z}")
    }
}
