//! Reading every record of a file, so that an owner of the real ones can check the reader against them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Damage, DatFile, DirectoryEntry, Palette, PixelFormat, Problem, Record, RecordKind};

/// The totals of one file.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    pub(crate) records: usize,
    /// Records of kinds that acreplay does not read.
    pub(crate) others: usize,
    pub(crate) kinds: BTreeMap<RecordKind, KindTotals>,
    pub(crate) problems: Vec<Problem>,
}

#[derive(Debug, Default, serde::Serialize)]
pub(crate) struct KindTotals {
    pub(crate) records: usize,
    pub(crate) damaged: usize,
    /// Sums over the sound records, such as `vertices`.
    #[serde(flatten)]
    pub(crate) contents: BTreeMap<&'static str, u64>,
}

/// What one record adds to its kind's totals, by name.
type Contents = Vec<(&'static str, usize)>;

impl Survey {
    /// `progress` hears how many records are done, and of how many.
    pub(crate) fn of(file: &DatFile, progress: impl Fn(usize, usize)) -> Self {
        let (entries, damage) = file.directory();
        let problems = damage.into_iter().map(|cause| Problem::DamagedFile { path: file.path.clone(), cause });
        let mut survey = Self { problems: problems.collect(), ..Self::default() };
        for batch in entries.chunks(4096) {
            let read = |&entry: &DirectoryEntry| {
                let kind = RecordKind::of(file.kind, entry.id)?;
                Some((kind, entry.id, examine(file, kind, entry)))
            };
            let results: Vec<_> = batch.par_iter().filter_map(read).collect();
            survey.records += batch.len();
            survey.others += batch.len() - results.len();
            for (kind, id, result) in results {
                if let Err(cause) = survey.kinds.entry(kind).or_default().count(result) {
                    survey.problems.push(Problem::DamagedRecord { path: file.path.clone(), kind, id, cause });
                }
            }
            progress(survey.records, entries.len());
        }
        survey
    }
}

impl KindTotals {
    fn count(&mut self, result: Result<Contents, Damage>) -> Result<(), Damage> {
        self.records += 1;
        self.damaged += usize::from(result.is_err());
        for (name, count) in result? {
            *self.contents.entry(name).or_default() += count as u64;
        }
        Ok(())
    }
}

fn examine(file: &DatFile, kind: RecordKind, entry: DirectoryEntry) -> Result<Contents, Damage> {
    Ok(match Record::parse(kind, entry.id, &file.read(entry)?)? {
        Record::GfxObj(it) => vec![("vertices", it.mesh.vertices.len()), ("polygons", it.mesh.polygons.len())],
        Record::Animation(it) => {
            vec![("frames", it.frames.len()), ("with_root_motion", usize::from(!it.root_motion.is_empty()))]
        }
        Record::MotionTable(it) => vec![("cycles", it.cycles.len()), ("links", it.links.len())],
        Record::Palette(it) => vec![("colours", it.colours.len())],
        Record::Iteration(total) => vec![("iterations", *total as usize)],
        // Parsing has checked the size of every other format, which is all that can be wrong with it.
        Record::RenderSurface(it) if it.format == PixelFormat::Jpeg => {
            it.decode(&Palette::default(), false)?;
            vec![("jpegs", 1)]
        }
        _ => Vec::new(),
    })
}
