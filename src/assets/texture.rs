//! Textures: pixels as the files hold them, and their decoding to RGBA.

use std::io::Cursor;

use super::Damage;
use crate::types::{DatId, PaletteSwap};

/// Pixels. The game's largest textures have half this side.
const LONGEST_SIDE: u32 = 4096;
/// In a clip map, the palette indices below this are holes.
const HOLES: usize = 8;

/// sRGB pixels of four bytes, red first, in rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) rgba: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Palette {
    /// Red, green, blue and alpha.
    pub(crate) colours: Vec<[u8; 4]>,
}

impl Palette {
    /// Takes a range of colours from the same indices of another palette.
    pub(super) fn swap(&mut self, swap: PaletteSwap, source: &Self) {
        let length = if swap.length == 0 { 256 } else { usize::from(swap.length) };
        let pairs = self.colours.iter_mut().zip(&source.colours);
        for (colour, new) in pairs.skip(8 * usize::from(swap.offset)).take(8 * length) {
            *colour = *new;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum PixelFormat {
    R8G8B8,
    A8R8G8B8,
    R5G6B5,
    A4R4G4B4,
    A8,
    P8,
    Index16,
    LandscapeRgb,
    LandscapeAlpha,
    Jpeg,
    Dxt1,
    Dxt3,
    Dxt5,
}

impl PixelFormat {
    pub(super) fn from_code(code: u32) -> Option<Self> {
        Some(match (code, &code.to_le_bytes()) {
            (20, _) => Self::R8G8B8,
            (21, _) => Self::A8R8G8B8,
            (23, _) => Self::R5G6B5,
            (26, _) => Self::A4R4G4B4,
            (28, _) => Self::A8,
            (41, _) => Self::P8,
            (101, _) => Self::Index16,
            (243, _) => Self::LandscapeRgb,
            (244, _) => Self::LandscapeAlpha,
            (500, _) => Self::Jpeg,
            (_, b"DXT1") => Self::Dxt1,
            (_, b"DXT3") => Self::Dxt3,
            (_, b"DXT5") => Self::Dxt5,
            _ => return None,
        })
    }

    pub(crate) fn is_indexed(self) -> bool {
        matches!(self, Self::P8 | Self::Index16)
    }

    /// The side of its unit in pixels, and that unit's bytes.
    fn unit(self) -> (u32, usize) {
        match self {
            Self::Jpeg => (1, 0),
            Self::A8 | Self::P8 | Self::LandscapeAlpha => (1, 1),
            Self::R5G6B5 | Self::A4R4G4B4 | Self::Index16 => (1, 2),
            Self::R8G8B8 | Self::LandscapeRgb => (1, 3),
            Self::A8R8G8B8 => (1, 4),
            Self::Dxt1 => (4, 8),
            Self::Dxt3 | Self::Dxt5 => (4, 16),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RenderSurface {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) format: PixelFormat,
    /// Its own palette, if the format is indexed.
    pub(crate) palette: Option<DatId>,
    data: Vec<u8>,
}

impl RenderSurface {
    /// Checks that the data covers the size. A JPEG states its own.
    pub(super) fn new(
        width: u32,
        height: u32,
        format: PixelFormat,
        data: Vec<u8>,
        palette: Option<DatId>,
    ) -> Result<Self, Damage> {
        let (side, bytes) = format.unit();
        let is_usable = [width, height].iter().all(|length| (1..=LONGEST_SIDE).contains(length))
            && (width.div_ceil(side) * height.div_ceil(side)) as usize * bytes <= data.len();
        if is_usable || format == PixelFormat::Jpeg {
            Ok(Self { width, height, format, palette, data })
        } else {
            Err(Damage::ImageSize { width, height, length: data.len() })
        }
    }

    /// Masks come out as opaque grey, and an index beyond the palette as black.
    pub(crate) fn decode(&self, palette: &Palette, clip_map: bool) -> Result<Image, Damage> {
        let indexed = |index: usize| {
            let [red, green, blue, alpha] = palette.colours.get(index).copied().unwrap_or([0, 0, 0, 255]);
            [red, green, blue, if clip_map && index < HOLES { 0 } else { alpha }]
        };
        let rgba = match self.format {
            PixelFormat::R8G8B8 => self.pixels(|[blue, green, red]| [red, green, blue, 255]),
            PixelFormat::A8R8G8B8 => self.pixels(|[blue, green, red, alpha]| [red, green, blue, alpha]),
            PixelFormat::LandscapeRgb => self.pixels(|[red, green, blue]| [red, green, blue, 255]),
            PixelFormat::A8 | PixelFormat::LandscapeAlpha => self.pixels(|[grey]| [grey, grey, grey, 255]),
            PixelFormat::R5G6B5 => {
                self.pixels(|word| [channel(word, 11, 5), channel(word, 5, 6), channel(word, 0, 5), 255])
            }
            PixelFormat::A4R4G4B4 => self.pixels(|word| [8, 4, 0, 12].map(|shift| channel(word, shift, 4))),
            PixelFormat::P8 => self.pixels(|[index]| indexed(index.into())),
            PixelFormat::Index16 => self.pixels(|word| indexed(u16::from_le_bytes(word).into())),
            PixelFormat::Dxt1 => self.blocks(bcdec_rs::bc1),
            PixelFormat::Dxt3 => self.blocks(bcdec_rs::bc2),
            PixelFormat::Dxt5 => self.blocks(bcdec_rs::bc3),
            PixelFormat::Jpeg => return jpeg(&self.data),
        };
        Ok(Image { width: self.width, height: self.height, rgba })
    }

    fn pixels<const N: usize>(&self, colour: impl Fn([u8; N]) -> [u8; 4]) -> Vec<u8> {
        let pixels = self.data.as_chunks().0.iter().take((self.width * self.height) as usize);
        pixels.map(|&pixel| colour(pixel)).collect::<Vec<_>>().into_flattened()
    }

    /// Decodes whole blocks of 4 by 4 pixels, and then crops what overhangs.
    fn blocks(&self, decode: fn(&[u8], &mut [u8], usize)) -> Vec<u8> {
        let [across, down] = [self.width, self.height].map(|length| length.div_ceil(4) as usize);
        let pitch = across * 16;
        let mut whole = vec![0; pitch * down * 4];
        for (index, block) in self.data.chunks_exact(self.format.unit().1).take(across * down).enumerate() {
            decode(block, &mut whole[index / across * 4 * pitch + index % across * 16..], pitch);
        }
        let rows = whole.chunks(pitch).take(self.height as usize);
        rows.map(|row| &row[..self.width as usize * 4]).collect::<Vec<_>>().concat()
    }
}

/// Widens some bits of a 16-bit pixel to a byte, by repeating the high ones.
fn channel(word: [u8; 2], shift: u32, bits: u32) -> u8 {
    let high = ((u16::from_le_bytes(word) >> shift) as u8) << (8 - bits);
    high | high >> bits
}

fn jpeg(data: &[u8]) -> Result<Image, Damage> {
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    let mut reader = image::ImageReader::with_format(Cursor::new(data), image::ImageFormat::Jpeg);
    reader.limits(limits);
    let image = reader.decode().map_err(|error| Damage::Jpeg(error.to_string()))?.into_rgba8();
    Ok(Image { width: image.width(), height: image.height(), rgba: image.into_raw() })
}
