//! How a server answers, summed up over many interactions ([`Behaviour`]), and how two differ ([`Comparison`]).

mod behaviour;
mod case;
mod delays;
mod differences;
mod fields;
mod ladders;
#[cfg(test)]
mod tests;

pub(crate) use behaviour::{Behaviour, BehaviourBuilder, CaseStats};
pub(crate) use case::Case;
pub(crate) use delays::Delays;
pub(crate) use differences::{Comparison, Difference};
pub(crate) use ladders::{Ladders, Rung};
