//! What there is to say about a project of the Azure Developer CLI.

use armplan_format::{Warning, WarningCode};
use armplan_reason::{AzdFault, NewPassword, PasswordFault};

use super::quoted;

/// `path` is that of `azure.yaml`.
pub fn azd_fault(path: &str, fault: &AzdFault) -> String {
    let cause = match fault {
        AzdFault::Unreadable(cause) => cause.clone(),
        AzdFault::NoName => "it has no `name`".into(),
        AzdFault::NoText(key) => format!("`{key}` must be a text"),
        AzdFault::Provider(other) => format!("its provider is `{other}`, and armplan plans Bicep"),
        AzdFault::Layers => "it has layers. Give each layer's template by itself".into(),
        AzdFault::NoTemplate(template) => format!(
            "there is no `{template}`. Where azd generates the templates, `azd infra generate` \
             writes them out"
        ),
        AzdFault::NoEnvironment => {
            "it has no default environment. Name one, or set `AZURE_ENV_NAME`".into()
        }
        AzdFault::NotSetUp => {
            "it has no environment here, since `.azure` is not in a clone. Name one, or set \
             `AZURE_ENV_NAME`, and give its subscription and location; or bring its `.azure` \
             folder back with `azd env refresh`"
                .into()
        }
        AzdFault::EnvironmentName(name) => format!("`{name}` is no name for an environment"),
        AzdFault::UnknownEnvironment { name, env_file, known } => {
            let known = if known.is_empty() { "none".into() } else { quoted(known) };
            format!(
                "the project has no environment `{name}` here; it has {known}. To add it, run \
                 `azd env new {name}`, or make the file `{env_file}`, which may be empty"
            )
        }
    };
    format!("{path}: {cause}")
}

pub fn azd_hooks(hooks: &[String]) -> Warning {
    let message = format!(
        "None of azd's hooks ({}) is run, and no code is deployed. What they would set or make is \
         not in this plan.",
        quoted(hooks)
    );
    let code = WarningCode::Other("azd-hooks".into());
    Warning { code, message, severe: false, source: None, remedies: Vec::new() }
}

pub fn caller_unknown(parameter: &str) -> String {
    format!(
        "parameter `{parameter}` is to name who deploys, but the token does not say who that is"
    )
}

pub fn new_password(parameter: &str, why: &NewPassword) -> String {
    let cause = match why {
        NewPassword::First | NewPassword::FirstInClosedVault(_) => ", since its vault has none",
        NewPassword::EachTime => " with each deployment, as in azd, since it names no vault",
    };
    let later = match why {
        NewPassword::FirstInClosedVault(vault) => format!(
            ". Since `{vault}` lacks `enabledForTemplateDeployment`, later applies need a token \
             for Key Vault and the right to read the secret"
        ),
        NewPassword::First | NewPassword::EachTime => String::new(),
    };
    format!(
        "parameter `{parameter}` gets a new password{cause}. Every resource that takes it gets \
         the new one, even if it shows as unchanged{later}"
    )
}

pub fn password_fault(parameter: &str, fault: &PasswordFault) -> String {
    let cause = match fault {
        PasswordFault::NotSecure => {
            "that works only for the whole value of a secure parameter".into()
        }
        PasswordFault::NoVault => {
            "no vault is known to keep it, so a new password might replace one that is in use"
                .into()
        }
        PasswordFault::Unconfirmed => "Azure has not said whether the vault has that secret".into(),
        PasswordFault::NotForDeployments(vault) => format!(
            "`{vault}` lacks `enabledForTemplateDeployment`, and there is no token for Key Vault \
             to read it with. Use the command line, signed in to the Azure CLI or with such a \
             token in `ARMPLAN_VAULT_TOKEN`; or set that property in the template, and once with \
             `az keyvault update`. Any value but the vault's replaces the password"
        ),
        PasswordFault::ForeignAddress(vault) => {
            format!("the address of `{vault}` is not in this cloud's domain, and so gets no token")
        }
        PasswordFault::Unread { vault, reply: None } => format!("`{vault}` does not answer"),
        PasswordFault::Unread { vault, reply: Some((status, code)) } => format!(
            "`{vault}` answers {}. You need the right to read its secrets, and its firewall must \
             let you in",
            format!("{status} {code}").trim()
        ),
        PasswordFault::OtherVault { named, own } => {
            format!(
                "the environment names the vault `{named}`, and the template keeps it in `{own}`"
            )
        }
        PasswordFault::Absent => "the vault has no such secret".into(),
        PasswordFault::NoRandomness => "there is no source of randomness here to make one".into(),
    };
    format!("parameter `{parameter}` is to come from a vault, but {cause}")
}
