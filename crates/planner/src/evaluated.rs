//! A template, and what it came to when it was last evaluated.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use armplan_format::{Diagnostic, Missing, Template};
use armplan_plan::{IfFound, Outline, Referenced};
use armplan_reason::Warning;
use armplan_resource::Target;
use armplan_syntax::without_query;
use armplan_template::{
    Expansion, Need, Observed, Parameters, Replacement, Request, Secrets, expand,
};
use serde_json::Value;

use crate::load::Loaded;
use crate::outline::outline;
use crate::own_lines::{at_own_line, point_at_own_lines};

pub(crate) struct Evaluated {
    pub loaded: Loaded,
    pub target: Target,
    /// Without its resources, which `outline` has. There is none if loading failed.
    pub expansion: Option<Expansion>,
    pub outline: Rc<Outline>,
}

impl Evaluated {
    /// One that has yet to be evaluated.
    pub fn new(loaded: Loaded, target: Target) -> Self {
        Self { loaded, target, expansion: None, outline: Rc::default() }
    }

    /// `ids` says whether the outline has the ids that are made from secrets.
    pub fn evaluate(&mut self, observed: &Observed, ids: Secrets) {
        // Dropped first, so that two large outlines are never held at once.
        self.outline = Rc::default();
        self.expansion = self.loaded.expand(&self.target, observed);
        if let Some(expansion) = &mut self.expansion {
            let mut outline = outline(&self.loaded.sources, expansion, ids);
            point_at_own_lines(&mut outline, &expansion.gaps);
            self.outline = Rc::new(outline);
            expansion.resources = Vec::new();
        }
    }

    /// Evaluates it once more, as if nothing were known of the optional resources that are missing.
    pub fn if_found(&self, observed: &Observed) -> Option<IfFound> {
        let mut referenced = self.outline.references.iter().flat_map(|reference| &reference.id);
        let missing = referenced.find(|id| observed.absent.contains(id))?.clone();
        let unsure = Observed { absent: HashSet::new(), ..observed.clone() };
        Some(IfFound { missing, outline: self.outline_for(&self.target, &unsure)? })
    }

    /// What it would come to in other circumstances. An error is a gap, since it may hide anything.
    pub fn outline_for(&self, target: &Target, observed: &Observed) -> Option<Outline> {
        Some(self.outline_of(&self.loaded.expand(target, observed)?))
    }

    /// The same with other values for some of its parameters.
    pub fn outline_with(&self, values: &[(String, Value)], observed: &Observed) -> Option<Outline> {
        let mut parameters = self.loaded.parameters.clone();
        for (name, value) in values {
            parameters.replace(name, Replacement::Value(value));
        }
        self.outline_given(&parameters, observed)
    }

    /// The same with some of its parameters unknown.
    pub fn outline_without(
        &self,
        names: &BTreeSet<String>,
        observed: &Observed,
    ) -> Option<Outline> {
        self.outline_given(&without(&self.loaded.parameters, names), observed)
    }

    /// What it would then reference, with the `existing` declarations that Bicep leaves out.
    pub fn references_without(
        &self,
        names: &BTreeSet<String>,
        request: &armplan_format::Request,
        observed: &Observed,
    ) -> Vec<Referenced> {
        let loaded = self.loaded.with_symbolic_names(request).unwrap_or(&self.loaded);
        let Some(given) = loaded.request(&self.target, observed) else { return Vec::new() };
        let parameters = &without(&loaded.parameters, names);
        let expansion = expand(&loaded.sources, &Request { parameters, ..given });
        outline(&loaded.sources, &expansion, Secrets::Hide).references
    }

    pub fn outline_given(&self, parameters: &Parameters, observed: &Observed) -> Option<Outline> {
        let request = Request { parameters, ..self.loaded.request(&self.target, observed)? };
        Some(self.outline_of(&expand(&self.loaded.sources, &request)))
    }

    fn outline_of(&self, expansion: &Expansion) -> Outline {
        let mut outline = outline(&self.loaded.sources, expansion, Secrets::Show);
        if expansion.has_errors() {
            outline.gaps.push(Warning::IncompleteHoldsDeletes);
        }
        outline
    }

    pub fn has_errors(&self) -> bool {
        self.expansion.as_ref().is_none_or(Expansion::has_errors)
    }

    /// What the last evaluation would have liked to know.
    pub fn needs(&self) -> &[Need] {
        self.expansion.as_ref().map_or(&[], |expansion| &expansion.needs)
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.loaded.reports(self.expansion.as_ref()).into_iter().map(at_own_line).collect()
    }

    pub fn missing(&self) -> Vec<Missing> {
        self.loaded.missing(self.expansion.as_ref())
    }

    /// The path of its entry file.
    pub fn entry(&self) -> &str {
        &self.loaded.given.entry
    }

    /// What the record calls its entry file.
    pub fn recorded_file(&self) -> String {
        let Template { known_as, entry, .. } = &self.loaded.given;
        known_as.as_deref().unwrap_or(without_query(entry)).to_owned()
    }

    /// How many folders below its project's root the entry file lies.
    pub fn depth(&self) -> usize {
        self.recorded_file().matches('/').count()
    }

    /// History cannot be mended, so a base commit's version with errors makes the plan incomplete
    /// instead of failing it.
    pub fn turn_errors_into_a_gap(&mut self) {
        let error = self.diagnostics().into_iter().find(Diagnostic::is_error);
        let (diagnostic, source) = error.map(|it| (it.message, it.location)).unwrap_or_default();
        let gap = Warning::BaseUnusable { file: self.entry().into(), diagnostic, source };
        self.outline = Rc::new(Outline { gaps: vec![gap], ..Outline::default() });
    }
}

fn without(parameters: &Parameters, names: &BTreeSet<String>) -> Parameters {
    let mut parameters = parameters.clone();
    for name in names {
        parameters.replace(name, Replacement::Unknown("an earlier value"));
    }
    parameters
}
