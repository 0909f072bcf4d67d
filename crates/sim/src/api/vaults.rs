//! The one call of Key Vault's own API: reading a secret. Its path starts with the vault's name,
//! which in Azure is a part of the host.

use armplan_transport::Method;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::{Call, Reply};
use crate::error::{Error, Result};
use crate::json::Json;
use crate::world::World;

/// Entra names the service by its address or by its application's id.
const AUDIENCES: [&str; 2] = ["https://vault.azure.net", "cfa8b339-82a2-471a-a3c9-0fc0be7a4093"];

impl World {
    pub(super) fn vault_call(&self, call: &Call, path: &str) -> Result<Reply> {
        let header = call.headers.get("authorization").unwrap_or_default();
        if !is_for_vaults(header.rsplit(' ').next().unwrap_or_default()) {
            return Err(Error::new(401, "Unauthorized", "The token is for another audience."));
        }
        let (Method::Get, Some((vault, name))) = (call.method, path.split_once("/secrets/")) else {
            return Err(call.not_allowed());
        };
        let (_, value) = (self.vault_secrets())
            .find(|((id, own), _)| {
                id.name().eq_ignore_ascii_case(vault) && own.eq_ignore_ascii_case(name)
            })
            .ok_or_else(|| Error::new(404, "SecretNotFound", "The vault has no such secret."))?;
        Ok(Reply::ok(json!({"value": value, "attributes": {"enabled": true}})))
    }
}

fn is_for_vaults(token: &str) -> bool {
    let claims = token.split('.').nth(1).and_then(|it| BASE64_URL_SAFE_NO_PAD.decode(it).ok());
    let claims: Value = serde_json::from_slice(&claims.unwrap_or_default()).unwrap_or_default();
    token == "vault" || AUDIENCES.contains(&claims.text("aud"))
}
