//! Finds the chosen interactions of many captures, one capture on each core. `interactions` and `compare` share it.

use std::io;
use std::sync::Arc;

use anyhow::ensure;

use crate::analysis::{Analysis, Behaviour, BehaviourBuilder, Filter, Interaction, Warnings};
use crate::assets::Assets;
use crate::capture::Source;
use crate::cli::options::SessionOption;
use crate::cli::stream::progress::{conclude, with_progress};
use crate::cli::stream::warnings::tell_warnings;
use crate::ingest::{CaptureSet, Tally};
use crate::protocol::Schema;
use crate::types::{SessionId, suggestion};
use crate::world::Replay;

#[derive(clap::Args)]
pub(in crate::cli) struct KindOption {
    /// Only these kinds, with commas between: login, enter-world, logout, use, teleport, appraisal, item-move,
    /// combat-mode, attack, cast, buy, sell, trade, raise, or one that your schema adds
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kind: Vec<String>,
}

impl KindOption {
    /// The kinds in small letters. None means all.
    pub(in crate::cli) fn checked(&self, schema: &Schema) -> anyhow::Result<Vec<String>> {
        let known = Vec::from_iter(schema.interaction_kinds().names());
        let check = |kind: &String| {
            let kind = kind.trim().to_lowercase();
            let hint = suggestion(&kind, known.iter().copied());
            let all = known.join(", ");
            ensure!(known.contains(&&*kind), "there is no kind of interaction {kind}{hint}\n  the kinds are {all}");
            Ok(kind)
        };
        self.kind.iter().map(check).collect()
    }
}

pub(in crate::cli) struct Survey<'a> {
    pub(in crate::cli) schema: &'a Arc<Schema>,
    pub(in crate::cli) assets: &'a Arc<Assets>,
    /// None means all.
    pub(in crate::cli) kinds: Vec<String>,
    pub(in crate::cli) filter: Option<Filter>,
    pub(in crate::cli) session: &'a SessionOption,
}

/// What is made of one capture's chosen interactions, which come in no particular order.
pub(in crate::cli) trait Digest {
    type Result: Send;

    /// One that gives the detail which it needs.
    fn analysis(session: Option<SessionId>) -> Analysis;
    fn add(&mut self, interaction: &Interaction, replay: &Replay);
    fn finish(self, replay: &Replay) -> Self::Result;
}

impl<'a> Digest for BehaviourBuilder<'a> {
    type Result = Behaviour<'a>;

    fn analysis(session: Option<SessionId>) -> Analysis {
        Analysis::of_bare_interactions(session)
    }

    fn add(&mut self, interaction: &Interaction, replay: &Replay) {
        BehaviourBuilder::add(self, interaction, replay);
    }

    fn finish(self, replay: &Replay) -> Behaviour<'a> {
        BehaviourBuilder::finish(self, replay)
    }
}

/// How reading a set of captures came out.
pub(in crate::cli) struct Read<'a> {
    pub(in crate::cli) tally: Tally,
    most_sessions: usize,
    session: &'a SessionOption,
}

impl Read<'_> {
    /// Whether there is a result to show.
    pub(in crate::cli) fn has_any(&self) -> bool {
        self.tally.read > 0 && self.session.check(self.most_sessions).is_ok()
    }

    /// Tells of the files that gave nothing, which can be an error.
    pub(in crate::cli) fn conclude(self) -> anyhow::Result<()> {
        conclude(self.tally)?;
        self.session.check(self.most_sessions)
    }
}

impl<'a> Survey<'a> {
    /// Each capture gets a `new` digest on another thread. `take` is called on this one with the results in order.
    pub(in crate::cli) fn run<D: Digest>(
        &self,
        captures: &CaptureSet,
        new: impl Fn(&Source) -> D + Sync,
        mut take: impl FnMut(&Source, D::Result) -> io::Result<()>,
    ) -> io::Result<Read<'a>> {
        let analyse = |source: &Source| {
            let mut replay = Replay::empty(Arc::clone(self.schema), Arc::clone(self.assets));
            let mut digest = new(source);
            D::analysis(self.session.get()).read_member(captures, source, &mut replay, |replay, interaction| {
                if self.chooses(&interaction, replay) {
                    digest.add(&interaction, replay);
                }
            })?;
            let warnings = Warnings::of(replay.transport_findings().iter().chain(replay.undecoded()));
            Ok((digest.finish(&replay), warnings, replay.sessions().count()))
        };
        let mut most_sessions = 0;
        let tally = with_progress(captures, |bar| {
            captures.map(analyse, |source, (result, warnings, sessions)| {
                most_sessions = most_sessions.max(sessions);
                bar.suspend(|| take(source, result).map(|()| tell_warnings(source, &warnings)))
            })
        })?;
        Ok(Read { tally, most_sessions, session: self.session })
    }

    fn chooses(&self, interaction: &Interaction, replay: &Replay) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|kind| kind == interaction.kind()))
            && self.filter.as_ref().is_none_or(|filter| filter.on(replay).interaction(interaction))
    }

    /// Sums up the chosen interactions of all the captures.
    pub(in crate::cli) fn behaviour(&self, captures: &CaptureSet) -> io::Result<(Behaviour<'a>, Read<'a>)> {
        let mut all = Behaviour::new(self.schema);
        let read = self.run(
            captures,
            |_| BehaviourBuilder::new(self.schema),
            |_, behaviour| {
                all.merge(behaviour);
                Ok(())
            },
        )?;
        Ok((all, read))
    }
}
