//! The summary of interactions, for people to read.

use std::io::{self, Write};

use crate::analysis::{Behaviour, Case, CaseStats};
use crate::types::{Direction, counted, grouped};

pub(super) fn write_summary(behaviour: &Behaviour<'_>, captures: usize, out: &mut impl Write) -> io::Result<()> {
    for (kind, cases) in behaviour.by_kind() {
        writeln!(out, "{kind}: {}", counted(cases.iter().map(|(_, stats)| stats.count).sum::<u64>(), "interaction"))?;
        for (case, stats) in cases {
            let outcomes = stats.outcomes.iter().map(|(outcome, count)| format!("{} {outcome}", grouped(count)));
            writeln!(out, "  {}: {}", case.title(behaviour.schema), Vec::from_iter(outcomes).join(", "))?;
            write_steps(case, stats, out)?;
        }
    }
    write!(out, "{} in {}", counted(behaviour.count(), "interaction"), counted(captures, "capture"))?;
    for (outcome, count) in &behaviour.left_out {
        write!(out, "; {} left out ({outcome})", grouped(count))?;
    }
    writeln!(out)
}

fn write_steps(case: &Case, stats: &CaseStats<'_>, out: &mut impl Write) -> io::Result<()> {
    let total = grouped(stats.count);
    let width = 2 * total.len() + " of ".len();
    writeln!(out, "    {:>width$}     least    median  greatest  step", "in")?;
    for step in stats.steps_in_order() {
        let share = format!("{} of {total}", grouped(step.examples));
        let (least, median, greatest) = (step.delays.least(), step.delays.median(), step.delays.greatest());
        write!(out, "    {share:>width$} {least:9} {median:9} {greatest:9}  {}", step.name.within(case))?;
        if step.name.direction == Direction::ToServer {
            write!(out, ", from the client")?;
        }
        if step.times > step.examples {
            write!(out, ", {} in all", counted(step.times, "time"))?;
        }
        writeln!(out)?;
    }
    writeln!(out)
}
