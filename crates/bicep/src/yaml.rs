//! The data of `loadYamlContent`.

use std::collections::HashMap;

use armplan_syntax::Span;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::arm::{Arm, Node, array, string};

/// The first document. An alias shares its anchor's tree, so a small file cannot fill the memory.
pub fn parse(text: &str, span: Span) -> Result<Arm, String> {
    let mut parser = Parser::new_from_str(text);
    let mut anchors: HashMap<usize, Arm> = HashMap::new();
    let mut open: Vec<(usize, Vec<Arm>)> = Vec::new();
    loop {
        let (anchor, value) = match parser.next_token().map_err(|error| error.to_string())?.0 {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, Vec::new()));
                continue;
            }
            Event::SequenceEnd => open
                .pop()
                .map(|(anchor, items)| (anchor, array(items, span)))
                .ok_or("unbalanced")?,
            Event::MappingEnd => open
                .pop()
                .map(|(anchor, items)| (anchor, mapping(&items, span)))
                .ok_or("unbalanced")?,
            Event::Scalar(text, TScalarStyle::Plain, anchor, tag)
                if tag.as_ref().is_none_or(|it| it.suffix != "str") =>
            {
                (anchor, scalar(text).at(span))
            }
            Event::Scalar(text, _, anchor, _) => (anchor, string(text, span)),
            Event::Alias(anchor) => {
                (0, anchors.get(&anchor).ok_or("an alias stands inside its own anchor")?.clone())
            }
            Event::StreamEnd => return Ok(Node::Null.at(span)),
            _ => continue,
        };
        anchors.insert(anchor, value.clone());
        match open.last_mut() {
            Some((_, items)) => items.push(value),
            None => return Ok(value),
        }
    }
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

/// Keys and values alternate.
fn mapping(items: &[Arm], span: Span) -> Arm {
    let key = |key: &Arm| match key.node() {
        Node::Int(number) => number.to_string(),
        Node::Bool(value) => value.to_string(),
        Node::Fraction(text) => text.clone(),
        _ => key.text().unwrap_or("null").into(),
    };
    Node::Object(
        items.chunks_exact(2).map(|pair| (string(key(&pair[0]), span), pair[1].clone())).collect(),
    )
    .at(span)
}
