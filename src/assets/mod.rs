//! Setups, MotionTables, Animations, meshes, textures and terrain: from the user's DAT files, else stand-ins.
//!
//! Start from [`Rig`], which holds all that is needed to animate one kind of object.

mod animation;
mod hook;
mod mesh;
mod motion_table;
mod rig;
mod setup;
pub(crate) mod stand_in;
mod surface;

pub(crate) use animation::{Animation, KeyFrame};
pub(crate) use hook::{Fade, Hook, HookDirection, HookEffect};
pub(crate) use mesh::{Corner, GfxObj, Mesh, Polygon, Side, Triangle, Vertex};
pub(crate) use motion_table::{ClipSpec, MotionData, MotionKey, MotionTable};
pub(crate) use rig::{Fallback, PlainModel, Rig, RigSource};
pub(crate) use setup::{Attachment, Cylinder, Part, Placement, Setup, Sphere};
pub(crate) use surface::{Paint, Surface};
