//! What a capture holds, as `info --json` writes it.

use chrono::SecondsFormat;
use serde_json::json;

use crate::analysis::{TypeCount, TypeRow, Warnings, dismissal_reason};
use crate::protocol::{Schema, Secrets};
use crate::transport::{CaptureSummary, Ending, SessionSummary};

pub(crate) fn overview_json(
    file: &str,
    summary: &CaptureSummary,
    rows: &[TypeRow<'_>],
    warnings: &Warnings,
    schema: &Schema,
    secrets: Secrets,
) -> serde_json::Value {
    let hex = |code: u32| format!("0x{code:04X}");
    let row = |&TypeRow { code, name, count: TypeCount { messages, bytes, errors, unread } }: &TypeRow<'_>| {
        json!({
            "direction": code.direction(), "opcode": hex(code.opcode()), "subtype": code.subtype().map(hex),
            "name": name, "count": messages, "bytes": bytes, "errors": errors, "with_unread": unread,
        })
    };
    let session = |session: &SessionSummary| {
        let mut json = json!(session);
        json["ending"] = session.ending.as_ref().map(|ending| ending_json(ending, schema)).into();
        for (name, value) in session.credentials().into_iter().filter(|_| secrets == Secrets::Shown) {
            json[name] = value.into();
        }
        json
    };
    let skipped = summary.skipped.iter().map(|(why, frames)| json!({ "reason": why.to_string(), "frames": frames }));
    json!({
        "file": file,
        "start": summary.start.to_rfc3339_opts(SecondsFormat::Micros, true),
        "duration": summary.duration,
        "frames": summary.frames,
        "packets": summary.total(|session| session.packets),
        "damaged": summary.total(|session| session.damaged),
        "skipped": skipped.collect::<Vec<_>>(),
        "duplicates": summary.total(|session| session.duplicates),
        "retransmissions": summary.total(|session| session.retransmissions),
        "lost": summary.total(|session| session.lost),
        "checksums": summary.checksums(),
        "messages": summary.total(|session| session.messages),
        "sessions": summary.sessions.iter().map(session).collect::<Vec<_>>(),
        "types": rows.iter().map(row).collect::<Vec<_>>(),
        "warnings": warnings.groups(),
    })
}

fn ending_json(ending: &Ending, schema: &Schema) -> serde_json::Value {
    let reason = dismissal_reason(ending, schema);
    let text = ending.text(reason.as_deref());
    json!({
        "how": ending.kind,
        "by": ending.by(),
        "time": ending.time(),
        "frame": ending.frame(),
        "reason": reason.or_else(|| ending.net_error()),
        "text": text,
    })
}
