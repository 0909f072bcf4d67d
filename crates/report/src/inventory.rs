//! An inventory for a terminal, and for a spreadsheet.

use armplan_format::{Inventory, InventoryItem, Owner, OwnerKind};
use armplan_resource::ResourceId;

use crate::phrases::{capitalized, short_type};
use crate::{Line, Tone};

const COLUMNS: [&str; 10] = [
    "name",
    "type",
    "group",
    "subscription",
    "location",
    "owners",
    "evidence",
    "left behind",
    "tags",
    "id",
];

/// Each scope's resources with their owners, then what seems left behind.
pub fn inventory_lines(inventory: &Inventory) -> Vec<Line> {
    let mut items: Vec<&InventoryItem> = inventory.resources.iter().collect();
    items.sort_by_cached_key(|item| (item.id.scope(), item.id.clone()));
    let mut lines = Vec::new();
    for in_scope in items.chunk_by(|a, b| a.id.scope() == b.id.scope()) {
        lines.push(Line::new(Tone::Strong, 0, in_scope[0].id.scope().as_str()));
        for item in in_scope {
            let (tone, mark) = if item.has_two_owners() {
                (Tone::Caution, "  [two owners]")
            } else {
                (Tone::Plain, "")
            };
            lines.push(Line::new(tone, 1, &format!("{}  {}{mark}", what(item), owners(item))));
        }
        lines.push(Line::empty());
    }

    let unused: Vec<_> = items.iter().filter_map(|it| Some((it, it.unused.as_ref()?))).collect();
    if !unused.is_empty() {
        lines.push(Line::new(Tone::Strong, 0, "Left behind, as far as can be told"));
        for (item, why) in &unused {
            lines.push(Line::new(Tone::Caution, 1, &format!("{}: {why}", what(item))));
            lines.push(Line::new(Tone::Quiet, 2, item.id.as_str()));
        }
        lines.push(Line::empty());
    }
    for gap in &inventory.unread {
        lines.push(Line::new(Tone::Caution, 0, &format!("! {}", gap.message)));
    }
    let unowned = items.iter().filter(|item| item.owners.is_empty()).count();
    let shared = items.iter().filter(|item| item.has_two_owners()).count();
    let summary = format!(
        "{} resource(s): {} left behind, {shared} with two owners, {unowned} of nobody known.",
        items.len(),
        unused.len()
    );
    lines.push(Line::new(Tone::Strong, 0, &summary));
    if unowned > 0 {
        let caveat =
            "\"Nobody known\" is no proof: other tools leave no trace, and history is pruned.";
        lines.push(Line::new(Tone::Quiet, 0, caveat));
    }
    lines
}

fn what(item: &InventoryItem) -> String {
    format!("{}  {}", item.id.full_name(), short_type(&item.resource_type))
}

fn owners(item: &InventoryItem) -> String {
    let name = |owner: &Owner| match (owner.kind, &owner.id) {
        (OwnerKind::Azure, None) => "Azure".into(),
        (OwnerKind::Azure, Some(_)) => format!("Azure, for {}", owner.name),
        (kind, _) => format!("{} {}", kind.as_str(), owner.name),
    };
    let mut names: Vec<String> = item.owners.iter().map(name).collect();
    if item.owners_unread {
        names.push("owners not read".into());
    }
    if names.is_empty() { "nobody known".into() } else { names.join(", ") }
}

/// One row for each resource, after a row of headings.
pub fn inventory_csv(items: &[InventoryItem]) -> String {
    // The mark tells Excel that the file is in UTF-8.
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::from("\u{feff}"));
    let rows = items.iter().map(|item| cells(item).map(as_text));
    for row in std::iter::once(COLUMNS.map(String::from)).chain(rows) {
        writer.write_record(row).expect("rows of one length are written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn cells(item: &InventoryItem) -> [String; COLUMNS.len()] {
    let id: &ResourceId = &item.id;
    let evidence: Vec<&str> = item.owners.iter().map(|owner| owner.evidence.as_str()).collect();
    let tags: Vec<String> = item.tags.iter().map(|(key, value)| format!("{key}={value}")).collect();
    [
        id.full_name(),
        item.resource_type.clone(),
        id.resource_group().unwrap_or_default().into(),
        id.subscription().unwrap_or_default().into(),
        item.location.clone().unwrap_or_default(),
        owners(item),
        evidence.join("; "),
        item.unused.as_deref().map(capitalized).unwrap_or_default(),
        tags.join("; "),
        id.to_string(),
    ]
}

/// A spreadsheet would run a cell that starts like a formula, and reword one that is only a number,
/// such as `007` or `1e5`. After an apostrophe it does neither.
fn as_text(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    let is_number = cell.starts_with(|c: char| c.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    if is_formula || is_number || cell.starts_with(['\t', '\r']) {
        format!("'{cell}")
    } else {
        cell
    }
}
