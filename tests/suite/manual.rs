//! Runs the commands of the README and the guides on the samples, and holds them to the output that the pages show.

use std::fs;
use std::path::Path;

use crate::live::program::Program;
use crate::support::{acreplay, sample};

const PAGES: [&str; 6] = [
    "README.md",
    "docs/door.md",
    "docs/recording.md",
    "docs/serving.md",
    "docs/your-client.md",
    "docs/portal-space.md",
];

/// An `acreplay` command on a page.
struct Example {
    page: &'static str,
    arguments: Vec<String>,
    /// The lines that the page says it prints.
    shown: Vec<String>,
}

impl Example {
    /// Subcommands are plain words, and a capture's name has a dot.
    fn opens_window(&self) -> bool {
        self.arguments.first().is_none_or(|first| first.contains('.') || first.starts_with('-'))
    }

    fn needs_python(&self) -> bool {
        self.arguments.iter().any(|argument| argument.starts_with("python3 "))
    }

    /// The pages plant a bug, try a client with no objects, and compare a good server with a bad one.
    fn expected_status(&self) -> i32 {
        let fails = |word: &String| word == "compare" || word.contains("--bug") || word.contains("mine.py");
        self.arguments.iter().any(fails).into()
    }
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each fenced block of a page, with its language.
fn blocks(page: &str) -> Vec<(String, Vec<String>)> {
    let text = fs::read_to_string(project().join(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).map(|block| block.lines().map(str::to_owned));
    fenced.map(|mut lines| (lines.next().unwrap(), lines.collect())).collect()
}

/// Output follows its command after a `$` prompt, or in a `text` block of its own.
fn examples() -> Vec<Example> {
    let mut examples = Vec::<Example>::new();
    for page in PAGES {
        let before = examples.len();
        for (language, lines) in blocks(page) {
            for line in lines {
                let command = if language == "sh" { Some(&*line) } else { line.strip_prefix("$ ") };
                match command.map(|command| shell_words::split(command).unwrap()) {
                    Some(words) if words.first().is_some_and(|program| program == "acreplay") => {
                        examples.push(Example { page, arguments: words[1..].to_vec(), shown: Vec::new() });
                    }
                    None if matches!(&*language, "" | "text") => examples.last_mut().unwrap().shown.push(line),
                    _ => {}
                }
            }
        }
        assert!(examples.len() > before, "{page} has no command");
    }
    examples
}

/// A folder like the reader's: the samples, the script that a guide has them save, and a recording of their own.
fn readers_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for part in ["captures", "docs/examples"] {
        fs::create_dir_all(folder.path().join(part)).unwrap();
        let files = fs::read_dir(project().join(part)).unwrap().map(|entry| entry.unwrap().path());
        for file in files.filter(|file| file.is_file()) {
            fs::copy(&file, folder.path().join(part).join(file.file_name().unwrap())).unwrap();
        }
    }
    let (_, script) = blocks("docs/your-client.md").into_iter().find(|(language, _)| language == "python").unwrap();
    fs::write(folder.path().join("mine.py"), script.join("\n")).unwrap();
    fs::copy(sample("inn-door.pcap"), folder.path().join("session.pcap")).unwrap();
    folder
}

fn run(example: &Example) {
    let folder = readers_folder();
    let mut arguments = Vec::from_iter(example.arguments.iter().map(String::as_str));
    let name = format!("{}: acreplay {}", example.page, shell_words::join(&arguments));
    if let Some(&subcommand @ ("record" | "serve")) = arguments.first() {
        if subcommand == "record" {
            fs::remove_file(folder.path().join("session.pcap")).unwrap();
        }
        // It listens on free ports in place of the page's, and is stopped once it is ready. No datagram is sent.
        if let Some(option) = arguments.iter().position(|&word| word == "--listen") {
            arguments.drain(option..option + 2);
        }
        assert_ne!(Program::start_in(folder.path(), &arguments).address.port(), 0, "{name}");
        return;
    }
    if example.opens_window() {
        arguments.extend(["--screenshot", "window.png"]);
    }

    let ran = acreplay().current_dir(&folder).args(arguments).output().unwrap();

    let printed = String::from_utf8(ran.stdout).unwrap();
    let told = String::from_utf8_lossy(&ran.stderr);
    assert_eq!(ran.status.code(), Some(example.expected_status()), "{name}\n{printed}{told}");
    assert_eq!(folder.path().join("window.png").exists(), example.opens_window(), "{name}");
    let mut lines = printed.lines();
    for shown in &example.shown {
        assert!(lines.any(|line| line.trim_end() == shown), "{name} does not print\n{shown}\nbut\n{printed}");
    }
}

#[test]
fn the_text_commands_do_what_the_pages_say() {
    examples().iter().filter(|example| !example.opens_window() && !example.needs_python()).for_each(run);
}

#[test]
#[ignore = "needs Python"]
fn the_commands_with_a_client_do_what_the_pages_say() {
    examples().iter().filter(|example| example.needs_python()).for_each(run);
}

#[cfg(feature = "window")]
#[test]
#[ignore = "needs a display"]
fn the_commands_that_open_the_window_do() {
    examples().iter().filter(|example| example.opens_window()).for_each(run);
}
