//! Small constructed captures, framed by hand so that they owe nothing to the program's own encoder.

use std::path::PathBuf;

use tempfile::TempDir;

pub(crate) const DOOR: u32 = 0x7A9B_4015;

pub(crate) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn text(text: &str) -> Vec<u8> {
    let mut bytes = [&(text.len() as u16).to_le_bytes(), text.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

pub(crate) fn use_door() -> Vec<u8> {
    words(&[0xF7B1, 1, 0x36, DOOR])
}

pub(crate) fn talk(line: &str) -> Vec<u8> {
    [words(&[0xF7B1, 1, 0x15]), text(line)].concat()
}

pub(crate) fn server_message(line: &str) -> Vec<u8> {
    [words(&[0xF7E0]), text(line), words(&[0])].concat()
}

/// One message a frame, a second apart. Actions come from the client, and all else from the server.
pub(crate) fn pcap(messages: &[Vec<u8>]) -> Vec<u8> {
    let mut file = words(&[0xA1B2_C3D4, 0x4_0002, 0, 0, 0xFFFF, 101]);
    let mut sequences = [1, 1];
    for (second, message) in (0..).zip(messages) {
        let to_server = message.starts_with(&[0xB1, 0xF7]);
        sequences[usize::from(to_server)] += 1;
        let (size, queue) = (16 + message.len() as u32, if to_server { 3 } else { 9 });
        let header = [sequences[usize::from(to_server)], 6, 0, 0, size, second, 0, size << 16 | 1, queue << 16];
        let mut ends = [([198, 51, 100, 7], 9000_u16), ([203, 0, 113, 9], 50_000)];
        ends.rotate_left(to_server.into());
        let udp = [ends[0].1, ends[1].1, 28 + size as u16, 0].map(u16::to_be_bytes).concat();
        let ip = [0x45, 0, 0, 0, 0, 0, 0, 0, 64, 17, 0, 0];
        let frame = [&ip[..], &ends[0].0, &ends[1].0, &udp, &words(&header), message].concat();
        file.extend(words(&[1_700_000_000 + second, 250_000, frame.len() as u32, frame.len() as u32]));
        file.extend(frame);
    }
    file
}

/// A temporary folder of files.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new(files: &[(&str, Vec<u8>)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program, run in the folder with arguments that hold no spaces.
    pub(crate) fn run(&self, arguments: &str) -> assert_cmd::Command {
        let mut command = crate::support::acreplay();
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }
}
