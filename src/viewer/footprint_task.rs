//! Gathers the footprints of the open session in the background, and again as the capture grows.

use std::time::{Duration, Instant};

use super::message_rows::MESSAGES_PER_STEP;
use super::shared_replay::SharedReplay;
use super::task::{ScanProgress, Task, Workers};
use crate::scene::{FootprintSurvey, Footprints};
use crate::types::SessionId;
use crate::world::Replay;

/// While a capture grows, the rest after a survey is this many times as long as the survey, so loading is not slowed.
const REST: u32 = 20;
const SHORTEST_REST: Duration = Duration::from_millis(500);

struct Round {
    survey: FootprintSurvey,
    began: Instant,
    /// Whether the replay was complete when it began.
    is_last: bool,
}

pub(super) fn start(replay: &SharedReplay, session: SessionId, workers: &Workers) -> Task<Footprints> {
    let mut round = None;
    let mut due = Instant::now();
    workers.scan(replay, move |replay: &Replay| {
        let is_last = replay.is_complete();
        if round.is_none() && (is_last || (replay.message_count() > 0 && Instant::now() >= due)) {
            round = Some(Round { survey: FootprintSurvey::default(), began: Instant::now(), is_last });
        }
        match round.take_if(|round| !round.survey.advance(replay.session_or_empty(session), MESSAGES_PER_STEP)) {
            Some(ended) => {
                due = Instant::now() + (ended.began.elapsed() * REST).max(SHORTEST_REST);
                ScanProgress { found: Some(ended.survey.finish()), more: is_last && !ended.is_last }
            }
            None => ScanProgress { found: None, more: round.is_some() },
        }
    })
}
