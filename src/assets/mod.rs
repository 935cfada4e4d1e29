//! Setups, MotionTables, Animations, meshes, textures and terrain: from the user's DAT files, else stand-ins.
//!
//! Start from [`Assets`]. It gives each object a [`Rig`], which holds all that is needed to animate it.

mod animation;
mod collision;
mod dat;
mod folder;
mod game_files;
mod hook;
mod land;
mod library;
mod mesh;
mod motion_table;
mod problem;
mod rig;
mod rigs;
mod setup;
pub(crate) mod stand_in;
mod store;
mod surface;
mod survey;
#[cfg(test)]
mod tests;
mod texture;

pub(crate) use animation::{Animation, KeyFrame};
pub(crate) use collision::{PhysicsMesh, PhysicsPolygon, Plane, TreeNode};
#[cfg(any(test, fuzzing))]
pub(crate) use dat::build;
pub(crate) use dat::{Damage, DatFile, DirectoryEntry, FileKind, Record, RecordKind};
pub use game_files::{GameFiles, GameFilesError};
pub(crate) use hook::{Fade, Hook, HookDirection, HookEffect};
pub(crate) use land::{
    Building, CellPortal, EnvCell, Environment, LandBlock, LandBlockInfo, Region, StaticObject, Structure, Terrain,
    TerrainTexture, TerrainType, splits_south_west_to_north_east,
};
pub(crate) use library::Assets;
pub(crate) use mesh::{Billboard, Corner, DetailLevel, GfxObj, Mesh, Polygon, PolygonSide, Vertex};
pub(crate) use motion_table::{ClipSpec, MotionData, MotionKey, MotionTable};
pub(crate) use problem::Problem;
pub use rig::Rig;
pub(crate) use rig::{Fallback, PlainModel, RigSource};
pub(crate) use rigs::RigRequest;
pub(crate) use setup::{AttachmentPoint, Cylinder, Part, Placement, Setup, Sphere};
pub(crate) use surface::{Paint, Surface};
pub(crate) use survey::Survey;
pub(crate) use texture::{Image, Palette, PixelFormat, RenderSurface};
