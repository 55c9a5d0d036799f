//! Renders a land with the winning images, and outlines the cells that differ from another candidate.

use std::collections::HashMap;

use eframe::egui::{
    Color32, ColorImage, Context, Image, RichText, Stroke, TextureHandle, TextureOptions, Ui, Vec2, vec2,
};
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};

use crate::formats::picture::PictureFormat;
use crate::games::yuuki::kind::DefinitionKind;
use crate::games::yuuki::land::{Land, LandObject, Point, VOID_TILE};
use crate::games::yuuki::winners::WinningDefinitions;
use crate::gui::theme::{Palette, get_palette};
use crate::model::Resolution;
use crate::text::CountNoun;

/// The maximum width or height of the image in pixels, unless the land has more cells than that.
const TARGET_IMAGE_SIZE: usize = 768;
const MAX_IMAGE_BYTES: u64 = 32 << 20;

/// The rendered map of one candidate land.
pub(crate) struct LandMap {
    /// The name of the land's layer.
    layer_name: String,
    land: Land,
    texture: TextureHandle,
    /// The number of cells that differ from the compared land, if there is one.
    differing_cell_count: Option<usize>,
}

/// Renders cells with the winning images.
pub(crate) struct TileRenderer<'a> {
    pub(crate) resolution: &'a Resolution,
    pub(crate) winners: &'a WinningDefinitions<'a>,
    pub(crate) colours: &'a Palette,
}

impl TileRenderer<'_> {
    /// Renders the tile, portal, item or entity `key` as a square of `cell_size` pixels. Without an image,
    /// its colour indicates its kind.
    fn render_cell(&self, key: &str, cell_size: u32) -> RgbaImage {
        let record = self.winners.get(key).and_then(|winner| winner.definition.as_record());
        let cell_image = record.and_then(|record| {
            let image = self.winners.get(&DefinitionKind::Image.format_key(record.get_value("image")))?;
            let bytes = self.resolution.read_entry(image.entry, MAX_IMAGE_BYTES).ok()?;
            PictureFormat::detect_format(&bytes)?.decode(&bytes).ok()
        });
        if let Some(cell_image) = cell_image {
            return imageops::resize(&cell_image, cell_size, cell_size, FilterType::Triangle);
        }
        let colour = match record {
            None if key == DefinitionKind::Tile.format_key(&VOID_TILE.to_string()) => Color32::TRANSPARENT,
            None => self.colours.error,
            Some(record) if record.kind() != DefinitionKind::Tile => self.colours.accent,
            Some(tile) if tile.get_value("walkable") == "1" => self.colours.control,
            Some(_) => self.colours.weak_text,
        };
        // A key without a winner is drawn as a cross.
        let is_drawn = |x: u32, y: u32| {
            record.is_some() || x.abs_diff(y).min((x + y + 1).abs_diff(cell_size)) <= cell_size / 8
        };
        RgbaImage::from_fn(cell_size, cell_size, |x, y| {
            Rgba(if is_drawn(x, y) { colour.to_array() } else { [0; 4] })
        })
    }
}

/// Iterates over the tiles of `land` in row-major order, padded or cropped to `width` by `height`.
fn iter_tiles(land: &Land, width: usize, height: usize) -> impl Iterator<Item = char> {
    (0..height).flat_map(move |y| {
        let row = land.rows.get(y).map_or("", |row| &row.tiles);
        row.chars().chain(std::iter::repeat(VOID_TILE)).take(width)
    })
}

/// Returns the lower-case descriptions of the objects in each occupied cell of `land`.
fn group_objects_by_cell(land: &Land) -> HashMap<(usize, usize), Vec<String>> {
    let mut objects = HashMap::<_, Vec<_>>::new();
    for placement in &land.placements {
        let cell = (placement.position.x as usize, placement.position.y as usize);
        objects.entry(cell).or_default().push(describe_object(&placement.object).to_lowercase());
    }
    objects
}

pub(crate) fn describe_object(object: &LandObject) -> String {
    match object {
        LandObject::Portal { name, target_position, land } => format!("{name} to {land} {target_position}"),
        LandObject::Item { id } => format!("item {id}"),
        LandObject::Entity { name, level } => format!("{name}, level {level}"),
    }
}

impl LandMap {
    /// Renders `land`, and outlines the cells in which `other_land` differs.
    pub(crate) fn new(
        layer_name: String,
        land: &Land,
        other_land: Option<&Land>,
        renderer: TileRenderer,
        context: &Context,
    ) -> Self {
        let Land { width, height, .. } = *land;
        let cell_size = (TARGET_IMAGE_SIZE / width.max(height)).clamp(1, 48);
        let mut canvas = RgbaImage::new((width * cell_size) as u32, (height * cell_size) as u32);
        let mut draw_cell = |cell_image: &RgbaImage, (x, y): (usize, usize)| {
            imageops::overlay(&mut canvas, cell_image, (x * cell_size) as i64, (y * cell_size) as i64);
        };
        let iter_cells = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let cell_size = cell_size as u32;
        let mut tile_images = HashMap::new();
        let mut object_images = HashMap::new();
        for (cell, tile) in iter_cells().zip(iter_tiles(land, width, height)) {
            let render_tile =
                || renderer.render_cell(&DefinitionKind::Tile.format_key(&tile.to_string()), cell_size);
            draw_cell(tile_images.entry(tile).or_insert_with(render_tile), cell);
        }
        for placement in &land.placements {
            let cell_image = object_images
                .entry(placement.object.compute_key())
                .or_insert_with_key(|key| renderer.render_cell(key, cell_size));
            draw_cell(cell_image, (placement.position.x as usize, placement.position.y as usize));
        }

        // The outline has two colours, so that one contrasts with any image.
        let outline = RgbaImage::from_fn(cell_size, cell_size, |x, y| {
            match x.min(y).min(cell_size - 1 - x.max(y)) / (cell_size / 8).max(1) {
                0 => Rgba(renderer.colours.warning.to_array()),
                1 => Rgba(renderer.colours.field.to_array()),
                _ => Rgba([0; 4]),
            }
        });
        let differing_cell_count = other_land.map(|other_land| {
            let objects = group_objects_by_cell(land);
            let other_objects = group_objects_by_cell(other_land);
            let tile_pairs = iter_tiles(land, width, height).zip(iter_tiles(other_land, width, height));
            let mut count = 0;
            for (cell, (tile, other_tile)) in iter_cells().zip(tile_pairs) {
                if tile != other_tile || objects.get(&cell) != other_objects.get(&cell) {
                    draw_cell(&outline, cell);
                    count += 1;
                }
            }
            count
        });

        let size = [canvas.width() as usize, canvas.height() as usize];
        let texture = context.load_texture(
            "land",
            ColorImage::from_rgba_unmultiplied(size, &canvas),
            TextureOptions::LINEAR,
        );
        Self { layer_name, land: land.clone(), texture, differing_cell_count }
    }

    pub(crate) fn show_image(&self, ui: &mut Ui) {
        let land = &self.land;
        let colours = get_palette(ui);
        let grid_size = vec2(land.width as f32, land.height as f32);
        let cell_size =
            (ui.available_width() / grid_size.x).min(ui.available_width() * 1.2 / grid_size.y).min(32.0);
        ui.label(RichText::new(&self.layer_name).small());
        let name = format!("Map of {} in {}, {}", land.name, self.layer_name, land.format_size());
        let response = ui.add(Image::new((self.texture.id(), grid_size * cell_size)).alt_text(name));
        let origin = response.rect.min;
        if let Some(Point { x, y }) = land.start.filter(|&start| land.contains_point(start)) {
            let centre = origin + (vec2(x as f32, y as f32) + Vec2::splat(0.5)) * cell_size;
            ui.painter().circle(
                centre,
                (cell_size * 0.32).max(3.0),
                colours.accent,
                Stroke::new(1.5, colours.on_accent),
            );
        }
        if let Some(pointer) = response.hover_pos() {
            let cell = (pointer - origin) / cell_size;
            response
                .on_hover_text_at_pointer(self.describe_cell(Point { x: cell.x as i32, y: cell.y as i32 }));
        }
    }

    pub(crate) fn format_legend(&self) -> String {
        let differences = match self.differing_cell_count {
            None => String::new(),
            Some(0) => " No square differs.".into(),
            Some(count) => format!(
                " Outlined: {}.",
                CountNoun::new("square that differs", "squares that differ").format_count(count)
            ),
        };
        format!("The dot is the start.{differences}")
    }

    fn describe_cell(&self, position: Point) -> String {
        let tile = self
            .land
            .rows
            .get(position.y as usize)
            .and_then(|row| row.tiles.chars().nth(position.x as usize));
        let placements = self.land.placements.iter().filter(|placement| placement.position == position);
        let objects: String =
            placements.map(|placement| format!("\n{}", describe_object(&placement.object))).collect();
        format!(
            "{position}: {}{objects}",
            tile.filter(|&tile| tile != VOID_TILE).map_or("void".into(), |tile| format!("tile {tile}"))
        )
    }
}
