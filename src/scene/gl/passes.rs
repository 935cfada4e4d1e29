//! The passes that make up a frame. All the copies of a model in one pass are drawn by one call for each batch.

use std::sync::Arc;

use glam::camera::rh::{proj::opengl, view};
use glam::{Mat4, UVec2, Vec2, Vec3, vec3};
use rustc_hash::FxHashSet;
use three_d::context::{self as glow, HasContext};
use three_d::{
    Blend, BlendMultiplierType, Context, Cull, DepthTest, DepthTexture2D, InstanceBuffer, Program, RenderStates,
    Texture2D, VertexBuffer, Viewport, WriteMask,
};

use super::programs::{Programs, Shader};
use super::uploads::Uploads;
use super::{GlError, Quality, SHADOW_SIDE};
use crate::scene::camera::half_view;
use crate::scene::colours::Atmosphere;
use crate::scene::model::Blending;
use crate::scene::picture::{Backdrop, DrawRole, PlacedModel, Scene};

/// Towards the sun, which is high in the south-south-west.
const SUN: Vec3 = vec3(-0.28, -0.53, 0.8);

/// Three copies make an outline: each is moved by points on the screen, and by metres away from the eye.
const OUTLINE: [Vec3; 3] = [vec3(0.5, 1.9, 0.25), vec3(-1.9, -0.5, 0.25), vec3(1.4, -1.4, 0.25)];

const SOLID: [Blending; 2] = [Blending::Opaque, Blending::Cutout];

/// The programs and buffers that are kept from frame to frame.
pub(super) struct Passes {
    context: Context,
    programs: Programs,
    uploads: Uploads,
    screen: VertexBuffer<[f32; 2]>,
    strip: VertexBuffer<[f32; 2]>,
}

/// One copy of a model.
#[derive(Clone, Copy)]
struct Instance<'a> {
    placed: &'a PlacedModel,
    ethereal: bool,
    selected: bool,
}

/// How a pass draws.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PassKind {
    Shadow,
    Solid,
    /// The depth of see-through models, so that only their nearest faces show.
    GhostDepth,
    /// A flat copy, a little behind and to one side.
    Outline,
    Ghost,
    Blended,
}

/// Draws the passes of one frame.
pub(super) struct FramePainter<'a> {
    passes: &'a mut Passes,
    scene: &'a Scene,
    size: UVec2,
    pixels_per_point: f32,
    view_projection: Mat4,
    to_shadow: Mat4,
    /// The side of a texel of the shadow map, in metres.
    shadow_texel: f32,
    shadow_map: Option<&'a DepthTexture2D>,
    /// In an order that keeps the copies of a model together.
    instances: Vec<Instance<'a>>,
    /// The programs that have this pass's uniforms.
    prepared: FxHashSet<Shader>,
}

impl Passes {
    pub(super) fn new(context: &Context) -> Self {
        let strip = [[0.0, -1.0], [1.0, -1.0], [1.0, 1.0], [0.0, -1.0], [1.0, 1.0], [0.0, 1.0]];
        Self {
            context: context.clone(),
            programs: Programs::new(context),
            uploads: Uploads::new(context),
            screen: VertexBuffer::new_with_data(context, &[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]]),
            strip: VertexBuffer::new_with_data(context, &strip),
        }
    }

    pub(super) fn frame<'a>(
        &'a mut self,
        scene: &'a Scene,
        size: [u32; 2],
        pixels_per_point: f32,
        quality: Quality,
    ) -> FramePainter<'a> {
        self.programs.quality = quality;
        self.uploads.sweep();
        let parts = scene.entities.iter().flat_map(|drawn| {
            drawn.parts.iter().map(|placed| Instance { placed, ethereal: drawn.ethereal, selected: drawn.selected })
        });
        let props = scene.props.iter().map(|placed| Instance { placed, ethereal: false, selected: false });
        let mut instances: Vec<_> = parts.chain(props).collect();
        instances.sort_by_key(|instance| (instance.placed.role, instance.placed.model.serial));
        let (to_shadow, shadow_texel) = shadow_view(scene);
        let size = UVec2::from(size);
        let view_projection = scene.camera.view_projection(size.as_vec2());
        let shadow_map = None;
        let prepared = FxHashSet::default();
        FramePainter {
            passes: self,
            scene,
            size,
            pixels_per_point,
            view_projection,
            to_shadow,
            shadow_texel,
            shadow_map,
            instances,
            prepared,
        }
    }

    /// Copies a finished picture, and leaves depth testing, culling and blending off and texture unit 0 active.
    pub(super) fn copy(&mut self, picture: &Texture2D, viewport: Viewport) -> Result<(), GlError> {
        let program = self.programs.get(Shader::Copy)?;
        program.use_texture("picture", picture);
        program.use_vertex_attribute("corner", &self.screen);
        program.draw_arrays(states(WriteMask::COLOR, DepthTest::Always, Blend::Disabled), viewport, 3);
        Ok(())
    }

    /// Moves what is drawn away from the eye, or towards it, to settle which of two things in one plane shows.
    fn set_depth_offset(&self, offset: f32) {
        // SAFETY: sets plain state of the current context.
        unsafe {
            self.context.polygon_offset(offset, offset * 2.0);
            if offset == 0.0 {
                self.context.disable(glow::POLYGON_OFFSET_FILL)
            } else {
                self.context.enable(glow::POLYGON_OFFSET_FILL)
            }
        }
    }
}

/// The sun's view of the target's surroundings, and the size of a texel in it.
fn shadow_view(scene: &Scene) -> (Mat4, f32) {
    // Stepped in size and moved by whole texels, so that the edges of shadows keep still as the camera moves.
    let reach = 1.5f32.powf((scene.camera.distance * 1.3).clamp(5.0, 120.0).log(1.5).ceil());
    let texel = 2.0 * reach / SHADOW_SIDE as f32;
    let turn = view::look_to_mat4(Vec3::ZERO, -SUN.normalize(), Vec3::Z);
    let target = turn.as_dmat4().transform_vector3(scene.camera.target);
    let slip = Mat4::from_translation((target % f64::from(texel)).as_vec3());
    (opengl::orthographic(-reach, reach, -reach, reach, -4.0 * reach, 4.0 * reach) * slip * turn, texel)
}

fn states(write_mask: WriteMask, depth_test: DepthTest, blend: Blend) -> RenderStates {
    RenderStates { write_mask, depth_test, blend, cull: Cull::None }
}

fn set_vector(program: &Program, name: &str, value: Vec3) {
    program.use_uniform_if_required(name, three_d::Vec3::from(value.to_array()));
}

/// Must be called just before a draw, as another program or a new texture may have taken the map's texture unit.
fn set_shadow_map(program: &Program, map: Option<&DepthTexture2D>) {
    if let Some(map) = map.filter(|_| program.requires_uniform("shadow_map")) {
        program.use_depth_texture("shadow_map", map);
    }
}

fn set_matrix(program: &Program, name: &str, value: Mat4) {
    program.use_uniform_if_required(name, three_d::Mat4::from(value.to_cols_array_2d()));
}

impl Instance<'_> {
    fn is_ghost(&self) -> bool {
        self.placed.role == DrawRole::Part && (self.ethereal || self.placed.opacity < 1.0)
    }

    fn attributes(&self) -> [[f32; 4]; 4] {
        let mut rows = Mat4::from(self.placed.transform).transpose().to_cols_array_2d();
        rows[3] = [self.placed.opacity, self.ethereal.into(), self.selected.into(), 0.0];
        rows
    }
}

impl PassKind {
    fn states(self, blending: Blending) -> RenderStates {
        let (write_mask, blend) = match (self, blending) {
            (Self::Shadow | Self::GhostDepth, _) => (WriteMask::DEPTH, Blend::Disabled),
            (Self::Solid, _) => (WriteMask::COLOR_AND_DEPTH, Blend::Disabled),
            (_, Blending::Additive) => (WriteMask::COLOR, additive()),
            _ => (WriteMask::COLOR, Blend::TRANSPARENCY),
        };
        let cull = if self == Self::Shadow { Cull::None } else { Cull::Back };
        RenderStates { cull, ..states(write_mask, DepthTest::LessOrEqual, blend) }
    }
}

fn additive() -> Blend {
    let mut blend = Blend::TRANSPARENCY;
    if let Blend::Enabled { destination_rgb_multiplier, .. } = &mut blend {
        *destination_rgb_multiplier = BlendMultiplierType::One;
    }
    blend
}

impl<'a> FramePainter<'a> {
    pub(super) fn shadows(&mut self) -> Result<(), GlError> {
        let casts =
            |placed: &PlacedModel| matches!(placed.role, DrawRole::Part | DrawRole::Outdoors) && placed.opacity > 0.3;
        let casters = self.select(&self.to_shadow, |instance| casts(instance.placed));
        self.draw(&casters, PassKind::Shadow, &SOLID)
    }

    pub(super) fn picture(&mut self, shadow_map: &'a DepthTexture2D) -> Result<(), GlError> {
        self.shadow_map = Some(shadow_map);
        self.prepared.clear();
        let view = self.view_projection;
        let solids = self.select(&view, |instance| !instance.is_ghost());
        self.draw(&solids, PassKind::Solid, &SOLID)?;
        self.backdrop()?;
        self.draw(&solids, PassKind::Blended, &[Blending::Layer])?;

        let ghosts = self.select(&view, Instance::is_ghost);
        self.draw(&ghosts, PassKind::GhostDepth, &SOLID)?;
        self.draw(&self.select(&view, |instance| instance.ethereal), PassKind::Outline, &SOLID)?;
        self.draw(&ghosts, PassKind::Ghost, &SOLID)?;

        let blendings = [Blending::Blended, Blending::Additive];
        let mut blended =
            self.select(&view, |i| i.placed.model.batches.iter().any(|b| blendings.contains(&b.blending)));
        let distance = |instance: &Instance| instance.placed.bounds.centre().distance(self.scene.camera.eye());
        blended.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
        self.draw(&blended, PassKind::Blended, &blendings)?;
        self.lines()
    }

    fn select(&self, view: &Mat4, wanted: impl Fn(&Instance<'a>) -> bool) -> Vec<Instance<'a>> {
        self.instances.iter().copied().filter(|i| wanted(i) && i.placed.bounds.may_show_in(view)).collect()
    }

    fn viewport(&self) -> Viewport {
        match self.shadow_map {
            Some(_) => Viewport::new_at_origo(self.size.x, self.size.y),
            None => Viewport::new_at_origo(SHADOW_SIDE, SHADOW_SIDE),
        }
    }

    fn draw(&mut self, instances: &[Instance], mode: PassKind, blendings: &[Blending]) -> Result<(), GlError> {
        let viewport = self.viewport();
        let nudges: &[_] = if mode == PassKind::Outline { &OUTLINE } else { &[Vec3::ZERO] };
        let runs = instances.chunk_by(|a, b| Arc::ptr_eq(&a.placed.model, &b.placed.model));
        for (copies, nudge) in runs.flat_map(|copies| nudges.iter().map(move |nudge| (copies, nudge))) {
            let PlacedModel { model, role, .. } = copies[0].placed;
            let mut buffers = None;
            for (index, batch) in model.batches.iter().enumerate().filter(|(_, b)| blendings.contains(&b.blending)) {
                let buffers = buffers.get_or_insert_with(|| instance_buffers(&self.passes.context, copies));
                let lit = !matches!(mode, PassKind::Shadow | PassKind::GhostDepth | PassKind::Outline);
                let shader = Shader::Model {
                    blending: batch.blending,
                    textured: batch.texture.is_some() && (lit || batch.blending == Blending::Cutout),
                    lit: lit && *role != DrawRole::Mark,
                    cut_away: lit && self.scene.cut.is_some() && matches!(role, DrawRole::Outdoors | DrawRole::Indoors),
                    ghost: mode == PassKind::Ghost,
                    outline: mode == PassKind::Outline,
                };
                self.prepare(shader)?;
                self.passes.set_depth_offset(match (mode, role) {
                    (PassKind::Shadow, _) | (PassKind::Solid, DrawRole::Land) => 2.0,
                    (_, DrawRole::Land) => 1.0,
                    (_, DrawRole::Mark) => -1.0,
                    _ => 0.0,
                });
                let program = self.passes.programs.get(shader)?;
                set_vector(program, "nudge", nudge * (2.0 * self.pixels_per_point / self.size.as_vec2()).extend(1.0));
                let indices = self.passes.uploads.bind(program, model, index);
                set_shadow_map(program, self.shadow_map);
                for (name, buffer) in ["row_x", "row_y", "row_z", "look"].into_iter().zip(&*buffers) {
                    if program.requires_attribute(name) {
                        program.use_instance_attribute(name, buffer);
                    }
                }
                program.draw_elements_instanced(mode.states(batch.blending), viewport, indices, copies.len() as u32);
                self.passes.set_depth_offset(0.0);
            }
        }
        Ok(())
    }

    /// Gives a program the uniforms that hold for the whole pass.
    fn prepare(&mut self, shader: Shader) -> Result<(), GlError> {
        let program = self.passes.programs.get(shader)?;

        if !self.prepared.insert(shader) {
            return Ok(());
        }
        let Scene { camera, cut, floor, .. } = self.scene;
        let atmosphere = Atmosphere::of(self.scene);
        let view = if self.shadow_map.is_some() { self.view_projection } else { self.to_shadow };
        set_matrix(program, "view_projection", view);
        set_matrix(program, "to_shadow", self.to_shadow);
        set_vector(program, "eye", camera.eye());
        set_vector(program, "sun", SUN.normalize());
        set_vector(program, "horizon", atmosphere.horizon);
        set_vector(program, "cut", cut.map_or(Vec3::ZERO, |cut| vec3(*floor, cut.ceiling, cut.reach)));
        program.use_uniform_if_required("fog", three_d::Vec2::from(atmosphere.fog));
        program.use_uniform_if_required("size", three_d::Vec2::from(self.size.as_vec2().to_array()));
        program.use_uniform_if_required("shadow_texel", self.shadow_texel * 3.0);
        program.use_uniform_if_required("pixels_per_point", self.pixels_per_point);
        Ok(())
    }

    fn backdrop(&mut self) -> Result<(), GlError> {
        let shader = Shader::Backdrop { grid: self.scene.backdrop == Backdrop::Grid };
        self.prepare(shader)?;
        let viewport = self.viewport();
        let camera = &self.scene.camera;
        let atmosphere = Atmosphere::of(self.scene);
        let program = self.passes.programs.get(shader)?;
        let [right, up, forward] = camera.axes();
        let Vec2 { x: across, y: high } = half_view(self.size.as_vec2());
        let grid = (camera.target % 8.0).as_vec3().with_z(self.scene.floor);
        for (name, value) in [
            ("right", right * across),
            ("up", up * high),
            ("forward", forward),
            ("grid", grid),
            ("zenith", atmosphere.zenith),
            ("ground", atmosphere.ground),
        ] {
            set_vector(program, name, value);
        }
        program.use_uniform_if_required("rule", three_d::Vec4::from(atmosphere.rule.to_array()));
        set_shadow_map(program, self.shadow_map);
        program.use_uniform_if_required("reach", 5.0 + camera.distance);
        program.use_vertex_attribute("corner", &self.passes.screen);
        program.draw_arrays(states(WriteMask::COLOR, DepthTest::LessOrEqual, Blend::Disabled), viewport, 3);
        Ok(())
    }

    /// Overlays show faintly through whatever hides them.
    fn lines(&mut self) -> Result<(), GlError> {
        let lines = &self.scene.lines;
        let viewport = self.viewport();
        if lines.is_empty() {
            return Ok(());
        }
        self.prepare(Shader::Line)?;
        let Passes { context, programs, strip, .. } = &mut *self.passes;
        let (starts, ends): (Vec<_>, Vec<_>) =
            lines.iter().map(|line| (line.from.to_array(), line.to.to_array())).unzip();
        let colours: Vec<_> = lines.iter().map(|line| line.colour.map(|channel| f32::from(channel) / 255.0)).collect();
        let [starts, ends] = [starts, ends].map(|points| InstanceBuffer::new_with_data(context, &points));
        let colours = InstanceBuffer::new_with_data(context, &colours);
        let program = programs.get(Shader::Line)?;
        for (depth_test, opacity) in [(DepthTest::Greater, 0.5f32), (DepthTest::LessOrEqual, 1.0)] {
            program.use_uniform("opacity", opacity);
            program.use_vertex_attribute("corner", strip);
            program.use_instance_attribute("start", &starts);
            program.use_instance_attribute("end", &ends);
            program.use_instance_attribute("colour", &colours);
            program.draw_arrays_instanced(
                states(WriteMask::COLOR, depth_test, Blend::TRANSPARENCY),
                viewport,
                6,
                lines.len() as u32,
            );
        }
        Ok(())
    }
}

fn instance_buffers(context: &Context, copies: &[Instance]) -> [InstanceBuffer<[f32; 4]>; 4] {
    let attributes: Vec<_> = copies.iter().map(Instance::attributes).collect();
    [0, 1, 2, 3]
        .map(|row| InstanceBuffer::new_with_data(context, &attributes.iter().map(|a| a[row]).collect::<Vec<_>>()))
}
