//! An account of how a motion state was resolved: the keys tried, what was found, and why it was refused.

use std::fmt;

use super::Entry;
use crate::types::{MotionCommand, Paced, Stance};

/// One of the steps in which a motion state is applied.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LookupStep {
    pub(crate) slot: MotionSlot,
    pub(crate) request: Request,
    pub(crate) lookups: Vec<TableLookup>,
    pub(crate) outcome: Outcome,
    /// Queued links that the step made redundant, or that Dead cut short.
    pub(crate) links_dropped: usize,
}

/// The field of a motion state that a step comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MotionSlot {
    Stance,
    Forward,
    Sidestep,
    Turn,
    Action,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Request {
    Do(Paced),
    Stop(MotionCommand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TableLookup {
    pub(crate) entry: Entry,
    pub(crate) found: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// A cycle was queued, after this many clips that play once.
    Queued {
        links: usize,
    },
    Unchanged,
    SpeedChanged,
    ModifierAdded,
    ModifierRemoved,
    NothingToStop,
    /// An action whose stamp is not newer than the last one played.
    OldStamp {
        stamp: u16,
        last: u16,
    },
    /// An action of the player's own, which the server only repeats.
    Echo,
    Refused(Refusal),
}

/// Why a command changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The rig has no MotionTable.
    NoTable,
    /// The table lacks its own default style, or that style's default cycle.
    NoStart,
    /// The command's class is none that animates.
    NotAMotion(MotionCommand),
    /// The table lacks the stance.
    NoStyle(Stance),
    /// The table has no cycle for the command in this stance.
    NoCycle(Stance, MotionCommand),
    /// The command's cycle can be entered only from the stance's default command.
    #[non_exhaustive]
    OnlyFromDefault {
        /// What was asked for.
        command: MotionCommand,
        /// The stance's default command.
        default: MotionCommand,
        /// What the object holds.
        held: MotionCommand,
    },
    /// The table has no link from the held command to the action.
    #[non_exhaustive]
    NoLink {
        /// The object's stance.
        style: Stance,
        /// What the object holds.
        held: MotionCommand,
        /// What was asked for.
        action: MotionCommand,
    },
    /// The cycle of this held command allows no sidestep or turn.
    ExcludesModifiers(MotionCommand),
    /// The table has no modifier for the command in this stance.
    NoModifier(Stance, MotionCommand),
    /// The command is in effect and cannot be stopped.
    StillHeld(MotionCommand),
}

impl LookupStep {
    pub(crate) fn refusal(&self) -> Option<Refusal> {
        if let Outcome::Refused(refusal) = self.outcome { Some(refusal) } else { None }
    }
}

/// A command by number and name, since a wrong number is the usual cause of a refusal.
struct NumberAndName(MotionCommand);

impl fmt::Display for NumberAndName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:08X}", self.0.0)?;
        self.0.name().map_or(Ok(()), |name| write!(f, " ({name})"))
    }
}

impl fmt::Display for LookupStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.slot, self.request, self.outcome)?;
        match self.links_dropped {
            0 => Ok(()),
            1 => f.write_str("; 1 queued link is dropped"),
            links => write!(f, "; {links} queued links are dropped"),
        }
    }
}

impl fmt::Display for MotionSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Stance => "stance",
            Self::Forward => "forward",
            Self::Sidestep => "sidestep",
            Self::Turn => "turn",
            Self::Action => "action",
        })
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Do(Paced { command, speed: 1.0 }) => command.fmt(f),
            Self::Do(Paced { command, speed }) => write!(f, "{command} at speed {speed}"),
            Self::Stop(_) => f.write_str("none"),
        }
    }
}

impl fmt::Display for TableLookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (key {}): {}", self.entry, self.entry.key(), if self.found { "found" } else { "not found" })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Queued { links: 0 } => f.write_str("its cycle is queued with no link"),
            Self::Queued { links: 1 } => f.write_str("1 clip plays once, and then a cycle"),
            Self::Queued { links } => write!(f, "{links} clips play once, and then a cycle"),
            Self::Unchanged => f.write_str("nothing needs to change"),
            Self::SpeedChanged => f.write_str("only the cycle's speed changes"),
            Self::ModifierAdded => f.write_str("it modifies the velocity and turn rate, and plays no clip"),
            Self::ModifierRemoved => f.write_str("the modifier is removed"),
            Self::NothingToStop => f.write_str("there is nothing to stop"),
            Self::OldStamp { stamp, last } => write!(f, "skipped, as its stamp {stamp} is not newer than {last}"),
            Self::Echo => f.write_str("skipped, as the player's client has already played it"),
            Self::Refused(refusal) => write!(f, "refused, as {refusal}"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoTable => f.write_str("the object has no motion table"),
            Self::NoStart => f.write_str("the table has no default cycle to start from"),
            Self::NotAMotion(command) => {
                write!(f, "{} is no stance, held command, action or modifier", NumberAndName(command))
            }
            Self::NoStyle(style) => write!(f, "the table has no style {}", NumberAndName(style.command())),
            Self::NoCycle(style, command) => write!(f, "the table has no cycle {} in {style}", NumberAndName(command)),
            Self::OnlyFromDefault { command, default, held } => {
                write!(f, "{command} can be entered only from {default}, and the object is in {held}")
            }
            Self::NoLink { style, held, action } => {
                write!(f, "the table has no link from {held} to {} in {style}", NumberAndName(action))
            }
            Self::ExcludesModifiers(held) => write!(f, "the cycle {held} allows no modifiers"),
            Self::NoModifier(style, command) => {
                write!(f, "the table has no modifier {} in {style}", NumberAndName(command))
            }
            Self::StillHeld(command) => write!(f, "{command} is in effect and cannot be stopped"),
        }
    }
}
