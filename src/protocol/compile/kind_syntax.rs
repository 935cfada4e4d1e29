//! A file of interaction kinds as it is written. `docs/interaction-kinds.md` is its manual.

use serde::Deserialize;

use super::syntax::{Pairs, Quoted};
use crate::protocol::{Effect, Role};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct KindsFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub(super) interruptions: Quoted,
    #[serde(default)]
    pub(super) kinds: Vec<KindSyntax>,
    #[serde(default)]
    pub(super) groups: Pairs<Quoted, Vec<RuleSyntax>>,
}

#[derive(Deserialize)]
#[serde(rename = "Kind", deny_unknown_fields)]
pub(super) struct KindSyntax {
    pub(super) name: Quoted,
    #[serde(default)]
    pub(super) requests: Vec<RuleSyntax>,
    #[serde(default)]
    pub(super) steps: Vec<RuleSyntax>,
    #[serde(default)]
    pub(super) include: Quoted,
    pub(super) answer_within: Option<f64>,
    pub(super) end_within: Option<f64>,
    pub(super) waits: Option<f64>,
    pub(super) stuck: Option<String>,
    #[serde(default)]
    pub(super) hooks: bool,
    #[serde(default)]
    pub(super) any_target: bool,
    #[serde(default)]
    pub(super) by_place: bool,
    pub(super) listed: Option<bool>,
    #[serde(default)]
    pub(super) starts_with_login: bool,
}

#[derive(Deserialize)]
#[serde(rename = "Rule", deny_unknown_fields)]
pub(super) struct RuleSyntax {
    pub(super) message: Quoted,
    #[serde(default)]
    pub(super) except: Quoted,
    pub(super) from: Option<Sender>,
    #[serde(default)]
    pub(super) when: Vec<Quoted>,
    pub(super) title: Option<String>,
    pub(super) target: Option<Quoted>,
    pub(super) other: Option<Quoted>,
    #[serde(default)]
    pub(super) mark: Quoted,
    pub(super) after: Option<Quoted>,
    pub(super) within: Option<f64>,
    #[serde(default)]
    pub(super) before: Quoted,
    #[serde(default)]
    pub(super) role: Role,
    pub(super) outcome: Option<Effect>,
    pub(super) reason: Option<Quoted>,
    pub(super) awaited: Option<String>,
    pub(super) stuck: Option<String>,
    #[serde(default)]
    pub(super) shared: bool,
    pub(super) label: Option<String>,
    #[serde(default)]
    pub(super) varies: bool,
    #[serde(default)]
    pub(super) optional: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Sender {
    Client,
    Server,
}
