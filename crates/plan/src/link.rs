//! A plan in a URL's fragment, which no server sees: `/shared/VERSION.LENGTH.DATA`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::stored::{self, Unpacking, is_default};
use crate::{Action, Counts, DifferenceKind, PLAN_VERSION, Plan};

const PREFIX: &str = "/shared/";
const VERSION: u32 = 1;
/// Browsers take far more, but chat and mail programs, and a pull request's comment, do not.
pub const MAX_LINK_CHARS: usize = 32_000;
const MAX_OPENED_CHARS: usize = 2 << 20;
const MAX_UNPACKED_BYTES: usize = 16 << 20;
/// A summary keeps this many of the most dangerous changes.
const SUMMARY_ROWS: usize = 100;

/// All that a link holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Shared {
    pub plan: Plan,
    /// Of the whole plan, also in a summary.
    pub counts: Counts,
    /// The plan was too large, and only its most dangerous changes are here, without details.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary_only: bool,
    /// Subscription and tenant ids are stand-ins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub masked: bool,
    /// Texts by path, with secrets blanked. With these the plan has its request too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    /// What goes after the `#`.
    pub fragment: String,
    pub summary_only: bool,
    pub shared: Shared,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    Cut { has: usize, needs: Option<usize> },
    Corrupt,
    Oversized,
    Newer,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cut { has, needs: Some(needs) } => {
                write!(
                    f,
                    "This link was cut short: it has {has} of {needs} characters. Ask for it \
                     again, or for the plan file."
                )
            }
            Self::Cut { .. } => f.write_str(
                "This link was cut short, near its start. Ask for it again, or for the plan file.",
            ),
            Self::Corrupt => f.write_str(
                "This link is corrupt: something changed it on the way. Ask for it again.",
            ),
            Self::Oversized => f.write_str(
                "This link is oversized: it holds more than a plan can. Ask for the plan file.",
            ),
            Self::Newer => {
                f.write_str("This link was made by a newer armplan. Reload or update to open it.")
            }
        }
    }
}

impl std::error::Error for LinkError {}

/// `mask` lists the subscription and tenant ids to hide; those in resource ids are found without
/// it.
pub fn encode(plan: &Plan, sources: BTreeMap<String, String>, mask: Option<&[String]>) -> Link {
    let counts = plan.counts();
    let mut shared = Shared {
        plan: trimmed(plan, !sources.is_empty()),
        counts,
        summary_only: false,
        masked: false,
        sources,
    };
    if let Some(ids) = mask {
        shared = masked(&shared, ids);
    }
    let mut data = stored::pack(&shared);
    let mut rows = SUMMARY_ROWS;
    while data.len() > MAX_LINK_CHARS && !(shared.summary_only && shared.plan.changes.is_empty()) {
        summarize(&mut shared, rows);
        (data, rows) = (stored::pack(&shared), rows / 2);
    }
    Link {
        fragment: format!("{PREFIX}{VERSION}.{}.{data}", data.len()),
        summary_only: shared.summary_only,
        shared,
    }
}

/// Takes a whole URL or its fragment.
pub fn decode(link: &str) -> Result<Shared, LinkError> {
    if link.len() > MAX_OPENED_CHARS {
        return Err(LinkError::Oversized);
    }
    // Mail programs fold long lines.
    let link: String = link.replace("%20", "").split_whitespace().collect();
    let mut parts = link.rsplit_once(PREFIX).ok_or(LinkError::Corrupt)?.1.splitn(3, '.');
    let (version, length, data) = (parts.next(), parts.next(), parts.next());
    let number = |text: Option<&str>| text?.parse::<usize>().ok();
    match (number(version), number(length), data) {
        (Some(version), ..) if version > VERSION as usize => Err(LinkError::Newer),
        (_, _, None) => Err(LinkError::Cut { has: 0, needs: None }),
        (Some(_), Some(needs), Some(data)) if data.len() < needs => {
            Err(LinkError::Cut { has: data.len(), needs: Some(needs) })
        }
        // Whatever follows the data, such as a sentence's full stop, is not part of it.
        (Some(_), Some(length), Some(data)) => open(data.get(..length).ok_or(LinkError::Corrupt)?),
        _ => Err(LinkError::Corrupt),
    }
}

fn open(data: &str) -> Result<Shared, LinkError> {
    let json = stored::unpack(data, MAX_UNPACKED_BYTES).map_err(|error| match error {
        Unpacking::Corrupt => LinkError::Corrupt,
        Unpacking::Oversized => LinkError::Oversized,
    })?;
    let value: Value = serde_json::from_str(&json).map_err(|_| LinkError::Corrupt)?;
    if value["plan"]["version"].as_u64() > Some(PLAN_VERSION.into()) {
        return Err(LinkError::Newer);
    }
    let shared: Shared = serde_json::from_str(&json).map_err(|_| LinkError::Corrupt)?;
    Ok(Shared { plan: shared.plan.checked().map_err(|_| LinkError::Corrupt)?, ..shared })
}

/// Without what a reader does not need: bodies that do not change, and differences of form.
fn trimmed(plan: &Plan, with_request: bool) -> Plan {
    let mut plan = plan.clone();
    plan.request = plan.request.filter(|_| with_request);
    for change in &mut plan.changes {
        change.address = None;
        change.body = change.body.take().filter(|_| change.action == Action::Create);
        change.diff.retain(|difference| {
            difference.kind != DifferenceKind::Suppressed || change.action == Action::Update
        });
    }
    plan
}

fn summarize(shared: &mut Shared, rows: usize) {
    let plan = &mut shared.plan;
    (shared.summary_only, shared.sources, plan.request) = (true, BTreeMap::new(), None);
    plan.changes.sort_by_key(|change| change.action);
    plan.changes.truncate(rows);
    plan.warnings.truncate(rows);
    plan.workloads.iter_mut().for_each(|workload| workload.outputs.clear());
    for change in &mut plan.changes {
        (change.body, change.diff, change.after) = (None, Vec::new(), Vec::new());
    }
}

fn masked(shared: &Shared, ids: &[String]) -> Shared {
    const ID_LENGTH: usize = 36;
    let mut json = serde_json::to_string(shared).unwrap_or_default();
    let lower = json.to_ascii_lowercase();
    let id_at = |start: usize| {
        lower
            .get(start..start + ID_LENGTH)
            .filter(|id| id.bytes().all(|c| c.is_ascii_hexdigit() || c == b'-'))
    };
    let mut found: Vec<String> =
        ids.iter().filter(|id| id.len() == ID_LENGTH).map(|id| id.to_ascii_lowercase()).collect();
    for lead in ["/subscriptions/", "/tenants/", "tenantid\":\"", "subscriptionid\":\""] {
        for id in lower.match_indices(lead).filter_map(|(start, _)| id_at(start + lead.len())) {
            if !found.iter().any(|known| known == id) {
                found.push(id.to_owned());
            }
        }
    }
    for (number, id) in found.iter().enumerate() {
        let stand_in = format!("00000000-0000-0000-0000-{:012}", number + 1);
        lower
            .match_indices(id)
            .for_each(|(start, _)| json.replace_range(start..start + ID_LENGTH, &stand_in));
    }
    Shared {
        masked: true,
        ..serde_json::from_str(&json).expect("replacing ids by ids keeps the JSON valid")
    }
}
