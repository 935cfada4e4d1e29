//! The order of a table's rows. Rows are sorted by the text of one column, and a long list on another thread.

use std::cmp::Ordering;
use std::ops::Range;
use std::time::{Duration, Instant};

use eframe::egui;

use crate::types::parse_number;
use crate::viewer::task::{Task, Workers};

/// A list of at most so many rows is sorted anew in every frame, so its rows can change unannounced.
const SHORT_LIST: usize = 400;
/// A list of more rows than this is sorted on another thread.
const LONG_LIST: usize = 5000;
/// How long a frame may spend on reading the rows of a list that has no [`ColumnReader`].
const READING_TIME: Duration = Duration::from_millis(4);
/// The rows in one call of a [`ColumnReader`].
const ROWS_PER_READ: usize = 500;

/// Gives the texts of one column for some rows. It is called on another thread.
pub(in crate::viewer) type ColumnReader = Box<dyn FnMut(Range<usize>) -> Vec<String> + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SortBy {
    pub(super) column: usize,
    pub(super) descending: bool,
}

/// The text that a row is sorted by; `None` for a row that stays with the one above.
type SortText = Option<String>;

/// An order of the first so many rows. Any later rows follow in their own order.
#[derive(Default)]
pub(super) struct Order {
    rows: Vec<u32>,
    positions: Vec<u32>,
}

impl Order {
    /// The row that stands at a position on the screen.
    pub(super) fn row(&self, position: usize) -> usize {
        self.rows.get(position).map_or(position, |&row| row as usize)
    }

    pub(super) fn position(&self, row: usize) -> usize {
        self.positions.get(row).map_or(row, |&position| position as usize)
    }

    /// Rows with equal texts keep their order, and those with none come last in both directions.
    fn of(texts: Vec<SortText>, descending: bool) -> Self {
        let mut families: Vec<(SortKey, Range<u32>)> = Vec::new();
        for (row, text) in (0..).zip(texts) {
            match (text, families.last_mut()) {
                (None, Some((_, rows))) => rows.end = row + 1,
                (text, _) => families.push((SortKey::of(&text.unwrap_or_default()), row..row + 1)),
            }
        }
        families.sort_by(|(a, _), (b, _)| {
            a.is_empty().cmp(&b.is_empty()).then_with(|| if descending { b.compare(a) } else { a.compare(b) })
        });
        let rows: Vec<u32> = families.into_iter().flat_map(|(_, rows)| rows).collect();
        let mut positions = vec![0; rows.len()];
        (0..).zip(&rows).for_each(|(position, &row)| positions[row as usize] = position);
        Self { rows, positions }
    }
}

/// A cell's text as the number that it starts with, and the rest.
struct SortKey {
    /// Infinite if there is none, so that words come after numbers.
    number: f64,
    rest: String,
}

impl SortKey {
    fn of(text: &str) -> Self {
        let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
        let decimal = || word.replace(',', "").parse().ok().filter(|number: &f64| number.is_finite());
        match decimal().or_else(|| parse_number(word).map(f64::from)) {
            Some(number) if rest == "ms" => Self { number: number / 1000.0, rest: "s".to_owned() },
            Some(number) => Self { number, rest: rest.to_lowercase() },
            None => Self { number: f64::INFINITY, rest: text.to_lowercase() },
        }
    }

    fn is_empty(&self) -> bool {
        self.number.is_infinite() && self.rest.is_empty()
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.number.total_cmp(&other.number).then_with(|| self.rest.cmp(&other.rest))
    }
}

#[derive(Default)]
enum Progress {
    #[default]
    Idle,
    /// The texts so far, and how many rows there were at the start.
    Reading(Vec<SortText>, usize),
    Sorting(Task<Order>),
}

#[derive(Default)]
pub(super) struct Sorting {
    by: Option<SortBy>,
    pub(super) order: Order,
    progress: Progress,
}

impl Sorting {
    pub(super) fn new(by: Option<SortBy>) -> Self {
        Self { by, ..Self::default() }
    }

    pub(super) fn by(&self) -> Option<SortBy> {
        self.by
    }

    pub(super) fn is_at_work(&self) -> bool {
        !matches!(self.progress, Progress::Idle)
    }

    /// Does one frame's share of the work. While a list grows, each sort ends before the next starts.
    pub(super) fn advance(
        &mut self,
        ctx: &egui::Context,
        count: usize,
        reader: Option<&dyn Fn(usize) -> ColumnReader>,
        mut read: impl FnMut(usize, usize) -> SortText,
    ) {
        let Some(SortBy { column, descending }) = self.by else { return };
        let workers = || Workers::new(ctx.clone());
        if count <= SHORT_LIST {
            self.progress = Progress::Idle;
            self.order = Order::of((0..count).map(|row| read(row, column)).collect(), descending);
            return;
        }
        let sorted = if let Progress::Sorting(task) = &self.progress { task.take().next() } else { None };
        if let Some(order) = sorted {
            self.order = order;
            self.progress = Progress::Idle;
        }
        if count < self.order.rows.len() || matches!(self.progress, Progress::Reading(_, total) if count < total) {
            *self = Self::new(self.by);
        }
        if !self.is_at_work() && self.order.rows.len() != count {
            self.progress = match reader {
                Some(reader) => Progress::Sorting(read_and_sort(&workers(), reader(column), count, descending)),
                None => Progress::Reading(Vec::with_capacity(count), count),
            };
        }
        if let Progress::Reading(texts, total) = &mut self.progress {
            let start = Instant::now();
            let in_time = |row: &usize| !row.is_multiple_of(32) || start.elapsed() < READING_TIME;
            texts.extend((texts.len()..*total).take_while(in_time).map(|row| read(row, column)));
            if texts.len() < *total {
                return ctx.request_repaint();
            }
            let texts = std::mem::take(texts);
            self.progress = if texts.len() > LONG_LIST {
                Progress::Sorting(workers().spawn(move |sender| sender.send(Order::of(texts, descending))))
            } else {
                self.order = Order::of(texts, descending);
                Progress::Idle
            };
        }
    }
}

fn read_and_sort(workers: &Workers, mut reader: ColumnReader, count: usize, descending: bool) -> Task<Order> {
    workers.spawn(move |sender| {
        let mut texts = Vec::with_capacity(count);
        for start in (0..count).step_by(ROWS_PER_READ) {
            if sender.is_cancelled() {
                return;
            }
            texts.extend(reader(start..count.min(start + ROWS_PER_READ)).into_iter().map(Some));
        }
        sender.send(Order::of(texts, descending));
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(texts: &[&'static str], descending: bool) -> Vec<&'static str> {
        let keys = texts.iter().map(|text| (!text.starts_with('└')).then(|| text.to_string()));
        let order = Order::of(keys.collect(), descending);
        (0..texts.len()).map(|position| texts[order.row(position)]).collect()
    }

    #[test]
    fn numbers_sort_by_value_and_before_words_and_empty_cells_come_last() {
        let texts = ["Zed", "", "1,200", "0x10", "apple", "9", "-3.5", "NaN"];

        assert_eq!(sorted(&texts, false), ["-3.5", "9", "0x10", "1,200", "apple", "NaN", "Zed", ""]);
        assert_eq!(sorted(&texts, true), ["Zed", "NaN", "apple", "1,200", "0x10", "9", "-3.5", ""]);
        assert_eq!(sorted(&["1.20 s", "149 ms", "40 ms"], false), ["40 ms", "149 ms", "1.20 s"]);
    }

    #[test]
    fn children_stay_beneath_their_parent() {
        assert_eq!(sorted(&["b", "└z", "└y", "a", "c"], true), ["c", "b", "└z", "└y", "a"]);
    }
}
