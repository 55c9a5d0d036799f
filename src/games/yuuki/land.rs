//! Land files: a header, rows of tiles, then the portals, items and entities placed on them.

use std::collections::HashSet;
use std::fmt;

use super::kind::DefinitionKind;
use super::problem::ProblemCollector;
use super::syntax;

/// The game's predefined tile for every cell that the rows omit.
pub(crate) const VOID_TILE: char = ' ';
/// The maximum width or height of a land. The built-in land is 29 by 27.
pub(crate) const MAX_DIMENSION: usize = 2048;

/// A cell's position in a land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Point {
    /// The column, from 0.
    pub(crate) x: i32,
    /// The row, from 0.
    pub(crate) y: i32,
}

/// An object that is placed on a land.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LandObject {
    /// A portal to another land.
    Portal {
        /// The name of the portal's definition.
        name: String,
        /// The position in `land` at which the player arrives.
        target_position: Point,
        /// The name of the destination land.
        land: String,
    },
    /// An item.
    Item {
        /// The id of the item's definition.
        id: i64,
    },
    /// An entity.
    Entity {
        /// The name of the entity's definition.
        name: String,
        /// The entity's level, at least 1.
        level: i32,
    },
}

/// One object at one position.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    /// The object's cell.
    pub(crate) position: Point,
    /// The object.
    pub(crate) object: LandObject,
    /// The line number in the land file.
    pub(crate) line: usize,
}

/// One row of a land's tiles.
#[derive(Clone, Debug)]
pub(crate) struct TileRow {
    /// One character per tile, at most the land's width, without trailing void tiles.
    pub(crate) tiles: String,
    /// The line number in the land file.
    pub(crate) line: usize,
}

/// A parsed land file.
#[derive(Clone, Debug)]
pub struct Land {
    /// The name by which portals refer to the land.
    pub name: String,
    /// The player's initial position, which only the starting land needs.
    pub(crate) start: Option<Point>,
    /// The number of columns.
    pub(crate) width: usize,
    /// The number of rows.
    pub(crate) height: usize,
    /// At most `height` rows.
    pub(crate) rows: Vec<TileRow>,
    /// Portals, then items, then entities.
    pub(crate) placements: Vec<Placement>,
}

/// The sections that follow the rows, in order: each one's header setting and line format.
const SECTIONS: [(&str, &str); 3] =
    [("portals", "x,y;portal;toX,toY;land"), ("items", "x,y;item id"), ("entities", "x,y;entity;level")];

impl Land {
    /// Parses `bytes` leniently. Returns `None` if the header is invalid.
    pub fn parse(bytes: &[u8], problems: &mut ProblemCollector) -> Option<Self> {
        let text = syntax::decode_text(bytes, problems);
        let mut lines = (1..).zip(text.lines()).skip_while(|(_, line)| line.trim().is_empty()).peekable();
        let (number, header) = lines.next().unwrap_or((1, ""));
        let (mut land, counts) =
            parse_header(header.trim()).map_err(|cause| problems.report_error(number, cause)).ok()?;

        // No tile can be a comma, so the first line that begins with a position ends the rows.
        let rows = std::iter::from_fn(|| lines.next_if(|(_, line)| !is_placement(line))).collect();
        land.set_rows(rows, problems);

        let mut sections = (0..).zip(counts).flat_map(|(section, count)| std::iter::repeat_n(section, count));
        for (line, text) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            let parsed_placement = match sections.next() {
                Some(section) => land.parse_placement(section, text.trim()),
                None => Err("the header's portals=, items= and entities= do not count this line".into()),
            };
            match parsed_placement {
                Ok((position, object)) => land.placements.push(Placement { position, object, line }),
                Err(cause) => problems.report_error(line, cause),
            }
        }
        Some(land)
    }

    fn set_rows(&mut self, mut lines: Vec<(usize, &str)>, problems: &mut ProblemCollector) {
        while lines.pop_if(|(_, text)| text.trim().is_empty()).is_some() {}
        // An empty line is a row of void, unless it would exceed the height.
        let mut excess_row_count = lines.len().saturating_sub(self.height);
        lines.retain(|(_, text)| {
            let is_dropped = excess_row_count > 0 && text.is_empty();
            excess_row_count -= usize::from(is_dropped);
            !is_dropped
        });
        if let Some(&(line, _)) = lines.get(self.height) {
            problems.report_error(line, format!("the header's size= allows only {} rows", self.height));
        }
        let truncate_row =
            |text: &str| text.chars().take(self.width).collect::<String>().trim_end_matches(VOID_TILE).into();
        self.rows = lines
            .iter()
            .take(self.height)
            .map(|&(line, text)| TileRow { tiles: truncate_row(text), line })
            .collect();
    }

    fn parse_placement(&self, section: usize, text: &str) -> Result<(Point, LandObject), String> {
        let fields: Vec<&str> = text.split(';').collect();
        let object = match (section, fields.as_slice()) {
            (0, &[_, name, target_position, land, ..]) if !land.trim_end().is_empty() => {
                parse_point(target_position).map(|target_position| LandObject::Portal {
                    name: name.into(),
                    target_position,
                    land: land.trim_end().into(),
                })
            }
            (1, &[_, id, ..]) => id.trim().parse().ok().map(|id| LandObject::Item { id }),
            (2, &[_, name, level, ..]) => {
                level.trim().parse().ok().map(|level| LandObject::Entity { name: name.into(), level })
            }
            _ => None,
        };
        let (heading, expected_format) = SECTIONS[section];
        match parse_point(fields[0]).zip(object) {
            None => Err(format!(
                "the header counts this line among the {heading}, so it should read {expected_format}"
            )),
            Some((position, _)) if !self.contains_point(position) => {
                Err(format!("{position} is outside this {} land", self.format_size()))
            }
            Some((_, LandObject::Entity { level: ..1, .. })) => Err("an entity's level is at least 1".into()),
            Some(parsed_placement) => Ok(parsed_placement),
        }
    }

    /// Returns the land's key.
    pub(crate) fn compute_key(&self) -> String {
        DefinitionKind::Land.format_key(&self.name)
    }

    /// Formats the size as "width × height".
    pub(crate) fn format_size(&self) -> String {
        format!("{} × {}", self.width, self.height)
    }

    /// Returns whether the point is inside the land.
    pub(crate) fn contains_point(&self, Point { x, y }: Point) -> bool {
        usize::try_from(x).is_ok_and(|x| x < self.width) && usize::try_from(y).is_ok_and(|y| y < self.height)
    }

    /// Lists the keys that the land references, each with a line number. A tile is listed once.
    pub(crate) fn list_references(&self) -> Vec<(String, usize)> {
        let mut tiles = HashSet::from([VOID_TILE]);
        let mut references = Vec::new();
        for row in &self.rows {
            let new_tiles = row.tiles.chars().filter(|&tile| tiles.insert(tile));
            references
                .extend(new_tiles.map(|tile| (DefinitionKind::Tile.format_key(&tile.to_string()), row.line)));
        }
        for Placement { object, line, .. } in &self.placements {
            references.push((object.compute_key(), *line));
            if let LandObject::Portal { land, .. } = object {
                references.push((DefinitionKind::Land.format_key(land), *line));
            }
        }
        references
    }

    /// Formats the land as a file that the game's loader accepts.
    pub fn format_file(&self) -> String {
        let mut text = format!("name={}", self.name);
        if let Some(start) = self.start {
            text += &format!(";start={start}");
        }
        text += &format!(";size={},{}", self.width, self.height);
        for (section, (heading, _)) in SECTIONS.iter().enumerate() {
            let count = self
                .placements
                .iter()
                .filter(|placement| placement.object.get_section_index() == section)
                .count();
            text += &format!(";{heading}={count}");
        }
        for y in 0..self.height {
            text.push('\n');
            match self.rows.get(y) {
                Some(row) if !row.tiles.is_empty() => text += &row.tiles,
                _ => text.push(VOID_TILE),
            }
        }
        for placement in &self.placements {
            text += &format!("\n{};{}", placement.position, placement.object);
        }
        text + "\n"
    }
}

/// Returns the number of the first line after the last section, on which the game's loader loops forever.
pub fn find_trailing_line(bytes: &[u8]) -> Option<usize> {
    let text = String::from_utf8_lossy(bytes);
    let (land, counts) = parse_header(text.lines().next()?.trim_start_matches('\u{feff}')).ok()?;
    let expected_line_count = counts.into_iter().fold(1 + land.height, usize::saturating_add);
    text.lines().nth(expected_line_count).map(|_| expected_line_count + 1)
}

/// Parses `header` into an empty land and the line count of each of its [`SECTIONS`].
fn parse_header(header: &str) -> Result<(Land, [usize; 3]), String> {
    let find_setting = |requested_name: &str| {
        let mut settings = header.rsplit(';').filter_map(|setting| setting.split_once('='));
        let (_, value) = settings.find(|(name, _)| name.trim().eq_ignore_ascii_case(requested_name))?;
        value.split('=').next().map(str::trim_end).filter(|value| !value.is_empty())
    };
    let format_missing_error = |name: &str| {
        format!(
            "the header has no {name}=. It should read name=N;start=x,y;size=w,h;portals=0;items=0;entities=0"
        )
    };
    let name = find_setting("name").ok_or_else(|| format_missing_error("name"))?;
    let size = find_setting("size").ok_or_else(|| format_missing_error("size"))?;
    let parse_dimension = |length: i32| {
        usize::try_from(length).ok().filter(|dimension| (1..=MAX_DIMENSION).contains(dimension))
    };
    let (width, height) = parse_point(size)
        .and_then(|size| parse_dimension(size.x).zip(parse_dimension(size.y)))
        .ok_or_else(|| format!("size={size} is not a width and a height from 1 to {MAX_DIMENSION}"))?;
    let start = find_setting("start")
        .map(|position| parse_point(position).ok_or_else(|| format!("start={position} is not x,y")))
        .transpose()?;
    let mut counts = [0; 3];
    for (count, (heading, _)) in counts.iter_mut().zip(SECTIONS) {
        let text = find_setting(heading).unwrap_or("0");
        *count = text.trim().parse().map_err(|_| format!("{heading}={text} is not a count"))?;
    }
    Ok((Land { name: name.into(), start, width, height, rows: Vec::new(), placements: Vec::new() }, counts))
}

fn parse_point(text: &str) -> Option<Point> {
    let mut numbers = text.split(',').map(|number| number.trim().parse().ok());
    Some(Point { x: numbers.next()??, y: numbers.next()?? })
}

fn is_placement(line: &str) -> bool {
    line.split_once(';').is_some_and(|(position, _)| position.contains(','))
}

impl LandObject {
    fn get_section_index(&self) -> usize {
        match self {
            Self::Portal { .. } => 0,
            Self::Item { .. } => 1,
            Self::Entity { .. } => 2,
        }
    }

    /// Returns the key of the object's definition.
    pub(crate) fn compute_key(&self) -> String {
        match self {
            Self::Portal { name, .. } => DefinitionKind::Portal.format_key(name),
            Self::Item { id } => DefinitionKind::Item.format_key(&id.to_string()),
            Self::Entity { name, .. } => DefinitionKind::Entity.format_key(name),
        }
    }
}

impl fmt::Display for LandObject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Portal { name, target_position, land } => write!(f, "{name};{target_position};{land}"),
            Self::Item { id } => write!(f, "{id}"),
            Self::Entity { name, level } => write!(f, "{name};{level}"),
        }
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}
