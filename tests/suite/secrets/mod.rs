//! Passwords and personal details stay out of every output.

mod cases;
mod planted;

use crate::stream::build::{Folder, text, words};
use crate::support::json_lines;

/// A schema whose Talk has these fields, and no marks.
fn schema_with_talk(fields: &str) -> Vec<u8> {
    format!(r#"(version: 1, messages: [(code: Action(0x0015), name: "Talk", fields: [{fields}])])"#).into()
}

/// Writes a schema into a folder of its own.
fn add_schema(folder: &Folder, name: &str, schema: &[u8]) {
    std::fs::create_dir(folder.path(name)).unwrap();
    std::fs::write(folder.path(name).join("mine.ron"), schema).unwrap();
}

/// With no appearance and no physics, and then a description with nothing optional.
fn create(guid: u32, name: &str) -> Vec<u8> {
    [words(&[0xF745, guid, 0x11, 0, 0, 0, 0, 0, 0, 0, 0]), text(name), words(&[1, 0, 0])].concat()
}

fn tell_from(sender: u32, name: &str, line: &str) -> Vec<u8> {
    [words(&[0xF7B0, 0x5000_0001, 1, 0x2BD]), text(line), text(name), words(&[sender, 0x5000_0001, 3, 0])].concat()
}

/// Whether `output` has `word` in any letter case, as narrow or wide text, plain or in hex.
fn gives_away(output: &[u8], word: &str) -> bool {
    let output = output.to_ascii_lowercase();
    let wide: Vec<_> = word.bytes().flat_map(|byte| [byte, 0]).collect();
    let hex = |bytes: &[u8]| hex::encode(bytes).into_bytes();
    let forms = [word.as_bytes().to_ascii_lowercase(), wide.to_ascii_lowercase(), hex(word.as_bytes()), hex(&wide)];
    forms.iter().any(|form| memchr::memmem::find(&output, form).is_some())
}

/// Every message's bytes, whole and unmasked, since a word can lie across two fragments.
fn message_bytes(folder: &Folder, capture: &str) -> Vec<u8> {
    let lines = json_lines(&mut folder.run(&format!("messages {capture} --json --bytes --show-secrets")));
    let hex: String = lines.iter().map(|line| line["bytes"].as_str().unwrap()).collect();
    hex::decode(hex).unwrap()
}

/// All that a command prints. It may find fault with the capture, but must not fail itself.
fn printed(command: &mut assert_cmd::Command) -> Vec<u8> {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {errors}");
    [output.stdout, output.stderr].concat()
}
