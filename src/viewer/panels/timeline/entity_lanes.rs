//! One entity's lanes: stance, cycle, playing clip, hooks, and each PhysicsState flag that changes.
//!
//! The spans are sampled every few points, so their cost depends on the lanes' width and not on the history's length.

use super::axis::Axis;
use super::lanes::Lanes;
use super::movement_lane::MovementLane;
use crate::assets::HookEffect;
use crate::motion::Clip;
use crate::types::{Cursor, Guid, PhysicsState, Time};
use crate::viewer::action::ModelAction;
use crate::viewer::labels::{clip_label, clip_length};
use crate::viewer::view::View;
use crate::world::{BEGINNING, Cause, ClientEvent, EntityState, Status, hook_label};

/// Points between samples.
const SAMPLING: f32 = 3.0;
/// A stretch with more commands than this is only sampled. A shorter one is also played through, to find its hooks.
const MOST_FOLLOWED: usize = 3000;

/// The low 16 bits of a span's key pick its colour. These are the ones for links and for cycles.
const LINK_HUE: u32 = 0;
const CYCLE_HUE: u32 = 5;

struct LaneSpan {
    times: [Time; 2],
    /// Tells values apart, and picks the colour.
    key: u32,
    text: String,
    cause: Option<Cause>,
}

#[derive(Default)]
struct LaneSpans(Vec<LaneSpan>);

impl LaneSpans {
    /// Notes the value from `time` until the next sample. A cause gives the exact moment that it began.
    fn push(&mut self, [time, until]: [Time; 2], value: Option<(u32, Option<Cause>)>, text: impl FnOnce() -> String) {
        let Some((key, cause)) = value else { return };
        let last = self.0.last_mut().filter(|last| last.times[1] >= time);
        match last {
            Some(last) if (last.key, last.cause) == (key, cause) => last.times[1] = until,
            last => {
                let floor = last.as_ref().map_or(time - (until - time), |last| last.times[0]);
                let start = cause.map_or(time, |cause| cause.at.time.clamp(floor.min(time), time));
                last.into_iter().for_each(|last| last.times[1] = start);
                self.0.push(LaneSpan { times: [start, until], key, text: text(), cause });
            }
        }
    }
}

/// What the lanes were sampled for.
#[derive(PartialEq)]
struct SampleKey {
    guid: Guid,
    axis: Axis,
    generation: u64,
    /// The end of the stretch. Later messages cannot change the lanes.
    through: Cursor,
    awaits_rig: bool,
}

impl SampleKey {
    fn new(view: &View<'_>, guid: Guid, axis: &Axis) -> Self {
        let through = view.replay.cursor_at(axis.ends()[1].min(view.replay.end()));
        let awaits_rig = view.session.entity_at(guid, through).is_some_and(|entity| entity.awaits_rig());
        Self { guid, axis: *axis, generation: view.model.generation, through, awaits_rig }
    }
}

pub(super) struct EntityLanes {
    key: SampleKey,
    stance: LaneSpans,
    cycle: LaneSpans,
    clip: LaneSpans,
    flags: Vec<(PhysicsState, LaneSpans)>,
    hooks: Vec<(Cause, String)>,
    movement: MovementLane,
}

impl EntityLanes {
    pub(super) fn is_current(&self, view: &View<'_>, guid: Guid, axis: &Axis) -> bool {
        self.key.guid == guid && self.key == SampleKey::new(view, guid, axis)
    }

    pub(super) fn sample(view: &View<'_>, guid: Guid, axis: &Axis) -> Self {
        let key = SampleKey::new(view, guid, axis);
        let session = view.session;
        let cursors: Vec<_> = axis.edges(SAMPLING).map(|time| view.replay.cursor_at(time)).collect();
        let exists = |entity: &EntityState| matches!(entity.status, Status::Created | Status::Placeholder);
        let samples: Vec<_> = cursors.iter().map(|&cursor| session.entity_at(guid, cursor).filter(exists)).collect();
        let changing = changing_flags(view, guid, &samples).flags().map(|flag| (flag, LaneSpans::default()));
        let mut lanes = Self {
            key,
            stance: LaneSpans::default(),
            cycle: LaneSpans::default(),
            clip: LaneSpans::default(),
            flags: changing.collect(),
            hooks: Vec::new(),
            movement: MovementLane::sample(view, guid, axis),
        };
        let follows = session.inputs_between(guid, cursors[0], lanes.key.through) <= MOST_FOLLOWED;
        for (pair, sample) in cursors.windows(2).zip(&samples) {
            let Some(entity) = sample else { continue };
            lanes.push([pair[0].time, pair[1].time], entity);
            if follows {
                let before = lanes.hooks.len();
                // There is room for one hook a sample, and a change of state matters more than a sound.
                session.follow(guid, pair[0], pair[1], |event| {
                    let ClientEvent::Hook(hook, cause) = event else { return };
                    if lanes.hooks.len() == before
                        || matches!(hook.effect, HookEffect::Ethereal(_) | HookEffect::NoDraw(_))
                    {
                        lanes.hooks.truncate(before);
                        lanes.hooks.push((cause, hook_label(&hook.effect)));
                    }
                });
            }
        }
        lanes
    }

    fn push(&mut self, times: [Time; 2], entity: &EntityState) {
        let causes = &entity.causes;
        let clip = entity.sequencer.queue().next();
        let stance = entity.stance.unwrap_or_default();
        let cycle = entity.cycle.unwrap_or_default();
        self.stance.push(times, entity.stance.map(|_| (stance.0, causes.stance)), || stance.to_string());
        self.cycle.push(times, entity.cycle.map(|_| (cycle.0, causes.cycle)), || cycle.to_string());
        let text = clip.map(clip_text).unwrap_or_default();
        let key = clip
            .map(|clip| (crc32fast::hash(text.as_bytes()) << 16) | if clip.is_link() { LINK_HUE } else { CYCLE_HUE });
        self.clip.push(times, key.map(|key| (key, None)), || text);
        for (flag, track) in &mut self.flags {
            let cause =
                track.0.last().filter(|last| last.times[1] >= times[0]).map_or(causes.physics_state, |last| last.cause);
            let is_set = entity.physics_state.is_some_and(|state| state.contains(*flag));
            track.push(times, is_set.then_some((0, cause)), String::new);
        }
    }

    pub(super) fn show(&self, lanes: &mut Lanes<'_>) {
        let view = lanes.view;
        let palette = lanes.view.palette;
        let guid = self.key.guid;
        let is_pinned = view.model.pinned.contains(&guid);
        let name = format!("{}{}", if is_pinned { "● " } else { "" }, view.label(guid, view.cursor));
        let colour = if view.model.selected == Some(guid) { palette.accent } else { palette.strong };
        lanes.ui.add_space(2.0);
        lanes.ui.painter().hline(lanes.ui.max_rect().x_range(), lanes.ui.cursor().top() - 1.0, (1.0, palette.line));
        // The entity's name heads its first lane, which is that of its stance.
        let tracks = [
            (name.as_str(), &self.stance, colour, 0.0),
            ("Cycle", &self.cycle, palette.weak, 10.0),
            ("Clip", &self.clip, palette.weak, 10.0),
        ];
        for (name, track, colour, indent) in tracks {
            if track.0.is_empty() && indent > 0.0 {
                continue;
            }
            let mut lane = lanes.add(name, colour, indent);
            lane.row.context_menu(|ui| view.entity_menu(ui, guid));
            if lane.row.clicked() {
                view.ask(ModelAction::FrameEntity(Some(guid)));
            }
            for span in &track.0 {
                let tip = || tip(view, &span.text, span.cause);
                lane.span(span.times, palette.swatch(span.key), || span.text.clone(), tip);
            }
        }
        self.movement.show(lanes);
        self.show_hooks(lanes);
        for (flag, track) in self.flags.iter().filter(|(_, track)| !track.0.is_empty()) {
            let name = flag.names().collect::<String>();
            let colour = if *flag == PhysicsState::ETHEREAL { palette.ethereal } else { palette.weak };
            let mut lane = lanes.add(&name, palette.weak, 10.0);
            for span in &track.0 {
                let by = |cause| format!("{name}, by {}", view.replay.name_cause(&cause).brief());
                let text = || span.cause.map_or_else(|| name.clone(), by);
                lane.span(span.times, palette.tint(colour, 0.42), text, || tip(view, &name, span.cause));
            }
        }
    }

    fn show_hooks(&self, lanes: &mut Lanes<'_>) {
        let view = lanes.view;
        let palette = lanes.view.palette;
        if self.hooks.is_empty() {
            return;
        }
        let mut lane = lanes.add("Hooks", palette.weak, 10.0);
        for (place, (cause, name)) in self.hooks.iter().enumerate() {
            lane.caption(
                cause.at.time,
                self.hooks.get(place + 1).map_or(Time::MAX, |next| next.0.at.time),
                name,
                palette.hook,
            );
            if lane.mark(cause.at.time, palette.hook, || view.replay.name_cause(cause).to_string()) {
                view.ask(ModelAction::Jump(cause.at, None));
            }
        }
    }
}

fn clip_text(clip: &Clip) -> String {
    let label = clip_label(clip);
    match clip_length(clip) {
        Some(length) if clip.is_link() => format!("{label} · {length} s"),
        Some(length) => format!("{label} · {length} s a lap"),
        None => label,
    }
}

fn tip(view: &View<'_>, text: &str, cause: Option<Cause>) -> String {
    cause.map_or_else(
        || text.to_owned(),
        |cause| format!("{text} since {} s, by {}", cause.at.time, view.replay.name_cause(&cause)),
    )
}

/// The flags that change in the whole history, or if that is long, among the samples.
fn changing_flags(view: &View<'_>, guid: Guid, samples: &[Option<EntityState>]) -> PhysicsState {
    let mut ever_set = 0;
    let mut always_set = u32::MAX;
    let mut note = |state: PhysicsState| {
        ever_set |= state.0;
        always_set &= state.0;
    };
    samples.iter().flatten().filter_map(|entity| entity.physics_state).for_each(&mut note);
    let end = view.replay.cursor_at(view.replay.end());
    if view.session.inputs_between(guid, BEGINNING, end) <= MOST_FOLLOWED {
        view.session.follow(guid, BEGINNING, end, |event| {
            if let ClientEvent::Physics(state, _) = event {
                note(state);
            }
        });
    }
    PhysicsState(ever_set & !always_set)
}
