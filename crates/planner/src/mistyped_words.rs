//! Words in objects, lists, data files and variables that have become others by one slip.
//!
//! A template compares values exactly and may do without a key, so `premuim` or `stroes` turns
//! something off with no error. The record has only short digests of the words. So each new word is
//! mistyped in every way, to see whether that gives one which has gone.

use std::collections::BTreeMap;

use armplan_format::Request;
use armplan_format::record::MadeFrom;
use armplan_resource::short_digest;
use armplan_syntax::placeholders::looks_unexpanded;
use serde_json::Value;

use crate::blanking::may_hold_secret;
use crate::load::{Loaded, read_text};
use crate::made_from::{is_plain, value_of};
use crate::paths::{file_name, has_ending};
use crate::secrets::overlaps_any;
use crate::unedited_values::SWITCHES;

const DATA_ENDINGS: [&str; 4] = ["json", "jsonc", "yaml", "yml"];
/// Of each parameter or file, so many different words count.
const MAX_WORDS: usize = 500;
const WORD_LENGTHS: std::ops::RangeInclusive<usize> = 3..=24;
/// Shorter words, such as `api` and `app`, differ by one letter on purpose.
const SHORTEST_WITH_WRONG_LETTER: usize = 4;
/// Enough to tell the words of one file apart, and too few to tell which word it is.
const DIGEST_CHARS: usize = 6;
/// As in `"name": "password", "value": "…"`.
const WORDS_UP_TO_A_SECRET: usize = 2;

/// How often each word, or each digest of one, stands in a text.
type Counts = BTreeMap<String, u32>;

pub(crate) struct Words {
    /// By the name of a parameter or of a file, or by that of a variable after a `$`.
    places: BTreeMap<String, Counts>,
    /// Those of a parameter's words that stand in a text such as `$TIER`, by its name.
    unexpanded: BTreeMap<String, Counts>,
}

impl Words {
    /// Those of the parameters that are objects or lists, of the data files that are loaded, and of
    /// the environment variables that are short, as a switch or a branch's name is.
    pub fn of(loaded: &Loaded, request: &Request, secrets: &[String]) -> Self {
        let mut places: BTreeMap<String, Counts> = BTreeMap::new();
        let mut unexpanded: BTreeMap<String, Counts> = BTreeMap::new();
        let mut add = |place: &str, text: &str| {
            if !may_hold_secret(place) {
                count_words(text, secrets, places.entry(place.to_owned()).or_default());
            }
        };
        for declared in loaded.declared_parameters().iter().filter(|it| !it.secure) {
            let value = value_of(loaded, request, declared);
            if value.is_object() || value.is_array() {
                let name = declared.name.to_lowercase();
                add(&name, &with_padding_marked(value.clone()).to_string());
                count_unexpanded(&value, secrets, unexpanded.entry(name).or_default());
            }
        }
        let sources = loaded.sources.loaded_paths();
        for path in loaded.read_paths().iter().filter(|path| !sources.contains(path)) {
            if DATA_ENDINGS.iter().any(|ending| has_ending(path, ending))
                && let Ok(bytes) = loaded.sources.bytes(path)
            {
                add(&file_name(path).to_lowercase(), &read_text(&bytes).unwrap_or_default());
            }
        }
        for name in &loaded.variables {
            let value = request.secrets.variables.get(name);
            if let Some(text) = value.filter(|text| is_plain(text)) {
                add(&format!("${name}"), text);
            }
        }
        places.retain(|_, counts| !counts.is_empty());
        Self { places, unexpanded }
    }

    /// What a record notes of them. A variable may be the makings of a secret, so its words are
    /// noted only where the files have them too, as they have one that they compare it with.
    pub fn digests(&self, loaded: &Loaded) -> BTreeMap<String, Counts> {
        let is_variable = |place: &str| place.starts_with('$');
        let is_in_files = |word: &String| {
            let lower = word.to_lowercase();
            self.places.iter().any(|(place, words)| !is_variable(place) && words.contains_key(word))
                || loaded.read_sources().any(|source| source.text.to_lowercase().contains(&lower))
        };
        let is_noted = |(place, words): &(&String, &Counts)| {
            !is_variable(place) || words.keys().all(is_in_files)
        };
        let noted = self.places.iter().filter(is_noted);
        noted.map(|(place, words)| (place.clone(), digests(words))).collect()
    }

    /// The places that have a slip, compared with any of the `earlier` inputs.
    pub fn mistyped_since(&self, earlier: &[&MadeFrom]) -> Vec<String> {
        let is_mistyped = |(place, words): &(&String, &Counts)| {
            let mut earlier = earlier.iter().filter_map(|it| it.words.get(*place));
            earlier.any(|then| has_slip(then, words, self.unexpanded.get(*place)))
        };
        self.places.iter().filter(is_mistyped).map(|(place, _)| place.clone()).collect()
    }
}

/// Whether a word that is no switch stands less often in a parameter than it did.
pub(crate) fn has_lost_a_word(then: &MadeFrom, now: &MadeFrom, parameter: &str) -> bool {
    let switches = SWITCHES.map(digest);
    let count_now = |word: &String| now.words.get(parameter).and_then(|words| words.get(word));
    let mut earlier = then.words.get(parameter).into_iter().flatten();
    earlier.any(|(word, count)| !switches.contains(word) && count_now(word) < Some(count))
}

/// Whatever has a digit may be a build number. A SKU is a letter away from the next, and Azure
/// refuses one that is none.
fn count_words(text: &str, secrets: &[String], counts: &mut Counts) {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let mut to_skip = 0;
    for word in text.split(|c| !is_in_word(c)).filter(|it| it.contains(char::is_alphanumeric)) {
        if to_skip > 0 {
            to_skip -= 1;
        } else if may_hold_secret(word) {
            to_skip = WORDS_UP_TO_A_SECRET;
        } else if WORD_LENGTHS.contains(&word.len())
            && word.chars().all(|c| c.is_ascii() && !c.is_ascii_digit())
            && !["Standard_", "Premium_"].iter().any(|start| word.starts_with(start))
            && (counts.len() < MAX_WORDS || counts.contains_key(word))
            && !overlaps_any(word, secrets)
        {
            *counts.entry(word.to_owned()).or_default() += 1;
        }
    }
}

/// A word with a stray space or comma around it is as much a slip as one with a stray letter, so it
/// is made into one.
fn with_padding_marked(value: Value) -> Value {
    match value {
        Value::String(text) => {
            let bare = text.trim_matches(|c: char| c.is_whitespace() || c == ',');
            let is_padded = bare != text && !bare.contains(char::is_whitespace);
            Value::String(if is_padded { format!("{bare}_") } else { text })
        }
        Value::Array(items) => items.into_iter().map(with_padding_marked).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, it)| (key, with_padding_marked(it))).collect()
        }
        other => other,
    }
}

fn count_unexpanded(value: &Value, secrets: &[String], counts: &mut Counts) {
    match value {
        Value::String(text) if looks_unexpanded(text) => count_words(text, secrets, counts),
        Value::Array(items) => items.iter().for_each(|it| count_unexpanded(it, secrets, counts)),
        Value::Object(members) => {
            members.values().for_each(|it| count_unexpanded(it, secrets, counts))
        }
        _ => {}
    }
}

/// Whether this word stood in a parameter, a file or a variable of that input.
pub(crate) fn had_word(then: &MadeFrom, place: &str, word: &str) -> bool {
    then.words.get(place).is_some_and(|words| words.contains_key(&digest(word)))
}

pub(crate) fn digest(word: &str) -> String {
    short_digest(word).chars().take(DIGEST_CHARS).collect()
}

fn digests(words: &Counts) -> Counts {
    words.iter().map(|(word, &count)| (digest(word), count)).collect()
}

/// Whether a word has become more frequent, and one that is a slip away from it less so. One that
/// is `unexpanded` may stand in the place of any.
fn has_slip(then: &Counts, words: &Counts, unexpanded: Option<&Counts>) -> bool {
    let now = digests(words);
    let has_lost = |digest: &String| now.get(digest) < then.get(digest);
    let mut gained = words.iter().filter(|(word, count)| Some(*count) > then.get(&digest(word)));
    let is_slip = |word: &String| {
        unexpanded.is_some_and(|words| words.contains_key(word))
            || slips_of(word).iter().any(|meant| has_lost(&digest(meant)))
    };
    then.keys().any(has_lost) && gained.any(|(word, _)| is_slip(word))
}

/// The word in another case, or with one letter more, less, moved or wrong. It is in ASCII.
fn slips_of(word: &str) -> Vec<String> {
    let lower = word.to_lowercase();
    let capitalised = lower[..1].to_uppercase() + &lower[1..];
    let mut slips = vec![word.to_uppercase(), capitalised, lower];
    let letters = || ('a'..='z').chain('A'..='Z').chain(['-', '_']);
    for at in 0..=word.len() {
        let (start, rest) = word.split_at(at);
        slips.extend(letters().map(|letter| format!("{start}{letter}{rest}")));
        let Some((first, rest)) = rest.split_at_checked(1) else { continue };
        slips.push(format!("{start}{rest}"));
        if let Some((second, rest)) = rest.split_at_checked(1) {
            slips.push(format!("{start}{second}{first}{rest}"));
        }
        if word.len() >= SHORTEST_WITH_WRONG_LETTER {
            slips.extend(letters().map(|letter| format!("{start}{letter}{rest}")));
        }
    }
    slips
}
