//! The result of verifying the DAT files, as JSON.

use serde_json::{Value, json};

use super::values::list;
use crate::assets::{DatFile, Problem, Survey};

pub(crate) fn survey_json(surveys: &[(&DatFile, Survey)], damage: &[Problem]) -> Value {
    json!({ "files": list(surveys, |(file, survey)| totals(file, survey)), "errors": list(damage, error) })
}

fn totals(file: &DatFile, survey: &Survey) -> Value {
    json!({
        "file": file.path.display().to_string(), "size": file.length, "block_size": file.block_size,
        "records": survey.records, "other_records": survey.others, "kinds": survey.kinds,
    })
}

fn error(problem: &Problem) -> Value {
    let id = if let Problem::DamagedRecord { id, .. } = problem { Some(id) } else { None };
    json!({ "id": id, "text": problem.to_string() })
}
