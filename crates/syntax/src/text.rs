//! A string that shares its bytes with the text it was cut from.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::rc::Rc;

/// An immutable string of less than 4 GB. Cloning and slicing it copy no bytes.
#[derive(Clone, Default)]
pub struct Text {
    buffer: Rc<str>,
    start: u32,
    end: u32,
}

impl Text {
    #[inline]
    pub(crate) fn shared(buffer: &Rc<str>, start: u32, end: u32) -> Self {
        Self { buffer: buffer.clone(), start, end }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.buffer[self.start as usize..self.end as usize]
    }

    #[inline]
    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// A part of it, which shares its bytes. The range must lie on character boundaries.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self::shared(&self.buffer, self.start + range.start as u32, self.start + range.end as u32)
    }

    /// Whether dropping this frees its bytes.
    #[inline]
    pub fn is_unshared(&self) -> bool {
        Rc::strong_count(&self.buffer) == 1
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { buffer: text.into(), start: 0, end: text.len() as u32 }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.as_str() == other.as_str()
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
