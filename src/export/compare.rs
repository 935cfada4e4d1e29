//! The JSON of `interactions --summary` and of `compare`.

use serde_json::{Value, json};

use crate::analysis::{Behaviour, Case, CaseStats, Comparison, Delays, Difference};
use crate::protocol::Schema;

/// An object for each kind.
pub(crate) fn behaviour_json(behaviour: &Behaviour<'_>) -> Vec<Value> {
    let kinds = behaviour.by_kind().into_iter().map(|(kind, cases)| {
        let count: u64 = cases.iter().map(|(_, stats)| stats.count).sum();
        let cases = Vec::from_iter(cases.iter().map(|(case, stats)| stats_json(case, stats, behaviour.schema)));
        json!({"kind": kind, "count": count, "cases": cases})
    });
    kinds.collect()
}

fn stats_json(case: &Case, stats: &CaseStats<'_>, schema: &Schema) -> Value {
    let steps = stats.steps_in_order().map(|step| {
        json!({
            "name": step.name.message,
            "direction": step.name.direction,
            "text": step.name.within(case).to_string(),
            "count": step.examples,
            "times": step.times,
            "delay": delays_json(&step.delays),
        })
    });
    let mut object = case_json(case, schema);
    object["count"] = json!(stats.count);
    object["outcomes"] = json!(stats.outcomes);
    object["steps"] = steps.collect();
    object
}

fn delays_json(delays: &Delays) -> Value {
    json!({"least": delays.least(), "median": delays.median(), "greatest": delays.greatest()})
}

fn case_json(case: &Case, schema: &Schema) -> Value {
    json!({
        "kind": case.kind_name(schema),
        "request": case.request_name(schema),
        "target": case.target.and_then(|target| target.split_once(' ')).map(|(_, noun)| noun),
        "result": case.result,
    })
}

pub(crate) fn comparison_json(paths: [&str; 2], comparison: &Comparison<'_>) -> Value {
    let schema = comparison.schema;
    let with_examples = |case: &Case, examples: Value| {
        let mut object = case_json(case, schema);
        object["examples"] = examples;
        object
    };
    let mut differences = Vec::new();
    for case in &comparison.cases {
        for difference @ Difference { nature, message, path, examples, .. } in &case.differences {
            let mut object = with_examples(&case.sides[0], json!(examples));
            object["difference"] = json!(nature);
            object["name"] = json!(message);
            object["path"] = json!(path);
            object["text"] = json!(format!("{}. {}", case.title(schema), difference.text()));
            differences.push(object);
        }
    }
    let compared = comparison.cases.iter().map(|case| with_examples(&case.sides[0], json!(case.examples)));
    let only = |side: usize| {
        let cases = comparison.unmatched[side].iter().map(|(case, count)| with_examples(case, json!(count)));
        json!({"kinds": comparison.unmatched_kinds[side], "cases": Vec::from_iter(cases)})
    };
    json!({
        "a": paths[0],
        "b": paths[1],
        "differences": differences,
        "compared": Vec::from_iter(compared),
        "only_a": only(0),
        "only_b": only(1),
    })
}
