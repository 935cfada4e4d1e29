//! The command line of a user's program. It is split into words here, and run without a shell.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const PLACEHOLDER: &str = "{}";

#[derive(Clone, Debug)]
pub(crate) struct UserProgram {
    /// As the user wrote it.
    pub(crate) text: String,
    /// Never empty.
    words: Vec<String>,
    /// For one capture. By default it grows with the capture's size.
    timeout: Option<Duration>,
}

impl std::str::FromStr for UserProgram {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = split(text, !cfg!(windows)).ok_or("a quote is never closed")?;
        if words.first().is_none_or(String::is_empty) {
            return Err("the command is empty".to_owned());
        }
        Ok(Self { text: text.to_owned(), words, timeout: None })
    }
}

/// Splits at spaces outside quotes. A backslash stands for itself, so that Windows paths survive;
/// with `escapes` it can also protect a space or a quote, as in a Unix shell.
fn split(text: &str, escapes: bool) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None, _) if c.is_whitespace() => words.extend(word.take()),
            (None, '"' | '\'') if c == '"' || escapes || word.is_none() => {
                word.get_or_insert_default();
                quote = Some(c);
            }
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), '\\') if escapes => {
                let escaped = chars.next_if(|&next| next == '"' || (quote.is_none() && matches!(next, ' ' | '\'')));
                word.get_or_insert_default().push(escaped.unwrap_or(c));
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).collect())
}

impl UserProgram {
    pub(crate) fn with_timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    /// How long one run may take, for messages of so many bytes in all.
    pub(in crate::regression) fn time_limit(&self, message_bytes: u64) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(30 + 2 * (message_bytes >> 20)))
    }

    /// The words as they stand, for a program that is given no capture.
    pub(in crate::regression) fn plain_command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command
    }

    /// Each `{}` stands for the capture; with none, it is the last argument.
    pub(in crate::regression) fn command(&self, capture: &Path) -> Command {
        let is_like_an_option = capture.as_os_str().as_encoded_bytes().starts_with(b"-");
        let capture = Path::new(if is_like_an_option { "." } else { "" }).join(capture);
        let mut command = Command::new(&self.words[0]);
        for word in &self.words[1..] {
            let parts: Vec<_> = word.split(PLACEHOLDER).map(OsString::from).collect();
            command.arg(parts.join(capture.as_os_str()));
        }
        if !self.words[1..].iter().any(|word| word.contains(PLACEHOLDER)) {
            command.arg(capture);
        }
        command
    }

    /// The paths that the command may name: the program, wherever `PATH` would find it, and its arguments.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let program = Path::new(&self.words[0]);
        let folders = std::env::var_os("PATH").filter(|_| program.components().count() == 1).unwrap_or_default();
        let candidates = std::env::split_paths(&folders).map(|folder| folder.join(program)).chain([program.into()]);
        let spellings = |path: PathBuf| [path.with_added_extension(std::env::consts::EXE_EXTENSION), path];
        let arguments = self.words[1..].iter().map(|word| word.split_once('=').map_or(&**word, |(_, value)| value));
        candidates.flat_map(spellings).chain(arguments.map(PathBuf::from)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let text = r#"C:\tools\decode.exe "C:\My Files\table.xml" \\server\share {}"#;
        for escapes in [false, true] {
            let expected = [r"C:\tools\decode.exe", r"C:\My Files\table.xml", r"\\server\share", "{}"];
            assert_eq!(split(text, escapes).unwrap(), expected);
        }
        assert_eq!(split(r#""C:\out\" C:\O'Neil\a.py"#, false).unwrap(), [r"C:\out\", r"C:\O'Neil\a.py"]);
    }

    #[test]
    fn unix_quoting_works_as_in_a_shell() {
        assert_eq!(split(r#"my\ tool 'it'"'"'s' "a\"b" '' #"#, true).unwrap(), ["my tool", "it's", "a\"b", "", "#"]);
        assert_eq!(split("tool 'open", true), None);
    }

    #[test]
    fn the_capture_is_one_argument_and_never_an_option() {
        let arguments = |text: &str, capture: &str| -> Vec<_> {
            text.parse::<UserProgram>().unwrap().command(Path::new(capture)).get_args().map(PathBuf::from).collect()
        };
        assert_eq!(arguments("tool --in={} -q", "a b; c"), ["--in=a b; c", "-q"].map(PathBuf::from));
        assert_eq!(arguments("tool", "-x.pcap"), [Path::new(".").join("-x.pcap")]);
    }
}
