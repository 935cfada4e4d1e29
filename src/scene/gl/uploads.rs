//! Copies of models and textures on the GPU. Each is freed with its original, so the stage's caches limit these too.

use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;
use three_d::{Context, ElementBuffer, Interpolation, Mipmap, Program, Texture2D, VertexBuffer, Wrapping};

use crate::assets::Image;
use crate::scene::model::{DrawBatch, Model};

/// Copies by the address of their originals, which the weak reference keeps from being reused.
struct GpuCopies<T, C>(FxHashMap<usize, (Weak<T>, C)>);

impl<T, C> GpuCopies<T, C> {
    fn get(&mut self, original: &Arc<T>, copy: impl FnOnce() -> C) -> &C {
        &self.0.entry(Arc::as_ptr(original).addr()).or_insert_with(|| (Arc::downgrade(original), copy())).1
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (original, _)| original.strong_count() > 0);
    }
}

struct Buffers {
    positions: VertexBuffer<[f32; 3]>,
    normals: VertexBuffer<[f32; 3]>,
    surfaces: VertexBuffer<[f32; 3]>,
    colours: VertexBuffer<[u8; 4]>,
    indices: ElementBuffer<u32>,
}

pub(super) struct Uploads {
    context: Context,
    models: GpuCopies<Model, Vec<Buffers>>,
    /// Wrapping is a property of the copy, so an image that is drawn both ways has two.
    wrapping_textures: GpuCopies<Image, Texture2D>,
    clamped_textures: GpuCopies<Image, Texture2D>,
}

impl Uploads {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            context: context.clone(),
            models: GpuCopies(FxHashMap::default()),
            wrapping_textures: GpuCopies(FxHashMap::default()),
            clamped_textures: GpuCopies(FxHashMap::default()),
        }
    }

    pub(super) fn sweep(&mut self) {
        self.models.sweep();
        self.wrapping_textures.sweep();
        self.clamped_textures.sweep();
    }

    /// Gives a program what it uses of one batch, and returns the batch's indices.
    pub(super) fn bind(&mut self, program: &Program, model: &Arc<Model>, batch: usize) -> &ElementBuffer<u32> {
        let context = &self.context;
        if let Some(image) = model.batches[batch].texture.as_ref().filter(|_| program.requires_uniform("image")) {
            let copy = if model.batches[batch].wraps {
                self.wrapping_textures.get(image, || texture(context, image, Wrapping::Repeat))
            } else {
                self.clamped_textures.get(image, || texture(context, image, Wrapping::ClampToEdge))
            };
            program.use_texture("image", copy);
        }
        let all = self.models.get(model, || model.batches.iter().map(|batch| buffers(context, batch)).collect());
        let Buffers { positions, normals, surfaces, colours, indices } = &all[batch];
        for (name, buffer) in [("position", positions), ("normal", normals), ("surface", surfaces)] {
            if program.requires_attribute(name) {
                program.use_vertex_attribute(name, buffer);
            }
        }
        if program.requires_attribute("colour") {
            program.use_vertex_attribute("colour", colours);
        }
        indices
    }
}

fn buffers(context: &Context, batch: &DrawBatch) -> Buffers {
    Buffers {
        positions: VertexBuffer::new_with_data(context, &batch.positions),
        normals: VertexBuffer::new_with_data(context, &batch.normals),
        surfaces: VertexBuffer::new_with_data(context, &batch.surfaces),
        colours: VertexBuffer::new_with_data(context, &batch.colours),
        indices: ElementBuffer::new_with_data(context, &batch.indices),
    }
}

fn texture(context: &Context, image: &Image, wrap: Wrapping) -> Texture2D {
    let filter = Interpolation::Linear;
    let mipmap = Some(Mipmap::default());
    let texture =
        Texture2D::new_empty::<[u8; 4]>(context, image.width, image.height, filter, filter, mipmap, wrap, wrap);
    texture.fill::<[u8; 4]>(image.rgba.as_chunks().0);
    texture
}
