//! The real window, driven through its accessibility tree. Start from [`Window`].

mod client;
mod compare;
mod corpus;
mod debugging;
mod export;
mod files;
mod game;
mod inventory;
mod live;
mod memory;
mod navigation;
mod packets;
mod stepping;
mod tables;
mod timeline;

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Modifiers, Pos2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};

use super::model::Model;
use super::{Options, Viewer};
use crate::capture::Source;

/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Window {
    pub(super) harness: Harness<'static, Option<Viewer>>,
}

impl Window {
    pub(super) fn with(options: Options) -> Self {
        let [width, height] = options.size.unwrap_or([1600, 1000]).map(|side| side as f32);
        let show = move |ui: &mut egui::Ui, viewer: &mut Option<Viewer>| {
            viewer.get_or_insert_with(|| Viewer::new(&options, ui.ctx()).unwrap()).ui(ui);
        };
        let builder = Harness::builder().with_size(vec2(width, height)).with_step_dt(1.0 / 60.0);
        let mut window = Self { harness: builder.build_ui_state(show, None) };
        window.settle();
        window
    }

    fn sample() -> Self {
        Self::with(Options::default())
    }

    pub(super) fn open(path: &Path) -> Self {
        Self::with(Options { source: Some(Source::new(path)), ..Options::default() })
    }

    pub(super) fn viewer(&self) -> &Viewer {
        self.harness.state().as_ref().unwrap()
    }

    fn viewer_mut(&mut self) -> &mut Viewer {
        self.harness.state_mut().as_mut().unwrap()
    }

    fn model(&self) -> &Model {
        &self.viewer().model
    }

    /// The cursor's time, to the millisecond.
    fn time(&self) -> String {
        self.model().cursor.time.to_string()
    }

    /// Draws until nothing is left to load or work out.
    fn settle(&mut self) {
        let mut idle_frames = 0;
        self.wait_for("the window to settle", |window| {
            idle_frames = if window.viewer().is_settled() { idle_frames + 1 } else { 0 };
            idle_frames > 3
        });
    }

    fn wait_for(&mut self, what: &str, mut is_there: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while {
            self.harness.step();
            !is_there(self)
        } {
            assert!(start.elapsed() < TIMEOUT, "gave up waiting for {what}; the window shows {:#?}", self.texts());
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn texts(&self) -> Vec<String> {
        self.harness.root().children_recursive().filter_map(|node| text_of(&node)).collect()
    }

    /// Every text that was painted in the last frame, and whether it is whole.
    fn painted(&self) -> Vec<(String, bool)> {
        let texts = self.harness.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
            egui::Shape::Text(text) => {
                let is_inside = text.pos.x + text.galley.size().x <= clipped.clip_rect.right();
                Some((text.galley.text().to_owned(), is_inside && !text.galley.elided))
            }
            _ => None,
        });
        texts.collect()
    }

    fn shows(&self, text: &str) -> bool {
        self.texts().iter().any(|shown| shown.contains(text))
    }

    #[track_caller]
    fn expect(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.shows(text), "\"{text}\" is not among {:#?}", self.texts());
        }
    }

    /// The widget with exactly this text, or else the first with it inside.
    #[track_caller]
    fn find(&self, text: &str) -> Node<'_> {
        let with = |test: &dyn Fn(&str) -> bool| {
            self.harness.root().children_recursive().find(|node| text_of(node).is_some_and(|shown| test(&shown)))
        };
        let found = with(&|shown| shown == text).or_else(|| with(&|shown| shown.contains(text)));
        found.unwrap_or_else(|| panic!("\"{text}\" is not among {:#?}", self.texts()))
    }

    #[track_caller]
    fn click(&mut self, text: &str) -> &mut Self {
        self.click_at(self.find(text).rect().center(), egui::PointerButton::Primary)
    }

    #[track_caller]
    fn right_click(&mut self, text: &str) -> &mut Self {
        self.click_at(self.find(text).rect().center(), egui::PointerButton::Secondary)
    }

    fn click_at(&mut self, pos: Pos2, button: egui::PointerButton) -> &mut Self {
        self.harness.hover_at(pos);
        for pressed in [true, false] {
            self.harness.event(egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        self.harness.step();
        let copied = self.copied();
        self.settle();
        // The next click must not count as the second of a double one.
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + 1.0);
        self.harness.step();
        self.harness.input_mut().time = None;
        self.harness.ctx.data_mut(|data| data.insert_temp(egui::Id::unique("copied"), copied));
        self
    }

    fn copied(&self) -> String {
        let copied = self.harness.output().platform_output.commands.iter().find_map(|command| match command {
            egui::OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        copied.unwrap_or_default()
    }

    /// What the last click put on the clipboard.
    fn clipboard(&self) -> String {
        self.harness.ctx.data(|data| data.get_temp(egui::Id::unique("copied"))).unwrap_or_default()
    }

    fn press(&mut self, key: Key) -> &mut Self {
        self.press_with(Modifiers::NONE, key)
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
        self
    }

    /// A click with a modifier held.
    fn click_with(&mut self, modifiers: Modifiers, text: &str) -> &mut Self {
        self.find(text).click_modifiers(modifiers);
        self.settle();
        self
    }

    /// What Ctrl+C puts on the clipboard.
    fn copy(&mut self) -> String {
        self.harness.event(egui::Event::Copy);
        self.harness.step();
        self.copied()
    }

    /// The texts that hold `part`, from the top down.
    fn rows_with(&self, part: &str) -> Vec<String> {
        self.texts().into_iter().filter(|text| text.contains(part)).collect()
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.harness.event(egui::Event::Text(text.to_owned()));
        self.settle();
        self
    }

    /// Replaces what a dialog's box holds, and enters it.
    fn answer(&mut self, text: &str) -> &mut Self {
        self.press_with(Modifiers::COMMAND, Key::A).write(text).press(Key::Enter)
    }

    fn go_to(&mut self, time: &str) -> &mut Self {
        self.press_with(Modifiers::COMMAND, Key::G).write(time).press(Key::Enter)
    }

    fn filter(&mut self, text: &str) -> &mut Self {
        self.press_with(Modifiers::COMMAND, Key::F).write(text).press(Key::Enter)
    }

    fn open_path(&mut self, path: &Path) -> &mut Self {
        self.press_with(Modifiers::COMMAND, Key::L).write(path.to_str().unwrap()).press(Key::Enter)
    }

    /// The lines of the hex view that have a highlighted byte.
    fn lit_bytes(&self) -> Vec<String> {
        let is_hex = |text: &String| text.len() > 8 && text.as_bytes()[..4].iter().all(u8::is_ascii_hexdigit);
        self.lit_rows().into_iter().filter(is_hex).collect()
    }

    fn lit_rows(&self) -> Vec<String> {
        let highlighted = self.harness.query_all_by(|node| {
            node.toggled() == Some(egui::accesskit::Toggled::True) || node.is_selected() == Some(true)
        });
        highlighted.filter_map(|node| text_of(&node)).collect()
    }
}

fn text_of(node: &Node<'_>) -> Option<String> {
    let node = node.accesskit_node();
    (node.role() != egui::Role::TextRun).then(|| node.label().or_else(|| node.value())).flatten()
}
