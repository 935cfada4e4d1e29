//! The target for the game's DAT files.

use std::sync::Arc;

use super::exercise::play;
use super::inputs::pieces;
use crate::assets::{Assets, DatFile, FileKind, Palette, Record, RecordKind, Rig, Survey, build};
use crate::motion::{Entry, Sequencer};
use crate::types::{Action, MotionState, Paced, Time};

/// After a first byte that chooses, a portal or cell file: whole, or its records as [`pieces`] with their ids as
/// tags. Counts the sound records.
pub fn dat(bytes: &[u8]) -> usize {
    let Some((&choice, bytes)) = bytes.split_first() else { return 0 };
    let (kind, data_set) = if choice & 1 == 0 { (FileKind::Portal, 1) } else { (FileKind::Cell, 2) };
    let mut records: build::Records = pieces(bytes).take(64).map(|(id, bytes)| (id, bytes.to_vec())).collect();
    records.sort();
    let file =
        if choice & 2 == 0 || records.is_empty() { bytes.to_vec() } else { build::container(data_set, &records) };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(kind.file_name()), file).unwrap();
    let assets = Assets::open(folder.path()).unwrap();
    assets.identity();
    assets.files().iter().map(|file| use_records(&assets, file)).sum()
}

fn use_records(assets: &Assets, file: &DatFile) -> usize {
    let survey = Survey::of(file, |_, _| {});
    let entries = file.directory().0;
    let ids_of = |kind| entries.iter().map(|it| it.id).filter(move |&id| RecordKind::of(file.kind, id) == Some(kind));
    for &entry in entries.iter().take(64) {
        let (id, Some(kind)) = (entry.id, RecordKind::of(file.kind, entry.id)) else { continue };
        match file.read(entry).and_then(|bytes| Record::parse(kind, id, &bytes)) {
            Ok(Record::GfxObj(_)) => drop((assets.setup(id), assets.gfx_obj(id).map(|it| it.mesh.triangles().count()))),
            Ok(Record::Environment(it)) => it.structures.values().for_each(|it| it.mesh.triangles().for_each(drop)),
            Ok(Record::SurfaceTexture(_)) => drop(assets.texture(id, None, true)),
            Ok(Record::RenderSurface(it)) => drop(it.decode(&Palette::default(), false)),
            Ok(Record::Setup(_)) => {
                let tables = ids_of(RecordKind::MotionTable).take(2).map(Some).chain([None]);
                tables.filter_map(|table| assets.read_rig(id, table).ok()).for_each(|rig| animate(&Arc::new(rig)));
            }
            _ => {}
        }
    }
    survey.kinds.values().map(|tally| tally.records - tally.damaged).sum()
}

/// Previews each entry of the rig's table, and sends the command that leads to it.
fn animate(rig: &Arc<Rig>) {
    let mut sequencer = Sequencer::start(rig.clone(), Time::ZERO);
    let mut script = Vec::new();
    for (stamp, (entry, _)) in (1..24).zip(rig.table.iter().flat_map(|table| Entry::all(table))) {
        play(&mut Sequencer::preview(rig.clone(), entry, Time::ZERO), [(Time(1 << 31), MotionState::default())]);
        let command = if let Entry::Link(_, to) = entry { Some(to) } else { entry.key().command() };
        let command = command.unwrap_or_default();
        let speed = [1.0, -0.3, 900.0, 0.0][usize::from(stamp % 4)];
        let state = MotionState {
            stance: entry.key().style().unwrap_or_default(),
            forward: Paced { command, speed },
            actions: [Action { command, speed, stamp, autonomous: false }].into(),
            ..MotionState::default()
        };
        script.push((Time(i64::from(stamp).pow(3) << 26), state));
    }
    play(&mut sequencer, script.into_iter().chain([(Time::MAX, MotionState::default())]));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::piece;

    #[test]
    fn sound_records_and_files_are_read() {
        let records = build::portal(4.0).into_iter().flat_map(|(id, bytes)| piece(id, &bytes));

        assert_eq!(dat(&Vec::from_iter([2].into_iter().chain(records))), 15);
        assert_eq!(dat(&[vec![1], build::container(2, &build::cell())].concat()), 3);
    }
}
