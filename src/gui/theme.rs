//! The colours, sizes and fonts of the window.

use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontFamily, FontId, Margin, Shadow, Stroke, TextStyle, Theme, Ui,
    Vec2,
};
use eframe::epaint::text::{FontTweak, VariationCoords};

use crate::model::Severity;
use crate::resolver::{ContentSet, LayerId, LayerOrigin};

/// The height of a list row.
pub(crate) const ROW_HEIGHT: f32 = 32.0;
/// The space between a panel's edge and its content.
pub(crate) const GUTTER: f32 = 16.0;
/// The row width below which a list omits its least important column.
pub(crate) const NARROW_ROW_WIDTH: f32 = 380.0;
/// The space between adjacent controls.
pub(crate) const GAP: f32 = 8.0;
/// The corner radius of controls and cards.
pub(crate) const CORNER_RADIUS: CornerRadius = CornerRadius::same(6);

const SEMIBOLD_FONT_NAME: &str = "Inter SemiBold";

pub(crate) fn get_body_font() -> FontId {
    FontId::proportional(14.0)
}

pub(crate) fn get_small_font() -> FontId {
    FontId::proportional(12.0)
}

pub(crate) fn get_monospace_font() -> FontId {
    FontId::monospace(12.5)
}

pub(crate) fn get_semibold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(SEMIBOLD_FONT_NAME.into()))
}

/// The colours of one theme.
pub(crate) struct Palette {
    /// The background of lists.
    pub(crate) surface: Color32,
    /// The background of the sidebar, inspector and status bar.
    pub(crate) chrome: Color32,
    /// The background of menus, tooltips and dialogs.
    popup: Color32,
    pub(crate) field: Color32,
    pub(crate) control: Color32,
    pub(crate) control_hovered: Color32,
    pub(crate) border: Color32,
    pub(crate) hovered: Color32,
    pub(crate) selected: Color32,
    pub(crate) text: Color32,
    pub(crate) weak_text: Color32,
    pub(crate) accent: Color32,
    /// The accent colour for text and thin lines.
    pub(crate) accent_text: Color32,
    pub(crate) on_accent: Color32,
    pub(crate) success: Color32,
    pub(crate) warning: Color32,
    pub(crate) error: Color32,
    stock: Color32,
    mods: [Color32; 9],
}

const fn from_rgb_hex(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

static DARK: Palette = Palette {
    surface: from_rgb_hex(0x17191e),
    chrome: from_rgb_hex(0x131519),
    popup: from_rgb_hex(0x1c1f26),
    field: from_rgb_hex(0x0f1114),
    control: from_rgb_hex(0x272b34),
    control_hovered: from_rgb_hex(0x333845),
    border: from_rgb_hex(0x2a2e37),
    hovered: from_rgb_hex(0x1d2028),
    selected: from_rgb_hex(0x242c40),
    text: from_rgb_hex(0xe4e7ec),
    weak_text: from_rgb_hex(0x8f97a6),
    accent: from_rgb_hex(0x4272ea),
    accent_text: from_rgb_hex(0x86aaff),
    on_accent: from_rgb_hex(0xffffff),
    success: from_rgb_hex(0x5fd196),
    warning: from_rgb_hex(0xf2a65a),
    error: from_rgb_hex(0xf47b7b),
    stock: from_rgb_hex(0x687080),
    mods: [
        from_rgb_hex(0xb68cff),
        from_rgb_hex(0x55c8e0),
        from_rgb_hex(0xf28cb8),
        from_rgb_hex(0xd9c95b),
        from_rgb_hex(0x7da2ff),
        from_rgb_hex(0x8fd16a),
        from_rgb_hex(0xe8906f),
        from_rgb_hex(0x4fc9b0),
        from_rgb_hex(0xd98ae6),
    ],
};

static LIGHT: Palette = Palette {
    surface: from_rgb_hex(0xffffff),
    chrome: from_rgb_hex(0xf4f5f8),
    popup: from_rgb_hex(0xffffff),
    field: from_rgb_hex(0xffffff),
    control: from_rgb_hex(0xe5e8ee),
    control_hovered: from_rgb_hex(0xd7dbe4),
    border: from_rgb_hex(0xd9dde5),
    hovered: from_rgb_hex(0xeff1f6),
    selected: from_rgb_hex(0xdfe8fd),
    text: from_rgb_hex(0x1b1f27),
    weak_text: from_rgb_hex(0x5d6675),
    accent: from_rgb_hex(0x3565dd),
    accent_text: from_rgb_hex(0x2653c4),
    on_accent: from_rgb_hex(0xffffff),
    success: from_rgb_hex(0x137a48),
    warning: from_rgb_hex(0xa85a08),
    error: from_rgb_hex(0xc22f2f),
    stock: from_rgb_hex(0x9aa2b1),
    mods: [
        from_rgb_hex(0x8a52e8),
        from_rgb_hex(0x1096b3),
        from_rgb_hex(0xd6488a),
        from_rgb_hex(0xa8930d),
        from_rgb_hex(0x3f6fe0),
        from_rgb_hex(0x559e2b),
        from_rgb_hex(0xcf5f35),
        from_rgb_hex(0x129a80),
        from_rgb_hex(0xb246c6),
    ],
};

/// Returns the palette of the active theme.
pub(crate) fn get_palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Palette {
    /// Returns the colour of the layer `id`. Callers must also show the layer's name.
    pub(crate) fn get_layer_colour(&self, content: &ContentSet, id: LayerId) -> Color32 {
        if content.get_layer(id).origin == LayerOrigin::Stock {
            self.stock
        } else {
            self.mods[id.to_index() % self.mods.len()]
        }
    }

    /// Returns the colour and icon of `severity`.
    pub(crate) fn get_severity_style(&self, severity: Severity) -> (Color32, &'static str) {
        match severity {
            Severity::Error => (self.error, "✗"),
            Severity::Warning => (self.warning, "⚠"),
            Severity::Note => (self.accent_text, "●"),
        }
    }
}

/// Installs the fonts and styles from the next frame on. Glyphs that Inter lacks come from the system's
/// fonts.
pub(crate) fn install_theme(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    let fallbacks = fonts.families.get(&FontFamily::Proportional).cloned().unwrap_or_default();
    for (name, family, weight) in [
        ("Inter", FontFamily::Proportional, 400.0),
        (SEMIBOLD_FONT_NAME, get_semibold_font(0.0).family, 600.0),
    ] {
        let tweak = FontTweak { coords: VariationCoords::new([(b"wght", weight)]), ..FontTweak::default() };
        fonts.font_data.insert(
            name.into(),
            FontData::from_static(damascene_fonts_inter::INTER_VARIABLE).tweak(tweak).into(),
        );
        fonts
            .families
            .insert(family, [name.to_owned()].into_iter().chain(fallbacks.iter().cloned()).collect());
    }
    context.set_fonts(fonts);
    context.style_mut_of(Theme::Dark, |style| apply_palette(style, &DARK));
    context.style_mut_of(Theme::Light, |style| apply_palette(style, &LIGHT));
}

fn apply_palette(style: &mut egui::Style, palette: &Palette) {
    style.text_styles = [
        (TextStyle::Body, get_body_font()),
        (TextStyle::Button, get_body_font()),
        (TextStyle::Small, get_small_font()),
        (TextStyle::Heading, get_semibold_font(17.0)),
        (TextStyle::Monospace, get_monospace_font()),
    ]
    .into();
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = Vec2::splat(GAP);
    spacing.button_padding = Vec2::new(11.0, 5.0);
    spacing.interact_size.y = 28.0;
    spacing.window_margin = Margin::same(20);
    spacing.menu_margin = Margin::same(6);
    spacing.icon_width = 16.0;
    spacing.icon_width_inner = 9.0;
    spacing.icon_spacing = 7.0;
    spacing.combo_height = 360.0;
    spacing.scroll.dormant_handle_opacity = 0.35;

    let visuals = &mut style.visuals;
    visuals.panel_fill = palette.surface;
    visuals.window_fill = palette.popup;
    visuals.extreme_bg_color = palette.field;
    visuals.faint_bg_color = palette.hovered;
    visuals.weak_text_color = Some(palette.weak_text);
    visuals.hyperlink_color = palette.accent_text;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.error;
    visuals.selection.bg_fill = palette.selected;
    visuals.selection.stroke = Stroke::new(1.0, palette.accent_text);
    visuals.window_stroke = Stroke::new(1.0, palette.control_hovered);
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(8);
    visuals.popup_shadow =
        Shadow { offset: [0, 6], blur: 18, spread: 0, color: Color32::from_black_alpha(60) };
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    for (widget, fill, outline) in [
        (&mut widgets.noninteractive, palette.surface, palette.border),
        (&mut widgets.inactive, palette.control, palette.border),
        (&mut widgets.hovered, palette.control_hovered, palette.control_hovered),
        (&mut widgets.open, palette.control_hovered, palette.control_hovered),
        (&mut widgets.active, palette.control_hovered, palette.accent_text),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.bg_stroke = Stroke::new(1.0, outline);
        widget.fg_stroke = Stroke::new(1.4, palette.text);
        widget.corner_radius = CORNER_RADIUS;
        widget.expansion = 0.0;
    }
}
