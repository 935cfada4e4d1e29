//! A table's columns: what a panel declares, what the user has changed, and where each one lies.

use eframe::egui::Rangef;

/// The room left of the first column's text, and right of each column's.
pub(super) const PADDING: f32 = 8.0;
/// The least width that the user can drag a column to.
pub(super) const NARROWEST: f32 = 20.0;
/// A flexible column gets at least this, even if the table must then scroll sideways.
const NARROWEST_FLEXIBLE: f32 = 56.0;
/// The most that a column widens by itself, for text that does not fit.
const MOST_GROWTH: f32 = 220.0;

#[derive(Clone, Copy)]
pub(in crate::viewer) struct Column<'a> {
    pub(super) title: &'a str,
    /// In points, or for a flexible column its share of what the others leave.
    width: f32,
    flexible: bool,
    pub(super) right: bool,
    pub(super) sorts: bool,
    /// The narrowest table that has room for it.
    min_table_width: f32,
}

impl<'a> Column<'a> {
    /// A column of at least this width. It widens for text that does not fit.
    pub(in crate::viewer) const fn fixed(title: &'a str, width: f32) -> Self {
        Self { title, width, flexible: false, right: false, sorts: true, min_table_width: 0.0 }
    }

    pub(in crate::viewer) const fn number(title: &'a str, width: f32) -> Self {
        Self { right: true, ..Self::fixed(title, width) }
    }

    /// A column with a share of the width that the others leave. It cuts text that does not fit.
    pub(in crate::viewer) const fn flexible(title: &'a str, share: f32) -> Self {
        Self { flexible: true, ..Self::fixed(title, share) }
    }

    /// Leaves the column out of a table narrower than this, unless the user asks for it.
    pub(in crate::viewer) const fn hidden_below(self, min_table_width: f32) -> Self {
        Self { min_table_width, ..self }
    }

    pub(in crate::viewer) const fn title(&self) -> &'a str {
        self.title
    }

    /// For rows that make sense only in their own order.
    pub(in crate::viewer) const fn unsortable(self) -> Self {
        Self { sorts: false, ..self }
    }
}

/// What a table remembers of one column.
#[derive(Clone, Default)]
pub(super) struct ColumnState {
    title: String,
    /// The width that the user has dragged it to.
    pub(super) dragged_width: Option<f32>,
    /// Whether the user has shown or hidden it.
    pub(super) is_wanted: Option<bool>,
    /// The width that it has grown to.
    grown_width: f32,
}

/// Where a column's text goes.
#[derive(Clone, Copy)]
pub(super) struct CellPlace {
    pub(super) span: Rangef,
    pub(super) right: bool,
    /// Whether the column widens for text that does not fit.
    pub(super) grows: bool,
}

pub(super) struct ColumnLayout {
    /// `None` for a column that is left out.
    pub(super) places: Vec<Option<CellPlace>>,
    /// By how much the columns are wider than the table.
    pub(super) overflow: f32,
}

/// Gives each column its state, by title. Returns whether the columns are others than last time.
pub(super) fn match_states(states: &mut Vec<ColumnState>, columns: &[Column<'_>]) -> bool {
    if states.iter().map(|state| state.title.as_str()).eq(columns.iter().map(|column| column.title)) {
        return false;
    }
    let state_of = |column: &Column<'_>| {
        let known = states.iter().find(|state| state.title == column.title).cloned();
        known.unwrap_or_else(|| ColumnState { title: column.title.to_owned(), ..ColumnState::default() })
    };
    *states = columns.iter().map(state_of).collect();
    true
}

/// Places the columns across `span`, scrolled left by `offset`.
pub(super) fn lay_out(columns: &[Column<'_>], states: &[ColumnState], span: Rangef, offset: f32) -> ColumnLayout {
    let is_shown = |(column, state): &(&Column<'_>, &ColumnState)| {
        state.is_wanted.unwrap_or(column.min_table_width <= span.span())
    };
    let own_width = |(column, state): (&Column<'_>, &ColumnState)| {
        state.dragged_width.or((!column.flexible).then_some(column.width.max(state.grown_width)))
    };
    let shown = || columns.iter().zip(states).filter(is_shown);
    let shares: f32 = shown().filter(|&both| own_width(both).is_none()).map(|(column, _)| column.width).sum();
    let spare = span.span() - PADDING - shown().filter_map(own_width).sum::<f32>();
    let mut used = PADDING;
    let mut place = |(column, state): (&Column<'_>, &ColumnState)| {
        let width = own_width((column, state)).unwrap_or((spare * column.width / shares).max(NARROWEST_FLEXIBLE));
        let start = span.min + used - offset;
        used += width;
        let grows = !column.flexible && state.dragged_width.is_none();
        CellPlace { span: Rangef::new(start, start + width - PADDING), right: column.right, grows }
    };
    let places = columns.iter().zip(states).map(|both| is_shown(&both).then(|| place(both))).collect();
    ColumnLayout { places, overflow: (used - span.span()).floor().max(0.0) }
}

/// Fits columns to the widest texts in view, and returns whether any changed. Columns shrink only when room is
/// short, so that they hold still while the list scrolls.
pub(super) fn fit(columns: &[Column<'_>], states: &mut [ColumnState], text_widths: &[f32], is_short: bool) -> bool {
    let mut has_changed = false;
    for ((column, state), text_width) in columns.iter().zip(states).zip(text_widths) {
        let needed = (text_width.ceil() + PADDING + 1.0).min(column.width + MOST_GROWTH).max(column.width);
        let width = if is_short { needed } else { needed.max(state.grown_width) };
        has_changed |= std::mem::replace(&mut state.grown_width, width).max(column.width) != width;
    }
    has_changed
}
