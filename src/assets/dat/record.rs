//! The kinds of record, and which parser reads each.

use std::fmt;
use std::sync::Arc;

use super::reader::FieldReader;
use super::{Damage, FileKind, Parsed, geometry, land, material, model};
use crate::assets::{
    Animation, DetailLevel, EnvCell, Environment, GfxObj, LandBlock, LandBlockInfo, MotionTable, Palette, Region,
    RenderSurface, Setup, Surface,
};
use crate::types::DatId;

/// Declares each kind with the type that it is read into, and its parser.
macro_rules! records {
    ($($kind:ident($value:ty) = $parser:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        pub(crate) enum RecordKind {
            $($kind,)*
        }

        #[derive(Clone, Debug)]
        pub(crate) enum Record {
            $($kind(Arc<$value>),)*
        }

        impl Record {
            fn read(kind: RecordKind, reader: &mut FieldReader<'_>) -> Parsed<Self> {
                Ok(match kind {
                    $(RecordKind::$kind => Self::$kind(Arc::new($parser(reader)?)),)*
                })
            }
        }
    };
}

records! {
    GfxObj(GfxObj) = geometry::gfx_obj,
    Setup(Setup) = model::setup,
    Animation(Animation) = model::animation,
    Palette(Palette) = material::palette,
    SurfaceTexture(Vec<DatId>) = material::surface_texture,
    RenderSurface(RenderSurface) = material::render_surface,
    Surface(Surface) = material::surface,
    MotionTable(MotionTable) = model::motion_table,
    Environment(Environment) = geometry::environment,
    DegradeTable(Vec<DetailLevel>) = geometry::degrade_table,
    Region(Region) = land::region,
    LandBlock(LandBlock) = land::land_block,
    LandBlockInfo(LandBlockInfo) = land::land_block_info,
    EnvCell(EnvCell) = land::env_cell,
    Iteration(u32) = iteration,
}

impl RecordKind {
    /// The file that records of this kind belong in.
    pub(crate) fn home(self) -> FileKind {
        match self {
            Self::LandBlock | Self::LandBlockInfo | Self::EnvCell => FileKind::Cell,
            _ => FileKind::Portal,
        }
    }

    /// `None` for the kinds that acreplay has no use for, such as sounds and scripts.
    pub(crate) fn of(file: FileKind, id: DatId) -> Option<Self> {
        Some(match (file, id.0 >> 24, id.0 & 0xFFFF) {
            _ if id.0 == 0xFFFF_0001 => Self::Iteration,
            (FileKind::Cell, _, 0xFFFF) => Self::LandBlock,
            (FileKind::Cell, _, 0xFFFE) => Self::LandBlockInfo,
            (FileKind::Cell, _, 0x100..) => Self::EnvCell,
            (FileKind::Cell, ..) => return None,
            (_, 0x01, _) => Self::GfxObj,
            (_, 0x02, _) => Self::Setup,
            (_, 0x03, _) => Self::Animation,
            (_, 0x04, _) => Self::Palette,
            (_, 0x05, _) => Self::SurfaceTexture,
            (_, 0x06 | 0x07, _) => Self::RenderSurface,
            (_, 0x08, _) => Self::Surface,
            (_, 0x09, _) => Self::MotionTable,
            (_, 0x0D, _) => Self::Environment,
            (_, 0x11, _) => Self::DegradeTable,
            (_, 0x13, _) => Self::Region,
            _ => return None,
        })
    }
}

impl fmt::Display for RecordKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

impl Record {
    /// Reads a record, which must end on its last byte.
    pub(crate) fn parse(kind: RecordKind, id: DatId, bytes: &[u8]) -> Parsed<Self> {
        let mut reader = FieldReader::new(bytes);
        if !matches!(kind, RecordKind::Surface | RecordKind::Iteration) {
            let stated = reader.u32()?;
            if stated != id.0 {
                return Err(Damage::WrongId(stated));
            }
        }
        let record = Self::read(kind, &mut reader)?;
        match reader.left() {
            0 => Ok(record),
            left => Err(Damage::Unread(left)),
        }
    }
}

/// The number of patches that a file has had, which is followed by their numbers in runs.
fn iteration(r: &mut FieldReader<'_>) -> Parsed<u32> {
    let total = r.u32()?;
    let mut left = total;
    while left > 0 {
        // A negative number is the length of a run, whose first patch follows. Any other is a single patch.
        let run = r.i32()?.min(0).unsigned_abs();
        r.when(run, FieldReader::u32)?;
        left = left.saturating_sub(run.max(1));
    }
    Ok(total)
}
