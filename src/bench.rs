//! What the benchmarks in `tests/bench` need and the public API does not offer. It can change in any release.

use std::path::Path;

use crate::capture::Source;
pub use crate::story::{DOOR, Object, PLAYER, Story, spot};
use crate::viewer::Headless;
use crate::world::Replay;

/// Lays the main session's checkpoints, as the window does in the background once a capture is open.
pub fn lay_checkpoints(replay: &Replay) {
    let session = replay.main_session();
    for (guid, cursor) in session.checkpoint_marks() {
        session.entity_at(guid, cursor);
    }
}

/// Drops every checkpoint, so that the next seek is a first visit.
pub fn drop_checkpoints(replay: &mut Replay) {
    replay.set_assets(replay.assets().clone());
}

/// Drops what has been simulated, so that the next seek works out each mover's place from its last report.
pub fn drop_simulation(replay: &Replay) {
    replay.drop_simulation();
}

/// The window with no display and no OpenGL.
pub struct HeadlessWindow(Headless);

impl HeadlessWindow {
    /// Loads a capture whole, and plays it from so many seconds before its end.
    pub fn playing(capture: &Path, before_end: f64) -> anyhow::Result<Self> {
        Headless::playing(Source::new(capture), before_end).map(Self)
    }

    pub fn entities_in_scene(&self) -> usize {
        self.0.entities_in_scene()
    }

    pub fn listed_messages(&self) -> usize {
        self.0.listed_messages()
    }

    /// Starts to sort the messages by their type, in the next frame.
    pub fn sort_messages(&mut self) {
        self.0.sort_messages();
    }

    pub fn is_sorting(&mut self) -> bool {
        self.0.is_sorting()
    }

    /// Does the work of one frame, up to the triangles that would go to OpenGL.
    pub fn frame(&mut self) {
        self.0.frame();
    }
}
