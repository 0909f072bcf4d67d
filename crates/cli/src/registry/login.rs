//! Which registry gets which login. A template can name any host, so one gets a login only if the
//! user has given it for that host, or if it is Azure's own. ARM's token goes to none.

use std::cell::RefCell;
use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::token::az;

const VARIABLE: &str = "ARMPLAN_REGISTRY_LOGINS";
const AZURES: [&str; 3] = [".azurecr.io", ".azurecr.us", ".azurecr.cn"];
/// The user that Azure Container Registry expects beside a token.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

/// Runs a command of the Azure CLI, as [`az`] does.
type AzureCli = fn(&[&str]) -> Result<(String, serde_json::Value), String>;

pub struct Logins {
    /// By host in lower case: `USER:PASSWORD`, or why the Azure CLI gave none.
    known: RefCell<HashMap<String, Result<String, String>>>,
    az: AzureCli,
}

impl Logins {
    /// The variable has `HOST=USER:PASSWORD` or `HOST=TOKEN`, with white space between them.
    pub fn from_environment() -> Self {
        let text = std::env::var(VARIABLE).unwrap_or_default();
        let entries = text.split_whitespace().filter_map(|entry| entry.split_once('='));
        let logins = entries.map(|(host, login)| (host.to_lowercase(), Ok(with_user(login))));
        Self { known: RefCell::new(logins.collect()), az }
    }

    /// The `authorization` header for a host, if there is a login for it.
    pub fn basic(&self, host: &str) -> Option<String> {
        let (mut known, host) = (self.known.borrow_mut(), host.to_lowercase());
        if !known.contains_key(&host) && AZURES.iter().any(|ending| host.ends_with(ending)) {
            known.insert(host.clone(), from_azure_cli(self.az, &host));
        }
        let login = known.get(&host)?.as_ref().ok()?;
        Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
    }

    /// What to say when the host has refused us.
    pub fn refusal(&self, host: &str) -> String {
        let how = format!("set {VARIABLE} to `{host}=USER:PASSWORD` or `{host}=TOKEN`");
        match self.known.borrow().get(&host.to_lowercase()) {
            Some(Ok(_)) => "the registry refuses the login, or does not let it read this".into(),
            Some(Err(cause)) => format!("the registry needs a login, and {cause}; or {how}"),
            None => format!("the registry needs a login; {how}"),
        }
    }
}

fn with_user(login: &str) -> String {
    if login.contains(':') { login.into() } else { format!("{TOKEN_USER}:{login}") }
}

/// The token that the Azure CLI gives is good for that registry alone.
fn from_azure_cli(az: AzureCli, host: &str) -> Result<String, String> {
    let (token, reply) = az(&["acr", "login", "--expose-token", &format!("--name={host}")])?;
    match reply["loginServer"].as_str() {
        Some(server) if server.eq_ignore_ascii_case(host) => Ok(with_user(&token)),
        _ => Err("the Azure CLI gave a token for another registry".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Is signed in to one registry, and gives its token whichever is asked for.
    fn stand_in(words: &[&str]) -> Result<(String, serde_json::Value), String> {
        assert_eq!(words[..3], ["acr", "login", "--expose-token"]);
        match words[3] {
            "--name=closed.azurecr.io" => Err("the Azure CLI gave none: no access".into()),
            "--name=shop.azurecr.io" | "--name=shop.azurecr.cn" => {
                Ok(("its-token".into(), serde_json::json!({"loginServer": "shop.azurecr.io"})))
            }
            other => panic!("the Azure CLI was asked with {other}"),
        }
    }

    #[test]
    fn the_azure_clis_token_is_for_the_registry_that_it_was_issued_for() {
        let logins = Logins { known: RefCell::default(), az: stand_in };
        let login = BASE64_STANDARD.encode(format!("{TOKEN_USER}:its-token"));
        assert_eq!(logins.basic("Shop.azurecr.io"), Some(format!("Basic {login}")));
        for (host, cause) in [
            ("shop.azurecr.cn", "a token for another registry"),
            ("closed.azurecr.io", "no access"),
            ("shop.azurecr.io.example", "needs a login; set"),
            ("notazurecr.io", "needs a login; set"),
        ] {
            assert_eq!(logins.basic(host), None, "{host}");
            assert!(logins.refusal(host).contains(cause), "{}", logins.refusal(host));
        }
    }
}
