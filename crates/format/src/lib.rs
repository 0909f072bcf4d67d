//! The types that armplan stores or sends: plans, requests, decisions, records, receipts, journals
//! and links. Nothing here decides or words anything.
//!
//! These types are a promise. A field may be added if it has a default; none may be removed or
//! change its meaning. `npm run schema` makes the JSON Schema and the TypeScript types from them.

mod change;
mod codes;
pub mod config;
mod decisions;
mod drift;
mod finding;
mod ignore;
mod inventory;
pub mod link;
mod loose;
pub mod marks;
mod outcome;
mod path;
mod plan;
mod receipt;
pub mod record;
mod remedy;
mod removal;
mod request;
mod risk;
mod stored;
mod upgrade;

pub use armplan_syntax::Version;
pub use change::{Action, Change, ChangeId, Difference, DifferenceKind};
pub use codes::{StopCode, WarningCode};
pub use decisions::{Decision, Decisions};
pub use drift::{Drift, Drifted, RunState, RunSummary, WorkloadDrift};
pub use finding::{Checked, Finding, FindingSeverity, Silence};
pub use ignore::Ignore;
pub use inventory::{Gap, Inventory, InventoryItem, Owner, OwnerKind};
pub use outcome::{
    Diagnostic, Ended, Expanded, ExpandedResource, Expansion, Missing, Outcome, Refusal, Stop,
};
pub use path::{PropertyPath, Segment};
pub use plan::{Counts, PLAN_VERSION, Plan, Warning, Workload};
pub use receipt::{
    DeploymentResult, Event, Failure, JOURNAL_VERSION, Journal, RECEIPT_VERSION, Receipt, Row,
    State,
};
pub use remedy::{Remedy, TargetPart};
pub use removal::{Blocker, BlockerKind, Content, How, Maker, Origin, Removal};
pub use request::{
    Azd, Consents, Ending, Evidence, Inputs, Job, Leftovers, Parameter, Request, Secrets, Template,
};
pub use risk::{Risk, RiskKind};
pub use stored::FormatError;
