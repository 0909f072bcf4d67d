//! What is wrong with the input, as data.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Location, Sources, Span};

/// An error stops a plan, and a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
}

/// What the caller can supply to mend a problem, where editing the file is not the only way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The URL at which the template is published.
    GiveTemplateUri,
}

/// A problem at a span. Its texts never hold a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Stable and in kebab case; `docs/diagnostics.md` lists them all.
    pub code: &'static str,
    pub span: Option<Span>,
    pub message: String,
    pub hint: Option<String>,
    pub remedy: Option<Remedy>,
    /// How evaluation came here, innermost first: a label such as "in module `network`" and its
    /// place.
    pub trace: Vec<(String, Span)>,
}

impl Diagnostic {
    /// An error at a span, or in no file.
    pub fn error(
        code: &'static str,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        let (span, message) = (span.into(), message.into());
        Self {
            severity: Severity::Error,
            code,
            span,
            message,
            hint: None,
            remedy: None,
            trace: Vec::new(),
        }
    }

    /// A warning at a span, or in no file.
    pub fn warning(
        code: &'static str,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
    ) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    /// The same with a likely mend, if there is one.
    pub fn with_hint(self, hint: impl Into<Option<String>>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// The same with what the caller can supply instead.
    pub fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The same with lines and columns in the text that a person wrote.
    pub fn report(&self, sources: &Sources) -> Report {
        Report {
            severity: self.severity,
            code: self.code.into(),
            location: self.span.map(|span| sources.locate(span)),
            message: self.message.clone(),
            hint: self.hint.clone(),
            remedy: self.remedy,
            trace: self
                .trace
                .iter()
                .map(|(label, span)| (label.clone(), sources.locate(*span)))
                .collect(),
        }
    }
}

/// A diagnostic with lines and columns for its spans, so that it stands without its sources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub severity: Severity,
    pub code: String,
    pub location: Option<Location>,
    pub message: String,
    pub hint: Option<String>,
    pub remedy: Option<Remedy>,
    pub trace: Vec<(String, Location)>,
}

impl Report {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(
            f,
            "{}[{}]: {}",
            if self.is_error() { "error" } else { "warning" },
            self.code,
            self.message
        )?;
        for (label, location) in &self.trace {
            write!(f, "\n  {label} at {location}")?;
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\n  hint: {hint}"))
    }
}

/// A "did you mean" hint, if one of the candidates is near enough to be a typing slip.
pub fn closest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let wanted = Some(wanted).filter(|wanted| wanted.len() <= 256)?.to_lowercase();
    let reach = (wanted.len() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| {
            candidate.len() <= 256 && candidate.len().abs_diff(wanted.len()) <= reach
        })
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= reach)
        .min()
        .map(|(_, candidate)| format!("did you mean `{candidate}`?"))
}
