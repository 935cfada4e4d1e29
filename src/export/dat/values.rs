//! The JSON values that records and poses share.

use serde_json::{Value, json};

use crate::assets::HookEffect;
use crate::types::LocalTransform;

pub(super) fn frame(frame: &LocalTransform) -> Value {
    json!({ "origin": frame.origin.to_array(), "rotation": frame.wxyz() })
}

pub(super) fn list<T>(items: impl IntoIterator<Item = T>, item: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(item).collect()
}

/// The keys of one object and then those of another.
pub(super) fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

/// Writes the `f32`s in a value by their shortest text: 0.1 and not 0.10000000149.
pub(super) fn shortened(value: Value) -> Value {
    match value {
        Value::Array(items) => list(items, shortened),
        Value::Object(fields) => Value::Object(fields.into_iter().map(|(key, it)| (key, shortened(it))).collect()),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().and_then(|wide| (wide as f32).to_string().parse::<f64>().ok()).into()
        }
        other => other,
    }
}

pub(super) fn hook(effect: &HookEffect) -> Value {
    let payload = match *effect {
        HookEffect::Sound { wave } => json!({ "wave": wave }),
        HookEffect::SoundTable { sound } => json!({ "sound": sound }),
        HookEffect::Attack { part, left, right, radius, height } => {
            json!({ "part": part, "left": left.to_array(), "right": right.to_array(), "radius": radius, "height": height })
        }
        HookEffect::AnimationDone => json!({}),
        HookEffect::ReplaceObject { part, model } => json!({ "part": part, "model": model }),
        HookEffect::Ethereal(on) | HookEffect::NoDraw(on) | HookEffect::SetLight(on) => json!({ "on": on }),
        HookEffect::Transparent(fade) | HookEffect::Luminous(fade) | HookEffect::Diffuse(fade) => {
            json!({ "part": fade.part, "start": fade.start, "end": fade.end, "seconds": fade.seconds })
        }
        HookEffect::Scale { end, seconds } => json!({ "end": end, "seconds": seconds }),
        HookEffect::CreateParticle { info, part, offset, emitter, .. } => {
            json!({ "info": info, "part": part, "offset": frame(&offset), "emitter": emitter })
        }
        HookEffect::DestroyParticle { emitter } | HookEffect::StopParticle { emitter } => json!({ "emitter": emitter }),
        HookEffect::DefaultScript { part } => json!({ "part": part }),
        HookEffect::CallPes { script, pause } => json!({ "script": script, "pause": pause }),
        HookEffect::SoundTweaked { wave, priority, probability, volume } => {
            json!({ "wave": wave, "priority": priority, "probability": probability, "volume": volume })
        }
        HookEffect::SetOmega(omega) => json!({ "omega": omega.to_array() }),
        HookEffect::TextureVelocity { part, velocity } => json!({ "part": part, "velocity": velocity.to_array() }),
    };
    merged(json!({ "type": effect.kind().0, "name": effect.name() }), shortened(payload))
}
