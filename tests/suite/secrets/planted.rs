//! Plants a password and personal details in generated messages, sound and damaged, and looks for them in all output.
//!
//! Starting the program costs more than a message does, so each capture holds hundreds.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{add_schema, create, gives_away, message_bytes, printed, schema_with_talk, tell_from};
use crate::stream::build::{DOOR, Folder, pcap, server_message, talk, text, use_door, words};
use crate::support::stdout;

const PASSWORD: &str = "Zq7xKv9Jw";
/// No four characters of these come about by chance in an extract.
const DETAILS: [&str; 7] =
    ["Qwyllfyx", "jxnedoq77", "zebuqacct", "198.51.100.23", "2001:db8::beef", "555-0123", "vxq@zq.example"];
const MESSAGES: usize = 400;

/// How a sender or a recorder gets a message wrong.
#[derive(Clone, Debug)]
enum Damage {
    None,
    Cut(Index),
    /// The word after the opcode, which in an action is the sequence.
    WordMissing,
    WordAdded(u32),
    /// Of the text that was planted.
    WrongLength(u16),
    UnknownType,
    Trailing(Vec<u8>),
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        3 => Just(Damage::None),
        2 => any::<Index>().prop_map(Damage::Cut),
        1 => Just(Damage::WordMissing),
        1 => (0..0x40_u32).prop_map(Damage::WordAdded),
        3 => prop_oneof![0..80_u16, any::<u16>()].prop_map(Damage::WrongLength),
        1 => Just(Damage::UnknownType),
        1 => prop::collection::vec(any::<u8>(), 1..9).prop_map(Damage::Trailing),
    ]
}

impl Damage {
    fn apply(self, mut message: Vec<u8>, planted: &str) -> Vec<u8> {
        match self {
            Self::None => {}
            Self::Cut(place) => message.truncate(4 + place.index(message.len() - 4)),
            Self::WordMissing => drop(message.drain(4..8)),
            Self::WordAdded(word) => drop(message.splice(4..4, word.to_le_bytes())),
            Self::WrongLength(length) => {
                if let Some(at) = memchr::memmem::find(&message, planted.as_bytes()) {
                    message[at - 2..at].copy_from_slice(&length.to_le_bytes());
                }
            }
            Self::UnknownType => match message[..2] {
                [0xB1, 0xF7] => message[9] = 0x77,
                [0xB0, 0xF7] => message[13] = 0x77,
                _ => message[1] = 0x77,
            },
            Self::Trailing(bytes) => message.extend(bytes),
        }
        message
    }
}

fn generate(seed: u64, message: impl Strategy<Value = Vec<u8>>) -> Vec<u8> {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let mut story = vec![create(DOOR, "Iron Gate"), use_door(), talk("good morning")];
    story.extend((0..MESSAGES).map(|_| message.new_tree(&mut runner).unwrap().current()));
    pcap(&story)
}

fn action(code: u32, body: &[Vec<u8>]) -> Vec<u8> {
    [words(&[0xF7B1, 1, code]), body.concat()].concat()
}

fn event(code: u32, body: &[Vec<u8>]) -> Vec<u8> {
    [words(&[0xF7B0, 0x5000_0001, 1, code]), body.concat()].concat()
}

fn speech(sender: u32, name: &str, line: &str) -> Vec<u8> {
    [words(&[0x2BB]), text(line), text(name), words(&[sender, 2])].concat()
}

fn room_chat(name: &str, line: &str) -> Vec<u8> {
    let wide = |text: &str| [vec![text.len() as u8], text.bytes().flat_map(|byte| [byte, 0]).collect()].concat();
    [words(&[0xF7DE, 0, 1, 1, 1, 0, 1, 0, 0, 0, 2]), wide(name), wide(line), words(&[12, 0x5000_0009, 0, 2])].concat()
}

/// A command with the password, as typed or as a server repeats it.
fn message_with_password() -> impl Strategy<Value = Vec<u8>> {
    let prefix = select(&["@", "/", "@@", "@/", " @", "@ ", "@sudo ", "@SUDO  @", "/sudo sudo "][..]);
    let name = select(&["passwd", "PassWd", "accountcreate", "set-accountpassword", "setpw", "frobnicate"][..]);
    let gap = select(&[" ", "  ", "\t", " bob ", " \"old one\" "][..]);
    (prefix, name, gap, 0..9, damage()).prop_map(|(prefix, name, gap, carrier, damage)| {
        let mut line = format!("{prefix}{name}{gap}{PASSWORD}");
        // Outside speech, an unknown word after `@` is someone's name.
        let message = match carrier {
            0 if name != "frobnicate" => action(0x5D, &[text(&line), text("Bob")]),
            1 if name != "frobnicate" => room_chat("Bob", &line),
            2 => speech(0x5000_0001, "Bob", &line),
            3 | 4 => {
                line = format!("Unknown command: {line}");
                if carrier == 3 { server_message(&line) } else { event(0x2EB, &[text(&line)]) }
            }
            _ => talk(&line),
        };
        damage.apply(message, &line)
    })
}

fn message_with_detail() -> impl Strategy<Value = Vec<u8>> {
    let sentence =
        select(&["{}", "{} has logged in.", "Account '{}' is not banned.", "You give {}.", "ask {} now"][..]);
    (select(&DETAILS[..]), sentence, 0..14, damage()).prop_map(|(detail, sentence, carrier, damage)| {
        let line = sentence.replace("{}", detail);
        let (message, planted) = match carrier {
            0 => (talk(&line), &*line),
            1 => (action(0x5D, &[text("hello"), text(detail)]), detail),
            2 => (action(0x2AF, &[words(&[1]), text(&line)]), &*line),
            3 => (server_message(&line), &*line),
            4 => (event(0x4, &[text(&line)]), &*line),
            5 => (event(0x28B, &[words(&[0x1E]), text(detail)]), detail),
            6 => (tell_from(0x5000_0777, "Iron Gate", &line), &*line),
            7 => (speech(0x5000_0778, detail, "hello"), detail),
            8 => (room_chat(detail, &line), &*line),
            9 => (create(0x5000_0779, detail), detail),
            10 => ([words(&[0xF658, 0, 0, 0, 11]), text(detail), words(&[1, 1])].concat(), detail),
            // An appraisal with one string: a long description, or the craftsman's name.
            11 => (event(0xC9, &[words(&[DOOR, 8, 1, 0x10_0001, 16]), text(&line)]), &*line),
            12 => (event(0xC9, &[words(&[DOOR, 8, 1, 0x10_0001, 25]), text(detail)]), detail),
            _ => ([words(&[0xF7DC]), text(&line)].concat(), &*line),
        };
        damage.apply(message, planted)
    })
}

/// Any four characters in a row count, since a cut or a wrong length can leave a part.
fn assert_free_of(secret: &str, output: &[u8], what: &str) {
    for part in (0..=secret.len() - 4).map(|at| &secret[at..at + 4]) {
        assert!(!gives_away(output, part), "{what} has {part} of {secret}");
    }
}

fn capture_with_passwords(seed: u64) -> Folder {
    let folder = Folder::new(&[("a.pcap", generate(seed, message_with_password()))]);
    add_schema(&folder, "unmarked", &schema_with_talk(r#"("text", Text)"#));
    add_schema(&folder, "raw", &schema_with_talk(r#"("first", U16), ("rest", Rest)"#));
    assert!(gives_away(&message_bytes(&folder, "a.pcap"), PASSWORD));
    folder
}

#[test]
fn a_planted_password_is_in_nothing_that_is_listed_or_extracted() {
    let commands = [
        "info a.pcap",
        "info a.pcap --json",
        "messages a.pcap --bytes",
        "messages a.pcap --json --bytes",
        "messages a.pcap --csv --fields name,text,bytes",
        "findings a.pcap",
        "findings a.pcap --json",
        "state a.pcap --at 400 --all",
        "state a.pcap --at 400 --all --json",
        "trace a.pcap --entity 0x7A9B4015 --events",
        "trace a.pcap --entity 0x7A9B4015 --json",
    ];
    for (seed, schema) in [(1, ""), (2, " --schema unmarked"), (3, " --schema raw")] {
        let folder = capture_with_passwords(seed);
        for command in commands.map(|command| format!("{command}{schema}")) {
            assert_free_of(PASSWORD, &printed(&mut folder.run(&command)), &command);
        }
        printed(&mut folder.run(&format!("extract a.pcap -o b.pcap{schema}")));
        let extract = message_bytes(&folder, "b.pcap");
        assert_free_of(PASSWORD, &extract, "the extract");
        assert!(gives_away(&extract, "good morning"));
    }
}

#[test]
fn a_planted_password_is_in_nothing_that_is_decoded_or_encoded() {
    for (seed, schema) in [(8, ""), (9, " --schema raw")] {
        let folder = capture_with_passwords(seed);
        let listed = stdout(&mut folder.run(&format!("messages a.pcap --json --bytes --show-secrets{schema}")));
        let hex = stdout(folder.run(&format!("encode --show-secrets{schema}")).write_stdin(listed.clone()));
        assert!(gives_away(hex.as_bytes(), PASSWORD));

        for command in ["decode", "decode --json", "decode --direction c2s", "decode --json --direction s2c"] {
            let mut output = printed(folder.run(&format!("{command}{schema}")).write_stdin(hex.clone()));
            // The table has spaces between bytes.
            output.retain(|&byte| byte != b' ');
            assert_free_of(PASSWORD, &output, command);
        }
        for command in ["encode", "encode -o b.pcap"] {
            let output = printed(folder.run(&format!("{command}{schema}")).write_stdin(listed.clone()));
            assert_free_of(PASSWORD, &output, command);
        }
        assert_free_of(PASSWORD, &message_bytes(&folder, "b.pcap"), "the encoded capture");
    }
}

#[test]
fn a_planted_password_is_in_no_baseline_or_report() {
    let folder = capture_with_passwords(4);
    let run = |command: &str, more: &[&str], written: &str| {
        let output = printed(folder.run(command).args(more));
        let file = std::fs::read(folder.path(written)).unwrap();
        assert_free_of(PASSWORD, &[output, file].concat(), command);
    };
    run("bless a.pcap", &[], "a.pcap.baseline.ron");
    for form in ["", " --json"] {
        run(&format!("check a.pcap --schema raw --junit check.xml{form}"), &[], "check.xml");
        run(&format!("diff a.pcap --old unmarked --new raw --junit diff.xml{form}"), &[], "diff.xml");
    }

    // A decoder is handed the capture itself, and this one masks nothing.
    let decoder = format!("\"{}\" messages --json --show-secrets", env!("CARGO_BIN_EXE_acreplay"));
    run("check a.pcap --junit decoder.xml --decoder", &[&decoder], "decoder.xml");
    run("diff a.pcap --old raw --junit decoder.xml --new-decoder", &[&decoder], "decoder.xml");
    run("bless a.pcap --baselines theirs --json --decoder", &[&decoder], "a.pcap.baseline.ron");
    let theirs = std::fs::read_dir(folder.path("theirs")).unwrap().next().unwrap().unwrap().path();
    assert_free_of(PASSWORD, &std::fs::read(theirs).unwrap(), "the decoder's baseline");
}

#[test]
fn planted_details_are_in_no_anonymized_extract() {
    for (seed, schema) in [(5, ""), (6, ""), (7, " --schema raw")] {
        let folder = Folder::new(&[("a.pcap", generate(seed, message_with_detail()))]);
        add_schema(&folder, "raw", &schema_with_talk(r#"("words", Array("4", Hex))"#));
        printed(&mut folder.run(&format!("extract a.pcap -o b.pcap --anonymize{schema}")));

        let [before, after] = ["a.pcap", "b.pcap"].map(|capture| message_bytes(&folder, capture));
        for detail in DETAILS {
            assert!(gives_away(&before, detail));
            assert_free_of(detail, &after, "the extract");
        }
        assert_eq!(before.len(), after.len());
        assert!(gives_away(&printed(&mut folder.run("state b.pcap --at 400 --all")), "Iron Gate"));
    }
}
