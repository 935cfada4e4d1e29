//! The words that every module shares: ids, commands, flag words, positions, times and findings.
//!
//! A wire constant is a newtype over its integer, so an unknown value survives and prints as a number.

mod appearance;
mod command;
mod command_table;
mod cores;
mod finding;
mod flags;
mod id;
mod message;
mod movement;
mod pasted_hex;
mod position;
pub(crate) mod reasons;
mod spelling;
mod text;
mod text_runs;
mod time;

pub(crate) use appearance::{Appearance, PaletteSwap, PartSwap, TextureSwap};
pub use command::{MotionCommand, Stance};
pub(crate) use cores::cores;
pub use finding::{Finding, FindingKind, Severity};
pub(crate) use finding::{Held, Loss};
pub use flags::{DescriptionFlags, ItemType, PhysicsState};
pub(crate) use id::parse_number;
pub use id::{CellId, DatId, Guid};
pub use message::{Direction, MessageHeader, MessageId, SessionId};
pub use movement::MotionState;
pub(crate) use movement::{Action, MoveParameters, Movement, Paced, RawMotionState, RawSlot};
pub(crate) use pasted_hex::{HexError, parse_pasted_hex};
pub(crate) use position::{LANDBLOCK_SIZE, LocalTransform};
pub use position::{PartPose, Position};
pub(crate) use spelling::suggestion;
pub(crate) use text::{counted, grouped, printable};
pub(crate) use text_runs::{may_be_text, text_runs};
pub(crate) use time::TimeSpec;
pub use time::{Cursor, Time};
