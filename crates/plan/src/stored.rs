//! What all stored formats share: a version that is read before anything else.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    Newer { what: &'static str, version: u32 },
    Invalid { what: &'static str, cause: String },
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer { what, version } => {
                write!(f, "this {what} has format version {version}, from a newer armplan; update armplan to open it")
            }
            Self::Invalid { what, cause } => write!(f, "this is not a valid {what}: {cause}"),
        }
    }
}

impl std::error::Error for FormatError {}

pub(crate) fn read<T: DeserializeOwned>(what: &'static str, newest: u32, text: &str) -> Result<T, FormatError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let invalid = |error: serde_json::Error| FormatError::Invalid { what, cause: error.to_string() };
    match serde_json::from_str::<Versioned>(text).map_err(invalid)?.version {
        version if version > newest => Err(FormatError::Newer { what, version }),
        _ => serde_json::from_str(text).map_err(invalid),
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("stored formats have only string keys") + "\n"
}
