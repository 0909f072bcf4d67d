//! Where the tokens come from: `ARMPLAN_TOKEN` and `ARMPLAN_VAULT_TOKEN`, or else the Azure CLI.

use std::cell::{Cell, OnceCell, RefCell};
use std::process::Command;
use std::rc::Rc;

use armplan_planner::{Credential, Rejection};
use armplan_report::Tone;
use armplan_resource::Target;
use armplan_transport::LocalBoxFuture;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::terminal;

const VAULT_TOKEN: &str = "ARMPLAN_VAULT_TOKEN";

pub fn credential(target: &Target) -> Rc<dyn Credential> {
    match given("ARMPLAN_TOKEN") {
        Some(token) => Rc::new(Given(token)),
        None => Rc::new(AzureCli {
            target: target.clone(),
            has_asked: Cell::new(false),
            token: RefCell::default(),
            vault_token: OnceCell::new(),
        }),
    }
}

fn given(variable: &str) -> Option<String> {
    let text = std::env::var(variable).ok().filter(|text| !text.trim().is_empty())?;
    Some(text.trim().trim_start_matches("Bearer ").to_owned())
}

/// The token in `ARMPLAN_TOKEN`, which cannot be renewed.
struct Given(String);

impl Credential for Given {
    fn token(&self, rejected: Option<Rejection>) -> LocalBoxFuture<'_, Option<String>> {
        if let Some(Rejection { claims: Some(claims), .. }) = &rejected {
            explain_challenge(claims, "put a new token in ARMPLAN_TOKEN, and run this again");
        }
        Box::pin(async move { rejected.is_none().then(|| self.0.clone()) })
    }

    /// The Azure CLI is not asked, since it may be signed in as someone else.
    fn vault_token(&self) -> Option<String> {
        given(VAULT_TOKEN)
    }
}

/// A plain `az login` may reuse the session that Azure has just found too weak.
fn explain_challenge(claims: &str, then: &str) {
    let claims = BASE64_STANDARD.encode(claims);
    terminal::error(&format!(
        "Azure wants a stronger sign-in, such as MFA. Sign in as below, {then}.\n  az login \
         --claims-challenge {claims}"
    ));
}

struct AzureCli {
    target: Target,
    /// If asking has failed, the cause has been told once, and is not told again.
    has_asked: Cell<bool>,
    token: RefCell<Option<String>>,
    vault_token: OnceCell<Option<String>>,
}

impl Credential for AzureCli {
    fn token(&self, rejected: Option<Rejection>) -> LocalBoxFuture<'_, Option<String>> {
        if !self.has_asked.replace(true) {
            self.token.replace(self.ask());
        }
        let token = match rejected {
            None => self.token.borrow().clone(),
            Some(rejection) => self.renew(&rejection),
        };
        Box::pin(async move { token })
    }

    fn vault_token(&self) -> Option<String> {
        let ask = || {
            let resource = format!("https://{}", self.target.cloud.vault_domain());
            let warn = |why: &String| {
                let message = format!("warning: {VAULT_TOKEN} holds no token, and {why}");
                terminal::say(Tone::Caution, &message);
            };
            self.run_az(&resource).inspect_err(warn).ok()
        };
        given(VAULT_TOKEN).or_else(|| self.vault_token.get_or_init(ask).clone())
    }
}

impl AzureCli {
    /// Another token than the one that ARM has refused, if one can be had.
    fn renew(&self, rejection: &Rejection) -> Option<String> {
        if let Some(claims) = &rejection.claims {
            explain_challenge(claims, "and run this again");
            return None;
        }
        let fresh = self.ask()?;
        let refused = self.token.replace(Some(fresh.clone()));
        if refused.as_ref() == Some(&fresh) { None } else { Some(fresh) }
    }

    fn ask(&self) -> Option<String> {
        match self.run_az(self.target.cloud.arm_endpoint()) {
            Ok(token) => Some(token),
            Err(why) => {
                terminal::error(&format!("ARMPLAN_TOKEN holds no token, and {why}"));
                None
            }
        }
    }

    fn run_az(&self, resource: &str) -> Result<String, String> {
        let Target { subscription, tenant, .. } = &self.target;
        let subscription = subscription.as_ref().map(|id| format!("--subscription={id}"));
        let whose = subscription.or(tenant.as_ref().map(|id| format!("--tenant={id}")));
        let mut words = vec!["account", "get-access-token", "--resource", resource];
        words.extend(whose.as_deref());
        az(&words).map(|(token, _)| token)
    }
}

/// Runs a command of the Azure CLI that gives a token. Returns that, and the whole reply.
pub fn az(words: &[&str]) -> Result<(String, serde_json::Value), String> {
    let mut command = Command::new(if cfg!(windows) { "az.cmd" } else { "az" });
    let output = (command.args(words).args(["--output", "json"]).output())
        .map_err(|error| format!("the Azure CLI cannot be run: {error}"))?;
    let reply: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    if let Some(token) = reply["accessToken"].as_str() {
        return Ok((token.to_owned(), reply));
    }
    Err(format!("the Azure CLI gave none: {}", String::from_utf8_lossy(&output.stderr).trim()))
}
