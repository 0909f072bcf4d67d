//! The data of `loadYamlContent`.

use std::collections::{HashMap, HashSet};
use std::str::Chars;

use armplan_syntax::Span;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use crate::arm::{Arm, Node, array, string};

/// A line and a column, both from 1.
type Position = (u32, u32);

/// A sequence or a mapping whose end has not been seen.
#[derive(Default)]
struct Open {
    anchor: usize,
    items: Vec<Arm>,
    /// Of each item.
    positions: Vec<Position>,
}

/// The first document, and where the file repeats a key or starts another document. An alias shares
/// its anchor's tree, so a small file cannot fill the memory.
pub fn parse(text: &str, span: Span) -> Result<(Arm, Vec<Position>), String> {
    let mut parser = Parser::new_from_str(text);
    let mut anchors: HashMap<usize, Arm> = HashMap::new();
    let (mut open, mut repeated) = (Vec::new(), Vec::new());
    loop {
        let (event, marker) = parser.next_token().map_err(|error| error.to_string())?;
        let (anchor, value) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, ..Open::default() });
                continue;
            }
            Event::SequenceEnd => {
                let Open { anchor, items, .. } = open.pop().ok_or("unbalanced")?;
                (anchor, array(items, span))
            }
            Event::MappingEnd => {
                let Open { anchor, items, positions } = open.pop().ok_or("unbalanced")?;
                let mut seen = HashSet::new();
                let keys = items.iter().zip(positions).step_by(2);
                let again = keys.filter(|(it, _)| !seen.insert(key(it).to_ascii_lowercase()));
                repeated.extend(again.map(|(_, position)| position));
                (anchor, mapping(&items, span))
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, tag)
                if tag.as_ref().is_none_or(|it| it.suffix != "str") =>
            {
                (anchor, scalar(text).at(span))
            }
            Event::Scalar(text, _, anchor, _) => (anchor, string(text, span)),
            Event::Alias(anchor) => {
                (0, anchors.get(&anchor).ok_or("an alias stands inside its own anchor")?.clone())
            }
            Event::StreamEnd => return Ok((Node::Null.at(span), repeated)),
            _ => continue,
        };
        anchors.insert(anchor, value.clone());
        match open.last_mut() {
            Some(Open { items, positions, .. }) => {
                items.push(value);
                positions.push(position(&marker));
            }
            None => {
                repeated.extend(next_document(&mut parser));
                return Ok((value, repeated));
            }
        }
    }
}

/// Where the file goes on after a document, unless it has only separators left.
fn next_document(parser: &mut Parser<Chars>) -> Option<Position> {
    loop {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) => return None,
            Ok((Event::DocumentStart | Event::DocumentEnd, _)) => {}
            Ok((Event::Scalar(text, ..), _)) if text.is_empty() => {}
            Ok((_, marker)) => return Some(position(&marker)),
            Err(error) => return Some(position(error.marker())),
        }
    }
}

fn position(marker: &Marker) -> Position {
    (marker.line() as u32, marker.col() as u32 + 1)
}

fn scalar(text: String) -> Node {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Node::Null,
        "true" | "True" | "TRUE" => Node::Bool(true),
        "false" | "False" | "FALSE" => Node::Bool(false),
        _ => match (text.parse(), text.parse::<f64>()) {
            (Ok(number), _) => Node::Int(number),
            (_, Ok(number)) if number.is_finite() => Node::Fraction(format!("{number:?}")),
            _ => Node::String(text),
        },
    }
}

fn key(key: &Arm) -> String {
    match key.node() {
        Node::Int(number) => number.to_string(),
        Node::Bool(value) => value.to_string(),
        Node::Fraction(text) => text.clone(),
        _ => key.text().unwrap_or("null").into(),
    }
}

/// Keys and values alternate. Of a key that is repeated the last counts, as in JSON.
fn mapping(items: &[Arm], span: Span) -> Arm {
    let mut seen = HashSet::new();
    let pairs = items.chunks_exact(2).rev().map(|pair| (key(&pair[0]), &pair[1]));
    let last: Vec<_> = pairs.filter(|(key, _)| seen.insert(key.to_ascii_lowercase())).collect();
    let members = last.into_iter().rev().map(|(key, value)| (string(key, span), value.clone()));
    Node::Object(members.collect()).at(span)
}
