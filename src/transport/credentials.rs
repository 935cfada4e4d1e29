//! What a session's login gave as its account and password.

use super::{SessionSummary, dissect};

impl SessionSummary {
    /// The `account`, and the `password` or ticket. Show them only to a user who has asked for secrets.
    pub(crate) fn credentials(&self) -> Vec<(&'static str, String)> {
        let sections = self.login_packet.iter().flat_map(|packet| dissect(packet, true).fields);
        let fields = sections.flat_map(|section| section.children);
        let unquoted =
            |text: &str| text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text).to_owned();
        let wanted = fields.filter(|field| matches!(field.name, "account" | "password"));
        wanted.map(|field| (field.name, unquoted(&field.value))).collect()
    }
}
