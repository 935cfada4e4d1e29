//! Animations: key frames with no rate of their own.

use super::Hook;
use crate::types::LocalTransform;

/// One pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KeyFrame {
    /// Relative to the object, never to a parent part, and unscaled.
    pub(crate) parts: Vec<LocalTransform>,
    /// Fired when play leaves this frame behind.
    pub(crate) hooks: Vec<Hook>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Animation {
    pub(crate) frames: Vec<KeyFrame>,
    /// How far the object itself moves in each frame; empty if it stays in place.
    pub(crate) root_motion: Vec<LocalTransform>,
}
