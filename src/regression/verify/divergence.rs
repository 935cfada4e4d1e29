//! The first difference of one object in one key, with what caused it.

use serde::Serialize;
use serde_json::{Value, json};

use super::judge::Series;
use super::keys::{Key, Moment};
use super::mistakes::MISTAKES;
use super::stamped::{Stamped, Track, split};
use super::terms::Terms;
use super::wanted::Wanted;
use crate::protocol::EventReader;
use crate::protocol::event::Event;
use crate::regression::track::noun;
use crate::types::{Cursor, Guid, MessageId, SessionId, Time};
use crate::world::{Cause, CauseKind, Handling, Session};

/// How many of the messages that a client drops or holds are searched for the one behind a difference.
const MOST_SEARCHED: usize = 4096;

/// The field names are keys of `--json`.
#[derive(Serialize)]
pub(crate) struct Divergence {
    pub(crate) session: SessionId,
    pub(crate) entity: Guid,
    pub(crate) name: String,
    pub(crate) property: &'static str,
    pub(crate) time: Time,
    expected: Value,
    got: Value,
    /// In the form that `state --json` gives a cause.
    cause: Value,
    /// How many answers differ, this one included.
    pub(crate) count: u64,
    pub(crate) mistake: Option<NamedMistake>,
    /// The difference as a sentence, which follows the object and the property.
    pub(crate) text: String,
    /// The command line that opens the window there.
    pub(super) command: String,
    #[serde(skip)]
    pub(crate) cursor: Cursor,
    /// The cause in words.
    #[serde(skip)]
    pub(crate) because: String,
    /// Such as `door`.
    #[serde(skip)]
    pub(super) class: &'static str,
    /// Whether another object of the class is seen to take an UpdateMotion.
    #[serde(skip)]
    pub(super) is_class_moved: bool,
    /// The indices of the mistakes that explain it.
    #[serde(skip)]
    pub(super) explanations: Vec<usize>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct NamedMistake {
    pub(super) name: &'static str,
    pub(crate) text: String,
}

impl Divergence {
    /// `opening` is the command line that opens the capture.
    pub(super) fn of(
        session: Session<'_>,
        (guid, key): (Guid, Key),
        series: &Series,
        opening: &str,
        reader: &mut EventReader,
    ) -> Option<Self> {
        let first = series.samples.first()?;
        let entity = session.entity_at(guid, first.cursor)?;
        let moment = Moment { session, entity: &entity, terms: first.terms };
        let wanted = key.wanted(moment)?;
        let given = first.given();
        let setter = key.cause(moment);
        let dropped = last_dropped(session, (guid, key), [setter.message, first.cursor.message], reader);
        let cause = dropped.map_or(setter, |(cause, _)| cause);
        let named = session.replay().name_cause(&cause);
        let message = format!("{}, message {}, frame {}", named.name, cause.message, named.frame);
        let because = match (dropped, cause.kind) {
            (Some((_, handling)), _) => format!("after {message}: {handling}"),
            (None, CauseKind::Hook { .. }) => format!("because of the {named}"),
            (None, _) => format!("because of {message}"),
        };

        let earlier = session.entity_at(guid, Cursor::after_all_at(setter.at.time - Time(1)));
        let was_right =
            |earlier| key.wanted(Moment { entity: earlier, ..moment }).is_some_and(|old| old.accepts(given));
        let [mut yours, mut ours] = wanted.words(given.value);
        if let (Wanted::Origin { position, .. }, Some(cell)) = (wanted, given.cell)
            && cell.landblock() != position.cell.landblock()
        {
            yours += &format!(" in cell {cell}");
            ours += &format!(" in cell {}", position.cell);
        }
        let (time, since) = (first.cursor.time, setter.at.time);
        let text = match wanted {
            Wanted::Truth(true) if key == Key::EXISTS => format!("yours is missing at {time} s; it is in the scene"),
            Wanted::Truth(false) if key == Key::EXISTS => {
                format!("yours is still there at {time} s; it was deleted at {since} s")
            }
            _ if given.value.is_null() => format!("yours gives none at {time} s; it should be {ours}"),
            _ if dropped.is_some() => format!("yours is {yours} at {time} s; it should stay {ours}"),
            Wanted::Frame(_) | Wanted::Pose(_) => format!("yours is {yours} at {time} s; it should be {ours}"),
            _ if earlier.as_ref().is_some_and(was_right) => {
                format!("yours stays {yours}; it should be {ours} from {since} s")
            }
            _ => format!("yours is {yours} at {time} s; it should be {ours}"),
        };
        let at = if cause.at.time == time && cause.kind == CauseKind::Message {
            format!("msg:{}", cause.message)
        } else {
            time.seconds().to_string()
        };
        let several = session.replay().sessions().nth(1).map(|_| format!(" --session {}", session.id()));
        Some(Self {
            session: session.id(),
            entity: guid,
            name: entity.name().unwrap_or_default().to_owned(),
            property: key.name(),
            time,
            expected: wanted.to_json(),
            got: wanted.normalized(given.value),
            cause: json!(named),
            count: series.count,
            mistake: None,
            text,
            command: format!("{opening}{} --at {at} --entity {guid}", several.unwrap_or_default()),
            cursor: first.cursor,
            because,
            class: noun(entity.description.as_deref()),
            is_class_moved: false,
            explanations: Vec::new(),
        })
    }
}

/// The last message after `from` and until `to` that a client must not simply apply, and that would change the key.
fn last_dropped(
    session: Session<'_>,
    (guid, key): (Guid, Key),
    [from, to]: [MessageId; 2],
    reader: &mut EventReader,
) -> Option<(Cause, Handling)> {
    let mut would_change_key = |message| {
        let Some((header, bytes)) = session.replay().raw_message(message) else { return false };
        let mut events = reader.read(header.direction, bytes).into_iter().flat_map(split);
        events.any(|mut event| match Stamped::of(&mut event).map(|update| update.track) {
            Some(_) if key == Key::EXISTS => true,
            Some(Track::Position) => key.is_about(Terms::PLACE) || key.is_about(Terms::POSITION),
            Some(Track::Motion) => key.is_about(Terms::MOTION) || key.is_timed(),
            Some(Track::State) => key.is_about(Terms::STATE),
            None => !matches!(event, Event::Vector { .. } | Event::Appearance { .. }),
        })
    };
    let outcomes = session.apply_outcomes();
    let earlier = outcomes[..outcomes.partition_point(|outcome| outcome.message <= to)].iter().rev();
    let mut searched = earlier.take(MOST_SEARCHED).take_while(|it| it.message > from);
    let outcome = searched.find(|it| it.entity == guid && would_change_key(it.message))?;
    let at = session.replay().cursor_after(outcome.message)?;
    Some((Cause { kind: CauseKind::Message, message: outcome.message, at }, outcome.handling))
}

/// Names a mistake for each divergence that has any. Where several would do, the one that explains most of all the
/// divergences is taken, since one mistake is likelier than several.
pub(super) fn name_mistakes(mut divergences: Vec<&mut Divergence>) {
    loop {
        let explained = |index: &usize| divergences.iter().filter(|it| it.explanations.contains(index)).count();
        let Some(best) = (0..MISTAKES.len()).rev().max_by_key(explained).filter(|best| explained(best) > 0) else {
            return;
        };
        let mistake = &MISTAKES[best];
        for divergence in divergences.extract_if(.., |it| it.explanations.contains(&best)) {
            let some = if divergence.is_class_moved { "some " } else { "" };
            let text = mistake.text.replace("{}", &format!("{some}{}s", divergence.class));
            divergence.mistake = Some(NamedMistake { name: mistake.name, text });
        }
    }
}
