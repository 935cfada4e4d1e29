//! The keys that are compared. To compare another, add a row to [`KEYS`], and a kind of [`Wanted`] if none fits.

use super::properties::{self, Table};
use super::terms::Terms;
use super::wanted::Wanted;
use crate::types::{DescriptionFlags, ItemType, MotionCommand, PhysicsState, Stance, suggestion};
use crate::world::{Cause, CauseKind, EntityState, Session, Status};

/// An entity of the replay, and the parts of it that every correct client agrees on.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub(super) session: Session<'a>,
    pub(super) entity: &'a EntityState,
    pub(super) terms: Terms,
}

struct Row {
    name: &'static str,
    /// The key is compared only while this is agreed on.
    needs: Terms,
    /// `None` if the replay has no value that a client can be held to.
    wanted: for<'a> fn(Moment<'a>) -> Option<Wanted<'a>>,
    /// What set the replay's value.
    cause: fn(Moment<'_>) -> Option<Cause>,
    /// Whether the value changes as an animation plays, so that a client may be a little early or late.
    is_timed: bool,
}

const fn row(
    name: &'static str,
    needs: Terms,
    wanted: for<'a> fn(Moment<'a>) -> Option<Wanted<'a>>,
    cause: fn(Moment<'_>) -> Option<Cause>,
) -> Row {
    Row { name, needs, wanted, cause, is_timed: false }
}

const fn timed(row: Row) -> Row {
    Row { is_timed: true, ..row }
}

const KEYS: &[Row] = &[
    row("exists", Terms::PRESENCE, exists, life),
    row("name", Terms::DESCRIPTION, |it| it.entity.name().map(Wanted::Text), life),
    row("wcid", Terms::DESCRIPTION, |it| Some(Wanted::Count(it.entity.description.as_ref()?.wcid)), life),
    row(
        "description_flags",
        Terms::DESCRIPTION,
        |it| Some(Wanted::Id(Some(it.entity.description.as_ref()?.flags.0))),
        life,
    ),
    row("setup", Terms::DESCRIPTION, |it| Some(Wanted::Id(Some(it.entity.description.as_ref()?.setup?.0))), life),
    row(
        "motion_table",
        Terms::DESCRIPTION,
        |it| Some(Wanted::Id(Some(it.entity.description.as_ref()?.motion_table?.0))),
        life,
    ),
    row("scale", Terms::DESCRIPTION, scale, life),
    row("in_scene", Terms::PLACE, |it| Some(Wanted::Truth(it.entity.in_scene)), placing),
    row("parent", Terms::PLACE, |it| Some(Wanted::Id(it.entity.parent.map(|guid| guid.0))), placing),
    row("container", Terms::DESCRIPTION, properties::container, properties::last_move),
    row("wielder", Terms::DESCRIPTION, properties::wielder, properties::last_move),
    row("stack_size", Terms::PROPERTIES, properties::stack_size, properties::last_stacking),
    row("properties", Terms::PROPERTIES, |it| Table::properties(it).wanted(), |it| Table::properties(it).cause()),
    row("vitals", Terms::PROPERTIES, |it| Table::vitals(it).wanted(), |it| Table::vitals(it).cause()),
    row("cell", Terms::POSITION, |it| it.entity.position.map(Wanted::Cell), report),
    row("origin", Terms::POSITION, origin, report),
    row("rotation", Terms::POSITION, rotation, report),
    row("stance", Terms::MOTION, stance, motion),
    row("cycle", Terms::MOTION, cycle, motion),
    row("wire_stance", Terms::MOTION, |it| it.entity.wire_stance.map(Wanted::Stance), motion),
    row("wire_cycle", Terms::MOTION, |it| it.entity.wire_cycle.map(Wanted::Command), motion),
    timed(row("physics_state", Terms::STATE, physics_state, state_or_hook)),
    timed(row("physics_flags", Terms::STATE, physics_state, state_or_hook)),
    row("wire_physics_state", Terms::STATE, |it| Some(Wanted::exactly(it.entity.wire_physics_state?)), state),
    timed(row("animation", Terms::ANIMATION, |it| Some(Wanted::Id(Some(animated(it)?.animation()?.0.0))), motion)),
    timed(row("animation_frame", Terms::ANIMATION, |it| Some(Wanted::Frame(animated(it)?.animation()?.1)), motion)),
    timed(row("parts", Terms::ANIMATION, |it| Some(Wanted::Pose(&animated(it)?.sequencer)), motion)),
];

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(u8);

impl Key {
    pub(super) const COUNT: usize = KEYS.len();
    /// Whether the client has the object. No answer gives it as a key.
    pub(crate) const EXISTS: Self = Self(0);

    /// The keys that an answer can give.
    pub(crate) fn all() -> impl DoubleEndedIterator<Item = Self> {
        (1..Self::COUNT as u8).map(Self)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().find(|key| key.name() == name)
    }

    pub(super) fn index(self) -> usize {
        self.0.into()
    }

    fn row(self) -> &'static Row {
        &KEYS[self.index()]
    }

    pub(crate) fn name(self) -> &'static str {
        self.row().name
    }

    pub(super) fn is_timed(self) -> bool {
        self.row().is_timed
    }

    pub(super) fn is_about(self, part: Terms) -> bool {
        self.row().needs == part
    }

    /// Whether its value comes from an object's properties, which no known mistake is about.
    pub(super) fn is_property(self) -> bool {
        self.is_about(Terms::PROPERTIES) || matches!(self.name(), "container" | "wielder")
    }

    /// What a client must have; `None` if it is not compared at this moment.
    pub(super) fn wanted(self, moment: Moment<'_>) -> Option<Wanted<'_>> {
        let is_created = self == Self::EXISTS || moment.entity.status == Status::Created;
        if is_created && moment.terms.has(self.row().needs) { (self.row().wanted)(moment) } else { None }
    }

    pub(super) fn cause(self, moment: Moment<'_>) -> Cause {
        (self.row().cause)(moment).unwrap_or(moment.entity.causes.status)
    }
}

impl std::str::FromStr for Key {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named(name.trim()).ok_or_else(|| {
            let names = Vec::from_iter(Self::all().map(Self::name));
            format!("no such key is compared{}\n  the keys are {}", suggestion(name, names.clone()), names.join(", "))
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct KeySet(u32);

const _: () = assert!(Key::COUNT <= u32::BITS as usize);

impl KeySet {
    pub(crate) fn has(self, key: Key) -> bool {
        self.0 >> key.0 & 1 != 0
    }

    pub(super) fn insert(&mut self, key: Key) {
        self.0 |= 1 << key.0;
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl FromIterator<Key> for KeySet {
    fn from_iter<T: IntoIterator<Item = Key>>(keys: T) -> Self {
        Self(keys.into_iter().fold(0, |bits, key| bits | 1 << key.0))
    }
}

fn exists(Moment { entity, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    match entity.status {
        Status::Created if entity.in_scene => Some(Wanted::Truth(true)),
        Status::Deleted => Some(Wanted::Truth(false)),
        _ => None,
    }
}

/// A hook can change the scale, and a client with no animation then keeps the one that was sent.
fn scale(Moment { entity, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    (entity.description.as_ref()?.scale == entity.scale && entity.scale.is_finite())
        .then_some(Wanted::Scale(entity.scale))
}

fn origin(Moment { entity, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    let position = entity.position.filter(|position| position.world().is_finite())?;
    let may_fall = entity.wire_physics_state.is_some_and(|state| state.contains(PhysicsState::GRAVITY));
    Some(Wanted::Origin { position, may_fall })
}

fn rotation(Moment { entity, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    let rotation = entity.position?.rotation;
    let is_spun = entity.effects.spin(entity.cursor.time) != glam::Quat::IDENTITY;
    (glam::Vec4::from(rotation).try_normalize().is_some() && !is_spun).then_some(Wanted::Rotation(rotation))
}

/// Whether a client's animation can be held to what was sent. With the game's table, that table must have taken it.
/// With a stand-in, the object must name a table.
fn plays_as_sent<T: PartialEq>(entity: &EntityState, ours: Option<T>, sent: T) -> Option<T> {
    let names_table = entity.description.as_ref()?.motion_table.is_some_and(|table| table.0 != 0);
    ours.map_or(entity.is_stand_in(), |ours| ours == sent)
        .then_some(sent)
        .filter(|_| names_table || !entity.is_stand_in())
}

fn stance(Moment { entity, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    let sent = entity.wire_stance.filter(|stance: &Stance| stance.command().is_style())?;
    plays_as_sent(entity, entity.stance, sent).map(Wanted::Stance)
}

fn cycle(Moment { entity, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    let sent = entity.wire_cycle.filter(|command| command.is_substate())?;
    // Ready is also what a message says by default, and the table of a door or chest refuses it.
    let is_creature = entity.description.as_ref()?.item_type.is(ItemType::CREATURE);
    let may_be_refused = entity.is_stand_in() && !is_creature && sent == MotionCommand::READY;
    plays_as_sent(entity, entity.cycle, sent).filter(|_| !may_be_refused).map(Wanted::Cycle)
}

fn physics_state(Moment { entity, terms, .. }: Moment<'_>) -> Option<Wanted<'_>> {
    let (ours, sent) = entity.physics_state.zip(entity.wire_physics_state)?;
    let hooked = PhysicsState(PhysicsState::ETHEREAL.0 | PhysicsState::NO_DRAW.0);
    let collisions = PhysicsState(PhysicsState::IGNORE_COLLISIONS.0 | PhysicsState::REPORT_COLLISIONS.0);
    let flight = PhysicsState(PhysicsState::MISSILE.0 | PhysicsState::ALIGN_PATH.0 | PhysicsState::PATH_CLIPPED.0);
    let are_hooks_known = if entity.is_stand_in() || !terms.has(Terms::ANIMATION) {
        let is_door = entity.description.as_ref()?.flags.contains(DescriptionFlags::DOOR);
        let hooks_can_agree = terms.has(Terms::NO_HOOKS) || (is_door && terms.has(Terms::LINKS_OVER | Terms::MOTION));
        hooks_can_agree && (ours.0 ^ sent.0) & hooked.0 == 0
    } else {
        true
    };
    let free = [
        (hooked, !are_hooks_known),
        // What the client does to these as Hidden changes is known only second hand.
        (collisions, sent.contains(PhysicsState::HIDDEN) || (ours.0 ^ sent.0) & collisions.0 != 0),
        // A client with physics clears these when a missile lands.
        (flight, sent.contains(PhysicsState::MISSILE)),
    ];
    let free = free.into_iter().fold(PhysicsState(0), |all, (flags, is_free)| all.with(flags, is_free));
    Some(Wanted::State { state: ours, free })
}

/// The entity, if one of the game's own animations is playing.
fn animated(Moment { entity, .. }: Moment<'_>) -> Option<&EntityState> {
    Some(entity).filter(|entity| !entity.is_stand_in() && entity.in_scene && entity.animation().is_some())
}

fn life(moment: Moment<'_>) -> Option<Cause> {
    Some(moment.entity.causes.status)
}

fn placing(moment: Moment<'_>) -> Option<Cause> {
    moment.entity.causes.parent
}

fn report(moment: Moment<'_>) -> Option<Cause> {
    moment.entity.causes.position
}

fn motion(Moment { session, entity, .. }: Moment<'_>) -> Option<Cause> {
    session.last_motion_sent(entity.guid, entity.cursor)
}

fn state(Moment { session, entity, .. }: Moment<'_>) -> Option<Cause> {
    session.last_state_sent(entity.guid, entity.cursor)
}

fn state_or_hook(moment: Moment<'_>) -> Option<Cause> {
    let is_real_hook = |cause: &Cause| matches!(cause.kind, CauseKind::Hook { stand_in: false, .. });
    moment.entity.causes.physics_state.filter(is_real_hook).or_else(|| state(moment))
}
