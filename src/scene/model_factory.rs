//! Turns the game's records into models. It reads files, so the window calls it only on other threads.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

use super::model::{Material, Model, ModelBuilder};
use crate::assets::{Assets, Image, Mesh, Paint, PlainModel, Setup, Surface};
use crate::types::{Appearance, DatId, TextureSwap};

/// Shares one value among all who ask for a key. It holds weak references, so a value goes with its last user.
struct WeakCache<K, V>(Mutex<FxHashMap<K, Weak<V>>>);

impl<K: Eq + Hash, V> WeakCache<K, V> {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<K, Weak<V>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get(&self, key: K, make: impl FnOnce() -> Option<Arc<V>>) -> Option<Arc<V>> {
        if let Some(known) = self.lock().get(&key).and_then(Weak::upgrade) {
            return Some(known);
        }
        let made = make()?;
        let mut map = self.lock();
        if map.len() == map.capacity() {
            map.retain(|_, value| value.strong_count() > 0);
        }
        map.insert(key, Arc::downgrade(&made));
        Some(made)
    }
}

/// Which polygons of a mesh are drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Faces {
    All,
    /// In rooms and the shells of buildings, a polygon with no texture is a doorway.
    Textured,
}

/// What a texture's alpha means.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Alpha {
    Plain,
    ClipMap,
    Inverse,
}

impl Alpha {
    fn of(surface: &Surface) -> Self {
        if surface.is_clip_map() {
            Self::ClipMap
        } else if surface.is_inverse_alpha() {
            Self::Inverse
        } else {
            Self::Plain
        }
    }
}

pub(super) struct ModelFactory {
    pub(super) assets: Arc<Assets>,
    /// By SurfaceTexture, and the palette changes that apply.
    textures: WeakCache<(DatId, Appearance, Alpha), Image>,
    /// By GfxObj, and the changes that apply to it.
    parts: WeakCache<(DatId, Appearance, Faces), Model>,
}

impl ModelFactory {
    pub(super) fn new(assets: Arc<Assets>) -> Self {
        Self { assets, textures: WeakCache(Mutex::default()), parts: WeakCache(Mutex::default()) }
    }

    /// A model for each part, after an ObjDesc. A change that names a missing record is passed over.
    pub(super) fn part_models(&self, setup: &Setup, appearance: &Appearance, faces: Faces) -> Vec<Arc<Model>> {
        let part = |(index, original): (usize, DatId)| {
            let swaps = appearance.parts.iter().rev().filter(|swap| usize::from(swap.part) == index);
            let mut candidates = swaps.map(|swap| swap.model).chain([original]);
            let textures = appearance.textures.iter().filter(|swap| usize::from(swap.part) == index);
            let textures = textures.map(|swap| TextureSwap { part: 0, ..*swap }).collect();
            let changes = Appearance { textures, ..palette_changes(appearance) };
            candidates.find_map(|id| self.part(id, &changes, faces)).unwrap_or_else(|| ModelBuilder::default().finish())
        };
        setup.parts.iter().map(|part| part.model).enumerate().map(part).collect()
    }

    fn part(&self, id: DatId, changes: &Appearance, faces: Faces) -> Option<Arc<Model>> {
        self.parts.get((id, changes.clone(), faces), || {
            let object = self.assets.gfx_obj(id)?;
            let mut builder = build(&object.mesh, &self.materials(&object.surfaces, changes, faces));
            builder.billboard = self.assets.billboard(id);
            Some(builder.finish())
        })
    }

    /// The walls, floor and ceiling of a room.
    pub(super) fn room(&self, mesh: &Mesh, surfaces: &[DatId]) -> Arc<Model> {
        build(mesh, &self.materials(surfaces, &Appearance::default(), Faces::Textured)).finish()
    }

    /// A material for each surface, or `None` for one that is not drawn.
    fn materials(&self, surfaces: &[DatId], changes: &Appearance, faces: Faces) -> Vec<Option<Material>> {
        let surfaces: Vec<_> = surfaces.iter().map(|&id| self.assets.surface(id)).collect();
        // The client fixes a part's palette before it swaps textures, so a new texture's own palette does not count.
        let own_palette = surfaces.iter().flatten().find_map(|surface| match surface.paint {
            Paint::Texture { texture, palette } => {
                self.assets.texture_palette(texture).map(|own| palette.unwrap_or(own))
            }
            Paint::Colour(_) => None,
        });
        let recolouring = own_palette.is_some() && own_palette == changes.base_palette;
        let material = |surface: &Option<Surface>| {
            let Some(surface) = surface else { return Some(Material::MISSING) };
            let surface = &self.swap(*surface, changes);
            let Paint::Texture { texture, palette } = surface.paint else {
                return (faces == Faces::All).then(|| Material::of(surface, None));
            };
            let colours = if recolouring {
                palette_changes(changes)
            } else {
                Appearance { base_palette: palette, ..Appearance::default() }
            };
            Some(Material::of(surface, self.texture(texture, &colours, Alpha::of(surface))))
        };
        surfaces.iter().map(material).collect()
    }

    fn swap(&self, surface: Surface, changes: &Appearance) -> Surface {
        let Paint::Texture { texture, palette } = surface.paint else { return surface };
        let mut swaps = changes.textures.iter().rev().filter(|swap| swap.old == texture);
        let found = swaps.find(|swap| self.texture(swap.new, &Appearance::default(), Alpha::of(&surface)).is_some());
        Surface { paint: Paint::Texture { texture: found.map_or(texture, |swap| swap.new), palette }, ..surface }
    }

    pub(super) fn texture(&self, id: DatId, colours: &Appearance, alpha: Alpha) -> Option<Arc<Image>> {
        self.textures.get((id, colours.clone(), alpha), || {
            let clip_map = alpha == Alpha::ClipMap;
            let mut image = self.assets.texture(id, self.assets.swapped_palette(colours).as_ref(), clip_map)?;
            match alpha {
                Alpha::Plain => {}
                Alpha::ClipMap => fill_holes(&mut image),
                Alpha::Inverse => image.rgba.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = !pixel[3]),
            }
            (!image.rgba.is_empty()).then(|| Arc::new(image))
        })
    }
}

fn palette_changes(appearance: &Appearance) -> Appearance {
    Appearance { base_palette: appearance.base_palette, palettes: appearance.palettes.clone(), ..Appearance::default() }
}

/// Gives clear pixels the mean colour of the rest, or filtering would leave a dark fringe around each hole.
fn fill_holes(image: &mut Image) {
    let pixels = image.rgba.as_chunks_mut::<4>().0;
    let solid = || pixels.iter().filter(|pixel| pixel[3] > 0);
    let count = solid().count().max(1);
    let [red, green, blue] =
        [0, 1, 2].map(|at| (solid().map(|pixel| usize::from(pixel[at])).sum::<usize>() / count) as u8);
    for pixel in pixels.iter_mut().filter(|pixel| pixel[3] == 0) {
        *pixel = [red, green, blue, 0];
    }
}

/// A part of a stand-in.
pub(super) fn plain_model(part: &PlainModel) -> Arc<Model> {
    let materials: Vec<_> = part.surfaces.iter().map(|surface| Some(Material::of(surface, None))).collect();
    build(&part.mesh, &materials).finish()
}

/// The polygons of a surface with no material are left out.
fn build(mesh: &Mesh, materials: &[Option<Material>]) -> ModelBuilder {
    let mut builder = ModelBuilder::default();
    for triangle in mesh.triangles() {
        if let Some(material) = materials.get(usize::from(triangle.surface)).unwrap_or(&Some(Material::MISSING)) {
            builder.triangle(&Material { wraps: triangle.wraps, ..material.clone() }, triangle.corners);
        }
    }
    builder
}
