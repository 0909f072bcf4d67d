//! What an evaluation has to tell its host, apart from resources and outputs.

use armplan_resource::ResourceId;
use armplan_syntax::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use super::diagnostics::Diagnostics;
use super::notices::Notices;
use super::{Env, Frame, Presence};
use crate::value::Cause;
use crate::{Lookup, Need};

/// Only grows while the evaluation runs. Each public field becomes the `Expansion`'s field of the
/// same name.
#[derive(Default)]
pub struct Findings<'a> {
    pub diagnostics: Diagnostics,
    pub gaps: Vec<PendingGap<'a>>,
    pub needs: Vec<Need>,
    pub missing_secrets: Vec<String>,
    pub placeholders: Vec<String>,
    pub vaults: Vec<ResourceId>,
    pub notices: Notices,
    pub lookups: FxHashSet<Lookup>,
    /// The same as `needs`, to find repeats.
    needed: FxHashSet<Need>,
}

/// A `Gap` whose deployment has no number yet.
pub struct PendingGap<'a> {
    pub message: String,
    pub span: Span,
    pub frame: &'a Frame<'a>,
    /// The unknown that left the gap, if one did.
    pub cause: Option<Cause>,
    pub is_count: bool,
}

impl<'a> Findings<'a> {
    /// Records a gap and warns of it, unless a false condition leaves out the place where it is.
    pub fn gap(&mut self, gap: PendingGap<'a>, env: &Env) {
        if env.presence == Presence::Skipped {
            return;
        }
        // A gap that merely follows from an error needs no warning of its own.
        let follows_from_error = gap.cause.as_ref().is_some_and(Cause::is_failure);
        if !follows_from_error || env.presence == Presence::Maybe {
            let warning = Diagnostic::warning("incomplete", gap.span, gap.message.clone());
            self.diagnostics.report(warning, None, env);
        }
        self.gaps.push(gap);
    }

    /// Asks the host for something, once, unless a false condition leaves out what needs it.
    pub fn need(&mut self, need: Need, env: &Env) {
        if env.presence != Presence::Skipped && self.needed.insert(need.clone()) {
            self.needs.push(need);
        }
    }
}
