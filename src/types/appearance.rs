//! The changes that the server makes to a Setup's looks (the wire's ObjDesc).

use super::DatId;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Appearance {
    pub(crate) base_palette: Option<DatId>,
    pub(crate) palettes: Vec<PaletteSwap>,
    pub(crate) textures: Vec<TextureSwap>,
    pub(crate) parts: Vec<PartSwap>,
}

/// Offset and length are in units of 8 colours; length 0 means 256 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PaletteSwap {
    pub(crate) palette: DatId,
    pub(crate) offset: u8,
    pub(crate) length: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureSwap {
    pub(crate) part: u8,
    pub(crate) old: DatId,
    pub(crate) new: DatId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PartSwap {
    pub(crate) part: u8,
    pub(crate) model: DatId,
}
