//! Constructed DAT files for tests: a record of every kind, and a container to put them in.

use std::io::Write;

pub(crate) type Records = Vec<(u32, Vec<u8>)>;

pub(crate) trait Field {
    fn put(&self, out: &mut Vec<u8>);
}

macro_rules! little_endian {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }
        }
    )*};
}
little_endian!(u8, u16, u32, i32, f32);

impl<T: Field, const N: usize> Field for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(out));
    }
}

impl Field for Vec<u8> {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend(self);
    }
}

/// Fields in a row. A bare integer takes four bytes.
macro_rules! bytes {
    ($($field:expr),* $(,)?) => {{
        let mut out = Vec::new();
        $(Field::put(&$field, &mut out);)*
        out
    }};
}

fn record(id: u32, body: Vec<u8>) -> (u32, Vec<u8>) {
    (id, bytes![id, body])
}

fn frame(x: f32) -> [f32; 7] {
    [x, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]
}

fn tag(name: &[u8; 4]) -> u32 {
    u32::from_be_bytes(*name)
}

/// A square of `side` metres facing up, whose vertex keys start at 10. Its UVs count metres.
fn square_vertices(side: f32) -> Vec<u8> {
    let vertex =
        |key: u16, x: f32, y: f32| bytes![key, 1u16, [x * side, y * side, 0.0, 0.0, 0.0, 1.0, x * side, y * side]];
    bytes![1, 4, vertex(10, 0.0, 0.0), vertex(11, 1.0, 0.0), vertex(12, 1.0, 1.0), vertex(13, 0.0, 1.0)]
}

/// Textured in front with surface 0, and plain behind with surface 1.
fn square_polygon(wrap_bits: u8) -> Vec<u8> {
    bytes![7u16, 4u8, 8 | wrap_bits, 2, [0u16, 1, 10, 11, 12, 13], [0u8; 4]]
}

/// The square's polygon in a leaf that is `depth` nodes down, on the positive side of each.
fn physics_tree(depth: usize) -> Vec<u8> {
    let bounds = [0.0f32, 0.0, 0.0, 20.0];
    let node = bytes![tag(b"BPnN"), [0.0f32, 0.0, 1.0, 100.0]];
    let rest_of_node = bytes![tag(b"LEAF"), [0; 7], bounds];
    bytes![node.repeat(depth), tag(b"LEAF"), [0; 2], bounds, 1, 7u16, rest_of_node.repeat(depth)]
}

fn drawing_tree() -> Vec<u8> {
    bytes![tag(b"PORT"), [0; 4], tag(b"LEAF"), 0, tag(b"BPOL"), [0; 8], 1, 7u16, [0; 4], 1, 1, [7u16; 3]]
}

/// `wrap_bits` are the low two bits of its polygon's stippling byte.
pub(crate) fn gfx_obj(id: u32, side: f32, wrap_bits: u8, degrade_table: u32) -> (u32, Vec<u8>) {
    let physics = bytes![1u8, square_polygon(0), physics_tree(1)];
    let drawing = bytes![1u8, square_polygon(wrap_bits), drawing_tree()];
    record(
        id,
        bytes![11, 2u8, 0x0800_0001, 0x0800_0002, square_vertices(side), physics, [0; 3], drawing, degrade_table],
    )
}

fn environment() -> Vec<u8> {
    let aligned = |mut body: Vec<u8>| {
        body.resize(body.len().next_multiple_of(4), 0xCD);
        body
    };
    let drawn = aligned(bytes![1, 3, [1, 1, 1], square_vertices(5.0), square_polygon(0), 7u16]);
    aligned(bytes![drawn, tag(b"LEAF"), 0, square_polygon(0), physics_tree(1), 1, drawing_tree()])
}

/// Its sky has one object.
pub(crate) fn region(sky_object_bytes: usize) -> (u32, Vec<u8>) {
    let text = bytes![4u16, *b"Land", 0u16];
    let heights: [f32; 256] = std::array::from_fn(|index| index as f32 * 2.0);
    let calendar = bytes![[0; 5], text, 1, [0; 2], text, 1, text, 1, 0, text];
    let sky = bytes![[0; 4], 1, 0, text, 1, vec![0u8; sky_object_bytes], 1, [0; 11], 1, [0; 6]];
    let sounds = bytes![1, 0, 1, [0; 5]];
    let scenery = bytes![1, 0, 1, 0];
    let terrain = bytes![1, text, 0xFF10_2030u32, 0, [0, 256], [0; 3], 1, [32, 0x0500_0001, 2], [0; 8]];
    record(0x1300_0000, bytes![1, 1, text, [0; 8], heights, calendar, 0x213, sky, sounds, scenery, terrain, [0; 6]])
}

/// A door, Setup 0x02000001, whose one part slides a metre a frame for 4 frames at `rate` a second.
pub(crate) fn portal(rate: f32) -> Records {
    let clip = |low: i32, rate: f32| bytes![[1u8, 0, 0, 0], 0x0300_0001, low, -1, rate];
    let cycles = bytes![2, 0x003D_000B, clip(3, 0.0), 0x003D_000C, clip(0, 0.0)];
    let modifiers = bytes![1, 0x0D, [0u8, 0, 2, 0], [0.0f32, 0.0, -1.5]];
    let links = bytes![2, 0x003D_000C, 1, 0x4000_000B, clip(0, rate), 0x003D_000B, 1, 0x4000_000C, clip(0, -rate)];
    let ethereal = bytes![6, 1, 1, 6, -1, 0];
    let replace = bytes![5, 0, 0u8, 2u16, 0u8];
    let frames = bytes![frame(0.0), 0, frame(1.0), 2, ethereal, frame(2.0), 1, replace, frame(3.0), 0];
    let parts = bytes![1, 0x0100_0001, -1, [1.0f32, 1.0, 2.0]];
    let stills = bytes![1, [1, 0], frame(0.5), 0, 1, 0x65, frame(9.0), 0];
    let shapes = bytes![1, [0.0f32, 0.0, 0.0, 0.5, 2.0], 0, [2.0f32, 0.5, 0.0, 0.0], [0; 8], 1, [0; 12]];
    vec![
        gfx_obj(0x0100_0001, 1.0, 0, 0x1100_0001),
        gfx_obj(0x0100_0002, 2.0, 0, 0x1100_0999),
        record(0x0200_0001, bytes![3, parts, stills, shapes, [0, 0, 0x0900_0001, 0, 0]]),
        record(0x0300_0001, bytes![3, 1, 4, [frame(0.1); 4], frames]),
        record(0x0400_0001, bytes![16, [0xFFFF_0000u32; 16]]),
        record(0x0400_0002, bytes![16, [0xFF00_00FFu32; 16]]),
        surface_texture(0x0500_0001, &[0x0600_0002, 0x0600_0001]),
        render_surface(0x0600_0001, [2, 1], 41, &[7, 8]),
        (0x0800_0001, bytes![4, 0x0500_0001, 0, [0.0f32, 0.0, 1.0]]),
        (0x0800_0002, bytes![1, 0xFF10_2030u32, [0.5f32, 0.0, 1.0]]),
        record(0x0900_0001, bytes![0x8000_003Du32, 1, 0x8000_003Du32, 0x4000_000C, cycles, modifiers, links]),
        record(0x0A00_0001, bytes![0]),
        record(0x0D00_0001, environment()),
        degrade_table(1),
        region(36),
        (0xFFFF_0001, bytes![5, -5, 1]),
    ]
}

/// The table of GfxObj 0x01000001, which has one level: GfxObj 0x01000002.
pub(crate) fn degrade_table(mode: u32) -> (u32, Vec<u8>) {
    record(0x1100_0001, bytes![1, 0x0100_0002, mode, [0.0f32, 5.0, 10.0]])
}

pub(crate) fn surface_texture(id: u32, render_surfaces: &[u32]) -> (u32, Vec<u8>) {
    let ids: Vec<u8> = render_surfaces.iter().flat_map(|id| id.to_le_bytes()).collect();
    record(id, bytes![0, 2u8, render_surfaces.len() as u32, ids])
}

/// An indexed one has the palette 0x04000001.
pub(crate) fn render_surface(id: u32, size: [u32; 2], format: u32, data: &[u8]) -> (u32, Vec<u8>) {
    let palette = if matches!(format, 41 | 101) { bytes![0x0400_0001] } else { Vec::new() };
    record(id, bytes![0, size, format, data.len() as u32, data.to_vec(), palette])
}

/// Landblock 0x0102, with a building of one room.
pub(crate) fn cell() -> Records {
    let objects = bytes![1, 0x0200_0001, frame(4.0)];
    let building = bytes![0x0100_0001, frame(8.0), 0, 1, [0u16, 0x100, 0, 1, 0x100, 0]];
    let room = bytes![[1u8, 1], [1u16, 1, 1, 3], frame(8.0), [0u16, 7, 0xFFFF, 0, 0x100]];
    vec![
        record(0x0102_0100, bytes![11, 0x0102_0100, room, objects, 0x7010_2001]),
        record(0x0102_FFFE, bytes![1, objects, [1u16, 1], building, [1u16, 8], 0x0102_0100, 0x7010_2001]),
        record(0x0102_FFFF, bytes![1, [0x15u16; 81], [47u8; 81], 0u8]),
    ]
}

/// A GfxObj.
pub(crate) const WALL: u32 = 0x0100_0010;

/// The records of [`portal`] and [`cell`], with a wall whose physics tree is `depth` deep. It faces south, and
/// stands on the ground, at z 94, from (30, 40) to (40, 40).
pub(crate) fn walled_world(depth: usize) -> [Records; 2] {
    let mut portal = portal(4.0);
    portal
        .push(record(WALL, bytes![1, 0u8, square_vertices(10.0), 1u8, square_polygon(0), physics_tree(depth), [0; 3]]));
    portal.sort();
    let upright = [30.0, 40.0, 94.0, 0.5f32.sqrt(), 0.5f32.sqrt(), 0.0, 0.0];
    let building = bytes![0x0100_0001, frame(8.0), 0, 1, [0u16, 0x100, 0, 0]];
    let mut cell = cell();
    cell[1] = record(0x0102_FFFE, bytes![1, 1, WALL, upright, [1u16, 0], building]);
    [portal, cell]
}

/// A file of 256-byte blocks. The root is a node of one entry over two leaves, and Palettes are compressed.
pub(crate) fn container(data_set: u32, records: &Records) -> Vec<u8> {
    let mut file = vec![0; 0x400];
    let mut entries = Vec::new();
    for (id, plain) in records {
        let compressed = id >> 24 == 4;
        let mut zlib = flate2::write::ZlibEncoder::new(bytes![plain.len() as u32], flate2::Compression::fast());
        let stored =
            if compressed { zlib.write_all(plain).and_then(|()| zlib.finish()).unwrap() } else { plain.clone() };
        entries.push(bytes![u32::from(compressed), *id, chain(&mut file, &stored), stored.len() as u32, 0, 1]);
    }
    let mut node = |children: [u32; 2], entries: &[Vec<u8>]| {
        let mut node = bytes![children, [0xCDCD_CDCDu32; 60], entries.len() as u32, entries.concat()];
        node.resize(1716, 0);
        chain(&mut file, &node)
    };
    let middle = entries.len() / 2;
    let leaves = [node([0; 2], &entries[..middle]), node([0xCDCD_CDCD; 2], &entries[middle + 1..])];
    let root = node(leaves, &entries[middle..=middle]);
    let header = bytes![0x5442, 256, file.len() as u32, data_set, [0; 4], root];
    file[0x140..][..header.len()].copy_from_slice(&header);
    file
}

/// Makes the first block of a record in a [`container`] lead back to itself.
pub(crate) fn make_record_loop(file: &mut [u8], id: u32) {
    // A block starts with the offset of the next, and a record's first block goes on with its id.
    let block = (0..file.len()).step_by(256).find(|&at| file[at + 4..at + 8] == id.to_le_bytes()).unwrap();
    file[block..block + 4].copy_from_slice(&(block as u32).to_le_bytes());
}

/// Writes the blocks last first, so that a reader must follow the links.
fn chain(file: &mut Vec<u8>, data: &[u8]) -> u32 {
    data.chunks(252).rev().fold(0, |next: u32, block| {
        let offset = file.len();
        file.extend(bytes![next, block.to_vec()]);
        file.resize(offset + 256, 0);
        offset as u32
    })
}
