//! Prints diagnostics, an error with its source line and a marker.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use armplan_format::Diagnostic;
use armplan_planner::{Excerpt, excerpts};
use armplan_report::Tone;

use crate::setup::Setup;
use crate::terminal;

pub fn print(setup: &Setup, diagnostics: &[Diagnostic]) {
    let excerpts = excerpts(&setup.workspace, &setup.request, diagnostics);
    for (diagnostic, excerpt) in diagnostics.iter().zip(excerpts) {
        let tone = if diagnostic.is_error() { Tone::Danger } else { Tone::Caution };
        // The first line keeps the form that editors and pipelines find a place by.
        let text = diagnostic.to_string();
        let (first_line, trace_and_hint) = text.split_once('\n').unwrap_or((&text, ""));
        terminal::say(tone, first_line);
        if let (Some(excerpt), Some(place)) = (excerpt, &diagnostic.location) {
            terminal::say(Tone::Plain, &snippet(&excerpt, place.line));
        }
        terminal::say(tone, trace_and_hint);
        terminal::remedies(&diagnostic.remedies);
    }
}

fn snippet(excerpt: &Excerpt, line: u32) -> String {
    let marker = AnnotationKind::Primary.span(excerpt.marker.clone());
    let source = Snippet::source(&excerpt.text).line_start(line as usize).annotation(marker);
    Renderer::plain().render(&[Group::with_level(Level::ERROR).element(source)])
}
