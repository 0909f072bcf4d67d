//! The JSONPath that picks a part of a loaded file, in the dialect of Microsoft's compiler.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::HashMap;

use crate::arm::{Arm, Node, array};
use crate::pattern::Pattern;

const MALFORMED: &str = "this is no JSONPath that armplan reads";
/// YAML's aliases can make a small file hold far more values than this.
const MAX_MATCHES: usize = 500_000;
/// Bounds the stack: each filter and each of its terms may hold a path of its own.
const MAX_TERMS: usize = 64;
/// Longer ones first.
const OPERATORS: [&str; 9] = ["===", "!==", "==", "!=", "<>", "<=", ">=", "<", ">"];

type Read<T> = Result<T, &'static str>;

/// Several matches make an array.
pub fn select(root: &Arm, path: &str) -> Read<Arm> {
    if path.matches(['?', '&', '|']).count() > MAX_TERMS {
        return Err("the JSONPath has too many filters");
    }
    let search = Search { root, room: Cell::new(4 * MAX_MATCHES), patterns: RefCell::default() };
    let found = search.follow(root, path.strip_prefix('$').unwrap_or(path))?;
    match found[..] {
        [] => Err("the JSONPath matches nothing in the file"),
        [only] => Ok(only.clone()),
        _ => Ok(array(found.into_iter().cloned(), root.span)),
    }
}

struct Search<'a> {
    root: &'a Arm,
    /// How many more values all its steps together may match.
    room: Cell<usize>,
    /// By their text, so that none is compiled again for each value.
    patterns: RefCell<HashMap<String, Pattern>>,
}

impl<'a> Search<'a> {
    fn bounded(&self, values: impl Iterator<Item = &'a Arm>) -> Read<Vec<&'a Arm>> {
        let most = self.room.get().min(MAX_MATCHES);
        let found: Vec<&Arm> = values.take(most).collect();
        self.room.set(self.room.get() - found.len());
        if found.len() < most { Ok(found) } else { Err("the JSONPath matches too much") }
    }

    fn follow(&self, start: &'a Arm, mut rest: &str) -> Read<Vec<&'a Arm>> {
        let mut found = vec![start];
        while !rest.is_empty() {
            if rest.starts_with("..") {
                let mut pending: Vec<&Arm> = found.into_iter().rev().collect();
                found = self.bounded(std::iter::from_fn(|| {
                    let value = pending.pop()?;
                    pending.extend(children(value).rev());
                    Some(value)
                }))?;
            }
            rest = rest.trim_start_matches('.');
            if let Some(inside) = rest.strip_prefix('[') {
                let (selector, _, after) = split_at_any(inside, &["]"]).ok_or(MALFORMED)?;
                (found, rest) = (self.bracketed(found, selector.trim())?, after);
                continue;
            }
            let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            rest = after;
            found = match name {
                "*" => self.bounded(found.into_iter().flat_map(children))?,
                _ => self.bounded(found.into_iter().filter_map(|value| value.get(name)))?,
            };
        }
        Ok(found)
    }

    /// What stands between `[` and `]`: `*`, a filter, a slice, or a list of names or indexes.
    fn bracketed(&self, values: Vec<&'a Arm>, selector: &str) -> Read<Vec<&'a Arm>> {
        let values = values.into_iter();
        if selector == "*" {
            return self.bounded(values.flat_map(children));
        }
        if let Some(test) = selector.strip_prefix("?(").and_then(|it| it.strip_suffix(')')) {
            let mut kept = Vec::new();
            for candidate in self.bounded(values.flat_map(children))? {
                kept.extend(self.holds(test, candidate)?.then_some(candidate));
            }
            return Ok(kept);
        }
        if split_at_any(selector, &[":"]).is_some() {
            let slice = Slice::parse(selector)?;
            return self.bounded(values.flat_map(|value| slice.of(value.items())));
        }
        let (mut keys, mut rest) = (Vec::new(), selector);
        while let Some((key, _, after)) = split_at_any(rest, &[","]) {
            keys.push(Key::parse(key)?);
            rest = after;
        }
        keys.push(Key::parse(rest)?);
        self.bounded(values.flat_map(|value| keys.iter().filter_map(move |key| key.of(value))))
    }

    /// `&&` does not bind more tightly than `||`: each takes all that follows it.
    fn holds(&self, test: &str, candidate: &'a Arm) -> Read<bool> {
        if let Some((first, operator, rest)) = split_at_any(test, &["&&", "||"]) {
            let (first, rest) = (self.holds(first, candidate)?, self.holds(rest, candidate)?);
            return Ok(if operator == "&&" { first && rest } else { first || rest });
        }
        if let Some((left, _, right)) = split_at_any(test, &["=~"]) {
            return self.matches(&self.operand(left, candidate)?, &self.operand(right, candidate)?);
        }
        let Some((left, operator, right)) = split_at_any(test, &OPERATORS) else {
            return Ok(!self.operand(test, candidate)?.is_empty());
        };
        let (left, right) = (self.operand(left, candidate)?, self.operand(right, candidate)?);
        let is_true = |left: &Arm, right: &Arm| match (operator, compare(left, right)) {
            ("!=" | "!==" | "<>", order) => order != Some(Ordering::Equal),
            (_, None) => false,
            (_, Some(Ordering::Less)) => operator.starts_with('<'),
            (_, Some(Ordering::Equal)) => operator.ends_with('='),
            (_, Some(Ordering::Greater)) => operator.starts_with('>'),
        };
        if left.len() * right.len() > MAX_MATCHES {
            return Err("the JSONPath matches too much");
        }
        Ok(left.iter().any(|left| right.iter().any(|right| is_true(left, right))))
    }

    /// Whether any of the values is a text that fits any of the patterns.
    fn matches(&self, values: &[Arm], patterns: &[Arm]) -> Read<bool> {
        if values.len() * patterns.len() > MAX_MATCHES {
            return Err("the JSONPath matches too much");
        }
        let mut known = self.patterns.borrow_mut();
        for written in patterns.iter().filter_map(Arm::text) {
            if !known.contains_key(written) {
                if known.len() >= MAX_TERMS {
                    return Err("the JSONPath has too many patterns");
                }
                known.insert(written.into(), Pattern::parse(written)?);
            }
            for text in values.iter().filter_map(Arm::text) {
                if known[written].is_in(text)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A literal, or what a path from the candidate or from the root matches.
    fn operand(&self, text: &str, candidate: &'a Arm) -> Read<Vec<Arm>> {
        let text = text.trim();
        let found = match text.split_at_checked(1) {
            Some(("@", path)) => self.follow(candidate, path)?,
            Some(("$", path)) => self.follow(self.root, path)?,
            _ => return Ok(vec![literal(text)?.at(candidate.span)]),
        };
        Ok(found.into_iter().cloned().collect())
    }
}

enum Key {
    Name(String),
    Index(usize),
}

impl Key {
    fn parse(text: &str) -> Read<Self> {
        let index = || text.trim().parse().ok().map(Self::Index);
        quoted(text.trim()).map(Self::Name).or_else(index).ok_or(MALFORMED)
    }

    fn of<'a>(&self, value: &'a Arm) -> Option<&'a Arm> {
        match self {
            Self::Name(name) => value.get(name),
            Self::Index(index) => value.items().get(*index),
        }
    }
}

/// `start:end:step`, as in Python.
struct Slice {
    start: Option<i64>,
    end: Option<i64>,
    step: i64,
}

impl Slice {
    fn parse(text: &str) -> Read<Self> {
        let mut parts = text.splitn(3, ':').map(str::trim);
        let mut number = || {
            let part = parts.next().filter(|part| !part.is_empty());
            part.map(|part| part.parse::<i32>().map(i64::from).map_err(|_| MALFORMED)).transpose()
        };
        let slice = Self { start: number()?, end: number()?, step: number()?.unwrap_or(1) };
        if slice.step == 0 { Err(MALFORMED) } else { Ok(slice) }
    }

    fn of<'a>(&self, items: &'a [Arm]) -> Vec<&'a Arm> {
        let (length, stride) = (items.len() as i64, self.step.unsigned_abs() as usize);
        // Going backwards, a bound names the item before its place.
        let place = |bound: i64| {
            let index = if bound < 0 { bound + length } else { bound };
            (index + i64::from(self.step < 0)).clamp(0, length) as usize
        };
        let (low, high) =
            if self.step > 0 { (self.start, self.end) } else { (self.end, self.start) };
        let range = low.map_or(0, place)..high.map_or(items.len(), place);
        let items = items.get(range).unwrap_or_default().iter();
        if self.step > 0 {
            items.step_by(stride).collect()
        } else {
            items.rev().step_by(stride).collect()
        }
    }
}

/// What precedes the first of `marks` that is outside quotes, patterns and brackets, the mark, and
/// the rest.
fn split_at_any<'t>(
    text: &'t str,
    marks: &[&'static str],
) -> Option<(&'t str, &'static str, &'t str)> {
    // `closer` ends the text or the pattern that is open.
    let (mut depth, mut closer, mut letters) = (0, None, text.char_indices());
    while let Some((at, letter)) = letters.next() {
        if depth == 0
            && closer.is_none()
            && let Some(mark) = marks.iter().find(|mark| text[at..].starts_with(**mark))
        {
            return Some((&text[..at], mark, &text[at + mark.len()..]));
        }
        match (closer, letter) {
            (Some(_), '\\') => _ = letters.next(),
            (Some(own), _) if own == letter => closer = None,
            (None, '\'') => closer = Some(letter),
            (None, '/') if text[..at].trim_end().ends_with("=~") => closer = Some(letter),
            (None, '[') => depth += 1,
            (None, ']') => depth -= 1,
            _ => {}
        }
    }
    None
}

fn children(value: &Arm) -> impl DoubleEndedIterator<Item = &Arm> {
    value.items().iter().chain(value.members().iter().map(|(_, child)| child))
}

/// The text in single quotes, with its escapes undone.
fn quoted(text: &str) -> Option<String> {
    let mut letters = text.strip_prefix('\'')?.strip_suffix('\'')?.chars();
    let mut plain = String::new();
    while let Some(letter) = letters.next() {
        plain.push(if letter == '\\' { unescaped(letters.next()?)? } else { letter });
    }
    Some(plain)
}

fn unescaped(letter: char) -> Option<char> {
    match letter {
        'b' => Some('\u{8}'),
        'f' => Some('\u{c}'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '\\' | '/' | '\'' | '"' => Some(letter),
        _ => None,
    }
}

fn literal(text: &str) -> Read<Node> {
    Ok(match text {
        "null" => Node::Null,
        "true" | "false" => Node::Bool(text == "true"),
        _ if text.parse::<f64>().is_ok() => Node::Fraction(text.into()),
        _ if text.starts_with('/') => Node::String(text.into()),
        _ => Node::String(quoted(text).ok_or(MALFORMED)?),
    })
}

fn compare(left: &Arm, right: &Arm) -> Option<Ordering> {
    let number = |value: &Arm| match value.node() {
        Node::Int(number) => Some(*number as f64),
        Node::Fraction(text) => text.parse().ok(),
        _ => None,
    };
    match (left.node(), right.node()) {
        (Node::Null, Node::Null) => Some(Ordering::Equal),
        (Node::Bool(left), Node::Bool(right)) => Some(left.cmp(right)),
        (Node::Int(_) | Node::Fraction(_), _) => number(left)?.partial_cmp(&number(right)?),
        _ => Some(left.text()?.cmp(right.text()?)),
    }
}
