//! `$(secretOrRandomPassword VAULT NAME)` and `akvs://` values.
//!
//! ARM says whether a secret is there, but not what it is. One that is there goes to the deployment
//! as a reference, and is never seen. Only where its vault does not allow that is it read, as azd
//! does.

use armplan_azure::{ArmError, Client, VaultError};
use armplan_plan::{Live, Outline, Query, Seen};
use armplan_reason::{NewPassword, PasswordFault};
use armplan_report::words;
use armplan_resource::{ResourceId, at};
use armplan_syntax::Diagnostic;
use armplan_template::Replacement;
use serde_json::{Value, json};

use crate::live::Reading;
use crate::load::Loaded;
use crate::session::Session;

const COMMAND: &str = "$(secretOrRandomPassword";
const LINK: &str = "akvs://";
const VAULTS: &str = "Microsoft.KeyVault/vaults";
const VAULTS_VERSION: &str = "2023-07-01";

/// A parameter whose value is a vault's secret.
pub(crate) struct Password {
    pub parameter: String,
    /// There is none if the variable for it is not set, as before azd's first deployment.
    vault: Option<String>,
    secret: Option<String>,
    /// Of a link, which may name another than the target's. Its secret is never generated.
    subscription: Option<String>,
    /// Whether it is written with no argument, rather than with variables that are not set.
    is_bare: bool,
    /// Whether its vault has been asked.
    pub is_tried: bool,
}

/// What ARM says of a secret.
enum Found {
    Absent(NewPassword),
    /// Its vault gives it to a deployment that has this reference.
    ForDeployments(Value),
    /// Its vault gives it only through its own API.
    Closed {
        vault: String,
        uri: String,
        secret: String,
    },
}

enum Source {
    Reference(Value),
    Read(String),
    Generated(NewPassword),
}

impl Password {
    pub fn is_asked_for(value: &Value) -> bool {
        value.to_string().contains(COMMAND) || value.as_str().is_some_and(|it| it.starts_with(LINK))
    }

    /// `has_variables` says that `text` is what filling some in has left.
    pub fn parse(parameter: &str, text: &str, has_variables: bool) -> Option<Self> {
        let (subscription, vault, secret) = match text.strip_prefix(LINK) {
            Some(path) => {
                let [subscription, vault, secret] =
                    Vec::from_iter(path.split('/')).try_into().ok()?;
                (Some(subscription), Some(vault), Some(secret))
            }
            None => {
                let words = text.trim().strip_prefix(COMMAND)?.strip_suffix(')')?;
                let mut last_first = words.split_whitespace().rev();
                let secret = last_first.next();
                (None, last_first.next(), secret)
            }
        };
        let is_bare = secret.is_none() && !has_variables;
        let [subscription, vault, secret] =
            [subscription, vault, secret].map(|it| it.map(Into::into));
        let parameter = parameter.into();
        Some(Self { parameter, vault, secret, subscription, is_bare, is_tried: false })
    }

    async fn source(
        &self,
        outline: &Outline,
        scope: &ResourceId,
        reading: &mut Reading<'_>,
    ) -> Result<Result<Source, PasswordFault>, ArmError> {
        let mut found = self.find(outline, scope, &reading.live);
        while reading.catch_up().await? {
            found = self.find(outline, scope, &reading.live);
        }
        Ok(match found {
            Ok(Found::Absent(why)) => Ok(Source::Generated(why)),
            Ok(Found::ForDeployments(reference)) => Ok(Source::Reference(reference)),
            Ok(Found::Closed { vault, uri, secret }) => {
                self.read(reading.client, vault, &uri, &secret).await
            }
            Err(fault) => Err(fault),
        })
    }

    async fn read(
        &self,
        client: &Client,
        vault: String,
        uri: &str,
        secret: &str,
    ) -> Result<Source, PasswordFault> {
        match client.vault_secret(uri, secret).await {
            // azd takes a blank one for none.
            Ok(text) if text.trim().is_empty() && self.subscription.is_none() => {
                Ok(Source::Generated(NewPassword::FirstInClosedVault(vault)))
            }
            Ok(text) => Ok(Source::Read(text)),
            Err(VaultError::NoToken) => Err(PasswordFault::NotForDeployments(vault)),
            Err(VaultError::ForeignAddress) => Err(PasswordFault::ForeignAddress(vault)),
            Err(VaultError::NoReply) => Err(PasswordFault::Unread { vault, reply: None }),
            Err(VaultError::Refused(status, code)) => {
                Err(PasswordFault::Unread { vault, reply: Some((status, code)) })
            }
        }
    }

    fn find(
        &self,
        outline: &Outline,
        scope: &ResourceId,
        live: &Live,
    ) -> Result<Found, PasswordFault> {
        if self.is_bare {
            return Ok(Found::Absent(NewPassword::EachTime));
        }
        let name = self.secret.as_deref().ok_or(PasswordFault::NoVault)?;
        let vault = self.vault_id(name, outline, scope, live)?;
        let secret = ResourceId::parse(&format!("{vault}/secrets/{name}"));
        let secret = secret.map_err(|_| PasswordFault::NoVault)?;
        let declared = |id| outline.named().find(|(own, _)| *own == id).map(|(_, it)| it);
        // Each is read once, and the plan compares it in the template's own api-version.
        let read =
            |id| live.resource(id, Some(declared(id).map_or(VAULTS_VERSION, |it| &it.api_version)));
        match (read(&vault), read(&secret)) {
            (Seen::Absent, _) | (_, Seen::Absent) if self.subscription.is_some() => {
                Err(PasswordFault::Absent)
            }
            (Seen::Absent, _) | (Seen::Present(_), Seen::Absent) => {
                let is_closed = declared(&vault).is_some_and(|it| !is_for_deployments(&it.body));
                Ok(Found::Absent(match is_closed {
                    true => NewPassword::FirstInClosedVault(vault.name().into()),
                    false => NewPassword::First,
                }))
            }
            (Seen::Present(body), Seen::Present(_)) if is_for_deployments(body) => {
                Ok(Found::ForDeployments(json!({"keyVault": {"id": vault}, "secretName": name})))
            }
            (Seen::Present(body), Seen::Present(_)) => Ok(Found::Closed {
                vault: vault.name().into(),
                uri: at(body, "properties.vaultUri").as_str().unwrap_or_default().into(),
                secret: name.into(),
            }),
            _ => Err(PasswordFault::Unconfirmed),
        }
    }

    /// azd learns the vault's name from its last deployment. Where it has not, the vault is the one
    /// that the template stores the secret in.
    fn vault_id(
        &self,
        secret: &str,
        outline: &Outline,
        scope: &ResourceId,
        live: &Live,
    ) -> Result<ResourceId, PasswordFault> {
        let is = |id: &ResourceId, kind: &str, name: &str| {
            id.is_type(kind) && id.name().eq_ignore_ascii_case(name)
        };
        let declared = || outline.named().map(|(id, _)| id);
        let stored = declared().filter(|id| is(id, &format!("{VAULTS}/secrets"), secret));
        let mut vaults: Vec<ResourceId> = stored.filter_map(ResourceId::parent).collect();
        vaults.dedup();
        let Some(name) = &self.vault else {
            return <[_; 1]>::try_from(vaults)
                .map(|[only]| only)
                .map_err(|_| PasswordFault::NoVault);
        };
        if let Some(id) = declared().chain(&vaults).find(|id| is(id, VAULTS, name)) {
            return Ok(id.clone());
        }
        // The variable is stale, or has been copied from another environment.
        if let Some(own) = vaults.first().filter(|_| self.subscription.is_none()) {
            return Err(PasswordFault::OtherVault { named: name.clone(), own: own.name().into() });
        }
        // A list may lag or leave out what the caller cannot read, so it confirms no absence.
        let named =
            self.subscription.as_ref().and_then(|it| format!("/subscriptions/{it}").parse().ok());
        let id = named.or(scope.subscription_id()).ok_or(PasswordFault::NoVault)?;
        let query = Query::List { id, suffix: format!("/providers/{VAULTS}"), parameter: None };
        let listed = live.ask(query, Some(VAULTS_VERSION)).and_then(|it| it.items().ok());
        let mut ids =
            listed.into_iter().flatten().filter_map(|it| ResourceId::from_json(&it["id"]));
        ids.find(|id| is(id, VAULTS, name)).ok_or(PasswordFault::Unconfirmed)
    }
}

impl Session<'_> {
    /// Gives each password its value, or says why it has none. Returns whether there was any to
    /// try, so that the templates must be evaluated again.
    pub async fn settle_passwords(&mut self, reading: &mut Reading<'_>) -> Result<bool, ArmError> {
        let mut has_tried = false;
        for workload in self.workloads.iter_mut().filter(|it| !it.is_destroyed) {
            let Some(template) = &mut workload.template else { continue };
            for mut password in std::mem::take(&mut template.loaded.azd.passwords) {
                if std::mem::replace(&mut password.is_tried, true) {
                    template.loaded.azd.passwords.push(password);
                    continue;
                }
                has_tried = true;
                let source = password.source(&template.outline, &workload.scope, reading).await?;
                if let (Ok(source), Some(older)) = (&source, &mut workload.older) {
                    older.loaded.settle_alike(&password.parameter, source);
                }
                template.loaded.settle(password, source);
            }
        }
        Ok(has_tried)
    }
}

impl Loaded {
    /// An older version has had the same stored secret, which is thus no change.
    fn settle_alike(&mut self, name: &str, source: &Source) {
        match source {
            _ if !self.azd.passwords.iter().any(|it| it.parameter == name) => {}
            Source::Reference(it) => self.parameters.replace(name, Replacement::Reference(it)),
            Source::Read(text) => self.give_secret(name, text.clone()),
            Source::Generated(_) => {}
        }
    }

    fn give_secret(&mut self, name: &str, text: String) {
        self.parameters.replace(name, Replacement::Value(&text.as_str().into()));
        self.azd.secrets.push(text);
    }

    fn settle(&mut self, password: Password, source: Result<Source, PasswordFault>) {
        let name = &password.parameter;
        let settled = source.and_then(|source| {
            match source {
                Source::Reference(it) => self.parameters.replace(name, Replacement::Reference(&it)),
                Source::Read(text) => self.give_secret(name, text),
                Source::Generated(why) => {
                    self.give_secret(name, generate()?);
                    let message = words::new_password(name, &why);
                    self.diagnostics.push(Diagnostic::warning("azd-new-password", None, message));
                }
            }
            Ok(())
        });
        if let Err(fault) = settled {
            let warning =
                Diagnostic::warning("azd-password", None, words::password_fault(name, &fault));
            self.diagnostics.push(warning.with_hint(format!("give it as {name}=VALUE")));
            self.azd.passwords.push(password);
        }
    }
}

fn is_for_deployments(vault: &Value) -> bool {
    at(vault, "properties.enabledForTemplateDeployment") == true
}

/// Letters of both cases and digits, which every service that azd deploys accepts.
fn generate() -> Result<String, PasswordFault> {
    const KINDS: [&[u8]; 3] =
        [b"abcdefghijklmnopqrstuvwxyz", b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"0123456789"];
    let character = |kind: &&[u8]| {
        let number = getrandom::u32().map_err(|_| PasswordFault::NoRandomness)?;
        Ok(char::from(kind[number as usize % kind.len()]))
    };
    KINDS.iter().cycle().take(24).map(character).collect()
}
