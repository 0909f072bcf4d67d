//! What all stored formats share: a version that is read before anything else.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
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
                write!(
                    f,
                    "this {what} has format version {version}, from a newer armplan; update \
                     armplan to open it"
                )
            }
            Self::Invalid { what, cause } => write!(f, "this is not a valid {what}: {cause}"),
        }
    }
}

impl std::error::Error for FormatError {}

pub(crate) fn read<T: DeserializeOwned>(
    what: &'static str,
    newest: u32,
    text: &str,
) -> Result<T, FormatError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let invalid =
        |error: serde_json::Error| FormatError::Invalid { what, cause: error.to_string() };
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

/// JSON, compressed with a checksum, in characters that are safe in a URL.
pub(crate) fn pack(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).expect("stored formats have only string keys");
    URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, 9))
}

#[derive(Debug)]
pub(crate) enum Unpacking {
    Corrupt,
    Oversized,
}

pub(crate) fn unpack(packed: &str, limit: usize) -> Result<String, Unpacking> {
    let bytes = URL_SAFE_NO_PAD.decode(packed).map_err(|_| Unpacking::Corrupt)?;
    let json =
        decompress_to_vec_zlib_with_limit(&bytes, limit).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => Unpacking::Oversized,
            _ => Unpacking::Corrupt,
        })?;
    String::from_utf8(json).map_err(|_| Unpacking::Corrupt)
}
