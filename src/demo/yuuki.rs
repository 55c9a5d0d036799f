//! A Yuuki installation with generated stock content, two mods that define the same entity, a dungeon that
//! depends on one of them, and a land file with a syntax problem.

use image::{Rgba, RgbaImage};

use super::sample_media::{self, Colour};
use super::{DemoDirectories, DemoFile, make_file, write_file, write_zip};
use crate::cache::Cache;
use crate::games::yuuki;
use crate::games::yuuki::kind::DefinitionKind;
use crate::intents::SetEnabled;
use crate::manager::{Action, OpenGame};
use crate::model::{GameConfig, RootRole};
use crate::resolver::ModId;
use crate::{Progress, Result};

const VILLAGE_LAND: &str = "\
name=Willowmere;start=3,3;size=20,11;portals=1;items=2;entities=2
####################
#........''''''''''#
#.#####..'''~~~~'''#
#.#...#..''~~~~~~''#
#.#......''~~~~~'''#
#.#####...''~~~''''#
#..........''''''''#
#.####.####...'''''#
#.#.......#......''#
#.#########........#
####################
17,9;gate;3,3;Willowmere
5,3;1
4,8;2
16,6;slime;2
10,1;slime;1
";

const CRYPT_LAND: &str = "\
name=Sunken Crypt;start=1,1;size=16,9;portals=1;items=1;entities=3
########
#......#########
#.####.#.......#
#.#~~#...##.##.#
#.#~~#.#.#~~~#.#
#.####.#.##.##.#
#......#.......#
###.############
  ###
3,7;gate;16,9;Willowmere
14,2;2
6,3;cave bat;3
11,6;cave bat;4
14,5;slime;5
";

/// Collects the lines of a pack's definition files, and the files that they reference.
#[derive(Default)]
struct PackBuilder {
    lines: Vec<(DefinitionKind, String)>,
    files: Vec<DemoFile>,
}

impl PackBuilder {
    /// Adds a record for each line of `table`, whose fields are separated by `|`.
    fn add_records(mut self, kind: DefinitionKind, table: &str) -> Self {
        self.lines
            .extend(table.lines().map(|line| (kind, format!("\"{}\"\r\n", line.replace('|', "\", \"")))));
        self
    }

    fn add_media(mut self, kind: DefinitionKind, index: &str, content: Vec<u8>) -> Self {
        let file =
            format!("{}.{}", index.to_lowercase(), if kind == DefinitionKind::Image { "png" } else { "wav" });
        self.files.push(make_file(format!("{}/{file}", kind.get_key_prefix()), content));
        self.add_records(kind, &format!("{index}|{file}"))
    }

    /// Adds a tile image of `colour` with a darker border, which stays visible on a small map.
    fn add_tile_image(self, index: &str, colour: Colour) -> Self {
        let get_brightness = |x, y| if x < 4 || y < 4 { 0.88 } else { 1.0 };
        let get_pixel = |x, y| {
            let [red, green, blue] = colour.map(|channel| (f32::from(channel) * get_brightness(x, y)) as u8);
            Rgba([red, green, blue, 255])
        };
        self.add_media(DefinitionKind::Image, index, encode_png(get_pixel))
    }

    fn add_sprite(self, index: &str, colour: Colour) -> Self {
        self.add_media(
            DefinitionKind::Image,
            index,
            generate_sprite(index.split('_').nth(1).unwrap_or(index), colour),
        )
    }

    /// Adds an entity. `stats` holds its eight base values, each of which increases by 1 per level.
    fn add_entity(self, name: &str, actions: &str, stats: &str, experience: u32, image: &str) -> Self {
        self.add_records(
            DefinitionKind::Entity,
            &format!("{name}|?|{actions}|{stats}|{}{experience}|{image}", "1|".repeat(8)),
        )
    }

    fn add_land(mut self, file: &str, text: &str) -> Self {
        self.files.push(make_file(format!("lands/{file}"), text));
        self.add_records(DefinitionKind::Land, file)
    }

    fn into_files(mut self, directory: &str) -> Vec<DemoFile> {
        let mut manifest = String::new();
        for kind in DefinitionKind::ALL {
            let text: String = self.lines.iter().filter(|line| line.0 == kind).map(|line| &*line.1).collect();
            if !text.is_empty() {
                let key_prefix = kind.get_key_prefix();
                manifest += &format!("\"{}\", \"{key_prefix}.def\"\r\n", kind.get_file_setting());
                manifest.extend(
                    kind.get_directory_setting()
                        .map(|setting| format!("\"{setting}\", \"{key_prefix}/\"\r\n")),
                );
                self.files.push(make_file(format!("{key_prefix}.def"), text));
            }
        }
        self.files.push(make_file("content.def", manifest));
        self.files.into_iter().map(|(path, content)| (format!("{directory}{path}"), content)).collect()
    }
}

/// Generates a symmetrical sprite of 8 by 8 cells, with `name` as the random seed.
fn generate_sprite(name: &str, [red, green, blue]: Colour) -> Vec<u8> {
    let cell_mask = fastrand::Rng::with_seed(crc32fast::hash(name.as_bytes()).into()).u32(..);
    encode_png(|x, y| match ((x / 8).min(7 - x / 8), y / 8) {
        (2, 3) => Rgba([20, 20, 30, 255]),
        (2.., 2..6) => Rgba([red, green, blue, 255]),
        (column, row @ 1..7) if cell_mask >> (row * 4 + column) & 1 == 1 => Rgba([red, green, blue, 255]),
        _ => Rgba([0; 4]),
    })
}

fn encode_png(get_pixel: impl Fn(u32, u32) -> Rgba<u8>) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    // Encoding into memory cannot fail.
    RgbaImage::from_fn(64, 64, get_pixel).write_to(&mut bytes, image::ImageFormat::Png).ok();
    bytes.into_inner()
}

fn build_stock_pack() -> PackBuilder {
    let directions = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"];
    let add_hero_sprite =
        |pack: PackBuilder, facing| pack.add_sprite(&format!("SPRITE_HERO_{facing}"), [240, 220, 160]);
    directions
        .into_iter()
        .fold(PackBuilder::default(), add_hero_sprite)
        .add_media(DefinitionKind::Music, "BGM_MAIN_MENU", sample_media::generate_sound(220.0, 1.5, 0.0))
        .add_media(DefinitionKind::Music, "BGM_BATTLE", sample_media::generate_sound(330.0, 1.5, 0.1))
        .add_media(DefinitionKind::Sound, "HIT", sample_media::generate_sound(120.0, 0.3, 0.7))
        .add_tile_image("TILE_WALL", [84, 78, 88])
        .add_tile_image("TILE_FLOOR", [176, 160, 132])
        .add_tile_image("TILE_GRASS", [78, 132, 84])
        .add_tile_image("TILE_WATER", [70, 130, 215])
        .add_sprite("SPRITE_SLIME", [110, 220, 120])
        .add_sprite("PORTAL_GATE", [120, 60, 220])
        .add_sprite("ITEM_TEA", [230, 110, 100])
        .add_sprite("ITEM_COINS", [245, 200, 70])
        .add_records(
            DefinitionKind::Action,
            "0|Flee|\n1|ItemUse|\n2|BasicDefense|1\n3|BasicAttack|2.5\n4|Heal|30.0:0.0",
        )
        .add_entity("__PLAYER", "1:2:3", "20|8|6|6|6|6|4|4", 0, "SPRITE_HERO")
        .add_entity("Slime", "3", "40|0|4|4|2|5|1|3", 4, "SPRITE_SLIME")
        .add_records(DefinitionKind::Portal, "gate|PORTAL_GATE")
        .add_records(
            DefinitionKind::Tile,
            "#|wall|0|TILE_WALL\n.|path|1|TILE_FLOOR\n'|grass|1|TILE_GRASS\n~|pond|0|TILE_WATER",
        )
        .add_records(
            DefinitionKind::Item,
            "1|Willow Tea|12|ITEM_TEA|1|1|4|1|Restores 30 HP.\n2|Old Coins|150|ITEM_COINS|0|0|0|0",
        )
        .add_land("willowmere.lnd", VILLAGE_LAND)
}

pub(super) fn generate_game(directories: &DemoDirectories) -> Result<GameConfig> {
    let directory = directories.games.join("Yuuki");
    write_zip(&directory.join("yuuki.jar"), build_stock_pack().into_files("yuuki/resource/"))?;

    let bestiary = PackBuilder::default()
        .add_sprite("SPRITE_BAT", [200, 120, 220])
        .add_sprite("SPRITE_SLIME", [90, 190, 240])
        .add_records(DefinitionKind::Action, "10|BasicAttack|4.0")
        .add_entity("Cave Bat", "10", "25|0|5|2|9|7|1|5", 6, "SPRITE_BAT")
        .add_entity("Slime", "2:3", "55|0|4|6|2|5|1|3", 6, "SPRITE_SLIME");
    write_zip(&directory.join("mods/Bestiary.zip"), bestiary.into_files(""))?;

    let village =
        VILLAGE_LAND.replace("portals=1", "portals=2").replace("5,3;1", "8,8;gate;1,1;Sunken Crypt\n5,3;1");
    // The trailing blank line produces a warning with a fix.
    let crypt = PackBuilder::default()
        .add_land("crypt.lnd", &format!("{CRYPT_LAND}\n"))
        .add_land("village.lnd", &village);
    let hard_mode = PackBuilder::default()
        .add_media(DefinitionKind::Music, "BGM_BATTLE", sample_media::generate_sound(495.0, 1.5, 0.3))
        .add_records(DefinitionKind::Action, "4|Heal|15.0:2.0")
        .add_entity("Slime", "3", "90|0|8|6|2|5|1|3", 9, "SPRITE_SLIME")
        .add_records(DefinitionKind::Item, "1|Weak Tea|30|ITEM_TEA|1|1|4|1|Restores 15 HP.");
    let winter = PackBuilder::default()
        .add_tile_image("TILE_GRASS", [235, 240, 250])
        .add_tile_image("TILE_WATER", [165, 210, 240])
        .add_records(DefinitionKind::Tile, "~|ice|1|TILE_WATER");
    for (name, pack) in [("Sunken Crypt", crypt), ("Hard Mode", hard_mode), ("Winter", winter)] {
        for (path, content) in pack.into_files(&format!("mods/{name}/")) {
            write_file(&directory.join(path), content)?;
        }
    }
    let golden = PackBuilder::default().add_sprite("SPRITE_SLIME", [250, 205, 60]);
    write_zip(&directories.samples.join("Golden Slimes for Yuuki.zip"), golden.into_files("Golden Slimes/"))?;

    let config = GameConfig::new(&yuuki::KIND, "Yuuki").with_root(RootRole::DIRECTORY.name, directory);
    let mods = ["Bestiary.zip", "Sunken Crypt", "Hard Mode"].map(ModId::new).into();
    let progress = Progress::default();
    OpenGame::open(config.clone(), Cache::default(), &progress)?
        .commit_action(Action::from_intent(SetEnabled { mods, enabled: true }), &progress)?;
    Ok(config)
}
