//! One line of an external decoder's JSON.

use serde_json::{Map, Value};

use crate::regression::reading::MessageReading;
use crate::regression::values::integer;
use crate::types::{Direction, Time};

/// Deeper than a schema can nest, and within what a baseline's reader takes.
const DEEPEST: usize = 40;

/// Keys that a baseline does not hold, such as `file` and `index`, are passed over.
pub(super) fn parse(line: &[u8]) -> Result<MessageReading, String> {
    let keys = serde_json::from_slice(line).map_err(|error| format!("it is not JSON ({error})"))?;
    let Value::Object(mut keys) = keys else { return Err("it is not a JSON object".to_owned()) };
    let mut fields = keys.swap_remove("fields").filter(|it| !it.is_null()).unwrap_or(Value::Object(Map::new()));
    if !fields.is_object() {
        return Err("`fields` is not an object".to_owned());
    }
    drop_nulls(&mut fields, DEEPEST)?;
    let direction = |it: &Value| [Direction::ToServer, Direction::ToClient].into_iter().find(|to| it == to.as_str());
    let error = |error: &Value| match error {
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let reading = MessageReading {
        frame: number(&keys, "frame")?.filter(|&frame| frame > 0).ok_or("it has no `frame`, counted from 1")?,
        slot: number(&keys, "slot")?,
        time: get(&keys, "time", "a number of seconds", |time| time.as_f64().map(Time::from_seconds))?,
        session: number(&keys, "session")?,
        direction: get(&keys, "direction", "\"c2s\" or \"s2c\"", direction)?,
        opcode: number(&keys, "opcode")?,
        subtype: number(&keys, "subtype")?,
        name: get(&keys, "name", "a string", |name| name.as_str().map(str::to_owned))?,
        size: number(&keys, "size")?,
        unread: number(&keys, "unread")?,
        error: keys.get("error").map(error),
        fields: Some(fields),
    };
    if reading.slot.is_none() && reading.opcode.is_none() && reading.name.is_none() {
        return Err("it has no `slot`, `opcode` or `name` to tell which message it is".to_owned());
    }
    Ok(reading)
}

fn get<T>(
    keys: &Map<String, Value>,
    key: &str,
    expected: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Result<Option<T>, String> {
    let value = keys.get(key).filter(|value| !value.is_null());
    value.map(|value| read(value).ok_or_else(|| format!("`{key}` is not {expected}"))).transpose()
}

fn number<T: TryFrom<u64>>(keys: &Map<String, Value>, key: &str) -> Result<Option<T>, String> {
    get(keys, key, "a whole number within its range", |value| integer(value)?.try_into().ok())
}

/// A null field is an absent one. In a list, null is how JavaScript writes NaN.
fn drop_nulls(value: &mut Value, depth: usize) -> Result<(), String> {
    let deeper = depth.checked_sub(1).ok_or_else(|| format!("`fields` nests past the limit of {DEEPEST} levels"))?;
    match value {
        Value::Null => *value = "NaN".into(),
        Value::Array(items) => items.iter_mut().try_for_each(|item| drop_nulls(item, deeper))?,
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().try_for_each(|field| drop_nulls(field, deeper))?;
        }
        _ => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINE: &str = r#"{"frame":7,"slot":0,"time":1e-7,"opcode":"0xF7B0","subtype":455,"error":"\u0001\b\\u",
        "fields":{"a":[1,-2,0.1,1e300,null,{"b":"é\f\"//"}],"c":null,"d":18446744073709551615,"e":{}}}"#;

    #[test]
    fn the_deepest_line_survives_a_baseline() {
        let nested =
            |depth| format!(r#"{{"frame":1,"slot":0,"fields":{}1{}}}"#, r#"{"a":"#.repeat(depth), "}".repeat(depth));
        for line in [LINE, &nested(DEEPEST - 1)] {
            let reading = parse(line.as_bytes()).unwrap();
            assert_eq!(reading.line().parse().unwrap(), reading);
        }
        assert!(parse(nested(DEEPEST).as_bytes()).unwrap_err().contains("past the limit"));
    }

    proptest! {
        #![proptest_config(crate::regression::tests::seeded(512))]

        #[test]
        fn a_mutated_line_is_refused_or_survives_a_baseline(at in 0..LINE.len(), byte in 0x20..0x7F_u8) {
            let mut line = LINE.as_bytes().to_vec();
            line[at] = byte;
            if let Ok(reading) = parse(&line) {
                prop_assert_eq!(reading.line().parse().unwrap().fields, reading.fields);
            }
        }
    }
}
