use std::sync::{Arc, Mutex, mpsc};

use eframe::egui::{Color32, Ui};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::*;
use crate::viewer::theme;

fn step_until<State>(harness: &mut Harness<'_, State>, label: &str) {
    let start = std::time::Instant::now();
    while harness.query_by_label(label).is_none() {
        assert!(start.elapsed().as_secs() < 60, "{label} never showed");
        harness.step();
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

#[test]
fn a_column_widens_for_a_long_number() {
    let show = |ui: &mut Ui, (table, is_cut): &mut (Table, bool)| {
        table.show(ui, &[Column::number("Time", 50.0), Column::flexible("", 1.0)], 1, None, |row| {
            row.mono("215999.999", Color32::WHITE);
            *is_cut = row.content.is_cut;
        });
    };
    let mut harness = Harness::new_ui_state(show, Default::default());
    harness.run();

    assert!(harness.get_by_label("Column: Time").rect().width() > 70.0 && !harness.state().1);
}

#[test]
fn rows_stay_exact_among_five_million() {
    let show = |ui: &mut Ui, (table, clicked): &mut (Table, Option<usize>)| {
        table.show(ui, &[Column::flexible("n", 1.0)], 5_000_000, Some(4_999_990), |row| {
            row.text(row.index, Color32::WHITE);
            *clicked = row.clicked().then_some(row.index).or(*clicked);
        });
    };
    let mut harness = Harness::new_ui_state(show, Default::default());
    harness.run();

    let [a, b] = ["4999998", "4999999"].map(|label| harness.get_by_label(label).rect().top());
    harness.get_by_label("4999998").click();
    harness.run();

    assert_eq!(b - a, ROW_HEIGHT);
    assert_eq!(harness.state().1, Some(4_999_998));
}

#[test]
fn frames_go_on_while_a_million_rows_are_sorted() {
    const COUNT: usize = 1_000_000;
    let (release, gate) = mpsc::channel::<()>();
    let gate = Arc::new(Mutex::new(gate));
    let reader = move |_| -> ColumnReader {
        let gate = gate.clone();
        Box::new(move |rows| {
            // This waits until the test drops the sender.
            _ = gate.lock().unwrap().recv();
            rows.map(|row| (COUNT - row).to_string()).collect()
        })
    };
    let show = move |ui: &mut Ui, (table, most_rows): &mut (Table, usize)| {
        let options = TableOptions { column_reader: Some(&reader), ..TableOptions::default() };
        let mut rows = 0;
        table.show_with(ui, &[Column::flexible("n", 1.0)], COUNT, None, options, |row| {
            row.text(COUNT - row.index, Color32::WHITE);
            rows += 1;
        });
        *most_rows = rows.max(*most_rows);
    };
    let mut harness = Harness::new_ui_state(show, Default::default());

    theme::install(&harness.ctx);
    harness.get_by_label("Column: n").click();
    harness.run_steps(5);
    harness.get_by_label("Column: n …");
    harness.get_by_label("1000000");
    drop(release);
    step_until(&mut harness, "Column: n ↑");

    assert!(harness.get_by_label("1").rect().top() < harness.get_by_label("2").rect().top());
    assert!(harness.state().1 < 50, "a frame read only the rows in view");
}

#[test]
fn a_long_list_with_no_reader_is_sorted_and_again_when_it_grows_or_shrinks() {
    let show = |ui: &mut Ui, (table, count): &mut (Table, usize)| {
        table.show(ui, &[Column::flexible("n", 1.0)], *count, None, |row| {
            assert!(row.index < *count);
            row.text(-(row.index as i64), Color32::WHITE);
        });
    };
    let mut harness = Harness::new_ui_state(show, (Table::default(), 6000));
    theme::install(&harness.ctx);
    harness.get_by_label("Column: n").click();

    for count in [6000, 7000, 900, 300] {
        harness.state_mut().1 = count;
        step_until(&mut harness, &format!("-{}", count - 1));
    }
}

#[test]
fn a_copied_cell_is_never_a_formula() {
    let cells = ["=1+1", "-3.5", "+40 ms", "-1 +cmd|x", "a\tb"].map(clipboard_cell);

    assert_eq!(cells[..4], ["'=1+1", "-3.5", "+40 ms", "'-1 +cmd|x"]);
    assert!(!cells[4].contains('\t'));
}
