//! The literals that are, or flow into, something secret.
//!
//! This reads the templates rather than evaluating them, so that it also covers branches that are
//! not taken, resources that are left out, and files with errors.

mod flow;
mod places;
mod scan;

use armplan_syntax::{Json, Sources, Span};
use rustc_hash::FxHashSet;

use crate::Request;
use crate::eval::{Arenas, Evaluator};
use crate::template::{SlotKind, Template};

/// The places in the request's templates and parameter files that must not be shown or shared.
///
/// Each span is the inside of a string, without its quotes, or a whole number; in an expression,
/// the inside of one of its string literals where that can be told, and else the whole expression.
/// They are sorted and do not overlap.
pub fn secret_spans(sources: &Sources, request: &Request) -> Vec<Span> {
    secret_origins(sources, request).spans
}

/// Where the secrets of a request come from.
pub struct SecretOrigins {
    /// As [`secret_spans`] gives them.
    pub spans: Vec<Span>,
    /// The template's parameters that are, or flow into, something secret, whether or not they are
    /// given a value. Each has the members to follow into it before all the rest is secret.
    pub parameters: Vec<(String, Vec<String>)>,
}

/// The [`secret_spans`], and the parameters whose values are secret wherever they are written.
pub fn secret_origins(sources: &Sources, request: &Request) -> SecretOrigins {
    find(sources, request, Reach::Ingredients)
}

/// Those of the [`secret_spans`] that are a secret themselves. What is only one ingredient of a
/// secret, such as a name in a vault secret's URL, is left out: other values may rest on it too.
pub fn spelt_out_secrets(sources: &Sources, request: &Request) -> Vec<Span> {
    find(sources, request, Reach::SpeltOut).spans
}

/// How far a secret is followed back.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// To every literal that it is made from.
    Ingredients,
    /// Only to where it is written as a whole, in a place that is there for it.
    SpeltOut,
}

fn find(sources: &Sources, request: &Request, reach: Reach) -> SecretOrigins {
    let arenas = Arenas::default();
    let mut finder = Finder {
        evaluator: Evaluator::new(sources, request, &arenas),
        reach,
        places: Vec::new(),
        waiting: Vec::new(),
        followed: FxHashSet::default(),
        spans: Vec::new(),
    };
    finder.find_places();
    for place in 0..finder.places.len() {
        finder.scan_template(place);
    }
    while let Some((place, node, path)) = finder.waiting.pop() {
        finder.taint(place, node, &path);
    }
    let mut parameters = Vec::new();
    for followed in &finder.followed {
        if let Followed::Slot(ROOT, at, path) = followed {
            let slot = &finder.places[ROOT].template.slots[*at];
            if slot.kind == SlotKind::Parameter {
                parameters.push((slot.name.to_owned(), path.clone()));
            }
        }
    }
    let mut spans = finder.spans;
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later.file == earlier.file && later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    SecretOrigins { spans, parameters }
}

/// The place of the request's own template.
const ROOT: usize = 0;

/// A template, and where its parameters come from.
struct Place<'a> {
    template: &'a Template<'a>,
    /// Each `parameters` object that is given to it, with the place that evaluates that; none for
    /// a parameter file.
    inputs: Vec<(Option<usize>, Json<'a>)>,
    /// The places around an inline template, whose names it uses under outer scope.
    outer: Option<usize>,
}

/// The members to follow into a value before all the rest is secret.
type Path = Vec<String>;

/// Something that is already known to flow into a secret. The first number is that of its place.
#[derive(PartialEq, Eq, Hash)]
enum Followed {
    /// A parameter or a variable, by its position among the slots.
    Slot(usize, usize, Path),
    /// The body of a function or the value of an output, by `Json::index`.
    Node(usize, usize),
}

struct Finder<'a> {
    evaluator: Evaluator<'a>,
    reach: Reach,
    places: Vec<Place<'a>>,
    /// Nodes that are secret and have not been looked at. Each has the place that evaluates it, or
    /// none if it is plain data.
    waiting: Vec<(Option<usize>, Json<'a>, Path)>,
    followed: FxHashSet<Followed>,
    spans: Vec<Span>,
}
