//! Reading on two threads: one takes datagrams out of the file, and the other follows the connections.

use std::sync::mpsc::{channel, sync_channel};

use chrono::{DateTime, Utc};

use super::Sink;
use super::ration::Rationed;
use super::reader::Reader;
use crate::capture::{Datagram, Error, Frames, Item, Network, Progress, Skip};
use crate::types::Time;

/// Fewer would lose time to waking the other thread.
const BUFFERS_A_LOAD: usize = 3;
const LOADS_AHEAD: usize = 3;

/// What a few buffers of the file hold.
#[derive(Default)]
struct Load {
    steps: Vec<QueuedItem>,
    payloads: Vec<u8>,
    progress: Progress,
    start: Option<DateTime<Utc>>,
}

enum QueuedItem {
    /// With the length of its payload, which lies in the load.
    Datagram(Datagram<'static>, usize),
    Skipped(u32, Time, Skip),
    Other(Item<'static>),
}

impl Load {
    /// Returns false at the file's end. After an error, what came before it is in the load.
    fn fill(&mut self, frames: &mut Frames, network: &mut Network) -> Result<bool, Error> {
        let mut more = Ok(true);
        for _ in 0..BUFFERS_A_LOAD {
            more = frames.fill();
            while let Some(item) = more.is_ok().then(|| frames.next()).flatten() {
                self.add(item, network);
            }
            if !matches!(more, Ok(true)) {
                break;
            }
        }
        (self.progress, self.start) = (frames.progress(), frames.start_time());
        more
    }

    #[inline]
    fn add(&mut self, item: Item<'_>, network: &mut Network) {
        self.steps.push(match item {
            Item::Frame(frame) => match network.datagram(&frame) {
                Ok(Datagram { frame, time, source, target, payload, missing }) => {
                    self.payloads.extend_from_slice(payload);
                    QueuedItem::Datagram(Datagram { frame, time, source, target, payload: &[], missing }, payload.len())
                }
                Err(why) => QueuedItem::Skipped(frame.number, frame.time, why),
            },
            Item::Comment(text) => QueuedItem::Other(Item::Comment(text)),
            Item::Misstamp(misstamp) => QueuedItem::Other(Item::Misstamp(misstamp)),
            Item::Damage(text) => QueuedItem::Other(Item::Damage(text)),
            Item::Cut(text) => QueuedItem::Other(Item::Cut(text)),
        });
    }
}

impl Reader {
    /// Does what calling [`Self::pump`] to the end would, with the help of another thread.
    ///
    /// `between` gets the progress and the start time now and then, and stops the reading by returning false.
    pub(crate) fn pump_ahead<S: Sink>(
        &mut self,
        sink: &mut S,
        mut between: impl FnMut(&mut S, Progress, Option<DateTime<Utc>>) -> bool,
    ) -> Result<(), Error> {
        let (source, Self { frames, network, pipeline, ration }) = (self.source().clone(), self);
        std::thread::scope(|scope| {
            let ((full, inbox), (used, returned)) = (sync_channel(LOADS_AHEAD), channel());
            scope.spawn(move || {
                loop {
                    let mut load: Load = returned.try_recv().unwrap_or_default();
                    let more = load.fill(frames, network);
                    let is_last = !matches!(more, Ok(true));
                    if full.send((load, more)).is_err() || is_last {
                        break;
                    }
                }
            });
            for (mut load, more) in inbox {
                let (mut rationed, mut payloads) = (Rationed { sink, ration }, &load.payloads[..]);
                for step in load.steps.drain(..) {
                    match step {
                        QueuedItem::Datagram(datagram, length) => {
                            let payload;
                            (payload, payloads) = payloads.split_at(length);
                            let datagram = Datagram { payload, ..datagram };
                            pipeline.frame(datagram.frame, datagram.time, Ok(&datagram), &mut rationed);
                        }
                        QueuedItem::Skipped(number, time, why) => pipeline.frame(number, time, Err(why), &mut rationed),
                        QueuedItem::Other(item) => pipeline.remark(item, &mut rationed),
                    }
                }
                let goes_on = between(sink, load.progress, load.start);
                more.and_then(|_| pipeline.check_limits(&source))?;
                if !goes_on {
                    break;
                }
                load.payloads.clear();
                used.send(load).ok();
            }
            Ok(())
        })
    }
}
