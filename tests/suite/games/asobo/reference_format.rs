//! A second writer and reader of BigFiles, made from the format's description alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pakstack::Progress;
use pakstack::formats::bigfile::{BigFile, LoadDepth, NameHash, ObjectContent, ObjectEdit, RewritePlan, lz};

pub const FUEL: &str = "v1.381.67.09";
pub const RATATOUILLE: &str = "v1.06.63.02";
pub const WALL_E: &str = "v1.291.03.06";

#[derive(Debug, Clone)]
pub struct ObjectSpec {
    pub name: NameHash,
    pub content: ObjectContent,
    pub compressed: bool,
    /// Copies in the pool; none for an ordinary object.
    pub copies: usize,
}

pub fn hash_name(text: &str) -> NameHash {
    NameHash::from_text(text.as_bytes())
}

pub fn build_object(text: &str, class: &str, link: &[u8], body: &[u8]) -> ObjectSpec {
    let content = ObjectContent { class: hash_name(class), link_header: link.into(), body: body.into() };
    ObjectSpec { name: hash_name(text), content, compressed: false, copies: 0 }
}

pub fn build_blob(text: &str, body: &[u8]) -> ObjectSpec {
    build_object(text, "Binary_Z", &[0; 4], body)
}

pub fn build_text(name: &str, text: &str) -> ObjectSpec {
    build_object(
        name,
        "UserDefine_Z",
        &[0; 4],
        &[&encode_little_endian(&[text.len() as u32]), text.as_bytes()].concat(),
    )
}

/// A FUEL bitmap: 8 × 8 of red DXT1, with one smaller level.
pub fn build_bitmap(name: &str) -> ObjectSpec {
    let link = [&[0; 6][..], &encode_little_endian(&[8, 8, 40]), &[0; 8], &[14, 1, 4, 3, 14, 0]].concat();
    build_object(name, "Bitmap_Z", &link, &[0, 0xF8, 0, 0, 0, 0, 0, 0].repeat(5))
}

/// A looping mono FUEL sound.
pub fn build_sound(name: &str, samples: &[i16]) -> ObjectSpec {
    let link = [&encode_little_endian(&[0, 22_050, 2 * samples.len() as u32])[..], &[3, 0]].concat();
    build_object(
        name,
        "Sound_Z",
        &link,
        &samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>(),
    )
}

pub fn build_material(text: &str, bitmaps: &[&str]) -> ObjectSpec {
    let mut body = vec![0; 136];
    body.extend(bitmaps.iter().flat_map(|bitmap| hash_name(bitmap).0.to_le_bytes()));
    body.resize(172, 0);
    build_object(text, "Material_Z", &[0; 4], &body)
}

pub fn encode_little_endian(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

impl ObjectSpec {
    pub fn with_compression(self) -> Self {
        Self { compressed: true, ..self }
    }

    pub fn with_pool_copies(self, copies: usize) -> Self {
        Self { copies, ..self }
    }
}

#[derive(Debug, Clone)]
pub struct BigFileSpec {
    pub version: &'static str,
    pub big_endian: bool,
    pub rtc: bool,
    pub blocks: Vec<Vec<ObjectSpec>>,
}

fn pad_to_sector(bytes: &mut Vec<u8>, with: u8) -> u32 {
    let before = bytes.len();
    bytes.resize(before.next_multiple_of(2048), with);
    (bytes.len() - before) as u32
}

impl BigFileSpec {
    pub fn from_blocks(blocks: impl IntoIterator<Item = Vec<ObjectSpec>>) -> Self {
        Self { version: FUEL, big_endian: false, rtc: false, blocks: blocks.into_iter().collect() }
    }

    fn encode_fields(&self, values: &[u32]) -> Vec<u8> {
        values
            .iter()
            .flat_map(|value| if self.big_endian { value.to_be_bytes() } else { value.to_le_bytes() })
            .collect()
    }

    fn encode_object(&self, item: &ObjectSpec, link: &[u8], body: &[u8]) -> Vec<u8> {
        let compressed = item.compressed && !body.is_empty() && !self.rtc;
        let stored = if compressed { lz::compress_bytes(body) } else { body.to_vec() };
        let sizes =
            [link.len() + stored.len(), link.len(), body.len(), if compressed { stored.len() } else { 0 }];
        let header = [&sizes.map(|size| size as u32)[..], &[item.content.class.0, item.name.0]].concat();
        [&self.encode_fields(&header), link, &stored].concat()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut file, mut descriptions, mut capacities, mut padding) =
            (vec![0; 2048], Vec::new(), [0; 2], [0; 2]);
        for (number, items) in self.blocks.iter().enumerate() {
            let (mut block, mut offset) = (Vec::new(), 0);
            for item in items {
                let body = if item.copies == 0 { &item.content.body[..] } else { &[] };
                if item.compressed && !self.rtc && body.len() > block.len() {
                    offset = offset.max(body.len().next_multiple_of(2048) as u32);
                }
                block.extend(self.encode_object(item, &item.content.link_header, body));
            }
            let data = block.len() as u32;
            padding[0] += pad_to_sector(&mut block, 0);
            let first = items.first().map_or(0, |item| item.name.0);
            descriptions.extend([items.len() as u32, block.len() as u32, data, offset, first, 0xC0FFEE]);
            capacities[number % 2] = (block.len() as u32 + offset).max(capacities[number % 2]);
            file.extend(block);
        }
        let blocks_size = file.len() as u32 - 2048;
        let pool = self.append_pool(&mut file, &mut padding[1]);
        let mut header = format!("{} - Asobo Studio - Internal Cross Technology", self.version).into_bytes();
        header.resize(0x100, 0);
        let count = self.blocks.len() as u32;
        header.extend(self.encode_fields(&[
            !self.rtc as u32,
            count,
            capacities[0],
            capacities[1],
            blocks_size,
            1,
            2,
            3,
        ]));
        header.extend(self.encode_fields(&descriptions));
        header.resize(0x720, 0);
        header.extend(self.encode_fields(&[
            pool[0],
            pool[1],
            7,
            7,
            pool[2],
            padding[0],
            padding[1],
            file.len() as u32,
        ]));
        header.resize(2048, 0xFF);
        file[..2048].copy_from_slice(&header);
        file
    }

    /// One record for each copy. Returns the manifest's length and position, and the largest body.
    fn append_pool(&self, file: &mut Vec<u8>, padding: &mut u32) -> [u32; 3] {
        let items: Vec<_> = self.blocks.iter().flatten().filter(|item| item.copies > 0).collect();
        if items.is_empty() {
            return [0; 3];
        }
        let rounds =
            (0..4).flat_map(|round| items.iter().zip(0..).filter(move |(item, _)| item.copies > round));
        let order: Vec<u32> = rounds.map(|(_, index)| index).collect();
        let copy = |item: &ObjectSpec| self.encode_object(item, &[], &item.content.body);
        let each = |field: &dyn Fn(&ObjectSpec) -> usize| {
            items.iter().map(|item| field(item) as u32).collect::<Vec<_>>()
        };
        let sectors = each(&|item| copy(item).len().div_ceil(2048));
        let mut manifest = self.encode_fields(&[0x80000, 0x800, order.len() as u32]);
        for array in
            [&order, &each(&|item| item.name.0 as usize), &each(&|item| item.copies), &sectors, &each(&|_| 1)]
        {
            manifest.extend(self.encode_fields(&[&[array.len() as u32], &array[..]].concat()));
        }
        manifest.extend(self.encode_fields(&[order.len() as u32]));
        let (position, length) =
            (file.len() / 2048, (manifest.len() + 28 * (order.len() + 1)).div_ceil(2048));
        let mut sector = (position + length) as u32;
        for (&index, first) in order.iter().zip(0..) {
            let (end, count) = (sector + sectors[index as usize], if self.big_endian { 1 } else { 1 << 16 });
            manifest.extend(self.encode_fields(&[sector, end, first, count, !0, !0, !0]));
            sector = end;
        }
        file.extend([manifest, vec![0; 16]].concat());
        file.resize((position + length) * 2048, 0xFF);
        for index in order {
            file.extend(copy(items[index as usize]));
            *padding += pad_to_sector(file, 0xFF);
        }
        let largest = each(&|item| item.content.body.len().div_ceil(2048)).into_iter().max().unwrap();
        [length as u32, position as u32, largest]
    }

    pub fn save(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, self.to_bytes()).unwrap();
        path.into()
    }

    pub fn list_contents(&self) -> BTreeMap<NameHash, ObjectContent> {
        self.blocks.iter().flatten().rev().map(|item| (item.name, item.content.clone())).collect()
    }
}

/// Loads `file` as strictly as the game might, asserting every rule of the format on the way.
pub fn load_strictly(file: &[u8]) -> BTreeMap<NameHash, ObjectContent> {
    let big_endian = file[0x103] == 1 || file[0x107] != 0;
    let word = |at: usize| {
        let bytes = file[at..at + 4].try_into().unwrap();
        (if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }) as usize
    };
    let object = |at: usize| {
        let (link, stored) = file[at + 24..at + 24 + word(at)].split_at(word(at + 4));
        let body = if word(at + 12) == 0 { stored.to_vec() } else { lz::decompress_stream(stored).unwrap() };
        assert_eq!(body.len(), word(at + 8));
        (
            NameHash(word(at + 20) as u32),
            ObjectContent { class: NameHash(word(at + 16) as u32), link_header: link.into(), body },
        )
    };
    let (mut loaded, mut start, mut padding) = (BTreeMap::new(), 2048, [0; 2]);
    for number in 0..word(0x104) {
        let [count, padded, data, offset, first] =
            [0, 4, 8, 12, 16].map(|field| word(0x120 + 24 * number + field));
        assert!(padded + offset <= word(0x108 + 4 * (number % 2)), "block {number} overflows its buffer");
        assert!(count == 0 || first == word(start + 20));
        let (mut at, available_size) = (start, if word(0x100) == 0 { 0 } else { offset });
        for _ in 0..count {
            assert!(
                word(at + 12) == 0 || word(at + 8) <= available_size + at - start,
                "an object overwrites itself"
            );
            let (name, content) = object(at);
            assert_eq!(*loaded.entry(name).or_insert(content.clone()), content, "repeats differ");
            at += 24 + word(at);
        }
        assert_eq!((at - start, padded), (data, data.next_multiple_of(2048)));
        padding[0] += padded - data;
        start += padded;
    }
    assert_eq!(word(0x110), start - 2048);
    if !matches!(word(0x724), 0 | 0xFFFF_FFFF) {
        assert_eq!(word(0x724) * 2048, start);
        let mut at = start + 12;
        let [order, names, _, sectors, _] = [(); 5].map(|()| {
            let array: Vec<_> = (1..=word(at)).map(|index| word(at + 4 * index)).collect();
            at += 4 + 4 * array.len();
            array
        });
        let (mut starts, mut bodies) = (vec![start / 2048 + word(0x720)], BTreeMap::new());
        for index in order {
            let sector = *starts.last().unwrap();
            let ((name, copy), length) = (object(sector * 2048), 24 + word(sector * 2048));
            assert_eq!((name.0 as usize, sectors[index]), (names[index], length.div_ceil(2048)));
            assert_eq!((copy.class, copy.link_header.len()), (loaded[&name].class, 0));
            assert_eq!(*bodies.entry(name).or_insert(copy.body.clone()), copy.body, "copies differ");
            padding[1] += sectors[index] * 2048 - length;
            starts.push(sector + sectors[index]);
        }
        for record in (0..word(at)).map(|index| at + 4 + 28 * index) {
            let (first, count) = (word(record + 8), word(record + 12) >> if big_endian { 0 } else { 16 });
            assert_eq!((word(record), word(record + 4)), (starts[first], starts[first + count]));
        }
        assert_eq!(Some(word(0x730)), bodies.values().map(|body| body.len().div_ceil(2048)).max());
        for (name, body) in bodies {
            assert_eq!(std::mem::replace(&mut loaded.get_mut(&name).unwrap().body, body), [0u8; 0]);
        }
        start = starts.last().unwrap() * 2048;
    }
    assert_eq!(start, file.len());
    if word(0x73C) != 0xFFFF_FFFF {
        assert_eq!([word(0x734), word(0x738), word(0x73C)], [padding[0], padding[1], file.len()]);
    }
    loaded
}

pub fn load_bigfile(path: &Path) -> BigFile {
    BigFile::load(path, LoadDepth::Full, &Progress::default()).unwrap()
}

pub fn rewrite_bigfile(base: &BigFile, edits: &[ObjectEdit]) -> Vec<u8> {
    let (rewrite, mut bytes) = (RewritePlan::from_edits(base, edits).unwrap(), Vec::new());
    rewrite.write_file(&mut bytes, &base.path, &Progress::default()).unwrap();
    assert_eq!(rewrite.get_size(), bytes.len() as u64);
    bytes
}
