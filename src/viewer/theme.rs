//! The colours and fonts of the window, in light and dark.

use eframe::egui::{self, Color32, CornerRadius, FontFamily, FontId, Stroke, TextStyle, Ui, Visuals};

use crate::types::{Direction, Severity};

pub(super) const BODY: FontId = FontId::proportional(13.0);
pub(super) const SMALL: FontId = FontId::proportional(11.5);
pub(super) const MONO: FontId = FontId::monospace(11.5);

pub(super) struct Palette {
    /// Behind panels, and in the gaps between them.
    pub(super) frame: Color32,
    pub(super) panel: Color32,
    pub(super) stripe: Color32,
    pub(super) control: Color32,
    pub(super) line: Color32,
    pub(super) text: Color32,
    pub(super) strong: Color32,
    pub(super) weak: Color32,
    pub(super) accent: Color32,
    pub(super) selection: Color32,
    /// The cursor, and whatever has just changed.
    pub(super) changed: Color32,
    pub(super) good: Color32,
    pub(super) warning: Color32,
    pub(super) error: Color32,
    pub(super) ethereal: Color32,
    pub(super) hook: Color32,
    to_server: Color32,
    to_client: Color32,
}

const fn rgb(colour: u32) -> Color32 {
    Color32::from_rgb((colour >> 16) as u8, (colour >> 8) as u8, colour as u8)
}

const DARK: Palette = Palette {
    frame: rgb(0x111317),
    panel: rgb(0x1B1E24),
    stripe: rgb(0x1F232A),
    control: rgb(0x2B303A),
    line: rgb(0x363C48),
    text: rgb(0xD5DAE3),
    strong: rgb(0xFFFFFF),
    weak: rgb(0x929BAB),
    accent: rgb(0x77B2FF),
    selection: rgb(0x25446E),
    changed: rgb(0xFFC857),
    good: rgb(0x74D197),
    warning: rgb(0xFFA857),
    error: rgb(0xFF7B7B),
    ethereal: rgb(0x5FD4F0),
    hook: rgb(0xD49BFF),
    to_server: rgb(0xF09AB8),
    to_client: rgb(0x7FB6E8),
};

const LIGHT: Palette = Palette {
    frame: rgb(0xE2E5EA),
    panel: rgb(0xFCFCFD),
    stripe: rgb(0xF3F5F8),
    control: rgb(0xE6E9EF),
    line: rgb(0xC8CDD6),
    text: rgb(0x1C212A),
    strong: rgb(0x000000),
    weak: rgb(0x566070),
    accent: rgb(0x0B5CC7),
    selection: rgb(0xC9DEFA),
    changed: rgb(0xB26A00),
    good: rgb(0x14733A),
    warning: rgb(0xB04A00),
    error: rgb(0xC21F2C),
    ethereal: rgb(0x00748F),
    hook: rgb(0x7B2FBE),
    to_server: rgb(0xB02A62),
    to_client: rgb(0x2568A8),
};

impl Palette {
    pub(super) fn of(ui: &Ui) -> &'static Self {
        Self::of_visuals(ui.visuals())
    }

    pub(super) fn of_visuals(visuals: &Visuals) -> &'static Self {
        if visuals.dark_mode { &DARK } else { &LIGHT }
    }

    pub(super) fn direction(&self, direction: Direction) -> Color32 {
        match direction {
            Direction::ToServer => self.to_server,
            Direction::ToClient => self.to_client,
        }
    }

    pub(super) fn severity(&self, severity: Severity) -> Color32 {
        match severity {
            Severity::Note => self.weak,
            Severity::Warning => self.warning,
            Severity::Error => self.error,
        }
    }

    /// A background with a little of `colour` in it.
    pub(super) fn tint(&self, colour: Color32, share: f32) -> Color32 {
        self.panel.lerp_to_gamma(colour, share)
    }

    /// A background that tells one value from its neighbours, and is the same for that value everywhere.
    pub(super) fn swatch(&self, key: u32) -> Color32 {
        const HUES: [u32; 7] = [0x5B9BE6, 0x58B98A, 0xD9A441, 0xB583E0, 0x52BFA0, 0x8C96A8, 0xE08A6B];
        self.tint(rgb(HUES[(key & 0xFFFF) as usize % HUES.len()]), 0.42)
    }

    fn visuals(&self, mut visuals: Visuals) -> Visuals {
        if !visuals.dark_mode {
            // The light theme's default curve makes this thin typeface too faint, and the dark theme's clogs the zeros.
            visuals.text_options.color_transfer_function = egui::epaint::FontColorTransferFunction::Gamma(0.8);
        }
        visuals.panel_fill = self.frame;
        visuals.window_fill = self.panel;
        visuals.window_stroke = Stroke::new(1.0, self.line);
        visuals.faint_bg_color = self.stripe;
        visuals.extreme_bg_color = self.frame;
        visuals.text_edit_bg_color = Some(self.stripe);
        visuals.hyperlink_color = self.accent;
        visuals.weak_text_color = Some(self.weak);
        visuals.warn_fg_color = self.warning;
        visuals.error_fg_color = self.error;
        visuals.selection.bg_fill = self.selection;
        visuals.selection.stroke = Stroke::new(1.0, self.strong);
        let raised = self.control.lerp_to_gamma(self.weak, 0.22);
        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, self.panel, self.text),
            (&mut widgets.inactive, self.control, self.text),
            (&mut widgets.hovered, raised, self.strong),
            (&mut widgets.active, self.selection, self.strong),
            (&mut widgets.open, raised, self.strong),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.fg_stroke.color = text;
            widget.corner_radius = CornerRadius::same(4);
            widget.expansion = 0.0;
        }
        // Scroll bars take these, and must stand out from their track.
        widgets.inactive.bg_fill = self.line;
        widgets.hovered.bg_fill = self.line.lerp_to_gamma(self.weak, 0.3);
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.line);
        visuals
    }
}

pub(super) fn install(ctx: &egui::Context) {
    // The proportional font has no arrows or shapes, and the monospace one has.
    let mut fonts = egui::FontDefinitions::default();
    let monospace = fonts.families.get(&FontFamily::Monospace).and_then(|family| family.first()).cloned();
    fonts.families.entry(FontFamily::Proportional).or_default().extend(monospace);
    ctx.set_fonts(fonts);
    ctx.set_visuals_of(egui::Theme::Dark, DARK.visuals(Visuals::dark()));
    ctx.set_visuals_of(egui::Theme::Light, LIGHT.visuals(Visuals::light()));
    ctx.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Monospace, MONO),
            (TextStyle::Heading, FontId::proportional(17.0)),
        ]);
        style.spacing.item_spacing = egui::vec2(6.0, 4.0);
        style.spacing.button_padding = egui::vec2(7.0, 2.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.tooltip_width = 460.0;
        style.spacing.scroll = egui::style::ScrollStyle { bar_width: 7.0, ..egui::style::ScrollStyle::solid() };
        // A blinking caret would repaint an idle window.
        style.visuals.text_cursor.blink = false;
    });
}
