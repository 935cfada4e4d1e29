//! The rows that the user has selected. They are kept by their places in the panel's list, so a sort keeps them.

use super::sorting::Order;

#[derive(Default)]
pub(super) struct Selection {
    /// The row that the keys move on from.
    pub(super) caret: Option<usize>,
    /// The row from which Shift extends.
    anchor: Option<usize>,
    /// Whether each row is selected. It is empty while only the caret's row is.
    rows: Vec<bool>,
}

impl Selection {
    pub(super) fn contains(&self, row: usize) -> bool {
        if self.rows.is_empty() { self.caret == Some(row) } else { self.rows.get(row) == Some(&true) }
    }

    /// Moves the caret, and leaves a selection of several rows as it is.
    pub(super) fn move_caret(&mut self, row: Option<usize>) {
        self.caret = row;
        self.anchor = row;
    }

    pub(super) fn select_only(&mut self, row: usize) {
        self.rows = Vec::new();
        self.move_caret(Some(row));
    }

    pub(super) fn select_all(&mut self, count: usize) {
        self.rows = vec![true; count];
    }

    pub(super) fn toggle(&mut self, row: usize, count: usize) {
        if self.rows.is_empty() {
            self.rows = (0..count).map(|other| self.caret == Some(other)).collect();
        }
        self.rows.resize(count, false);
        self.rows[row] ^= true;
        self.move_caret(Some(row));
    }

    /// Selects the rows that stand between the anchor and `row` on the screen.
    pub(super) fn extend_to(&mut self, row: usize, count: usize, order: &Order) {
        let anchor = self.anchor.filter(|&anchor| anchor < count).unwrap_or(row);
        let [from, to] = [anchor, row].map(|row| order.position(row));
        self.rows = vec![false; count];
        (from.min(to)..=from.max(to)).for_each(|position| self.rows[order.row(position)] = true);
        self.anchor = Some(anchor);
        self.caret = Some(row);
    }
}
