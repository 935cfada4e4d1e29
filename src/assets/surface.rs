//! Surfaces: the material of a polygon.

use crate::types::DatId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface {
    pub(crate) flags: u32,
    pub(crate) paint: Paint,
    /// 0 is opaque.
    pub(crate) translucency: f32,
    pub(crate) luminosity: f32,
    pub(crate) diffuse: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Paint {
    /// sRGB red, green, blue and alpha.
    Colour([u8; 4]),
    /// A SurfaceTexture, and a palette to use in place of its own.
    Texture { texture: DatId, palette: Option<DatId> },
}

impl Surface {
    /// An opaque, lit sRGB colour.
    pub(crate) const fn plain([red, green, blue]: [u8; 3]) -> Self {
        Self {
            flags: 1,
            paint: Paint::Colour([red, green, blue, 255]),
            translucency: 0.0,
            luminosity: 0.0,
            diffuse: 1.0,
        }
    }

    /// Whether the texture has holes.
    pub(crate) fn is_clip_map(&self) -> bool {
        self.flags & 4 != 0
    }

    /// Whether the texture's alpha blends it with what is behind.
    pub(crate) fn is_blended(&self) -> bool {
        self.flags & 0x310 != 0
    }

    /// Whether the texture's alpha says how clear it is, and not how solid.
    pub(crate) fn is_inverse_alpha(&self) -> bool {
        self.flags & 0x300 == 0x200
    }

    pub(crate) fn is_additive(&self) -> bool {
        self.flags & 0x1_0000 != 0
    }
}
