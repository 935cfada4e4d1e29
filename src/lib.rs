//! Packet-capture replay and visual debugger for Asheron's Call.
//!
//! Start from [`Replay`], which reads a capture. Its [`Session`]s give the [`EntityState`] of anything at any
//! [`Cursor`], and each value comes with its [`Cause`].
//!
//! ```
//! use acreplay::{Guid, MotionCommand, PhysicsState, Replay, Time};
//!
//! let replay = Replay::open("captures/inn-door.pcap")?;
//! let cursor = replay.cursor_at(Time::from_seconds(10.5));
//! let door = replay.main_session().entity_at(Guid(0x7A9B_4015), cursor).expect("the door exists by then");
//!
//! assert_eq!(door.cycle, Some(MotionCommand::ON));
//! assert!(door.physics_state.is_some_and(|state| state.contains(PhysicsState::ETHEREAL)));
//!
//! let cause = door.causes.physics_state.and_then(|cause| replay.message(cause.message));
//! assert_eq!(cause.map(|message| message.name()), Some("SetState"));
//! # Ok::<(), acreplay::Error>(())
//! ```
//!
//! [`Replay::messages`] and [`Replay::findings`] list what a capture holds, and [`check`] compares it with its
//! baseline. With `default-features = false` the crate builds without the window and the renderer.

// Much of what the modules offer each other serves only the window.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

pub mod analysis;
mod assets;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod capture;
mod cli;
mod export;
mod extract;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod ingest;
mod live;
pub mod motion;
pub mod physics;
pub mod protocol;
mod regression;
mod sample;
#[cfg(feature = "window")]
mod scene;
mod story;
#[cfg(any(test, feature = "bench"))]
mod testing;
pub mod transport;
mod types;
#[cfg(feature = "window")]
mod viewer;
mod world;

pub use assets::{GameFiles, GameFilesError};
pub use capture::Error;
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use regression::verify::{Answer, Client, verify, verify_scenarios};
pub use regression::{CheckError, check};
pub use types::{
    CellId, Cursor, DatId, DescriptionFlags, Direction, Finding, FindingKind, Guid, ItemType, MessageHeader, MessageId,
    MotionCommand, PartPose, PhysicsState, Position, SessionId, Severity, Stance, Time,
};
pub use world::{
    Cause, CauseKind, Causes, Change, Description, EntityState, Fields, Item, Message, Properties, Property,
    PropertyChange, Replay, ReplayBuilder, Session, Simulated, Status, Value,
};
