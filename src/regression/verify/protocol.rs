//! What is said to a client program and what it answers, as JSON Lines.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::answer::AnsweredObject;
use super::judge::Judge;
use super::keys::{Key, Moment};
use super::plan::{Plan, Step};
use crate::protocol::Secrets;
use crate::regression::error::Error;
use crate::regression::process::{self, EXCERPT, LONGEST_LINE, ProgramFailure, UserProgram};
use crate::regression::values::integer;
use crate::types::{Time, counted, grouped};
use crate::world::Status;

/// How many blank lines a client may print beyond one for each probe.
const MOST_BLANK_LINES: usize = 10_000;

/// Runs the program on one session, and gives its answers to the judge.
pub(super) fn run(program: &UserProgram, file: &str, judge: &mut Judge<'_>) -> Result<(), Error> {
    let plan = judge.plan;
    let limit = program.time_limit(plan.messages().map(|(_, bytes)| bytes.len() as u64).sum());
    let mut reader = AnswerReader::new(judge);
    let ran = process::converse(program.plain_command(), limit, |out| write_input(plan, out), |line| reader.take(line));
    let unanswered = reader.unanswered();
    let (fault, stderr) = match (ran, unanswered) {
        (Ok(_), None) => return Ok(()),
        (Ok(stderr), Some(unanswered)) => (format!("ended with probes left to answer\n  {unanswered}"), stderr.tail()),
        (Err(ProgramFailure { what, stderr }), Some(unanswered)) if !what.starts_with("cannot be started") => {
            (format!("{what}\n  {unanswered}"), stderr)
        }
        (Err(ProgramFailure { what, stderr }), None) if what.starts_with("timed out") => {
            (format!("{what}\n  it answered every probe, but did not end when its input did"), stderr)
        }
        (Err(ProgramFailure { what, stderr }), _) => (what, stderr),
    };
    let several = plan.session.replay().sessions().nth(1).map(|_| format!(", session {}", plan.session.id()));
    let file = format!("{file}{}", several.unwrap_or_default());
    Err(Error::Program { file, role: "client", program: program.text.clone(), fault, stderr })
}

/// Writes the messages, with their secrets masked, and the probes, which are numbered from 1.
fn write_input(plan: &Plan<'_>, out: &mut dyn Write) -> io::Result<()> {
    let schema = plan.session.replay().schema();
    let mut line = Vec::new();
    let push_time = |line: &mut Vec<u8>, time: Time| line.extend(ryu::Buffer::new().format(time.seconds()).bytes());
    for step in plan.steps() {
        line.clear();
        match step {
            Step::Message(header, bytes) => {
                line.extend(br#"{"time": "#);
                push_time(&mut line, header.time);
                line.extend(br#", "direction": ""#);
                line.extend(header.direction.as_str().as_bytes());
                line.extend(br#"", "bytes": ""#);
                push_hex(&mut line, &schema.identify(header.direction, bytes).bytes(Secrets::Masked));
                line.extend(b"\"}\n");
            }
            Step::Probe(probe) => {
                line.extend(br#"{"probe": "#);
                line.extend(itoa::Buffer::new().format(probe + 1).as_bytes());
                line.extend(br#", "time": "#);
                push_time(&mut line, plan.cursor(probe).time);
                for (index, question) in plan.questions[plan.questions_of(probe)].iter().enumerate() {
                    line.extend(if index == 0 { r#", "guids": ["0x"# } else { r#"", "0x"# }.as_bytes());
                    push_hex(&mut line, &question.guid.0.to_be_bytes()).make_ascii_uppercase();
                }
                line.extend(b"\"]}\n");
            }
        }
        out.write_all(&line)?;
    }
    Ok(())
}

/// Returns the digits that it added.
fn push_hex<'l>(line: &'l mut Vec<u8>, bytes: &[u8]) -> &'l mut [u8] {
    let start = line.len();
    line.resize(start + 2 * bytes.len(), 0);
    hex::encode_to_slice(bytes, &mut line[start..]).expect("there are two digits for each byte");
    &mut line[start..]
}

#[derive(serde::Deserialize)]
#[serde(expecting = "an object with `probe` and `entities`")]
struct AnswerLine {
    probe: Value,
    /// Some languages write an empty list as null.
    entities: Option<Vec<AnsweredObject>>,
}

/// Takes a client's lines, in any order.
pub(super) struct AnswerReader<'j, 'a> {
    judge: &'j mut Judge<'a>,
    is_answered: Vec<bool>,
    lines: usize,
}

impl<'j, 'a> AnswerReader<'j, 'a> {
    pub(super) fn new(judge: &'j mut Judge<'a>) -> Self {
        Self { is_answered: vec![false; judge.plan.probe_count()], judge, lines: 0 }
    }

    /// The error is the rest of a sentence that starts with the program's name.
    pub(super) fn take(&mut self, line: &[u8]) -> Result<(), String> {
        self.lines += 1;
        if line.len() >= LONGEST_LINE {
            return Err(format!("printed a line past the limit of {} MB, and was killed", LONGEST_LINE >> 20));
        }
        if self.lines > MOST_BLANK_LINES + 2 * self.is_answered.len() {
            return Err("printed far more lines than there are probes, and was killed".to_owned());
        }
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
        if line.is_empty() {
            return Ok(());
        }
        self.take_answer(line).map_err(|why| {
            let excerpt: String = String::from_utf8_lossy(line).chars().take(EXCERPT).collect();
            format!("printed a bad line, line {}: {why}\n    {excerpt}", self.lines)
        })
    }

    fn take_answer(&mut self, line: &[u8]) -> Result<(), String> {
        if !line.starts_with(b"{") {
            return Err("it is not a JSON object; print other text to standard error".to_owned());
        }
        // A name in the client's own code page is no reason to stop.
        let AnswerLine { probe, entities } = serde_json::from_str(&String::from_utf8_lossy(line))
            .map_err(|error| format!("it is not an answer ({error})"))?;
        let index = integer(&probe).and_then(|number| usize::try_from(number).ok()?.checked_sub(1));
        let index = index.filter(|&index| index < self.is_answered.len()).ok_or("no probe has that number")?;
        if std::mem::replace(&mut self.is_answered[index], true) {
            return Err(format!("probe {} has been answered already", index + 1));
        }
        let plan = self.judge.plan;
        let mut entities = entities.unwrap_or_default();
        entities.sort_by_key(|object| object.guid);
        for question in plan.questions_of(index) {
            let found = entities.binary_search_by_key(&plan.questions[question].guid, |object| object.guid);
            self.judge.take_answer(question, plan.cursor(index), found.ok().map(|at| &entities[at].answer));
        }
        Ok(())
    }

    /// Says how far the client got, if it left a probe out.
    fn unanswered(&self) -> Option<String> {
        let first = self.is_answered.iter().position(|is_answered| !is_answered)?;
        let answered = grouped(self.is_answered.iter().filter(|is_answered| **is_answered).count());
        let all = counted(self.is_answered.len(), "probe");
        let cursor = self.judge.plan.cursor(first);
        Some(format!(
            "it answered {answered} of {all}; the first without an answer is probe {}, at {} s, after message {}",
            first + 1,
            cursor.time,
            cursor.message
        ))
    }
}

/// Each probe with its right answer, and with `after`, the number of messages before it.
///
/// An answer has the objects that a client must have or may have, with the keys that are compared.
pub(super) fn right_answers(plan: &Plan<'_>) -> Vec<Value> {
    let session = plan.session;
    let mut messages = 0;
    let mut answers = Vec::new();
    for step in plan.steps() {
        let Step::Probe(probe) = step else {
            messages += 1;
            continue;
        };
        let questions = &plan.questions[plan.questions_of(probe)];
        let cursor = plan.cursor(probe);
        let entities = questions.iter().filter_map(|question| {
            let entity = session.entity_at(question.guid, cursor).filter(|entity| entity.status == Status::Created)?;
            let moment = Moment { session, entity: &entity, terms: question.terms };
            let keys = Key::all().filter(|key| key.name() != "physics_flags");
            let wanted =
                keys.filter_map(|key| Some((key.name(), key.wanted(moment).filter(|it| it.is_exact())?.to_json())));
            let object = [("guid", json!(question.guid))].into_iter().chain(wanted);
            Some(Map::from_iter(object.map(|(name, value)| (name.to_owned(), value))))
        });
        answers.push(json!({
            "probe": probe + 1,
            "time": cursor.time,
            "after": messages,
            "guids": Vec::from_iter(questions.iter().map(|question| question.guid)),
            "entities": Vec::from_iter(entities),
        }));
    }
    answers
}
