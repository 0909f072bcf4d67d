//! Decides what changes. Pure: nothing here does I/O or sees a token.

mod decide;
mod decisions;
mod diff;
mod file;
mod graph;
mod kept;
pub mod link;
mod live;
mod marks;
mod outline;
mod ownership;
mod preflight;
mod receipt;
mod record;
mod removal;
mod render;
mod request;
mod restrictions;
mod review;
mod stored;
mod writes;

pub use decide::{Draft, Inventory, Situation, Stop, Subject, decide_live, decide_offline};
pub use decisions::{Decision, Decisions};
pub use file::*;
pub use live::{Answer, History, Live, PastDeployment, Query, Seen, Wanted};
pub use marks::{holds_secret, is_secret, secret, secret_texts};
pub use outline::{Declared, Link, Module, Outline, Pattern, Referenced, Skipped};
pub use ownership::{Settled, settle};
pub use receipt::*;
pub use record::{Dependency, Echo, Entry, Pending, Record, Release, Run, Write, Writes};
pub use render::{Line, Tone, expansion_lines, markdown, one_line, plan_lines, receipt_lines};
pub use request::{Evidence, Input, Job, Parameter, Request};
pub use review::{Reviewed, review, surprises};
pub use stored::FormatError;
pub use writes::lasting_part;
