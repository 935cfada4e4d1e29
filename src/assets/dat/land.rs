//! The records of the world: Region, LandBlock, LandBlockInfo and EnvCell.

use super::reader::FieldReader;
use super::{Damage, Parsed};
use crate::assets::{
    Building, CellPortal, EnvCell, LandBlock, LandBlockInfo, Region, StaticObject, Terrain, TerrainTexture, TerrainType,
};
use crate::types::{DatId, Guid};

const SKY_OBJECT_BYTES: usize = 36;
/// In files from before August 2012.
const OLD_SKY_OBJECT_BYTES: usize = 32;

/// No field is known to tell the two layouts apart, so the one that ends on the record's last byte is taken.
/// If neither does, the damage is reported as the newer layout sees it.
pub(super) fn region(r: &mut FieldReader<'_>) -> Parsed<Region> {
    let mut old_reader = r.clone();
    let newer = region_with(r, SKY_OBJECT_BYTES);
    if newer.is_ok() && r.left() == 0 {
        return newer;
    }
    let older = region_with(&mut old_reader, OLD_SKY_OBJECT_BYTES);
    if older.is_ok() && old_reader.left() == 0 {
        *r = old_reader;
        return older;
    }
    newer
}

fn region_with(r: &mut FieldReader<'_>, sky_object_bytes: usize) -> Parsed<Region> {
    r.skip(8)?;
    let name = r.text()?;
    r.skip(32)?;
    let heights = r.array(FieldReader::f32)?;
    skip_calendar(r)?;
    let parts = r.u32()?;
    r.when(parts & 0x10, |sky| skip_sky(sky, sky_object_bytes))?;
    r.when(parts & 1, |sounds| skip_keyed_lists(sounds, 20))?;
    r.when(parts & 2, |scenery| skip_keyed_lists(scenery, 4))?;
    let terrain_types = r.list(|r| {
        let kind = TerrainType { name: r.text()?, colour: r.colour()? };
        r.skip_list(4)?;
        Ok(kind)
    })?;
    match r.array(FieldReader::u32)? {
        [0, _size] => (0..3).try_for_each(|_masks| r.skip_list(8))?,
        [value, _] => return Err(Damage::Unknown { what: "terrain texture kind", value }),
    }
    let terrain_textures = r.list(|r| {
        let [kind, texture, tiling, ..]: [u32; 11] = r.array(FieldReader::u32)?;
        Ok((kind, TerrainTexture { texture: DatId(texture), tiling }))
    })?;
    r.when(parts & 0x200, |r| r.skip(24))?;
    Ok(Region { name, heights, terrain_types, terrain_textures })
}

/// Passes over a list whose entries are each a number and a list of items of one size.
fn skip_keyed_lists(r: &mut FieldReader<'_>, item_size: usize) -> Parsed<()> {
    r.each(|entry| {
        entry.skip(4)?;
        entry.skip_list(item_size)
    })
}

fn skip_calendar(r: &mut FieldReader<'_>) -> Parsed<()> {
    let named = |r: &mut FieldReader<'_>, numbers| r.skip(numbers).and_then(|()| r.text()).map(drop);
    named(r, 20)?;
    r.each(|time_of_day| named(time_of_day, 8))?;
    r.each(|weekday| named(weekday, 0))?;
    r.each(|season| named(season, 4))
}

fn skip_sky(r: &mut FieldReader<'_>, object_bytes: usize) -> Parsed<()> {
    r.skip(16)?;
    r.each(|day| {
        day.skip(4)?;
        day.text()?;
        day.skip_list(object_bytes)?;
        day.each(|hour| {
            hour.skip(44)?;
            hour.skip_list(24)
        })
    })
}

pub(super) fn land_block(r: &mut FieldReader<'_>) -> Parsed<LandBlock> {
    let block =
        LandBlock { has_info: r.u32()? != 0, terrain: r.array(FieldReader::u16)?.map(Terrain), heights: r.bytes()? };
    r.align()?;
    Ok(block)
}

pub(super) fn land_block_info(r: &mut FieldReader<'_>) -> Parsed<LandBlockInfo> {
    let cell_count = r.u32()?;
    let objects = r.list(static_object)?;
    let [building_count, flags] = r.array(FieldReader::u16)?;
    let buildings = r.repeat(building_count, building)?;
    let restrictions = r.when(u32::from(flags) & 1, |r| {
        let [count, _buckets] = r.array(FieldReader::u16)?;
        r.repeat(count, |r| Ok((r.id()?, Guid(r.u32()?))))
    })?;
    // Callers loop over this count, so a damaged one is cut to the cell numbers that can exist, which end at 0xFFFD.
    let cell_count = cell_count.min(0xFFFE - 0x100);
    Ok(LandBlockInfo { cell_count, objects, buildings, restrictions: restrictions.unwrap_or_default() })
}

fn static_object(r: &mut FieldReader<'_>) -> Parsed<StaticObject> {
    Ok(StaticObject { model: r.id()?, frame: r.frame()? })
}

fn building(r: &mut FieldReader<'_>) -> Parsed<Building> {
    let model = r.id()?;
    let frame = r.frame()?;
    let _leaves = r.u32()?;
    let entrances = r.list(|r| {
        let [_flags, cell, _portal, visible] = r.array(FieldReader::u16)?;
        r.skip(2 * usize::from(visible))?;
        r.align()?;
        Ok(cell)
    })?;
    Ok(Building { model, frame, entrances })
}

pub(super) fn env_cell(r: &mut FieldReader<'_>) -> Parsed<EnvCell> {
    let [flags, _id] = r.array(FieldReader::u32)?;
    let [surface_count, portal_count] = r.bytes()?;
    let visible_count = r.u16()?;
    let short_id = |r: &mut FieldReader<'_>, base: u32| r.u16().map(|low| DatId(base | u32::from(low)));
    Ok(EnvCell {
        flags,
        surfaces: r.repeat(surface_count, |r| short_id(r, 0x0800_0000))?,
        environment: short_id(r, 0x0D00_0000)?,
        structure: r.u16()?.into(),
        frame: r.frame()?,
        portals: r.repeat(portal_count, |r| {
            let [_flags, polygon, other_cell, _other_portal] = r.array(FieldReader::u16)?;
            Ok(CellPortal { polygon, other_cell: Some(other_cell).filter(|&cell| cell != 0xFFFF) })
        })?,
        visible: r.repeat(visible_count, FieldReader::u16)?,
        objects: r.when(flags & 2, |r| r.list(static_object))?.unwrap_or_default(),
        restriction: r.when(flags & 8, FieldReader::u32)?.map(Guid),
    })
}
