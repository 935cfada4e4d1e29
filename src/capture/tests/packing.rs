//! Compressed files and archives, and those that are not read.

use std::io::{self, Read};

use super::*;
use crate::capture::compression::Compression;

pub(super) fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

pub(super) fn lz4(bytes: &[u8]) -> Vec<u8> {
    let small_blocks = lz4_flex::frame::FrameInfo::new().block_size(lz4_flex::frame::BlockSize::Max64KB);
    let mut encoder = lz4_flex::frame::FrameEncoder::with_frame_info(small_blocks, Vec::new());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One stored block, as no crate compresses to Deflate64.
pub(super) fn deflate64(bytes: &[u8]) -> Vec<u8> {
    let length = bytes.len() as u16;
    [&[1][..], &length.to_le_bytes(), &(!length).to_le_bytes(), bytes].concat()
}

pub(super) fn tar(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut builder = ::tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = ::tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

/// A zip of one member that is already packed, with the number of its method.
pub(super) fn zip_by(method: u8, plain: &[u8], packed: &[u8]) -> Vec<u8> {
    let sizes = words(&[crc32fast::hash(plain), packed.len() as u32, plain.len() as u32]);
    let common = [&[20, 0, 0, 0, method, 0, 0, 0, 0x21, 0][..], &sizes, &[1, 0, 0, 0]].concat();
    let member = [b"PK\x03\x04", &common[..], b"a", packed].concat();
    let directory = [b"PK\x01\x02\x14\0", &common[..], &[0; 14], b"a"].concat();
    let place = words(&[directory.len() as u32, member.len() as u32]);
    [&member[..], &directory, b"PK\x05\x06\0\0\0\0\x01\0\x01\0", &place, &[0, 0]].concat()
}

/// A 7z of one member that is already packed and under 128 bytes, with the id of its method.
fn seven_zip_by(method: &[u8], plain: &[u8], packed: &[u8]) -> Vec<u8> {
    let header = [
        &[1, 4, 6, 0, 1, 9, packed.len() as u8, 0][..],
        &[7, 11, 1, 0, 1, method.len() as u8],
        method,
        &[12, plain.len() as u8, 0, 8, 10, 1],
        &crc32fast::hash(plain).to_le_bytes(),
        &[0, 0, 5, 1, 17, 5, 0, b'a', 0, 0, 0, 0, 0],
    ]
    .concat();
    let place = words(&[packed.len() as u32, 0, header.len() as u32, 0, crc32fast::hash(&header)]);
    [b"7z\xBC\xAF\x27\x1C\0\x04", &crc32fast::hash(&place).to_le_bytes()[..], &place, packed, &header].concat()
}

type Pack = fn(&[u8]) -> Vec<u8>;

const COMPRESSIONS: [(Compression, Pack); 5] = [
    (Compression::Gzip, gzip),
    (Compression::Zstd, zstd),
    (Compression::Lz4, lz4),
    (Compression::Bzip2, bzip2),
    (Compression::Xz, xz),
];

#[test]
fn packings_nest_in_any_order() {
    let archives: [Pack; 3] =
        [|it| tar(&[("a", it.into())]), |it| zip(&[("a", it.into())]), |it| solid_7z(&[("a", it.into())])];
    let all = Vec::from_iter(COMPRESSIONS.iter().map(|it| it.1).chain(archives));
    for (inner_index, inner) in all.iter().enumerate() {
        for (outer_index, outer) in all.iter().enumerate() {
            assert_eq!(read(outer(&inner(&pcap("a")))), "a", "{inner_index} in {outer_index}");
        }
    }
}

#[test]
fn compressed_files_joined_end_to_end_read_as_one() {
    let file = pcap("abc");
    let (first, second) = file.split_at(30);
    for (name, pack) in COMPRESSIONS {
        assert_eq!(read([pack(first), pack(second)].concat()), "abc", "{name:?}");
    }
    let skippable = words(&[0x184D_2A50, 4, 7]);
    assert_eq!(read([&skippable[..], &zstd(first), &skippable, &zstd(second), &skippable].concat()), "abc");
    assert_eq!(read([&lz4(first)[..], &skippable, &lz4(second)].concat()), "abc");
}

#[test]
fn a_cut_compressed_file_gives_what_came_before_the_cut() {
    let file = pcap_of(1, &Vec::from_iter((0..3000).map(|number| ethernet(&number.to_string()))));
    for (name, pack) in COMPRESSIONS {
        let packed = pack(&file);
        let lines = read(packed[..packed.len() - 10].to_vec());
        assert!(lines.starts_with("0 | 1 | ") && lines.ends_with("cut short: the rest is missing."), "{name:?}");
    }
}

#[test]
fn a_wrong_zstd_checksum_is_damage() {
    let mut packed = zstd(&pcap("a"));
    *packed.last_mut().unwrap() ^= 1;
    assert_eq!(read(packed), "a | Reading stopped: the compressed data is damaged (its checksum is wrong).");
}

#[test]
fn every_compression_is_held_to_the_limits() {
    let zeros = [words(&[1, 0, 1 << 13, 1 << 13]), vec![0; 1 << 13]].concat();
    for (name, pack) in COMPRESSIONS {
        let bomb = xz(&[pack(&pcap("a")), pack(&zeros).repeat(540)].concat());
        let lines = read(bomb);
        assert!(lines.ends_with("unpacks past the limit of 500 times its size"), "{name:?}: {lines}");
    }
    let terabyte_window = b"\x28\xB5\x2F\xFD\0\xF0\x01\0\0";
    assert!(read(terabyte_window.to_vec()).contains("needs memory past the limit of 256 MB"));

    let large = gzip(&tar(&[("zeros", vec![0; 3 << 20])]));
    assert!(read(zip(&[("a", large.clone()), ("b", large)])).contains("x/b cannot be read: it unpacks past the limit"));
}

#[test]
fn members_are_read_whatever_their_method() {
    let plain = pcap("a");
    for (method, packed) in [(9, deflate64(&plain)), (12, bzip2(&plain)), (93, zstd(&plain)), (95, xz(&plain))] {
        assert_eq!(read(zip_by(method, &plain, &packed)), "a", "method {method}");
    }
    for (method, packed) in [([4, 1, 9], deflate64(&plain)), ([4, 2, 2], bzip2(&plain))] {
        assert_eq!(read(seven_zip_by(&method, &plain, &packed)), "a", "method {method:?}");
    }
    assert!(read(seven_zip_by(&[4, 1, 9], &plain, &deflate64(&pcap("b")))).contains("its CRC differs"));
    assert!(read(zip_by(6, &plain, &plain)).ends_with("not supported; unpack it first"));
}

#[test]
fn a_cut_tar_gives_the_members_before_the_cut_and_says_so() {
    let second = pcap_of(1, &[ethernet("b"), ethernet("c")]);
    let cut = tar(&[("a", pcap("a")), ("b", second.clone())])[..3 * 512 + second.len() - 1].to_vec();
    let folder = folder(&[("cut.tar", cut)]);

    let [Ok(a), Ok(b), Err(error)] = &discover(&[folder.path()])[..] else { panic!("two members and an error") };

    assert_eq!(contents(a).unwrap(), ["a"]);
    assert_eq!(contents(b).unwrap(), ["b", "The compressed file is cut short: the rest is missing."]);
    assert!(error.to_string().contains("cut.tar: its end is missing"), "{error}");
}

#[test]
fn whatever_may_hold_captures_is_named_with_a_remedy() {
    let junk = || b"nothing that is known".to_vec();
    let seven = solid_7z(&[("a", pcap("a"))]);
    let cases = [
        ("a", b"Rar!\x1A\x07\x01\0".to_vec(), "a RAR archive; unpack it first"),
        ("b.cap", b"GMBU\0\x02".to_vec(), "Network Monitor capture; convert it with `editcap"),
        ("c.gz", gzip(b"snoop\0\0\0"), "snoop capture; convert it"),
        ("d.ETL", junk(), "pktmon etl2pcap"),
        ("e.7z.001", seven[..50].to_vec(), "split archive; join the parts"),
        ("e.7z.002", seven[50..].to_vec(), "split archive; join the parts"),
        ("f.z01", b"PK\x07\x08PK\x03\x04".to_vec(), "split archive; join the parts"),
        ("f.zip", junk(), "last part of a split archive"),
        ("g.tar.gz.ab", junk(), "split archive; join the parts"),
        ("h.pcap.zst", junk(), "damaged or misnamed"),
        ("i.pcap7", junk(), "try pcapfix"),
        ("j.pcapng.xz", xz(&junk()), "try pcapfix"),
        ("k.pcap.gpg", junk(), "decrypt it"),
        ("l.tgz", Vec::new(), "is empty"),
    ];
    let others = [("m.txt.gz", gzip(&junk())), ("n.pcap.baseline.ron", junk()), ("o.log.1", junk()), ("p", Vec::new())];
    let files = Vec::from_iter(cases.iter().map(|case| (case.0, case.1.clone())).chain(others));

    for folder in [folder(&files), folder(&[("all.tar", tar(&files))]), folder(&[("all.zip", zip(&files))])] {
        let errors = Vec::from_iter(discover(&[folder.path()]).into_iter().map(Result::unwrap_err));

        assert_eq!(errors.len(), cases.len(), "{errors:#?}");
        for (error, (name, _, remedy)) in errors.iter().zip(&cases) {
            assert!(error.file().ends_with(name) && error.to_string().contains(remedy), "{name}: {error}");
            assert!(error.can_be_passed_over(), "{error}");
        }
    }
}

#[test]
fn the_one_capture_of_an_archive_does_not_hide_what_lies_beside_it() {
    let beside = |other: &[u8]| only_capture(&Source::memory("x", zip(&[("a", pcap("a")), ("b", other.to_vec())])));

    let (capture, passed_over) = beside(b"Rar!\x1A\x07\0").unwrap();
    assert_eq!((capture.name(), passed_over[0].file()), ("x/a", "x/b"));

    let error = beside(b"PK\x03\x04 and no more").unwrap_err().to_string();
    assert!(error.starts_with("x/b cannot be read") && error.ends_with("name it: x/a"), "{error}");
}

#[test]
fn no_decoder_takes_a_read_error_for_damage() {
    struct BadDisk;
    impl Read for BadDisk {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::from_raw_os_error(5))
        }
    }
    for (compression, pack) in COMPRESSIONS.into_iter().chain([(Compression::Deflate64, deflate64 as Pack)]) {
        let packed = pack(&pcapng());
        for length in [0, 5, packed.len() / 2, packed.len() - 1] {
            let mut decoded = compression.decode(Cursor::new(packed[..length].to_vec()).chain(BadDisk)).unwrap();
            let error = io::copy(&mut decoded, &mut io::sink()).unwrap_err();
            assert!(!is_damage(&error) && error.to_string().contains("os error 5"), "{compression:?}: {error}");
        }
    }
}
