//! What happens while time passes: the hooks that fire, and the links that end.

use std::fmt;

use crate::assets::HookEffect;
use crate::types::{DatId, Time};

/// What happened in a span of time.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Played {
    /// The hooks that fired, in order.
    pub hooks: Vec<FiredHook>,
    /// The number of hooks that are not listed, because they fired in laps of a cycle that were skipped.
    pub hooks_skipped: u64,
    /// The "animation done" events that the client would count if it took the span in one step.
    pub links_done: u64,
}

/// An event that an animation fired. It prints as its name and main values, such as `Ethereal on`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FiredHook {
    pub(crate) effect: HookEffect,
    /// The animation that holds the hook.
    pub animation: DatId,
    /// The key frame that holds the hook. It fires as play leaves that frame.
    pub frame: u32,
    /// The first nanosecond by which it has fired.
    pub time: Time,
}

impl FiredHook {
    /// The hook's type number in the DAT files.
    pub fn type_number(&self) -> u32 {
        self.effect.kind().0
    }

    /// The client's name for the hook's type, such as `Ethereal` or `SoundTable`.
    pub fn name(&self) -> &'static str {
        self.effect.name()
    }

    /// For an Ethereal hook, whether it sets the flag or clears it.
    pub fn sets_ethereal(&self) -> Option<bool> {
        if let HookEffect::Ethereal(on) = self.effect { Some(on) } else { None }
    }
}

impl fmt::Display for FiredHook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.effect.fmt(f)
    }
}
