//! Names as ARM compares them: without regard to case.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

#[derive(Clone, Copy, Debug)]
pub struct Caseless<T>(pub T);

impl<T: Deref<Target = str>> PartialEq for Caseless<T> {
    fn eq(&self, other: &Self) -> bool {
        same(&self.0, &other.0)
    }
}

impl<T: Deref<Target = str>> Eq for Caseless<T> {}

impl<T: Deref<Target = str>> Hash for Caseless<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if !self.0.is_ascii() {
            return state.write(upper(&self.0).as_bytes());
        }
        const LOWER_CASE: u64 = u64::from_le_bytes([0x20; 8]);
        let (words, rest) = self.0.as_bytes().as_chunks::<8>();
        for word in words {
            state.write_u64(u64::from_le_bytes(*word) | LOWER_CASE);
        }
        state
            .write_u64(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)) | LOWER_CASE);
    }
}

#[inline]
pub fn same(left: &str, right: &str) -> bool {
    left.len() == right.len()
        && (left == right
            || left.eq_ignore_ascii_case(right)
            || (!left.is_ascii()
                && left.chars().map(upper_letter).eq(right.chars().map(upper_letter))))
}

pub fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len())
        .filter(|(start, _)| same(start, prefix))
        .map(|(_, rest)| rest)
}

pub fn ends_with(text: &str, suffix: &str) -> bool {
    text.len()
        .checked_sub(suffix.len())
        .and_then(|at| text.get(at..))
        .is_some_and(|end| same(end, suffix))
}

/// Letter for letter, as .NET does: `ß` stays.
pub fn upper(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_uppercase()
    } else {
        text.chars().map(upper_letter).collect()
    }
}

pub fn lower(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().map(|letter| single(letter, letter.to_lowercase())).collect()
    }
}

fn upper_letter(letter: char) -> char {
    if matches!(letter, 'ı' | 'ſ') { letter } else { single(letter, letter.to_uppercase()) }
}

fn single(letter: char, mut mapped: impl ExactSizeIterator<Item = char>) -> char {
    if mapped.len() == 1 { mapped.next().unwrap_or(letter) } else { letter }
}
