//! Choosing an object's rig, and loading it now or on a worker thread.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, Weak};

use lru::LruCache;
use rustc_hash::FxHashMap;

use super::library::fetch;
use super::store::lock;
use super::{Animation, Assets, Fallback, FileKind, Problem, Record, RecordKind, Rig, RigSource, stand_in};
use crate::types::{DatId, DescriptionFlags, ItemType};

const MOST_RIGS: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

/// What a CreateObject says that decides an object's rig.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct RigRequest {
    pub(crate) setup: Option<DatId>,
    /// In place of the Setup's default table.
    pub(crate) table: Option<DatId>,
    pub(crate) flags: DescriptionFlags,
    pub(crate) item_type: ItemType,
}

pub(super) struct RigCache {
    ready: Mutex<LruCache<RigRequest, Arc<Rig>>>,
    /// The animations that rigs hold. A new rig shares these, even if the record cache has dropped them.
    animations: Mutex<FxHashMap<DatId, Weak<Animation>>>,
    /// A worker thread runs for as long as this is not empty.
    wanted: Mutex<BTreeSet<RigRequest>>,
    wake: Mutex<Option<Arc<dyn Fn() + Send + Sync>>>,
}

impl RigCache {
    pub(super) fn new() -> Self {
        let ready = Mutex::new(LruCache::sparse(MOST_RIGS));
        Self { ready, animations: Mutex::default(), wanted: Mutex::default(), wake: Mutex::default() }
    }

    fn ready(&self, request: &RigRequest) -> Option<Arc<Rig>> {
        lock(&self.ready).get(request).cloned()
    }
}

impl Assets {
    /// The object's own rig; or a stand-in for both Setup and table, if either cannot be read.
    pub(crate) fn rig(&self, request: &RigRequest) -> Arc<Rig> {
        self.rigs.ready(request).unwrap_or_else(|| {
            let rig = self.own_rig(request).unwrap_or_else(|why| stand_in_for(request, why));
            lock(&self.rigs.ready).get_or_insert(*request, || Arc::new(rig)).clone()
        })
    }

    /// As [`Self::rig`], but never waits for a file: it gives `None` and has a worker thread load the rig.
    pub(crate) fn try_rig(self: &Arc<Self>, request: &RigRequest) -> Option<Arc<Rig>> {
        if self.file(FileKind::Portal).is_none() {
            return Some(self.rig(request));
        }
        let ready = self.rigs.ready(request);
        if ready.is_none() {
            let mut wanted = lock(&self.rigs.wanted);
            if wanted.insert(*request) && wanted.len() == 1 {
                let assets = self.clone();
                if std::thread::Builder::new().name("rigs".into()).spawn(move || assets.load_wanted()).is_err() {
                    wanted.clear();
                    return Some(self.rig(request));
                }
            }
        }
        ready
    }

    /// Sets what the worker thread calls after each rig that it loads.
    pub(crate) fn on_loaded(&self, wake: impl Fn() + Send + Sync + 'static) {
        *lock(&self.rigs.wake) = Some(Arc::new(wake));
    }

    fn load_wanted(&self) {
        let mut next = lock(&self.rigs.wanted).first().copied();
        while let Some(request) = next {
            self.rig(&request);
            let mut wanted = lock(&self.rigs.wanted);
            wanted.remove(&request);
            next = wanted.first().copied();
            drop(wanted);
            let wake = lock(&self.rigs.wake).clone();
            if let Some(wake) = wake {
                wake();
            }
        }
    }

    fn own_rig(&self, request: &RigRequest) -> Result<Rig, Fallback> {
        self.file(FileKind::Portal).ok_or(Fallback::NoFiles)?;
        let named = |id: Option<DatId>| id.filter(|id| id.0 != 0);
        let setup = named(request.setup).ok_or(Fallback::NoSetup)?;
        self.read_rig(setup, named(request.table)).map_err(|problem| match problem {
            Problem::MissingRecord { id, .. } => Fallback::Missing(id),
            Problem::DamagedRecord { id, .. } => Fallback::Damaged(id),
            _ => Fallback::NoFiles,
        })
    }

    /// A rig from the files alone.
    pub(crate) fn read_rig(&self, setup_id: DatId, table_id: Option<DatId>) -> Result<Rig, Problem> {
        let setup = self.model(setup_id)?;
        let table_id = table_id.or(setup.default_table);
        let table = table_id.map(|id| fetch!(self.require(MotionTable, id))).transpose()?;
        let entries = table.iter().flat_map(|table| table.cycles.values().chain(table.links.values()));
        let clips = entries.flat_map(|entry| &entry.clips);
        let ids: BTreeSet<_> = clips.map(|clip| clip.animation).chain(setup.default_animation).collect();
        let animations = Arc::new(ids.into_iter().filter_map(|id| Some((id, self.animation(id)?))).collect());
        Ok(Rig { source: RigSource::Dat { setup: setup_id, table: table_id }, setup, table, animations })
    }

    fn animation(&self, id: DatId) -> Option<Arc<Animation>> {
        let shared = lock(&self.rigs.animations).get(&id).and_then(Weak::upgrade);
        shared.or_else(|| {
            let animation = fetch!(self.require(Animation, id)).ok()?;
            lock(&self.rigs.animations).insert(id, Arc::downgrade(&animation));
            Some(animation)
        })
    }
}

fn stand_in_for(request: &RigRequest, reason: Fallback) -> Rig {
    let mut rig = Arc::unwrap_or_clone(stand_in::rig(request.flags, request.item_type));
    if let RigSource::StandIn { why, .. } = &mut rig.source {
        *why = reason;
    }
    rig
}
