//! Rigs: all that is needed to animate one kind of object, with nothing left to read from a file.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Animation, KeyFrame, Mesh, MotionTable, PhysicsMesh, Setup, Surface};
use crate::types::DatId;

/// A Setup, its MotionTable and their animations: all that is needed to animate one kind of object.
///
/// Get one from [`GameFiles::rig`](crate::GameFiles::rig) or [`StandInKind::rig`](crate::motion::StandInKind::rig).
#[derive(Clone, Debug)]
pub struct Rig {
    pub(crate) source: RigSource,
    pub(crate) setup: Arc<Setup>,
    pub(crate) table: Option<Arc<MotionTable>>,
    /// Those that the table and the Setup name. A clip whose animation is absent is skipped.
    pub(crate) animations: Arc<FxHashMap<DatId, Arc<Animation>>>,
}

#[derive(Clone, Debug)]
pub(crate) enum RigSource {
    Dat {
        setup: DatId,
        table: Option<DatId>,
    },
    StandIn {
        /// Which one, such as `door`.
        name: &'static str,
        why: Fallback,
        /// One for each part of the Setup.
        models: Arc<[PlainModel]>,
    },
}

/// The mesh of a stand-in's part, with the plain colours that its surface indices refer to.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlainModel {
    pub(crate) mesh: Mesh,
    pub(crate) surfaces: Vec<Surface>,
    pub(crate) physics: Option<Arc<PhysicsMesh>>,
}

/// Why a stand-in is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fallback {
    NoFiles,
    /// No message has named a Setup for the object.
    NoSetup,
    Missing(DatId),
    Damaged(DatId),
}

impl Rig {
    pub(crate) fn stand_in(
        name: &'static str,
        setup: Setup,
        table: Option<MotionTable>,
        animations: impl IntoIterator<Item = (DatId, Animation)>,
        models: Vec<PlainModel>,
    ) -> Self {
        Self {
            source: RigSource::StandIn { name, why: Fallback::NoFiles, models: models.into() },
            setup: Arc::new(setup),
            table: table.map(Arc::new),
            animations: Arc::new(animations.into_iter().map(|(id, animation)| (id, Arc::new(animation))).collect()),
        }
    }

    /// None if the rig lacks the animation.
    pub(crate) fn key_frames(&self, animation: DatId) -> &[KeyFrame] {
        self.animations.get(&animation).map_or(&[], |animation| &animation.frames)
    }

    pub(crate) fn is_stand_in(&self) -> bool {
        matches!(self.source, RigSource::StandIn { .. })
    }
}

impl fmt::Display for RigSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dat { setup, table: Some(table) } => write!(f, "Setup {setup} with MotionTable {table}"),
            Self::Dat { setup, table: None } => write!(f, "Setup {setup}"),
            Self::StandIn { name, why, .. } => write!(f, "stand-in {name}: {why}"),
        }
    }
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFiles => f.write_str("no game files are loaded"),
            Self::NoSetup => f.write_str("the capture names no Setup for it"),
            Self::Missing(id) => write!(f, "the game files lack {id}"),
            Self::Damaged(id) => write!(f, "record {id} of the game files is damaged"),
        }
    }
}
