//! Which open interactions a message belongs to. The protocol does not say, so this is inferred.

use smallvec::SmallVec;

use super::open::OpenInteraction;
use crate::analysis::observed::millis;
use crate::protocol::{InteractionKind, Pattern, Role, Rule};
use crate::types::Time;

/// A request that is this young may simply not have been answered yet.
const IN_FLIGHT: Time = millis(1000);

/// An open interaction that a message could be a step of.
#[derive(Clone, Copy)]
pub(super) struct Claim<'a> {
    /// Its place among the open ones.
    pub(super) place: usize,
    pub(super) kind: &'a InteractionKind,
    pub(super) rule: &'a Rule,
    pub(super) pattern: &'a Pattern,
}

pub(super) type Claims<'a> = SmallVec<[Claim<'a>; 4]>;

impl Claim<'_> {
    pub(super) fn ends(&self, open: &[OpenInteraction]) -> bool {
        self.rule.role != Role::Step && open[self.place].ended.is_none()
    }
}

/// The one claim that gets the message, apart from those that share it. `claims` are in order of their starts.
///
/// An end goes before any other step, and then a rule that names the interaction's object before one that does not.
pub(super) fn winner<'a>(
    claims: &[Claim<'a>],
    open: &[OpenInteraction],
    now: Time,
    is_refusal: impl Fn(&Claim<'a>) -> bool,
) -> Option<Claim<'a>> {
    let is_served = |claim: &Claim<'_>| {
        claims.iter().any(|other| other.rule.is_shared && open[other.place].kind == open[claim.place].kind)
    };
    let rank = |claim: &Claim<'_>| (claim.ends(open), claim.rule.names_object, open[claim.place].ended.is_none());
    let rivals = || claims.iter().filter(|claim| !is_served(claim));
    let latest = rivals().max_by_key(|claim| rank(claim))?;
    // A server that is busy refuses at once, so a refusal is for the latest request.
    if !latest.ends(open) || is_refusal(latest) {
        return Some(*latest);
    }
    // The server answers in order, but a request that it has ignored must not take the answer to a later one.
    let equals = || rivals().filter(|claim| rank(claim) == rank(latest)).map(|claim| (claim, &open[claim.place]));
    let under_way = || equals().filter(|(claim, open)| now - open.progressed <= claim.kind.end_within);
    let chosen = under_way()
        .rfind(|(_, open)| open.has_reacted)
        .or_else(|| under_way().rfind(|(_, open)| open.is_answered))
        .or_else(|| equals().find(|(_, open)| now - open.start <= IN_FLIGHT));
    Some(*chosen.map_or(latest, |(claim, _)| claim))
}
