//! Where tokens come from, and what they say of their holder.

use armplan_transport::{LocalBoxFuture, Response};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ArmError;

/// Where a host gets its tokens for ARM.
pub trait Credential {
    /// A token for ARM or, with `rejected`, a better one than the last. All requests wait
    /// meanwhile. `None` gives up, and the calls then fail as signed out.
    fn token(&self, rejected: Option<Rejection>) -> LocalBoxFuture<'_, Option<String>>;

    /// Why the last call gave no token, if the host has not told its user itself.
    fn failure(&self) -> Option<String> {
        None
    }

    /// A token that was issued for Key Vault, if the host can get one.
    fn vault_token(&self) -> Option<String> {
        None
    }
}

/// Why ARM refused a token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejection {
    pub message: String,
    /// A claims challenge, as JSON text, to pass to the next sign-in.
    pub claims: Option<String>,
}

impl Rejection {
    pub(crate) fn from_response(response: &Response) -> Self {
        let claims = response.headers.get("www-authenticate").and_then(|header| {
            let encoded = header.split_once("claims=\"")?.1.split('"').next()?;
            String::from_utf8(STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?).ok()
        });
        Self { message: ArmError::from_response(response).to_string(), claims }
    }
}

/// A token that cannot be renewed.
pub struct FixedToken(pub String);

impl Credential for FixedToken {
    fn token(&self, rejected: Option<Rejection>) -> LocalBoxFuture<'_, Option<String>> {
        Box::pin(async move { rejected.is_none().then(|| self.0.clone()) })
    }
}

/// What a token claims. Nothing here is verified; ARM does that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenInfo {
    /// The user's sign-in name or, for a service principal, its application id.
    pub user: Option<String>,
    pub object_id: Option<String>,
    pub tenant: Option<String>,
    /// Seconds since the Unix epoch.
    pub expires_at: Option<u64>,
}

/// Reads a token's claims. `None` if it is no JWT.
pub fn token_info(token: &str) -> Option<TokenInfo> {
    let claims = claims(token)?;
    let text = |name: &str| claims[name].as_str().map(str::to_owned);
    Some(TokenInfo {
        user: ["upn", "preferred_username", "unique_name", "email", "appid"]
            .into_iter()
            .find_map(text),
        object_id: text("oid"),
        tenant: text("tid"),
        expires_at: claims["exp"].as_u64(),
    })
}

/// Whether a token says that it was issued for ARM, in any cloud.
pub(crate) fn is_for_arm(token: &str) -> bool {
    let claims = claims(token).unwrap_or_default();
    claims["aud"].as_str().is_some_and(|audience| audience.starts_with("https://management."))
}

fn claims(token: &str) -> Option<Value> {
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()
}
