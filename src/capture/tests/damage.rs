//! Damage before the first frame.

use super::*;

fn noise(length: usize) -> Vec<u8> {
    Vec::from_iter((0..length as u32 / 4).flat_map(|index| crc32fast::hash(&index.to_le_bytes()).to_le_bytes()))
}

fn after_damage(file: Vec<u8>) -> String {
    let lines = read(file);
    lines.split_once("passed over. | ").unwrap_or_else(|| panic!("{lines}")).1.to_owned()
}

#[test]
fn a_pcap_is_read_past_a_bad_first_record() {
    let header = pcap_of(1, &[]);
    let seconds = (1u64 << 60) / 1_000_000_000;
    let record = |size: u32, body: &[u8]| [&words(&[seconds as u32, 0, size, size])[..], body].concat();
    let bad_records = [
        record(2 << 20, &vec![0; 2 << 20]),
        record(2_000_000, &noise(2_000_000)),
        record(u32::MAX, &[]),
        record(500_000, &ethernet("lost")),
        vec![0; 1000],
        noise(1000),
    ];
    for (index, bad) in bad_records.iter().enumerate() {
        assert_eq!(after_damage([&header[..], bad, &pcap("a")[24..], &pcap("b")[24..]].concat()), "a | b", "{index}");
        assert_eq!(after_damage([&header[..], bad, &pcap("a")[24..]].concat()), "a", "{index}");
    }
}

#[test]
fn a_pcapng_is_read_past_damage_to_any_block_before_its_frames() {
    const FIRST_INTERFACE: usize = 28;
    const FIRST_PACKET: usize = 76;
    let whole = read(pcapng());
    for length_at in [4, FIRST_INTERFACE + 4] {
        for length in [0, 24, 2 << 20, u32::MAX] {
            let mut file = pcapng();
            file[length_at..][..4].copy_from_slice(&length.to_le_bytes());
            assert_eq!(after_damage(file), whole, "{length} at {length_at}");
        }
    }
    for at in [FIRST_INTERFACE, FIRST_PACKET] {
        let file = [&pcapng()[..at], &noise(2 << 20), &pcapng()[at..]].concat();
        assert_eq!(after_damage(file), whole, "noise at {at}");
    }
    let mut file = pcapng();
    file[FIRST_INTERFACE..FIRST_PACKET].fill(0);
    assert!(after_damage(file).starts_with("ab | "));
}
