//! The JSONPath that picks a part of a loaded file: names, indexes, `*`, `..` and filters of one
//! comparison.

use std::cmp::Ordering;

use crate::arm::{Arm, Node, array};

const UNSUPPORTED: &str =
    "a JSONPath can have only names, indexes, `*`, `..` and filters such as `[?(@.size > 1)]`";
/// YAML's aliases can make a small file hold far more values than this.
const MAX_MATCHES: usize = 500_000;

type Found = Result<Vec<Arm>, &'static str>;

/// Several matches make an array.
pub fn select(root: &Arm, path: &str) -> Result<Arm, &'static str> {
    let mut found = follow(root, path.strip_prefix('$').unwrap_or(path))?;
    match found.len() {
        0 => Err("the JSONPath matches nothing in the file"),
        1 => Ok(found.remove(0)),
        _ => Ok(array(found, root.span)),
    }
}

fn children(value: &Arm) -> impl DoubleEndedIterator<Item = &Arm> {
    value.items().iter().chain(value.members().iter().map(|(_, child)| child))
}

fn bounded<'a>(values: impl Iterator<Item = &'a Arm>) -> Found {
    let found: Vec<Arm> = values.take(MAX_MATCHES).cloned().collect();
    if found.len() < MAX_MATCHES { Ok(found) } else { Err("the JSONPath matches too much") }
}

fn follow(root: &Arm, mut rest: &str) -> Found {
    let mut found = vec![root.clone()];
    while !rest.is_empty() {
        if rest.starts_with("..") {
            let mut pending: Vec<&Arm> = found.iter().rev().collect();
            found = bounded(std::iter::from_fn(|| {
                let value = pending.pop()?;
                pending.extend(children(value).rev());
                Some(value)
            }))?;
        }
        rest = rest.trim_start_matches('.');
        let brackets = [("[?(", ")]"), ("['", "']"), ("[", "]")]
            .into_iter()
            .find(|(open, _)| rest.starts_with(open));
        let (step, after) = match brackets {
            Some((open, close)) => rest[open.len()..].split_once(close).ok_or(UNSUPPORTED)?,
            None => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
        };
        rest = after;
        found = match (brackets.map(|(open, _)| open), step) {
            (None | Some("["), "*") => bounded(found.iter().flat_map(children))?,
            (Some("["), index) => {
                let index: usize = index.parse().map_err(|_| UNSUPPORTED)?;
                bounded(found.iter().filter_map(|value| value.items().get(index)))?
            }
            (Some("[?("), test) => filter(bounded(found.iter().flat_map(children))?, test)?,
            (_, name) => bounded(found.iter().filter_map(|value| value.get(name)))?,
        };
    }
    Ok(found)
}

fn filter(candidates: Vec<Arm>, test: &str) -> Found {
    let (path, comparison) = test.split_at(test.find(['=', '!', '<', '>']).unwrap_or(test.len()));
    let literal = comparison.trim_start_matches(['=', '!', '<', '>']);
    let operator = &comparison[..comparison.len() - literal.len()];
    if test.contains(['&', '|', '~', '[']) {
        return Err(UNSUPPORTED);
    }
    let path = path.trim().strip_prefix('@').ok_or(UNSUPPORTED)?;
    let is_kept = |candidate: &Arm| {
        let value = path
            .split('.')
            .filter(|name| !name.is_empty())
            .try_fold(candidate, |value, name| value.get(name));
        if operator.is_empty() {
            return value.is_some();
        }
        value.is_some_and(|value| match compare(value, literal.trim()) {
            Some(Ordering::Less) => ["<", "<=", "!="].contains(&operator),
            Some(Ordering::Equal) => ["<=", "==", ">="].contains(&operator),
            Some(Ordering::Greater) => [">", ">=", "!="].contains(&operator),
            None => operator == "!=",
        })
    };
    Ok(candidates.into_iter().filter(is_kept).collect())
}

fn compare(value: &Arm, literal: &str) -> Option<Ordering> {
    match value.node() {
        Node::Int(number) => (*number as f64).partial_cmp(&literal.parse().ok()?),
        Node::Fraction(text) => text.parse::<f64>().ok()?.partial_cmp(&literal.parse().ok()?),
        Node::Bool(value) => Some(value.cmp(&literal.parse().ok()?)),
        _ => Some(value.text()?.cmp(literal.strip_prefix('\'')?.strip_suffix('\'')?)),
    }
}
