//! The `/PATTERN/FLAGS` of a JSONPath's `=~`. Microsoft's compiler has .NET read it. The library
//! here is small and knows less, so where it could answer otherwise, that is an error.

use regex_lite::{Regex, RegexBuilder};

const UNREADABLE: &str = "armplan cannot read this `/PATTERN/FLAGS`; it knows no look-around, \
                          back-reference or Unicode category";
/// For .NET these cover all of Unicode, and here only ASCII.
const CLASSES: [&str; 8] = [r"\w", r"\W", r"\d", r"\D", r"\s", r"\S", r"\b", r"\B"];

pub struct Pattern {
    regex: Regex,
    is_for_ascii_only: bool,
}

impl Pattern {
    pub fn parse(written: &str) -> Result<Self, &'static str> {
        let inside = written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
        let (pattern, flags) = inside.ok_or(UNREADABLE)?;
        let regex = RegexBuilder::new(pattern)
            .case_insensitive(flags.contains('i'))
            .multi_line(flags.contains('m'))
            .dot_matches_new_line(flags.contains('s'))
            .size_limit(1 << 16)
            .build();
        let is_for_ascii_only = flags.contains('i')
            || pattern.contains("(?i")
            || CLASSES.iter().any(|class| pattern.contains(class));
        Ok(Self { regex: regex.map_err(|_| UNREADABLE)?, is_for_ascii_only })
    }

    pub fn is_in(&self, text: &str) -> Result<bool, &'static str> {
        if self.is_for_ascii_only && !text.is_ascii() {
            return Err(r"armplan matches `i`, `\w`, `\d`, `\s` and `\b` only in an ASCII text");
        }
        Ok(self.regex.is_match(text))
    }
}
