//! Files as the page holds them: byte for byte.

use std::collections::BTreeMap;
use std::rc::Rc;

pub use armplan_format::Version;
use armplan_resource::short_digest;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

/// Both versions, in the order in which they are shown.
pub const VERSIONS: [Version; 2] = [Version::New, Version::Old];

/// Files by path. An edit replaces the `Rc`, so an unchanged file is known by identity.
pub type FileSet = BTreeMap<String, Rc<Content>>;

/// Paths with their new contents, or with `None` where they are gone.
pub type Changes = Vec<(String, Option<Rc<Content>>)>;

/// Names one file of a project. Both versions may have its path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileRef {
    pub version: Version,
    pub path: String,
}

impl FileRef {
    pub fn new(version: Version, path: impl Into<String>) -> Self {
        Self { version, path: path.into() }
    }

    /// Whether it was fetched from a URL with a query. That is a secret, so its path is not stored.
    pub fn has_signed_address(&self) -> bool {
        self.path.contains('?')
    }
}

/// One file. The browser stores it, so its JSON is a stable format.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// `None` for a file that is not text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// In base64, where they are not the text in UTF-8: Bicep can load a file byte for byte.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<String>,
}

impl Content {
    /// A file that is this text in UTF-8.
    pub fn from_text(text: impl Into<String>) -> Rc<Self> {
        Rc::new(Self { text: Some(text.into()), bytes: None })
    }

    /// This file with other text, in the encoding that its byte order mark names.
    pub fn edited(&self, text: String) -> Rc<Self> {
        let start = self.bytes.as_ref().and_then(|bytes| STANDARD.decode(bytes.get(..4)?).ok());
        let marked = || format!("\u{feff}{text}");
        let bytes: Vec<u8> = match start.as_deref() {
            Some([0xff, 0xfe, ..]) => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some([0xfe, 0xff, ..]) => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some([0xef, 0xbb, 0xbf]) => marked().into_bytes(),
            _ => return Self::from_text(text),
        };
        Rc::new(Self { text: Some(text), bytes: Some(STANDARD.encode(bytes)) })
    }

    /// Tells later whether a file is still this one.
    pub fn digest(&self) -> String {
        short_digest(self.bytes.as_ref().or(self.text.as_ref()).map_or("", String::as_str))
    }
}

/// What turns `before` into `after`. Contents are compared by identity, since an edit replaces
/// them.
pub fn differences(before: &FileSet, after: &FileSet) -> Changes {
    let removed =
        before.keys().filter(|path| !after.contains_key(*path)).map(|path| (path.clone(), None));
    let changed = after
        .iter()
        .filter(|(path, content)| !before.get(*path).is_some_and(|old| Rc::ptr_eq(old, content)));
    removed.chain(changed.map(|(path, content)| (path.clone(), Some(content.clone())))).collect()
}

/// A path without its folders.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A path's folders, with their last slash.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// How many parts two paths have in common at their ends.
pub fn shared_ending(one: &str, other: &str) -> usize {
    one.rsplit('/').zip(other.rsplit('/')).take_while(|(one, other)| one == other).count()
}
