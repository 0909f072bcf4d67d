//! Getting things out of the page, as a download or on the clipboard.

use super::Effects;
use super::feedback::{fail, say};
use crate::model::{Effect, State};
use crate::protocol::Reply;
use crate::protocol::runner::Markdown;

/// Messages about downloads and the clipboard.
#[derive(Clone)]
pub enum ExportMessage {
    /// Offers a text as a file with this name.
    Download { name: String, text: String },
    /// Copies a text. `what` names it at the start of a sentence, such as "The link".
    Copy { text: String, what: &'static str },
    /// Copies a plan as Markdown.
    CopyMarkdown(Markdown),
    /// The runner has answered [`Effect::MakeMarkdown`].
    MarkdownMade(Reply<String>),
    /// What came of [`Effect::Copy`].
    Copied { what: &'static str, outcome: Result<(), String> },
}

/// This topic's part of [`super::update`].
pub fn update(state: &mut State, effects: &mut Effects, message: ExportMessage) {
    match message {
        ExportMessage::Download { name, text } => effects.push(Effect::Download { name, text }),
        ExportMessage::Copy { text, what } => effects.push(Effect::Copy { text, what }),
        ExportMessage::CopyMarkdown(call) => effects.push(Effect::MakeMarkdown(call)),
        ExportMessage::MarkdownMade(Ok(text)) => {
            effects.push(Effect::Copy { text, what: "Markdown" });
        }
        ExportMessage::MarkdownMade(Err(error)) => fail(state, error),
        ExportMessage::Copied { what, outcome: Ok(()) } => {
            say(state, effects, format!("{what} copied."));
        }
        ExportMessage::Copied { what, outcome: Err(cause) } => {
            fail(state, format!("{what} could not be copied: {cause}"));
        }
    }
}
