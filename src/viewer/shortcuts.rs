//! The keyboard. One table serves the keys, the menus, the tooltips and the shortcut sheet.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::action::{Action, ModelAction, Question};
use super::desktop::PathPurpose;
use super::widgets::table_takes_arrows;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ShortcutGroup {
    File,
    Play,
    Go,
    Mark,
    Help,
}

pub(super) struct Shortcut {
    pub(super) group: ShortcutGroup,
    pub(super) label: &'static str,
    keys: KeyboardShortcut,
    pub(super) action: Action,
}

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const COMMAND: Modifiers = Modifiers::COMMAND;

pub(super) fn all() -> Vec<Shortcut> {
    use ShortcutGroup::{File, Go, Help, Mark, Play};
    let mut all = Vec::new();
    let mut add = |group, label, modifiers, key, action: Action| {
        all.push(Shortcut { group, label, keys: KeyboardShortcut::new(modifiers, key), action });
    };
    add(File, "Open…", COMMAND, Key::O, Action::Browse(PathPurpose::Capture));
    add(File, "Open a path…", COMMAND, Key::L, Action::Ask(Question::Path(PathPurpose::Capture)));
    add(Play, "Play or pause", NONE, Key::Space, ModelAction::TogglePlay.into());
    add(Play, "Faster", NONE, Key::Period, ModelAction::StepSpeed { forward: true }.into());
    add(Play, "Slower", NONE, Key::Comma, ModelAction::StepSpeed { forward: false }.into());
    add(Play, "Step 1/30 s forward", NONE, Key::ArrowRight, ModelAction::StepTime { forward: true }.into());
    add(Play, "Step 1/30 s back", NONE, Key::ArrowLeft, ModelAction::StepTime { forward: false }.into());
    add(Play, "Next key frame", NONE, Key::K, ModelAction::StepKeyFrame { forward: true }.into());
    add(Play, "Previous key frame", SHIFT, Key::K, ModelAction::StepKeyFrame { forward: false }.into());
    add(Play, "Next message", NONE, Key::ArrowDown, ModelAction::StepMessage { forward: true }.into());
    add(Play, "Previous message", NONE, Key::ArrowUp, ModelAction::StepMessage { forward: false }.into());
    add(Play, "Next change", SHIFT, Key::ArrowRight, ModelAction::StepChange { forward: true }.into());
    add(Play, "Previous change", SHIFT, Key::ArrowLeft, ModelAction::StepChange { forward: false }.into());
    add(Go, "Next Use", NONE, Key::U, ModelAction::StepUse { forward: true }.into());
    add(Go, "Previous Use", SHIFT, Key::U, ModelAction::StepUse { forward: false }.into());
    add(Go, "Go to a time, frame or message…", COMMAND, Key::G, Action::Ask(Question::GoTo));
    add(Go, "Start", NONE, Key::Home, ModelAction::JumpToEdge { forward: false }.into());
    add(Go, "End", NONE, Key::End, ModelAction::JumpToEdge { forward: true }.into());
    add(Go, "Back", ALT, Key::ArrowLeft, ModelAction::StepHistory { forward: false }.into());
    add(Go, "Forward", ALT, Key::ArrowRight, ModelAction::StepHistory { forward: true }.into());
    add(Go, "Frame the selection", NONE, Key::F, ModelAction::FrameEntity(None).into());
    add(Go, "Filter", COMMAND, Key::F, Action::FocusFilter);
    add(Mark, "Bookmark", NONE, Key::B, ModelAction::ToggleBookmark.into());
    add(Mark, "Note…", NONE, Key::N, Action::Ask(Question::NoteText(None)));
    add(Mark, "Loop from here", NONE, Key::I, ModelAction::MarkLoop { end: false }.into());
    add(Mark, "Loop until here", NONE, Key::O, ModelAction::MarkLoop { end: true }.into());
    add(Mark, "End the loop", NONE, Key::L, ModelAction::SetLoop(None).into());
    add(Help, "Keyboard and mouse", NONE, Key::F1, Action::ShowShortcuts);
    all
}

impl Shortcut {
    pub(super) fn keys(&self, ctx: &egui::Context) -> String {
        ctx.format_shortcut(&self.keys)
    }

    /// The command with this label, for a button that does the same.
    pub(super) fn named(label: &str) -> Option<Self> {
        all().into_iter().find(|shortcut| shortcut.label == label)
    }
}

/// Consumes the key presses that are shortcuts. While a text box has the focus, only F1 and those with Ctrl or Cmd count.
pub(super) fn pressed(ctx: &egui::Context) -> Vec<Action> {
    let is_typing = ctx.text_edit_focused();
    let mut actions = Vec::new();
    let mut commands = all();
    if table_takes_arrows(ctx) {
        commands.retain(|shortcut| !matches!(shortcut.keys.logical_key, Key::ArrowUp | Key::ArrowDown));
    }
    ctx.input_mut(|input| {
        input.events.retain(|event| {
            let (key, modifiers) = match *event {
                egui::Event::Key { key, modifiers, pressed: true, .. } => (key, modifiers),
                egui::Event::PointerButton { button: egui::PointerButton::Extra1, pressed: true, .. } => {
                    (Key::ArrowLeft, ALT)
                }
                egui::Event::PointerButton { button: egui::PointerButton::Extra2, pressed: true, .. } => {
                    (Key::ArrowRight, ALT)
                }
                _ => return true,
            };
            let is_meant = |it: &&Shortcut| it.keys.logical_key == key && modifiers.matches_exact(it.keys.modifiers);
            let shortcut = commands
                .iter()
                .find(is_meant)
                .filter(|it| !is_typing || key == Key::F1 || it.keys.modifiers == COMMAND);
            actions.extend(shortcut.map(|shortcut| shortcut.action.clone()));
            shortcut.is_none()
        });
    });
    actions
}
