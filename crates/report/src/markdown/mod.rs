//! A plan as a pull request's comment: one table, what a reviewer must see, and folded details.

mod details;
mod drift;
mod escape;
mod notices;
mod table;

use armplan_format::link::decode;
use armplan_format::{Change, Plan, Remedy};
use armplan_syntax::Location;

use crate::phrases::{
    checked, extended, only_a_summary, optional, place, short_type, summary, whereabouts,
};
use crate::{Offer, PlanRisks};
pub use drift::drift_markdown;
use escape::{code, prose};

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for the caller's own
/// words.
const MAX_CHARS: usize = 64_000;
const MAX_LINK_CHARS: usize = MAX_CHARS * 5 / 8;
/// For a line that says how much is left out.
const NOTE_CHARS: usize = 200;

/// The comment, ending in `link` if that is safe and fits.
pub fn markdown(plan: &Plan, link: Option<&str>) -> String {
    markdown_with_remedies(plan, link, |_| None)
}

/// The same, with the host's way to take each remedy after the message that it belongs to.
pub fn markdown_with_remedies(plan: &Plan, link: Option<&str>, offer: Offer) -> String {
    let comment = Comment { plan, risks: PlanRisks::new(plan), offer };
    let footer = footer(link);
    // Each part has a share of the room that is left, so that none crowds a later one out.
    let room = |text: &str| MAX_CHARS.saturating_sub(text.len() + footer.len());
    let mut text = "### armplan\n\n".to_owned();
    text += &comment.table(room(&text) / 5);
    text += &format!("**{}** ({})\n\n", prose(&summary(plan)), checked(plan));
    text += &optional("**", only_a_summary(plan), "**\n\n");
    text += &comment.risks(room(&text) / 2);
    text += &comment.doubts(room(&text) * 2 / 3);
    text += &comment.details(room(&text));
    text + &footer
}

fn footer(link: Option<&str>) -> String {
    let is_safe =
        |link: &&str| link.len() < MAX_LINK_CHARS && !link.contains(['<', '>', '\n', '\r']);
    let link = link.filter(is_safe);
    let is_summary = link.is_some_and(|link| decode(link).is_ok_and(|it| it.summary_only));
    let label = if is_summary { "Open a summary of the plan" } else { "Open the whole plan" };
    optional(&format!("[{label}](<"), link, ">)\n")
}

struct Comment<'a> {
    plan: &'a Plan,
    risks: PlanRisks,
    offer: Offer,
}

impl Comment<'_> {
    /// A change, with what tells it from the plan's others.
    fn about(&self, change: &Change) -> String {
        what(change) + &optional(" in ", whereabouts(self.plan, change).map(|it| prose(&it)), "")
    }

    fn offers<'a>(&self, remedies: impl Iterator<Item = &'a Remedy>) -> String {
        let ways: Vec<String> = remedies.filter_map(self.offer).map(|way| code(&way)).collect();
        optional(" To go ahead: ", (!ways.is_empty()).then(|| ways.join(" or ")), "")
    }
}

/// A change's title, or else its name and its type.
fn what(change: &Change) -> String {
    match &change.title {
        Some(title) => prose(title),
        None => {
            let resource_type = prose(short_type(&change.resource_type));
            let on = optional(" on ", extended(change).map(|name| code(&name)), "");
            format!("{} ({resource_type}){on}", code(&change.id.name()))
        }
    }
}

fn source_line(source: &Option<Location>) -> String {
    optional(" (", place(source).map(|it| code(&format!("{}:{}", it.file, it.line))), ")")
}

/// The first items that fit in `room` with a note after them, and how many more there are.
fn fitting(items: impl ExactSizeIterator<Item = String>, room: usize) -> (String, usize) {
    let (mut text, mut more) = (String::new(), items.len());
    for item in items {
        if text.len() + item.len() + NOTE_CHARS > room {
            break;
        }
        text += &item;
        more -= 1;
    }
    (text, more)
}
