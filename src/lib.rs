//! Packet-capture replay and visual debugger for Asheron's Call.

mod analysis;
mod assets;
mod capture;
mod cli;
mod files;
mod motion;
mod protocol;
mod regression;
mod sample;
#[cfg(feature = "window")]
mod scene;
#[cfg(test)]
mod testing;
mod transport;
mod types;
#[cfg(feature = "window")]
mod viewer;
mod world;

pub use capture::Error;
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use regression::{CheckError, check};
pub use types::{
    CellId, Cursor, DatId, DescriptionFlags, Direction, Finding, FindingKind, Guid, ItemType, MessageHeader, MessageId,
    MotionCommand, PhysicsState, Position, SessionId, Severity, Stance, Time,
};
pub use world::{Cause, CauseKind, Causes, Change, Description, EntityState, Replay, Session, Status, Value};
