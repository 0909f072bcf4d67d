//! What keeps a project of the Azure Developer CLI from being used as it is.

/// What is wrong with `azure.yaml`, or with the environment that is chosen.
#[derive(Clone, Debug, PartialEq)]
pub enum AzdFault {
    /// It cannot be read or parsed, for this cause.
    Unreadable(String),
    NoName,
    /// The key at this path has no text as its value.
    NoText(&'static str),
    /// Its infrastructure is for this other provider.
    Provider(String),
    Layers,
    /// There is no template at this path.
    NoTemplate(String),
    /// It has environments, and none is its default.
    NoEnvironment,
    /// It has no `.azure/config.json`, as after a clone.
    NotSetUp,
    /// The name is no folder's that azd would make.
    EnvironmentName(String),
    /// The project has environments, which are `known`, and no `env_file` for this one.
    UnknownEnvironment {
        name: String,
        env_file: String,
        known: Vec<String>,
    },
}

/// Why a parameter that azd would take from a vault has no value.
#[derive(Clone, Debug, PartialEq)]
pub enum PasswordFault {
    /// It is not declared secure, or the secret is only a part of its value.
    NotSecure,
    /// No vault is named, and the template stores no such secret.
    NoVault,
    /// Azure has not said whether the secret is there.
    Unconfirmed,
    /// The vault of this name has it, and does not give it to deployments. Nor is there a token to
    /// read it with.
    NotForDeployments(String),
    /// ARM gives the vault of this name an address that may not get the token.
    ForeignAddress(String),
    /// The vault has not given it: with the status and the code of its reply, if there was one.
    Unread {
        vault: String,
        reply: Option<(u16, String)>,
    },
    /// The variable has `named` another vault than the template's `own` for this secret.
    OtherVault {
        named: String,
        own: String,
    },
    /// It must be there, and is not.
    Absent,
    NoRandomness,
}

/// Why a parameter gets a generated password.
#[derive(Clone, Debug, PartialEq)]
pub enum NewPassword {
    /// Its vault has none yet, and will give it to later deployments.
    First,
    /// The vault of this name has none yet, and will not give it to deployments.
    FirstInClosedVault(String),
    /// It is written with no vault and no name, so nothing keeps it.
    EachTime,
}
