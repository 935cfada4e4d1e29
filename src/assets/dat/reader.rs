//! The fields that records are made of.

use glam::{Quat, Vec2, Vec3};

use super::{Damage, Parsed};
use crate::assets::Sphere;
use crate::types::{DatId, LocalTransform};

#[derive(Clone)]
pub(super) struct FieldReader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> FieldReader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub(super) fn left(&self) -> usize {
        self.bytes.len() - self.at
    }

    pub(super) fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..length).ok_or(Damage::EndsEarly { at: self.at })?;
        self.at += length;
        Ok(taken)
    }

    pub(super) fn skip(&mut self, length: usize) -> Parsed<()> {
        self.take(length).map(drop)
    }

    pub(super) fn align(&mut self) -> Parsed<()> {
        self.skip(self.at.next_multiple_of(4) - self.at)
    }

    pub(super) fn bytes<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.take(N)?);
        Ok(bytes)
    }

    pub(super) fn array<T: Copy + Default, const N: usize>(
        &mut self,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<[T; N]> {
        let mut items = [T::default(); N];
        for slot in &mut items {
            *slot = item(self)?;
        }
        Ok(items)
    }

    pub(super) fn u8(&mut self) -> Parsed<u8> {
        self.bytes().map(u8::from_le_bytes)
    }

    pub(super) fn u16(&mut self) -> Parsed<u16> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub(super) fn u32(&mut self) -> Parsed<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub(super) fn i32(&mut self) -> Parsed<i32> {
        self.bytes().map(i32::from_le_bytes)
    }

    pub(super) fn f32(&mut self) -> Parsed<f32> {
        self.bytes().map(f32::from_le_bytes)
    }

    pub(super) fn id(&mut self) -> Parsed<DatId> {
        self.u32().map(DatId)
    }

    /// An id, of which 0 means none.
    pub(super) fn optional_id(&mut self) -> Parsed<Option<DatId>> {
        Ok(Some(self.id()?).filter(|id| id.0 != 0))
    }

    /// An id in two or four bytes, less the base of its kind.
    pub(super) fn packed_id(&mut self, base: u32) -> Parsed<DatId> {
        let first = u32::from(self.u16()?);
        Ok(DatId(base + if first < 0x8000 { first } else { (first & 0x3FFF) << 16 | u32::from(self.u16()?) }))
    }

    /// A count in one, two or four bytes.
    pub(super) fn var(&mut self) -> Parsed<u32> {
        Ok(match u32::from(self.u8()?) {
            first @ ..0x80 => first,
            first @ ..0xC0 => (first & 0x7F) << 8 | u32::from(self.u8()?),
            first => (first & 0x3F) << 24 | u32::from(self.u8()?) << 16 | u32::from(self.u16()?),
        })
    }

    pub(super) fn vec2(&mut self) -> Parsed<Vec2> {
        self.array(Self::f32).map(Vec2::from_array)
    }

    pub(super) fn vec3(&mut self) -> Parsed<Vec3> {
        self.array(Self::f32).map(Vec3::from_array)
    }

    pub(super) fn frame(&mut self) -> Parsed<LocalTransform> {
        let origin = self.vec3()?;
        let [w, x, y, z] = self.array(Self::f32)?;
        Ok(LocalTransform { origin, rotation: Quat::from_xyzw(x, y, z, w) })
    }

    pub(super) fn sphere(&mut self) -> Parsed<Sphere> {
        Ok(Sphere { centre: self.vec3()?, radius: self.f32()? })
    }

    /// Red, green, blue and alpha.
    pub(super) fn colour(&mut self) -> Parsed<[u8; 4]> {
        self.bytes().map(|[blue, green, red, alpha]| [red, green, blue, alpha])
    }

    pub(super) fn text(&mut self) -> Parsed<String> {
        let length = match self.u16()? {
            0xFFFF => self.u32()? as usize,
            length => length.into(),
        };
        let text = encoding_rs::WINDOWS_1252.decode_without_bom_handling(self.take(length)?).0.into_owned();
        self.align()?;
        Ok(text)
    }

    /// Reads `count` items, each of at least one byte, so a count is never trusted beyond the bytes left.
    pub(super) fn repeat<T, C: FromIterator<T>>(
        &mut self,
        count: impl Into<u32>,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<C> {
        let count = count.into();
        if count as usize > self.left() {
            return Err(Damage::Count { count, at: self.at, left: self.left() });
        }
        (0..count).map(|_| item(self)).collect()
    }

    pub(super) fn list<T, C: FromIterator<T>>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<C> {
        let count = self.u32()?;
        self.repeat(count, item)
    }

    /// Passes over a list whose items `item` reads.
    pub(super) fn each(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.list(item)
    }

    /// Passes over a list of items of one size.
    pub(super) fn skip_list(&mut self, item_size: usize) -> Parsed<()> {
        self.each(|r| r.skip(item_size))
    }

    /// Reads a field that is there only if a flag is set.
    pub(super) fn when<T>(&mut self, flag: u32, field: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        (flag != 0).then(|| field(self)).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_have_long_forms() {
        let mut reader =
            FieldReader::new(&[0x7F, 0x81, 0x02, 0xC1, 0x02, 0x04, 0x03, 0xB4, 0x0B, 0x01, 0x80, 0x02, 0x41]);
        assert_eq!(reader.array(FieldReader::var), Ok([0x7F, 0x102, 0x0102_0304]));
        assert_eq!(reader.array(|r| r.packed_id(0x0100_0000)), Ok([DatId(0x0100_0BB4), DatId(0x0101_4102)]));
    }
}
