//! Reads a secret from Key Vault's own API. That takes a token of its own: ARM's goes to no vault,
//! and the vault's to no other service.

use armplan_resource::Cloud;
use armplan_transport::{Headers, Method, Request, Response};
use serde_json::Value;

use crate::Client;
use crate::client::{TRIES, backoff, retry_after};
use crate::endpoint::Endpoint;
use crate::token::is_for_arm;

const VERSION: &str = "7.4";

/// Why a secret was not read. None quotes a reply, which may hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VaultError {
    /// The host has no token for Key Vault.
    NoToken,
    /// The address is not that of a vault in the endpoint's cloud.
    ForeignAddress,
    NoReply,
    /// With the status, and the innermost code of the error.
    Refused(u16, String),
}

impl Client {
    /// The latest value of a secret. `vault_uri` is what ARM gives for its vault.
    pub async fn vault_secret(&self, vault_uri: &str, name: &str) -> Result<String, VaultError> {
        let url = secret_url(&self.endpoint, vault_uri, name).ok_or(VaultError::ForeignAddress)?;
        let arms = self.token().await.ok();
        let token = self.credential.vault_token();
        let token = token.filter(|token| Some(token) != arms.as_ref() && !is_for_arm(token));
        let mut headers = Headers::default();
        headers.push("authorization", format!("Bearer {}", token.ok_or(VaultError::NoToken)?));
        let request = Request { method: Method::Get, url, headers, body: None };

        let mut reply = self.transport.send(request.clone()).await.ok();
        for faults in 0..TRIES - 1 {
            if reply.as_ref().is_some_and(|it| it.status != 429 && it.status < 500) {
                break;
            }
            let asked = reply.as_ref().and_then(retry_after);
            self.clock().sleep(asked.unwrap_or(backoff(faults))).await;
            reply = self.transport.send(request.clone()).await.ok();
        }
        value_in(&reply.ok_or(VaultError::NoReply)?)
    }
}

/// A simulator names its vaults as Azure does, and answers for them itself.
fn secret_url(endpoint: &Endpoint, vault_uri: &str, name: &str) -> Option<String> {
    let host = vault_uri.strip_prefix("https://")?.trim_end_matches('/').to_lowercase();
    let (vault, domain) = host.split_once('.')?;
    let cloud = Cloud::ALL.into_iter().find(|cloud| cloud.vault_domain() == domain)?;
    let origin = if endpoint.is_loopback() {
        format!("{}/_vault/{vault}", endpoint.as_str())
    } else if endpoint.as_str() == cloud.arm_endpoint() {
        format!("https://{host}")
    } else {
        return None;
    };
    (is_name(vault) && is_name(name))
        .then(|| format!("{origin}/secrets/{name}?api-version={VERSION}"))
}

/// Whether a vault or a secret could be called so.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn value_in(response: &Response) -> Result<String, VaultError> {
    let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
    if let (200, Some(value)) = (response.status, body["value"].as_str()) {
        return Ok(value.into());
    }
    let error = &body["error"];
    let code = error["innererror"]["code"].as_str().or(error["code"].as_str());
    Err(VaultError::Refused(response.status, code.unwrap_or_default().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(endpoint: &str, vault_uri: &str, name: &str) -> Option<String> {
        secret_url(&Endpoint::parse(endpoint).unwrap(), vault_uri, name)
    }

    #[test]
    fn only_a_vault_of_the_endpoints_own_cloud_has_an_address() {
        let (public, vault) = (Cloud::Public.arm_endpoint(), "https://KV-1.vault.azure.net/");
        let expected = "https://kv-1.vault.azure.net/secrets/pw?api-version=7.4";
        assert_eq!(url(public, vault, "pw").unwrap(), expected);
        for other in [
            "http://kv.vault.azure.net/",
            "https://kv.vault.azure.cn/",
            "https://kv.vault.azure.net.example/",
            "https://kv.vault.azure.net:8443/",
            "https://kv.vault.azure.net@other.example/",
            "https://other/x.vault.azure.net/",
            "https://vault.azure.net/",
            "",
        ] {
            assert_eq!(url(public, other, "pw"), None, "{other}");
        }
        assert_eq!(url(public, vault, "../keys/k"), None);
        assert_eq!(url("https://arm.example", vault, "pw"), None);
    }

    #[test]
    fn with_a_simulator_nothing_leaves_loopback() {
        assert_eq!(
            url("http://127.0.0.1:9", "https://kv.vault.azure.net/", "pw").unwrap(),
            "http://127.0.0.1:9/_vault/kv/secrets/pw?api-version=7.4"
        );
    }
}
