//! A plan in a URL's fragment, which no server sees: `/shared/VERSION.LENGTH.DATA`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::stored::{self, Unpacking, is_default};
use crate::{Counts, PLAN_VERSION, Plan};

const PREFIX: &str = "/shared/";
const VERSION: usize = 1;
/// The most data that a link carries. Browsers take far more, but chat and mail programs, and a
/// pull request's comment, do not.
pub const MAX_LINK_CHARS: usize = 32_000;
const MAX_OPENED_CHARS: usize = 2 << 20;
const MAX_UNPACKED_BYTES: usize = 16 << 20;

/// All that a link holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Shared {
    /// Without the bodies that do not change.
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

/// A link, and what its recipient will see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    /// Goes after the `#` of the page's address.
    pub fragment: String,
    /// The same as in `shared`.
    pub summary_only: bool,
    pub shared: Shared,
}

/// Why a link cannot be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkError {
    /// It has so many characters of data, of those that it needs if that can still be told.
    Cut {
        has: usize,
        needs: Option<usize>,
    },
    Corrupt,
    Oversized,
    /// A later release made it.
    Newer,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cut { has, needs: Some(needs) } => write!(
                f,
                "This link was cut short: it has {has} of {needs} characters. Ask for it again, \
                 or for the plan file."
            ),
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

/// The fragment that carries `shared`, and whether its data is within `MAX_LINK_CHARS`.
pub fn encode(shared: &Shared) -> (String, bool) {
    let data = stored::pack(shared);
    (format!("{PREFIX}{VERSION}.{}.{data}", data.len()), data.len() <= MAX_LINK_CHARS)
}

/// Opens a link of this or an earlier release. Takes a whole URL or its fragment.
pub fn decode(link: &str) -> Result<Shared, LinkError> {
    if link.len() > MAX_OPENED_CHARS {
        return Err(LinkError::Oversized);
    }
    // Mail programs fold long lines.
    let link: String = link.replace("%20", "").split_whitespace().collect();
    let (_, rest) = link.rsplit_once(PREFIX).ok_or(LinkError::Corrupt)?;
    let mut parts = rest.splitn(3, '.');
    let number = |text: &str| text.parse::<usize>().ok();
    let version = parts.next().and_then(number);
    let length = parts.next().and_then(number);
    if version > Some(VERSION) {
        return Err(LinkError::Newer);
    }
    let data = parts.next().ok_or(LinkError::Cut { has: 0, needs: None })?;
    let (Some(_), Some(length)) = (version, length) else { return Err(LinkError::Corrupt) };
    if data.len() < length {
        return Err(LinkError::Cut { has: data.len(), needs: Some(length) });
    }
    // Whatever follows the data, such as a sentence's full stop, is not part of it.
    open(data.get(..length).ok_or(LinkError::Corrupt)?)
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
    Ok(Shared { plan: shared.plan.opened().map_err(|_| LinkError::Corrupt)?, ..shared })
}
