//! Turns a text into a document's entries, without recursion.

use super::{Data, Entry, JsonKind};
use crate::{Diagnostic, FileId, Span};

const MAX_DEPTH: usize = 256;
const MAX_ENTRIES: usize = 2_000_000;

type Parsed<T = ()> = Result<T, Box<Diagnostic>>;

/// With `whole`, nothing but blanks and comments may follow the value.
pub(super) fn parse(
    file: FileId,
    text: &str,
    whole: bool,
) -> (Vec<Entry>, String, Option<Diagnostic>) {
    let entries = Vec::with_capacity((text.len() / 20 + 4).min(MAX_ENTRIES));
    let mut parser =
        Parser { file, text, at: 0, entries, decoded: String::new(), open: Vec::with_capacity(32) };
    let error = parser.document(whole).err();
    parser.close_unfinished();
    (parser.entries, parser.decoded, error.map(|error| *error))
}

/// ARM also takes hexadecimal, octal after a zero, and a point with no digit on one side.
pub(super) fn number(word: &str) -> Option<JsonKind> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    if let Some(hexadecimal) = word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        return i64::from_str_radix(hexadecimal, 16).ok().map(JsonKind::Int);
    }
    if word.len() > 1 && word.starts_with('0') && word.bytes().all(|byte| byte.is_ascii_digit()) {
        return i64::from_str_radix(word, 8).ok().map(JsonKind::Int);
    }
    let float = || word.parse().ok().filter(|value: &f64| value.is_finite()).map(JsonKind::Float);
    word.parse().ok().map(JsonKind::Int).or_else(float)
}

struct Parser<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    entries: Vec<Entry>,
    decoded: String,
    open: Vec<Open>,
}

/// A container whose end has not been seen.
struct Open {
    entry: usize,
    is_object: bool,
    /// Keys count too.
    children: u32,
}

impl Parser<'_> {
    fn document(&mut self, whole: bool) -> Parsed {
        if self.peek()?.is_none() {
            return Err(self.error("there is no JSON here: the text is empty", None));
        }
        let mut just_opened = self.value()?;
        while let Some(&Open { is_object, .. }) = self.open.last() {
            let closer = if is_object { b'}' } else { b']' };
            let mut next = self.peek()?;
            if !just_opened && next != Some(closer) {
                if next != Some(b',') {
                    return Err(self.missing_separator(closer));
                }
                self.at += 1;
                next = self.peek()?;
            }
            just_opened = if next == Some(closer) {
                self.at += 1;
                self.close();
                false
            } else if is_object {
                self.key(next)?;
                self.value()?
            } else if next == Some(b',') {
                self.push(self.at, Data::Null)?;
                false
            } else {
                self.value()?
            };
        }
        if whole && self.peek()?.is_some() {
            let hint = "look for one `}` too many before here";
            return Err(self.error("text follows the end of the JSON", Some(hint)));
        }
        Ok(())
    }

    /// Skips blanks and comments, and gives the byte after them.
    #[inline]
    fn peek(&mut self) -> Parsed<Option<u8>> {
        let bytes = self.text.as_bytes();
        loop {
            match bytes.get(self.at) {
                Some(b'\n') => {
                    self.at += 1;
                    // Indentation is half of a typical template, so it is skipped eight bytes at a
                    // time.
                    while let Some(chunk) = bytes[self.at..].first_chunk::<8>() {
                        let spaces = (u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]))
                            .trailing_zeros()
                            / 8;
                        self.at += spaces as usize;
                        if spaces < 8 {
                            break;
                        }
                    }
                }
                Some(b' ' | b'\t' | b'\r' | 0x0b | 0x0c) => self.at += 1,
                Some(b'/' | 0x80..) if self.skip_rare_blank()? => {}
                next => return Ok(next.copied()),
            }
        }
    }

    /// A comment, or a space outside ASCII as web pages leave in copied text.
    #[cold]
    fn skip_rare_blank(&mut self) -> Parsed<bool> {
        let rest = &self.text[self.at..];
        let length = if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").ok_or_else(|| {
                self.error("this comment is never closed", Some("end it with `*/`"))
            })? + 4
        } else {
            rest.chars().next().filter(|first| first.is_whitespace()).map_or(0, char::len_utf8)
        };
        self.at += length;
        Ok(length > 0)
    }

    fn key(&mut self, first: Option<u8>) -> Parsed {
        if let Some(quote @ (b'"' | b'\'')) = first {
            self.string(quote)?;
        } else {
            let start = self.at;
            self.skip_while(|letter| letter.is_alphanumeric() || letter == '_' || letter == '$');
            if self.at == start {
                return Err(self.unexpected("a property name"));
            }
            self.push(start, Data::Verbatim(start as u32, self.at as u32))?;
        }
        if self.peek()? != Some(b':') {
            return Err(self.unexpected("`:` after the property name"));
        }
        self.at += 1;
        Ok(())
    }

    /// Whether the value is a container, which is left open.
    fn value(&mut self) -> Parsed<bool> {
        match self.peek()? {
            Some(quote @ (b'"' | b'\'')) => self.string(quote)?,
            Some(opener @ (b'{' | b'[')) => {
                if self.open.len() == MAX_DEPTH {
                    return Err(self.limit(format!(
                        "the JSON nests deeper than the limit of {MAX_DEPTH} levels"
                    )));
                }
                self.push(self.at, Data::Null)?;
                self.at += 1;
                self.open.push(Open {
                    entry: self.entries.len() - 1,
                    is_object: opener == b'{',
                    children: 0,
                });
                return Ok(true);
            }
            _ => self.word()?,
        }
        Ok(false)
    }

    fn word(&mut self) -> Parsed {
        let start = self.at;
        self.skip_while(|letter| {
            letter.is_ascii_alphanumeric() || matches!(letter, '.' | '+' | '-')
        });
        let data = match &self.text[start..self.at] {
            "true" => Data::Bool(true),
            "false" => Data::Bool(false),
            "null" | "undefined" => Data::Null,
            word if number(word).is_some() => Data::Number,
            word => {
                self.at = start;
                let hint = match word.to_ascii_lowercase().as_str() {
                    "" => return Err(self.unexpected("a value")),
                    "true" | "false" | "null" => "write `true`, `false` and `null` in lower case",
                    _ => "put text in double quotes",
                };
                return Err(self.error("expected a value", Some(hint)));
            }
        };
        self.push(start, data)
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        let rest = &self.text[self.at..];
        self.at += rest.find(|letter| !wanted(letter)).unwrap_or(rest.len());
    }

    fn string(&mut self, quote: u8) -> Parsed {
        let (start, decoded_start) = (self.at, self.decoded.len());
        let mut piece = start + 1;
        loop {
            let Some(length) = memchr::memchr2(quote, b'\\', &self.text.as_bytes()[piece..]) else {
                self.at = start;
                return Err(self.error("this string is never closed", None));
            };
            let stop = piece + length;
            self.at = stop + 1;
            let closed = self.text.as_bytes()[stop] == quote;
            if closed && piece == start + 1 {
                return self.push(start, Data::Verbatim(piece as u32, stop as u32));
            }
            self.decoded.push_str(&self.text[piece..stop]);
            if closed {
                return self
                    .push(start, Data::Decoded(decoded_start as u32, self.decoded.len() as u32));
            }
            let Some(letter) = self.escape() else {
                self.at = stop;
                return Err(
                    self.error("this is not a JSON escape", Some("write a backslash as `\\\\`"))
                );
            };
            self.decoded.push(letter);
            piece = self.at;
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Option<char> {
        let letter = *self.text.as_bytes().get(self.at)?;
        self.at += 1;
        Some(match letter {
            b'"' | b'\'' | b'\\' | b'/' => letter as char,
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let first = self.code_unit(self.at)?;
                self.at += 4;
                let second = self.text[self.at..]
                    .starts_with("\\u")
                    .then(|| self.code_unit(self.at + 2))
                    .flatten();
                let letter =
                    char::decode_utf16([first, second.unwrap_or(0)]).next()?.unwrap_or('\u{fffd}');
                self.at += 6 * (letter.len_utf16() - 1);
                letter
            }
            _ => return None,
        })
    }

    fn code_unit(&self, at: usize) -> Option<u16> {
        u16::from_str_radix(
            self.text.get(at..at + 4).filter(|digits| !digits.starts_with('+'))?,
            16,
        )
        .ok()
    }

    #[inline]
    fn push(&mut self, start: usize, data: Data) -> Parsed {
        if self.entries.len() == MAX_ENTRIES {
            return Err(self.limit(format!(
                "the JSON has more than the limit of {MAX_ENTRIES} keys and values"
            )));
        }
        self.entries.push(Entry { start: start as u32, end: self.at as u32, data });
        if let Some(parent) = self.open.last_mut() {
            parent.children += 1;
        }
        Ok(())
    }

    fn close(&mut self) {
        let Some(Open { entry, is_object, children }) = self.open.pop() else { return };
        let after = self.entries.len() as u32;
        self.entries[entry].end = self.at as u32;
        self.entries[entry].data = if is_object {
            Data::Object { len: children / 2, after }
        } else {
            Data::Array { len: children, after }
        };
    }

    /// Makes a whole document of what came before an error. A key with no value is left uncounted.
    fn close_unfinished(&mut self) {
        while !self.open.is_empty() {
            self.close();
        }
        if self.entries.is_empty() {
            self.entries.push(Entry { start: 0, end: 0, data: Data::Null });
        }
    }

    fn missing_separator(&self, closer: u8) -> Box<Diagnostic> {
        let mut error = self.unexpected(&format!("`,` or `{}`", closer as char));
        let after_lines = self.entries.last().is_some_and(|last| {
            matches!(last.data, Data::Verbatim(..) | Data::Decoded(..))
                && self.text[last.start as usize..last.end as usize].contains('\n')
        });
        if after_lines {
            error.hint =
                Some("the string before this spans lines: its closing quote may be missing".into());
        } else if error.hint.is_none() && !self.text[self.at..].starts_with(['}', ']']) {
            error.hint = Some("a comma may be missing before this".into());
        }
        error
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        match self.text[self.at..].chars().next() {
            None => self.error(
                &format!("expected {wanted}, but the text ends"),
                Some("a `}` or `]` is missing"),
            ),
            Some('“' | '”' | '„' | '‘' | '’') => self.error(
                &format!("expected {wanted}"),
                Some("this is a typographic quote; use `\"`"),
            ),
            Some('`') => self.error(
                &format!("expected {wanted}"),
                Some("remove the Markdown code fence around the JSON"),
            ),
            Some('\0') => self.error(
                &format!("expected {wanted}"),
                Some("this may be UTF-16; save the file as UTF-8"),
            ),
            Some('\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{1a}') => self.error(
                &format!("expected {wanted}"),
                Some("there is an invisible character here; delete it"),
            ),
            Some(_) => self.error(&format!("expected {wanted}"), None),
        }
    }

    #[cold]
    fn limit(&self, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic::error("limit-exceeded", self.here(), message))
    }

    #[cold]
    fn error(&self, message: &str, hint: Option<&str>) -> Box<Diagnostic> {
        Box::new(
            Diagnostic::error("invalid-json", self.here(), message)
                .with_hint(hint.map(String::from)),
        )
    }

    fn here(&self) -> Span {
        Span::new(self.file, self.at..self.text.ceil_char_boundary(self.at + 1))
    }
}
