//! Triangles ready to draw, in as few batches as their materials allow.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::billboard;
use super::bounds::Bounds;
use super::camera::Ray;
use crate::assets::{Billboard, Corner, Image, Paint, Surface};

/// How a batch combines with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Blending {
    Opaque,
    /// Opaque, with holes where the texture is clear.
    Cutout,
    /// Blended over opaque triangles in the same plane, in the order of the model's batches.
    Layer,
    Blended,
    Additive,
}

#[derive(Clone)]
pub(super) struct Material {
    pub(super) texture: Option<Arc<Image>>,
    /// Whether the texture repeats. If not, it is clamped to its edge.
    pub(super) wraps: bool,
    pub(super) blending: Blending,
    /// Multiplies the texture. It goes into the vertices, so colours do not split a batch.
    pub(super) colour: [u8; 4],
    pub(super) luminosity: f32,
}

impl Material {
    /// Drawn in place of a surface or texture that the files lack.
    pub(super) const MISSING: Self = Self::plain([176, 170, 160, 255], Blending::Opaque);

    pub(super) const fn plain(colour: [u8; 4], blending: Blending) -> Self {
        Self { texture: None, wraps: true, blending, colour, luminosity: 0.0 }
    }

    pub(super) fn of(surface: &Surface, texture: Option<Arc<Image>>) -> Self {
        let [red, green, blue, _] = match surface.paint {
            Paint::Colour(colour) => colour,
            Paint::Texture { .. } if texture.is_some() => [255; 4],
            Paint::Texture { .. } => Self::MISSING.colour,
        };
        let alpha = 255 - (surface.translucency * 255.0) as u8;
        let blending = if surface.is_additive() {
            Blending::Additive
        } else if alpha < 255 || (surface.is_blended() && texture.is_some()) {
            Blending::Blended
        } else if surface.is_clip_map() {
            Blending::Cutout
        } else {
            Blending::Opaque
        };
        let luminosity = if surface.luminosity > 0.0 { surface.luminosity.min(1.0) } else { 0.0 };
        Self { texture, wraps: true, blending, colour: [red, green, blue, alpha], luminosity }
    }
}

pub(super) struct DrawBatch {
    pub(super) texture: Option<Arc<Image>>,
    pub(super) wraps: bool,
    pub(super) blending: Blending,
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) normals: Vec<[f32; 3]>,
    /// u, v and luminosity.
    pub(super) surfaces: Vec<[f32; 3]>,
    pub(super) colours: Vec<[u8; 4]>,
    pub(super) indices: Vec<u32>,
}

pub(super) struct Model {
    /// Counts up as models are made. Drawing in this order gives the same picture on every run.
    pub(super) serial: u64,
    pub(super) batches: Vec<DrawBatch>,
    pub(super) bounds: Bounds,
    pub(super) billboard: Option<Billboard>,
}

/// Models never change, so one is equal only to itself.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Model {
    /// The memory that it keeps alive, counting shared textures as its own.
    pub(super) fn bytes(&self) -> usize {
        let texture = |batch: &DrawBatch| batch.texture.as_ref().map_or(0, |image| image.rgba.len());
        self.batches.iter().map(|batch| batch.positions.len() * 40 + batch.indices.len() * 4 + texture(batch)).sum()
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.batches.iter().map(|batch| batch.positions.len()).sum()
    }

    /// Its transform as it is drawn for a viewer at `eye`, which differs only for a billboard.
    pub(super) fn seen_from(&self, eye: Vec3, transform: Affine3A) -> Affine3A {
        self.billboard.map_or(transform, |kind| billboard::turned(kind, transform, eye))
    }

    /// How far along the ray it first meets the model, placed by `transform`.
    pub(super) fn hit(&self, transform: &Affine3A, ray: Ray) -> Option<f32> {
        let inverse = transform.inverse();
        let ray =
            Ray { origin: inverse.transform_point3(ray.origin), direction: inverse.transform_vector3(ray.direction) };
        if !self.bounds.is_hit_by(ray) {
            return None;
        }
        let triangles = self.batches.iter().flat_map(|batch| {
            batch
                .indices
                .as_chunks()
                .0
                .iter()
                .map(|corners| corners.map(|index| batch.positions[index as usize].into()))
        });
        triangles.filter_map(|corners| hit_triangle(corners, ray)).min_by(f32::total_cmp)
    }
}

/// The Möller–Trumbore test, from either side.
fn hit_triangle([a, b, c]: [Vec3; 3], ray: Ray) -> Option<f32> {
    let first = b - a;
    let second = c - a;
    let from_corner = ray.origin - a;
    let p = ray.direction.cross(second);
    let q = from_corner.cross(first);
    let [u, v, distance] = [from_corner.dot(p), ray.direction.dot(q), second.dot(q)].map(|value| value / first.dot(p));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

/// What the triangles of one batch have in common.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    /// The texture's address, and whether it wraps.
    texture: Option<(usize, bool)>,
    blending: Blending,
}

/// Gathers triangles by material, and shares the vertices that they have in common.
#[derive(Default)]
pub(super) struct ModelBuilder {
    pub(super) billboard: Option<Billboard>,
    batches: Vec<DrawBatch>,
    batch_of: FxHashMap<BatchKey, usize>,
    index_of: FxHashMap<(usize, [u32; 9], [u8; 4]), u32>,
}

impl ModelBuilder {
    pub(super) fn triangle(&mut self, material: &Material, corners: [Corner; 3]) {
        self.faded_triangle(material, corners, [1.0; 3]);
    }

    /// A triangle with an opacity at each corner. One that is invisible or has no finite place is left out.
    pub(super) fn faded_triangle(&mut self, material: &Material, corners: [Corner; 3], opacity: [f32; 3]) {
        let [a, b, c] = corners.map(|corner| corner.position);
        let Some(facing) = (b - a).cross(c - a).try_normalize() else { return };
        if material.colour[3] == 0 || opacity == [0.0; 3] {
            return;
        }
        let slot = self.batch(material);
        let batch = &mut self.batches[slot];
        for (Corner { position, normal, uv }, opacity) in corners.into_iter().zip(opacity) {
            let normal = normal.try_normalize().unwrap_or(facing);
            let surface = if uv.is_finite() { uv } else { Vec2::ZERO }.extend(material.luminosity);
            let mut colour = material.colour;
            colour[3] = (f32::from(colour[3]) * opacity).round() as u8;
            let bits = glam::Mat3::from_cols(position, normal, surface).to_cols_array().map(f32::to_bits);
            let index = *self.index_of.entry((slot, bits, colour)).or_insert_with(|| {
                batch.positions.push(position.into());
                batch.normals.push(normal.into());
                batch.surfaces.push(surface.into());
                batch.colours.push(colour);
                batch.positions.len() as u32 - 1
            });
            batch.indices.push(index);
        }
    }

    /// Merges in a copy of another model, so that many still objects take few draw calls.
    pub(super) fn append(&mut self, model: &Model, transform: &Affine3A) {
        if !model.bounds.transformed(transform).is_usable() {
            return;
        }
        for source in &model.batches {
            let plain = Material::plain([0; 4], source.blending);
            let slot = self.batch(&Material { texture: source.texture.clone(), wraps: source.wraps, ..plain });
            let batch = &mut self.batches[slot];
            let first = batch.positions.len() as u32;
            batch.positions.extend(source.positions.iter().map(|&p| transform.transform_point3(p.into()).to_array()));
            batch.normals.extend(source.normals.iter().map(|&n| transform.transform_vector3(n.into()).to_array()));
            batch.surfaces.extend(&source.surfaces);
            batch.colours.extend(&source.colours);
            batch.indices.extend(source.indices.iter().map(|index| first + index));
        }
    }

    fn batch(&mut self, material: &Material) -> usize {
        let texture = material.texture.as_ref().map(|image| (Arc::as_ptr(image).addr(), material.wraps));
        *self.batch_of.entry(BatchKey { texture, blending: material.blending }).or_insert_with(|| {
            self.batches.push(DrawBatch {
                texture: material.texture.clone(),
                wraps: material.wraps,
                blending: material.blending,
                positions: Vec::new(),
                normals: Vec::new(),
                surfaces: Vec::new(),
                colours: Vec::new(),
                indices: Vec::new(),
            });
            self.batches.len() - 1
        })
    }

    pub(super) fn finish(self) -> Arc<Model> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let bounds = Bounds::around(self.batches.iter().flat_map(|batch| &batch.positions).map(|&p| p.into()));
        let serial = MADE.fetch_add(1, Ordering::Relaxed);
        Arc::new(Model { serial, batches: self.batches, bounds, billboard: self.billboard })
    }
}
