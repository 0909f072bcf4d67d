//! What all stored formats share: a version that is read before anything else, and a packed form.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Why a stored text cannot be opened. `what` names the format, such as "plan file".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    /// A later release wrote it, in a version that this one does not know.
    Newer { what: &'static str, version: u32 },
    /// It is damaged, or something else altogether.
    Invalid { what: &'static str, cause: String },
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer { what, version } => write!(
                f,
                "this {what} has format version {version}, from a newer armplan; update armplan \
                 to open it"
            ),
            Self::Invalid { what, cause } => write!(f, "this is not a valid {what}: {cause}"),
        }
    }
}

impl std::error::Error for FormatError {}

/// Parses a format whose versions up to `newest` this release can read.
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
    let Versioned { version } = serde_json::from_str(text).map_err(invalid)?;
    if version > newest {
        return Err(FormatError::Newer { what, version });
    }
    serde_json::from_str(text).map_err(invalid)
}

/// For `skip_serializing_if`: a field that has its default value is left out.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("stored formats have only string keys") + "\n"
}

/// JSON, compressed with a checksum, in characters that are safe in a URL.
pub(crate) fn pack(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("stored formats have only string keys");
    URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(&json, 9))
}

#[derive(Debug)]
pub(crate) enum Unpacking {
    Corrupt,
    Oversized,
}

/// The JSON that `pack` was given, unless that is longer than `limit` bytes.
pub(crate) fn unpack(packed: &str, limit: usize) -> Result<String, Unpacking> {
    let bytes = URL_SAFE_NO_PAD.decode(packed).map_err(|_| Unpacking::Corrupt)?;
    match decompress_to_vec_zlib_with_limit(&bytes, limit) {
        Ok(json) => String::from_utf8(json).map_err(|_| Unpacking::Corrupt),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(Unpacking::Oversized),
        Err(_) => Err(Unpacking::Corrupt),
    }
}
