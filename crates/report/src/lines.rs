//! Lines for a terminal. The host gives each tone its colour.

use armplan_format::Remedy;

/// How a host says that a remedy is taken, such as by its flags. `None` if it cannot be.
pub type Offer = fn(&Remedy) -> Option<String>;

/// What a line means to its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    /// A detail that most readers skip.
    Quiet,
    /// A heading or a summary.
    Strong,
    Good,
    Caution,
    Danger,
}

/// One line of output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub tone: Tone,
    /// Indented, and with no control character.
    pub text: String,
}

impl Line {
    /// A line that is indented by `depth` levels.
    pub fn new(tone: Tone, depth: usize, text: &str) -> Self {
        Self { tone, text: "    ".repeat(depth) + &one_line(text) }
    }

    pub(crate) fn empty() -> Self {
        Self::new(Tone::Plain, 0, "")
    }
}

/// One line for each remedy that the host can offer.
pub fn remedy_lines(remedies: &[Remedy], depth: usize, offer: Offer) -> Vec<Line> {
    let mut lines = Vec::new();
    for way in remedies.iter().filter_map(offer) {
        let lead = if lines.is_empty() { "to go ahead" } else { "or" };
        lines.push(Line::new(Tone::Quiet, depth, &format!("{lead}: {way}")));
    }
    lines
}

/// One line of text that no terminal or viewer takes for an instruction.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        // Beside the control characters: separators of lines, and marks that change the direction.
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}
