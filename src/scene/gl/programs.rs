//! Shader programs, compiled when first needed. Each variant leaves out unused code, which slows a software renderer.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use three_d::{Context, Program};

use super::{GlError, Quality, SHADOW_SIDE};
use crate::scene::model::Blending;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Copy,
    Backdrop { grid: bool },
    Line,
    Model { blending: Blending, textured: bool, lit: bool, cut_away: bool, ghost: bool, outline: bool },
}

pub(super) struct Programs {
    context: Context,
    /// Of the programs that are handed out.
    pub(super) quality: Quality,
    compiled: FxHashMap<(Shader, Quality), Program>,
}

impl Programs {
    pub(super) fn new(context: &Context) -> Self {
        Self { context: context.clone(), quality: Quality::Fine, compiled: FxHashMap::default() }
    }

    pub(super) fn get(&mut self, shader: Shader) -> Result<&Program, GlError> {
        let slot = match self.compiled.entry((shader, self.quality)) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(slot) => slot,
        };
        let (vertex, fragment) = shader.sources();
        let (taps, blur) = if self.quality == Quality::Fine { (8, 2.8 / SHADOW_SIDE as f32) } else { (1, 0.0) };
        let mut source = format!("#define SHADOW_TAPS {taps}\n#define SHADOW_BLUR {blur:.6}\n");
        source
            .extend(shader.switches().iter().filter(|switch| switch.1).map(|switch| format!("#define {}\n", switch.0)));
        source.extend([include_str!("shaders/common.glsl"), fragment]);
        Ok(slot.insert(Program::from_source(&self.context, vertex, &source).map_err(GlError::new)?))
    }
}

impl Shader {
    fn sources(self) -> (&'static str, &'static str) {
        const SCREEN: &str = include_str!("shaders/screen.vert");
        match self {
            Self::Copy => (SCREEN, include_str!("shaders/copy.frag")),
            Self::Backdrop { .. } => (SCREEN, include_str!("shaders/backdrop.frag")),
            Self::Line => (include_str!("shaders/line.vert"), include_str!("shaders/line.frag")),
            Self::Model { .. } => (include_str!("shaders/model.vert"), include_str!("shaders/model.frag")),
        }
    }

    fn switches(self) -> Vec<(&'static str, bool)> {
        match self {
            Self::Copy | Self::Line => Vec::new(),
            Self::Backdrop { grid } => vec![("GRID", grid)],
            Self::Model { blending, textured, lit, cut_away, ghost, outline } => vec![
                ("TEXTURED", textured),
                ("CUTOUT", blending == Blending::Cutout),
                ("BLENDED", matches!(blending, Blending::Blended | Blending::Additive)),
                ("UNLIT", !lit),
                ("CUT_AWAY", cut_away),
                ("GHOST", ghost),
                ("OUTLINE", outline),
            ],
        }
    }
}
