//! How a client with a known mistake takes the messages: each event is changed, or lost, before a world applies it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::stamped::{Stamped, Track};
use crate::protocol::event::{Creation, Event, Stamps};
use crate::types::Guid;
use crate::world::is_newer;

#[derive(Clone, Copy)]
pub(super) enum Misreading {
    NoSpawnMotion,
    NoUpdateMotion,
    /// Both of those.
    NoMotion,
    NoDelete,
    RepeatRebuilds,
    Stamps(StampRule),
}

/// Whether a stamp that was sent passes, against the object's own.
type Test = fn(u16, u16) -> bool;

/// A client's rule for stamps.
#[derive(Clone, Copy)]
pub(super) struct StampRule {
    pub(super) own: Test,
    pub(super) guard: Test,
    /// Whether a CreateObject of another instance replaces the object. With none, instances are not looked at.
    pub(super) instance: Option<Test>,
    /// Whether an update that comes before its object applies after the CreateObject, whatever its stamp.
    pub(super) applies_early: bool,
}

impl StampRule {
    pub(super) const RIGHT: Self =
        Self { own: is_newer, guard: is_not_older, instance: Some(is_newer), applies_early: false };
    pub(super) const ONLY_INSTANCES: Self = Self { own: |_, _| true, guard: |_, _| true, ..Self::RIGHT };
}

pub(super) fn is_not_older(sent: u16, current: u16) -> bool {
    !is_newer(current, sent)
}

/// An object's stamps in the mistaken client.
#[derive(Default)]
struct Object {
    /// `None` while the client does not have it.
    instance: Option<u16>,
    stamps: [(u16, u16); 3],
    /// The last stamp given out on each track. An update that the client takes gets the next, so a world takes it too.
    counts: [u16; 3],
}

/// One pass over a session's events.
pub(super) struct Misreader {
    misreading: Misreading,
    objects: FxHashMap<Guid, Object>,
}

impl Misreader {
    pub(super) fn new(misreading: Misreading) -> Self {
        Self { misreading, objects: FxHashMap::default() }
    }

    /// Gives `apply` what the client makes of an event, which has been split.
    pub(super) fn take(&mut self, event: Event, apply: impl FnOnce(Event)) {
        match (self.misreading, event) {
            (Misreading::NoSpawnMotion | Misreading::NoMotion, Event::Create { object, rebuild }) => {
                apply(Event::Create {
                    object: Creation { movement: None, ..Arc::unwrap_or_clone(object) }.into(),
                    rebuild,
                });
            }
            (Misreading::RepeatRebuilds, Event::Create { object, .. }) => {
                apply(Event::Create { object, rebuild: true })
            }
            (Misreading::NoUpdateMotion | Misreading::NoMotion, Event::Motion { .. })
            | (Misreading::NoDelete, Event::Delete { .. }) => {}
            (Misreading::Stamps(rule), Event::Create { object, rebuild }) => {
                if let Some((stamps, rebuild)) = self.restamp_creation(rule, &object, rebuild) {
                    apply(Event::Create {
                        object: Creation { stamps, ..Arc::unwrap_or_clone(object) }.into(),
                        rebuild,
                    });
                }
            }
            (Misreading::Stamps(rule), mut event) => {
                if self.restamp_update(rule, &mut event) {
                    apply(event);
                }
            }
            (_, event) => apply(event),
        }
    }

    /// The stamps under which a world does as the client does, and whether it makes the object anew.
    fn restamp_creation(&mut self, rule: StampRule, creation: &Creation, rebuild: bool) -> Option<(Stamps, bool)> {
        let object = self.objects.entry(creation.guid).or_default();
        let sent = creation.stamps.instance;
        let is_new = match object.instance.zip(rule.instance).filter(|_| !rebuild) {
            Some((current, _)) if current == sent => false,
            Some((current, replaces)) => replaces(sent, current).then_some(true)?,
            None => true,
        };
        object.instance = Some(sent);
        let [position, movement, state] = Track::ALL.map(|track| {
            let stamps = track.stamps_in(&creation.stamps);
            let count = &mut object.counts[track as usize];
            if is_new || (rule.own)(stamps.0, object.stamps[track as usize].0) {
                object.stamps[track as usize] = stamps;
                *count = count.wrapping_add(1);
            }
            // An older stamp lets the updates apply that the world is holding.
            if is_new { count.wrapping_sub(if rule.applies_early { 0x100 } else { 0 }) } else { *count }
        });
        Some((Stamps { position, movement, state, ..Stamps::default() }, is_new))
    }

    /// Whether the client takes the update. If so, its stamps are changed to ones that a world takes.
    fn restamp_update(&mut self, rule: StampRule, event: &mut Event) -> bool {
        let is_for = |object: &Object, sent: Option<u16>| {
            object.instance.is_some() && (rule.instance.is_none() || sent.is_none() || sent == object.instance)
        };
        match event {
            Event::Delete { guid, instance } => {
                let object = self.objects.entry(*guid).or_default();
                return is_for(object, Some(std::mem::take(instance))) && object.instance.take().is_some();
            }
            Event::Parent { instance, .. } => *instance = 0,
            _ => {}
        }
        let Some(Stamped { guid, track, instance, stamp, guard }) = Stamped::of(event) else { return false };
        let object = self.objects.entry(guid).or_default();
        let current = object.stamps[track as usize];
        let sent = (*stamp, guard.map_or(current.1, std::mem::take));
        let passes = is_for(object, instance.map(std::mem::take))
            && (rule.own)(sent.0, current.0)
            && (rule.guard)(sent.1, current.1);
        let is_held = rule.applies_early && object.instance.is_none();
        if !passes && !is_held {
            return false;
        }
        let count = &mut object.counts[track as usize];
        *count = count.wrapping_add(1);
        *stamp = *count;
        object.stamps[track as usize] = sent;
        true
    }
}
