//! The texts that one evaluation has opened, and places in them.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use file_content::{TextData, TextDataError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Files, ReadError, join_path};

/// Eight times what ARM accepts for a template.
pub const MAX_FILE_BYTES: usize = 32 << 20;
/// How many parts at the end of a path may differ in case from a file that is then named.
const MAX_RESPELLED: usize = 16;
const BLOCK_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in a source's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Which of the two sets of files that a plan compares. One path may name a file in each.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
)]
#[serde(rename_all = "camelCase")]
pub enum Version {
    /// What should exist.
    #[default]
    New,
    /// What it is compared with.
    Old,
}

impl Version {
    pub fn is_new(&self) -> bool {
        *self == Self::New
    }
}

/// A place as people name it. Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The version that `file` is of; `new` when left out.
    #[serde(default, skip_serializing_if = "Version::is_new")]
    pub version: Version,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Says that a range of generated text was written for `origin`. Ranges may nest; the smallest one
/// counts.
#[derive(Clone, Debug)]
pub struct Mapping {
    pub generated: Range<u32>,
    pub origin: Span,
    /// Whether the generated text has the value of the expression at `origin`, and is not just
    /// something that was added for it, such as a loop's count.
    pub has_its_value: bool,
}

#[derive(Debug)]
pub struct Source {
    pub id: FileId,
    pub path: String,
    pub text: Rc<str>,
    /// Sorted by start, and outer ranges before inner ones.
    map: Vec<Mapping>,
    line_starts: OnceCell<Vec<u32>>,
    /// How many characters come before each block of the text.
    characters: OnceCell<Vec<usize>>,
}

impl Source {
    /// The line and column of a byte offset.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts();
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = starts.partition_point(|&start| start as usize <= offset);
        let start = starts[line - 1] as usize;
        // A minified file is one line, which must not be counted through for each place in it.
        let before = if offset - start < BLOCK_BYTES {
            self.text[start..offset].chars().count()
        } else {
            self.characters_before(offset) - self.characters_before(start)
        };
        (line as u32, before as u32 + 1)
    }

    fn characters_before(&self, offset: usize) -> usize {
        let block_start = |block: usize| self.text.floor_char_boundary(block * BLOCK_BYTES);
        let counts = self.characters.get_or_init(|| {
            let mut counts = vec![0];
            for block in 0..self.text.len() / BLOCK_BYTES {
                let text = &self.text[block_start(block)..block_start(block + 1)];
                counts.push(counts[block] + text.chars().count());
            }
            counts
        });
        let block = offset / BLOCK_BYTES;
        counts[block] + self.text[block_start(block)..offset].chars().count()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(index, _)| index as u32 + 1))
                .collect()
        })
    }

    fn origin(&self, offset: u32) -> Option<Span> {
        let started = self.map.partition_point(|mapping| mapping.generated.start <= offset);
        self.map[..started]
            .iter()
            .rev()
            .find(|mapping| offset < mapping.generated.end)
            .map(|mapping| mapping.origin)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    Missing,
    Unreadable(String),
    TooLarge,
    /// Neither UTF-8 nor UTF-16 with a byte order mark; the first bad byte is on this line.
    Encoding {
        line: usize,
    },
    NotText(&'static str),
}

impl From<ReadError> for LoadError {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Missing => Self::Missing,
            ReadError::Unreadable(reason) => Self::Unreadable(reason),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => write!(f, "there is no such file"),
            Self::Unreadable(reason) => write!(f, "{reason}"),
            Self::TooLarge => {
                write!(f, "it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20)
            }
            Self::Encoding { line } => {
                write!(f, "line {line} is not valid UTF-8; save the file as UTF-8")
            }
            Self::NotText(reason) => write!(f, "{reason}; save the file as UTF-8"),
        }
    }
}

/// A file's text: UTF-8, or UTF-16 after a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, LoadError> {
    TextData::try_from(bytes).map(|text| text.data).map_err(|error| match error {
        TextDataError::FromUtf8(error) => {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            LoadError::Encoding { line: valid.split(|byte| *byte == b'\n').count() }
        }
        TextDataError::Binary => LoadError::NotText(
            "it holds NUL bytes, so it is not text, or is UTF-16 with no byte order mark",
        ),
        _ => LoadError::NotText("it begins as UTF-16, but is cut short or damaged"),
    })
}

/// Opens the host's files on demand, each once, and holds generated texts beside them.
pub struct Sources {
    files: Rc<dyn Files>,
    version: Version,
    opened: RefCell<Vec<Rc<Source>>>,
    by_path: RefCell<HashMap<String, FileId>>,
}

impl Sources {
    pub fn new(files: Rc<dyn Files>) -> Self {
        Self::of_version(files, Version::New)
    }

    /// Every place in these sources says that it lies in `version`.
    pub fn of_version(files: Rc<dyn Files>, version: Version) -> Self {
        Self { files, version, opened: RefCell::default(), by_path: RefCell::default() }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn load(&self, path: &str) -> Result<FileId, LoadError> {
        let path = join_path("", path);
        if let Some(&id) = self.by_path.borrow().get(&path) {
            return Ok(id);
        }
        let bytes = self.bytes(&path)?;
        let id = self.add(&path, &decode(&bytes)?, Vec::new());
        self.by_path.borrow_mut().insert(path, id);
        Ok(id)
    }

    pub fn bytes(&self, path: &str) -> Result<Rc<[u8]>, LoadError> {
        match self.files.read(path) {
            Ok(bytes) if bytes.len() > MAX_FILE_BYTES => Err(LoadError::TooLarge),
            Ok(bytes) => Ok(bytes),
            Err(error) => Err(error.into()),
        }
    }

    /// As [`Files::list`]. Under a URL the host has only what it has fetched, which is no listing.
    pub fn list(&self, folder: &str) -> Result<Vec<String>, LoadError> {
        if folder.contains("://") {
            return Err(LoadError::Unreadable("a folder cannot be listed through a URL".into()));
        }
        Ok(self.files.list(folder)?)
    }

    /// The file that a missing `path` would name on a disk that ignores case.
    pub fn in_other_case(&self, path: &str) -> Option<String> {
        let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        let listed = starts.take(MAX_RESPELLED).find(|&at| self.list(&path[..at]).is_ok())?;
        let mut found = path[..listed].to_owned();
        for part in path[listed..].split_inclusive('/') {
            let mut names = self.list(&found).ok()?;
            names.retain(|name| name.to_lowercase() == part.to_lowercase());
            found += names.iter().min()?;
        }
        (found != path).then_some(found)
    }

    /// Adds a text that is not one of the host's files. Places in it are reported through `map`,
    /// where that has them.
    pub fn add(&self, path: &str, text: &str, mut map: Vec<Mapping>) -> FileId {
        map.sort_by_key(|mapping| {
            (mapping.generated.start, std::cmp::Reverse(mapping.generated.end))
        });
        let mut opened = self.opened.borrow_mut();
        let id = FileId(opened.len() as u32);
        opened.push(Rc::new(Source {
            id,
            path: path.into(),
            text: text.into(),
            map,
            line_starts: OnceCell::new(),
            characters: OnceCell::new(),
        }));
        id
    }

    pub fn get(&self, id: FileId) -> Rc<Source> {
        self.opened.borrow()[id.0 as usize].clone()
    }

    /// The host's files that were opened as text, in order of path.
    pub fn loaded_paths(&self) -> Vec<String> {
        let mut paths: Vec<String> = self.by_path.borrow().keys().cloned().collect();
        paths.sort();
        paths
    }

    /// The span in the text that a person wrote.
    pub fn original(&self, span: Span) -> Span {
        match self.get(span.file).origin(span.start) {
            Some(origin) if origin.file < span.file => self.original(origin),
            _ => span,
        }
    }

    /// The expression that a person wrote and that has the same value as the one at `span`.
    pub fn original_expression(&self, span: Span) -> Option<Span> {
        let map = &self.get(span.file).map;
        if map.is_empty() {
            return Some(span);
        }
        let first = map.partition_point(|mapping| mapping.generated.start < span.start);
        let mut here = map[first..].iter().take_while(|it| it.generated.start == span.start);
        Some(here.find(|it| it.generated.end == span.end && it.has_its_value)?.origin)
    }

    pub fn locate(&self, span: Span) -> Location {
        let span = self.original(span);
        let source = self.get(span.file);
        let ((line, column), (end_line, end_column)) =
            (source.position(span.start), source.position(span.end));
        let (file, version) = (source.path.clone(), self.version);
        Location { file, line, column, end_line, end_column, version }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MemoryFiles;

    fn sources(bytes: &[u8]) -> Sources {
        Sources::new(Rc::new(MemoryFiles::from_iter([("a", bytes)])))
    }

    #[test]
    fn byte_order_marks_pick_the_encoding() {
        for bytes in [&b"\xef\xbb\xbf\xc3\xa9"[..], b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"] {
            let sources = sources(bytes);
            assert_eq!(&*sources.get(sources.load("./a").unwrap()).text, "é");
        }
        assert_eq!(sources(b"a\n\xe9 ").load("a"), Err(LoadError::Encoding { line: 2 }));
        for (bytes, cause) in
            [(&b"{\0}\0"[..], "no byte order mark"), (b"\xff\xfe{\0}", "cut short")]
        {
            assert!(sources(bytes).load("a").unwrap_err().to_string().contains(cause));
        }
    }

    #[test]
    fn generated_text_is_located_in_its_origin() {
        let sources = sources("one\né two".as_bytes());
        let file = sources.load("a").unwrap();
        let map = vec![
            Mapping { generated: 2..4, origin: Span::new(file, 7..10), has_its_value: false },
            Mapping { generated: 0..6, origin: Span::new(file, 0..3), has_its_value: false },
        ];
        let generated = sources.add("a", "012345", map);
        assert_eq!(sources.locate(Span::new(generated, 3..4)).to_string(), "a:2:3");
        assert_eq!(sources.locate(Span::new(generated, 5..6)).to_string(), "a:1:1");
    }

    #[test]
    fn columns_count_characters_however_long_the_line_is() {
        let sources = Sources::new(Rc::new(crate::MemoryFiles::default()));
        let source =
            sources.get(sources.add("a", &format!("é\n{}", "a€😀".repeat(900)), Vec::new()));
        for (column, (offset, _)) in source.text.char_indices().skip(2).enumerate() {
            assert_eq!(source.position(offset as u32), (2, column as u32 + 1));
        }
    }
}
