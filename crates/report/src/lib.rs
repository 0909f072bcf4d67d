//! All that armplan says about plans and runs. `words` turns typed reasons into sentences and
//! remedies; the rest lays a finished plan or receipt out. Nothing here decides anything.

mod drift;
mod findings;
mod inventory;
mod lines;
pub mod link;
mod markdown;
mod mask;
mod phrases;
mod plan_text;
mod receipt_text;
mod risks;
mod sarif;
mod telling;
pub mod words;

pub use drift::drift_lines;
pub use findings::{PlanFindings, checked_lines, finding_counts};
pub use inventory::{inventory_csv, inventory_lines};
pub use lines::{Line, Offer, Tone, one_line, remedy_lines};
pub use markdown::{drift_markdown, markdown, markdown_with_remedies};
pub use phrases::is_mere_read;
pub use plan_text::{expansion_lines, plan_lines};
pub use receipt_text::{receipt_lines, row_line};
pub use risks::{PlanRisks, delete_line, risk_line};
pub use sarif::{plan_sarif, sarif};
pub use telling::telling;
