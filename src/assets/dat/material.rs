//! The records that colour a polygon: Surface, SurfaceTexture, RenderSurface and Palette.

use super::reader::FieldReader;
use super::{Damage, Parsed};
use crate::assets::{Paint, Palette, PixelFormat, RenderSurface, Surface};
use crate::types::DatId;

pub(super) fn surface(r: &mut FieldReader<'_>) -> Parsed<Surface> {
    let flags = r.u32()?;
    let paint = match flags & 6 {
        0 => Paint::Colour(r.colour()?),
        _ => Paint::Texture { texture: r.id()?, palette: r.optional_id()? },
    };
    Ok(Surface { flags, paint, translucency: r.f32()?, luminosity: r.f32()?, diffuse: r.f32()? })
}

/// Its RenderSurfaces, the finest first.
pub(super) fn surface_texture(r: &mut FieldReader<'_>) -> Parsed<Vec<DatId>> {
    r.skip(5)?;
    r.list(FieldReader::id)
}

pub(super) fn render_surface(r: &mut FieldReader<'_>) -> Parsed<RenderSurface> {
    let [_category, width, height, code, length] = r.array(FieldReader::u32)?;
    let format = PixelFormat::from_code(code).ok_or(Damage::Unknown { what: "pixel format", value: code })?;
    let data = r.take(length as usize)?.to_vec();
    let palette = if format.is_indexed() { r.optional_id()? } else { None };
    RenderSurface::new(width, height, format, data, palette)
}

pub(super) fn palette(r: &mut FieldReader<'_>) -> Parsed<Palette> {
    Ok(Palette { colours: r.list(FieldReader::colour)? })
}
