//! The assets of one game folder, or of none.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::rigs::RigCache;
use super::store::RecordStore;
use super::{
    Billboard, DatFile, EnvCell, Environment, FileKind, GfxObj, Image, LandBlock, LandBlockInfo, Palette, Part,
    PhysicsMesh, Problem, Record, RecordKind, Region, RenderSurface, Setup, Surface, folder,
};
use crate::files::FileError;
use crate::types::{Appearance, DatId};

/// Reads records on demand, from any thread. A getter blocks while it reads; one that gives `None` has
/// noted why in [`Assets::problems`].
pub(crate) struct Assets {
    folder: Option<PathBuf>,
    file_problems: Vec<Problem>,
    pub(super) store: RecordStore,
    pub(super) rigs: RigCache,
}

/// Fetches a record with one of the store's methods, as its own type.
macro_rules! fetch {
    ($assets:ident.$method:ident($kind:ident, $id:expr)) => {
        $assets.store.$method(RecordKind::$kind, $id).map(|record| match record {
            Record::$kind(value) => value,
            _ => unreachable!("a record is parsed as the kind that was asked for"),
        })
    };
}
pub(super) use fetch;

impl Assets {
    /// No game files: every rig is a stand-in.
    pub(crate) fn stand_ins() -> Arc<Self> {
        Self::new(None, Vec::new(), Vec::new())
    }

    /// Uses whichever DAT files a folder has. It is an error only if the folder cannot be listed.
    pub(crate) fn open(folder: &Path) -> Result<Arc<Self>, FileError> {
        folder::open(folder).map(|(folder, files, problems)| Self::new(Some(folder), files, problems))
    }

    /// Opens the folder that the user names now, or else the first with game files among the one that they
    /// chose before and the usual ones.
    pub(crate) fn discover(named: Option<&Path>, remembered: Option<&Path>) -> Result<Arc<Self>, FileError> {
        if let Some(folder) = named {
            return Self::open(folder);
        }
        let folders = remembered.map(Path::to_owned).into_iter().chain(folder::usual_folders());
        let found = folders.filter_map(|folder| Self::open(&folder).ok()).find(|assets| assets.has_files());
        let lost = remembered.map(|folder| Problem::MissingFile { folder: folder.to_owned(), kind: FileKind::Portal });
        Ok(found.unwrap_or_else(|| Self::new(None, Vec::new(), lost.into_iter().collect())))
    }

    fn new(folder: Option<PathBuf>, files: Vec<DatFile>, file_problems: Vec<Problem>) -> Arc<Self> {
        Arc::new(Self { folder, file_problems, store: RecordStore::new(files), rigs: RigCache::new() })
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub(crate) fn files(&self) -> &[DatFile] {
        &self.store.files
    }

    pub(crate) fn has_files(&self) -> bool {
        !self.files().is_empty()
    }

    pub(crate) fn file(&self, kind: FileKind) -> Option<&DatFile> {
        self.files().iter().find(|file| file.kind == kind)
    }

    /// What is wrong with whole files, and then with each record that has been asked for.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        [self.file_problems.clone(), self.store.problems()].concat()
    }

    /// A fingerprint of the files that poses come from, whatever their folder; `None` for stand-ins. It covers the
    /// portal file's directory and its MotionTables, as the whole file is too large to read for this.
    pub(crate) fn identity(&self) -> Option<String> {
        let portal = self.file(FileKind::Portal)?;
        let (entries, _) = portal.directory();
        let mut digest = crc32fast::Hasher::new();
        for &entry in &entries {
            digest.update([entry.id.0, entry.size, entry.iteration].map(u32::to_le_bytes).as_flattened());
            if RecordKind::of(portal.kind, entry.id) == Some(RecordKind::MotionTable) {
                digest.update(&portal.read(entry).unwrap_or_default());
            }
        }
        Some(format!("portal-{}-{:08x}", entries.len(), digest.finalize()))
    }

    /// A Setup, or a GfxObj as a Setup of one part.
    pub(crate) fn setup(&self, id: DatId) -> Option<Arc<Setup>> {
        self.model(id).ok()
    }

    pub(super) fn model(&self, id: DatId) -> Result<Arc<Setup>, Problem> {
        if RecordKind::of(FileKind::Portal, id) != Some(RecordKind::GfxObj) {
            return fetch!(self.require(Setup, id));
        }
        let object = fetch!(self.require(GfxObj, id))?;
        let positions = || object.mesh.vertices.iter().map(|vertex| vertex.position);
        let height = positions().map(|position| position.z).fold(0.0, f32::max);
        let radius = positions().map(|position| position.truncate().length()).fold(0.0, f32::max);
        Ok(Arc::new(Setup { parts: vec![Part::new(id)], height, radius, ..Setup::default() }))
    }

    /// The mesh that the client draws from close by, which a degrade table can make finer than the one named.
    pub(crate) fn gfx_obj(&self, id: DatId) -> Option<Arc<GfxObj>> {
        let named = fetch!(self.require(GfxObj, id)).ok()?;
        let finest = || {
            let levels = fetch!(self.probe(DegradeTable, named.degrade_table?)).ok()?;
            // The client never draws editors' markers and invisible ledges: their table shows the mesh only up to 0 m.
            if levels.first()?.distances[2] == 0.0 && levels.iter().any(|level| level.model.is_none()) {
                return Some(Arc::default());
            }
            fetch!(self.probe(GfxObj, levels[0].model?)).ok()
        };
        finest().or(Some(named))
    }

    /// What movers collide with in a GfxObj. It is that of the one named, whatever its degrade table draws.
    pub(crate) fn physics_mesh(&self, id: DatId) -> Option<Arc<PhysicsMesh>> {
        fetch!(self.require(GfxObj, id)).ok()?.physics.clone()
    }

    /// Why a record cannot be read, if it is damaged and not just missing.
    pub(crate) fn damage(&self, kind: RecordKind, id: DatId) -> Option<Problem> {
        self.store.probe(kind, id).err().filter(|problem| matches!(problem, Problem::DamagedRecord { .. }))
    }

    /// How a GfxObj turns towards the viewer when it is close by, if its degrade table says that it does.
    pub(crate) fn billboard(&self, id: DatId) -> Option<Billboard> {
        let table = fetch!(self.require(GfxObj, id)).ok()?.degrade_table?;
        fetch!(self.probe(DegradeTable, table)).ok()?.first()?.billboard()
    }

    pub(crate) fn surface(&self, id: DatId) -> Option<Surface> {
        fetch!(self.require(Surface, id)).ok().map(|surface| *surface)
    }

    pub(crate) fn palette(&self, id: DatId) -> Option<Arc<Palette>> {
        fetch!(self.require(Palette, id)).ok()
    }

    /// An appearance's base palette with its swaps made. A swap whose palette is missing changes nothing.
    pub(crate) fn swapped_palette(&self, appearance: &Appearance) -> Option<Palette> {
        let mut palette = Arc::unwrap_or_clone(self.palette(appearance.base_palette?)?);
        for &swap in &appearance.palettes {
            if let Some(source) = self.palette(swap.palette) {
                palette.swap(swap, &source);
            }
        }
        Some(palette)
    }

    /// A SurfaceTexture's own palette, if it is indexed.
    pub(crate) fn texture_palette(&self, texture: DatId) -> Option<DatId> {
        self.finest_pixels(texture)?.1.palette
    }

    /// Decodes a SurfaceTexture, with another palette in place of its own if one is given.
    pub(crate) fn texture(&self, texture: DatId, palette: Option<&Palette>, clip_map: bool) -> Option<Image> {
        let (id, pixels) = self.finest_pixels(texture)?;
        let own = match palette {
            None if pixels.format.is_indexed() => self.palette(pixels.palette?)?,
            _ => Arc::default(),
        };
        match pixels.decode(palette.unwrap_or(&own), clip_map) {
            Ok(image) => Some(image),
            Err(cause) => {
                let kind = RecordKind::RenderSurface;
                let path = self.folder.clone().unwrap_or_default();
                self.store.note(kind, id, &Problem::DamagedRecord { path, kind, id, cause });
                None
            }
        }
    }

    /// The first alternative that is present. The finest may be only in the high-resolution file.
    fn finest_pixels(&self, texture: DatId) -> Option<(DatId, Arc<RenderSurface>)> {
        let alternatives = fetch!(self.require(SurfaceTexture, texture)).ok()?;
        let (&last, finer) = alternatives.split_last()?;
        let found = finer.iter().find_map(|&id| Some((id, fetch!(self.probe(RenderSurface, id)).ok()?)));
        found.or_else(|| Some((last, fetch!(self.require(RenderSurface, last)).ok()?)))
    }

    pub(crate) const REGION: DatId = DatId(0x1300_0000);

    pub(crate) fn region(&self) -> Option<Arc<Region>> {
        fetch!(self.require(Region, Self::REGION)).ok()
    }

    pub(crate) fn land_block(&self, landblock: [u8; 2]) -> Option<Arc<LandBlock>> {
        fetch!(self.require(LandBlock, cell_record(landblock, 0xFFFF))).ok()
    }

    /// For a landblock that is merely nearby, whose absence is no problem.
    pub(crate) fn land_block_if_any(&self, landblock: [u8; 2]) -> Option<Arc<LandBlock>> {
        fetch!(self.probe(LandBlock, cell_record(landblock, 0xFFFF))).ok()
    }

    /// Most landblocks have none, which is no problem.
    pub(crate) fn land_block_info(&self, landblock: [u8; 2]) -> Option<Arc<LandBlockInfo>> {
        fetch!(self.probe(LandBlockInfo, cell_record(landblock, 0xFFFE))).ok()
    }

    pub(crate) fn env_cell(&self, id: DatId) -> Option<Arc<EnvCell>> {
        fetch!(self.require(EnvCell, id)).ok()
    }

    pub(crate) fn environment(&self, id: DatId) -> Option<Arc<Environment>> {
        fetch!(self.require(Environment, id)).ok()
    }
}

impl std::fmt::Debug for Assets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Assets").field("folder", &self.folder).finish_non_exhaustive()
    }
}

fn cell_record([east, north]: [u8; 2], number: u32) -> DatId {
    DatId(u32::from_be_bytes([east, north, 0, 0]) | number)
}
