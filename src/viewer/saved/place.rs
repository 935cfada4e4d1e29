//! Where the user was in a capture.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Times are in nanoseconds, so that a cursor comes back exactly.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::viewer) struct Place {
    pub(in crate::viewer) capture: PathBuf,
    /// The wall clock at its first frame. Another recording under the same name has another.
    pub(in crate::viewer) start: i64,
    pub(in crate::viewer) session: u32,
    pub(in crate::viewer) time: i64,
    pub(in crate::viewer) message: u32,
    pub(in crate::viewer) selected: Option<u32>,
    pub(in crate::viewer) pinned: Vec<u32>,
    pub(in crate::viewer) looped: Option<[i64; 2]>,
}
