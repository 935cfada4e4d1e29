//! One interaction beside one from another capture, with their steps lined up.

use super::case::{Case, StepName, rule_of};
use super::fields::{FieldReader, StepFields};
use super::{Behaviour, Comparison};
use crate::analysis::Interaction;
use crate::types::{Cursor, Direction, Time};
use crate::world::Replay;

/// Two interactions as sequence diagrams. Both replays must have one schema.
pub(crate) struct Ladders {
    /// Steps that match share a row.
    pub(crate) rows: Vec<[Option<Rung>; 2]>,
    /// What `compare` says of these two alone.
    pub(crate) differences: Vec<String>,
}

/// One message of a ladder.
#[derive(Clone)]
pub(crate) struct Rung {
    /// Without ids and names, such as `SetState for the door`.
    pub(crate) label: String,
    /// With them.
    pub(crate) text: String,
    pub(crate) direction: Direction,
    pub(crate) delay: Time,
    pub(crate) at: Cursor,
    /// Whether the other ladder has no such step, in any row.
    pub(crate) is_one_sided: bool,
}

impl Ladders {
    /// With no match, the second ladder is empty.
    pub(crate) fn of(first: (&Replay, &Interaction), second: Option<(&Replay, &Interaction)>) -> Self {
        let schema = first.0.schema();
        let reader = FieldReader::new(schema);
        let sides = [Some(first), second];
        let rungs = sides.map(|side| side.map(|(replay, it)| rungs(replay, it, &reader)).unwrap_or_default());
        let names = rungs.each_ref().map(|rungs| Vec::from_iter(rungs.iter().map(|(name, _)| *name)));
        let rung = |side: usize, place: usize| {
            let (name, rung) = &rungs[side][place];
            Rung { is_one_sided: second.is_some() && !names[1 - side].contains(name), ..rung.clone() }
        };
        let row = |places: [Option<usize>; 2]| [0, 1].map(|side| Some(rung(side, places[side]?)));

        let [a, b] = sides.map(|side| match side {
            Some((replay, interaction)) => Behaviour::of(schema, replay, [interaction]),
            None => Behaviour::new(schema),
        });
        let differences = Comparison::of([&a, &b]).cases.into_iter().flat_map(|case| case.differences);
        Self {
            rows: line_up(&names[0], &names[1]).into_iter().map(row).collect(),
            differences: differences.map(|difference| difference.claim).collect(),
        }
    }
}

fn rungs<'a>(replay: &'a Replay, interaction: &Interaction, reader: &FieldReader) -> Vec<(StepName<'a>, Rung)> {
    let schema = replay.schema();
    let case = Case::of(interaction, replay);
    let mut fields = StepFields::default();
    let rungs = interaction.steps.iter().filter(|step| !step.is_hook).filter_map(|step| {
        let (header, bytes) = replay.raw_message(step.message)?;
        reader.read(&schema.identify(header.direction, bytes), &mut fields);
        let name = StepName::new(step, rule_of(interaction, step, schema), fields.property(schema), schema);
        let rung = Rung {
            label: name.within(&case).to_string(),
            text: step.text.clone(),
            direction: header.direction,
            delay: step.delay,
            at: step.at,
            is_one_sided: false,
        };
        Some((name, rung))
    });
    rungs.collect()
}

/// Places in the two lists, paired along a longest common subsequence.
fn line_up<T: PartialEq>(a: &[T], b: &[T]) -> Vec<[Option<usize>; 2]> {
    // How many pairs can be made from each two places onwards.
    let mut pairs = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            pairs[i][j] = if a[i] == b[j] { pairs[i + 1][j + 1] + 1 } else { pairs[i + 1][j].max(pairs[i][j + 1]) };
        }
    }
    let (mut i, mut j) = (0, 0);
    let mut rows = Vec::new();
    while i < a.len() || j < b.len() {
        let row = match (a.get(i), b.get(j)) {
            (left, right) if left == right => [Some(i), Some(j)],
            (Some(_), right) if right.is_none() || pairs[i + 1][j] >= pairs[i][j + 1] => [Some(i), None],
            _ => [None, Some(j)],
        };
        i += usize::from(row[0].is_some());
        j += usize::from(row[1].is_some());
        rows.push(row);
    }
    rows
}
