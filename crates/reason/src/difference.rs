//! What there is to say about one difference between two bodies.

use strum::IntoStaticStr;

/// Why a difference is folded away or cannot be compared, or what a deployment does about it.
#[derive(Clone, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum DifferenceNote {
    /// The same value, written another way.
    Spelling(Spelling),
    /// Azure has values under these keys that the template does not set. With `last_known`, the
    /// last applied template did not set them either.
    Defaults {
        keys: Vec<String>,
        last_known: bool,
    },
    HiddenTag,
    /// A policy gives it this value, whatever the template says.
    SetByPolicy,
    /// Azure's answer right after the last apply was the same.
    AsStored,
    /// Azure does not return it, and the template has not changed it.
    WriteOnly,
    /// Azure leaves this value out, as it is the default.
    Omitted,
    SameItems,
    /// An inline item that the template declares as a resource of its own.
    DeclaredApart,
    /// An item from elsewhere that survives a PUT.
    Injected,
    /// The decisions ignore its path, for this reason.
    Ignored(String),

    /// A key of a map that the template does not set.
    ExtraKey,
    /// An item of an array that the template does not list.
    ExtraItem,
    NoLongerSet,
    /// The template no longer has this list of children, and its api-version leaves them alone.
    ChildrenStay,
    Reordered,
    SecretDiffers,
    /// The key is spelt like this now.
    KeyCase(String),

    KnownOnlyWhenDeployed,
    /// Azure does not return it, and the last applied value was not known.
    LastValueUnknown,
    /// Azure does not return it, and no earlier template is known.
    NoEarlierValue,
    /// Azure answers the name with a number.
    NumberForName,
    /// A secret that Azure does not return.
    SecretUnreadable,
    /// The same, and the user has given it, so that it may have changed.
    GivenSecretUnreadable,
}

/// How two different scalars come to mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    JsonType,
    Id,
    Location,
    Address,
    Case,
    /// A duration or a moment.
    Time,
    /// At the end of a URL, or the start of a path.
    Slash,
    /// Azure's has more parts.
    Version,
    /// Of XML or JSON in a text.
    Layout,
    Other,
}
