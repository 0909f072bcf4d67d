//! What an extension's package says: the name and version that ARM knows it by, and its types.

use std::io::Read;

use armplan_syntax::MAX_FILE_BYTES;
use flate2::read::GzDecoder;
use serde_json::Value;

/// The archive of an extension's types, in Bicep's cache and in a package that is a local file.
pub const TYPES_FILE: &str = "types.tgz";
const TAR_BLOCK: usize = 512;

pub struct Package {
    pub name: String,
    pub version: String,
    /// As `TYPE@VERSION`, or with no version.
    types: Vec<String>,
}

impl Package {
    /// Takes a whole package, or only its types.
    pub fn read(archive: &[u8]) -> Option<Self> {
        let types = file_in(archive, TYPES_FILE);
        let index = file_in(types.as_deref().unwrap_or(archive), "index.json")?;
        let index: Value = serde_json::from_slice(&index).ok()?;
        let setting = |key: &str| index["settings"][key].as_str().map(String::from);
        let types = index["resources"].as_object()?.keys().cloned().collect();
        Some(Self { name: setting("name")?, version: setting("version")?, types })
    }

    /// Whether it has this type in any version.
    pub fn has(&self, resource_type: &str) -> bool {
        let mut names = self.types.iter().filter_map(|own| own.split('@').next());
        names.any(|name| name.eq_ignore_ascii_case(resource_type))
    }
}

/// A file at the top of a gzipped tar archive. Each has a header with its name and octal size.
fn file_in(archive: &[u8], name: &str) -> Option<Vec<u8>> {
    let mut tar = Vec::new();
    GzDecoder::new(archive).take(4 * MAX_FILE_BYTES as u64).read_to_end(&mut tar).ok()?;
    let mut rest = &tar[..];
    loop {
        let (header, after) = rest.split_at_checked(TAR_BLOCK)?;
        let text = |field| str::from_utf8(field).ok()?.split('\0').next();
        let size = usize::from_str_radix(text(&header[124..136])?.trim(), 8).ok()?;
        let contents = after.get(..size)?;
        if text(&header[..100]).is_some_and(|own| own.trim_start_matches("./") == name) {
            return Some(contents.into());
        }
        rest = after.get(size.next_multiple_of(TAR_BLOCK)..)?;
    }
}
