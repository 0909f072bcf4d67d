//! Records which parameters, variables and module outputs an expression reads, for `provenance`.

use armplan_syntax::Term;

use super::{Frame, Parsed};
use crate::caseless;
use crate::functions::{Body, Callee, Special};

/// Something with a name that a value was read from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// A parameter or a variable, by its position in the template's `slots`.
    Slot(&'a Frame<'a>, usize),
    /// A module's output, by its position in the template's `outputs`.
    Output(&'a Frame<'a>, usize),
}

/// Keeps what is read between `start` and `finish`. At other times it keeps nothing, so an ordinary
/// expansion pays nothing for it.
#[derive(Default)]
pub struct OriginLog<'a> {
    recorded: Option<Vec<Origin<'a>>>,
    /// The module that `reference()` last read. The access around that call names the output.
    last_module: Option<&'a Frame<'a>>,
}

impl<'a> OriginLog<'a> {
    pub fn start(&mut self) {
        self.recorded = Some(Vec::new());
    }

    /// What was read since `start`, in order.
    pub fn finish(&mut self) -> Vec<Origin<'a>> {
        self.recorded.take().unwrap_or_default()
    }

    #[inline]
    pub fn note_slot(&mut self, frame: &'a Frame<'a>, at: usize) {
        if let Some(recorded) = &mut self.recorded {
            recorded.push(Origin::Slot(frame, at));
        }
    }

    /// Notes that `reference()` has read the module that `frame` belongs to.
    pub fn note_module(&mut self, frame: &'a Frame<'a>) {
        self.last_module = Some(frame);
    }

    /// Notes an access that was just evaluated, if it is like `reference('module').outputs.name`.
    #[inline]
    pub fn note_access(&mut self, parts: &[Parsed]) {
        if let Some(recorded) = &mut self.recorded
            && let [start, keys @ ..] = parts
            && let Term::Call(Callee::BuiltIn(function), _) = &start.term
            && let Body::Special(Special::Reference) = function.body
            && let Some(frame) = self.last_module.take()
            && let Some(at) = output_position(frame, keys)
        {
            recorded.push(Origin::Output(frame, at));
        }
    }
}

/// The position of the output that the key after `outputs` names.
fn output_position(frame: &Frame, keys: &[Parsed]) -> Option<usize> {
    let names = keys.iter().map(|key| match &key.term {
        Term::String(name) => name.as_str(),
        _ => "",
    });
    let name = names.skip_while(|name| !caseless::same(name, "outputs")).nth(1).unwrap_or("");
    frame.template.outputs.iter().position(|(key, _)| caseless::same(key.name(), name))
}
