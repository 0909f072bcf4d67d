//! Decides what changes. Pure: nothing here does I/O or sees a token.

mod decide;
mod diff;
mod graph;
mod kept;
mod live;
mod marks;
mod outline;
mod ownership;
mod preflight;
mod record;
mod removal;
mod render;
mod restrictions;
mod review;
pub mod sharing;
mod writes;

use armplan_format::*;
pub use decide::{Draft, Inventory, Situation, Subject, decide_live, decide_offline};
pub use live::{Answer, History, Live, PastDeployment, Query, Seen, Wanted};
pub use marks::secret_texts;
pub use outline::{Declared, Link, Module, Outline, Pattern, Referenced, Skipped};
pub use ownership::{Settled, settle};
pub use record::{Dependency, Echo, Entry, Pending, Record, Release, Run, Write, Writes};
pub use render::{
    Line, Tone, expansion_lines, markdown, one_line, plan_lines, receipt_lines, row_line,
};
pub use review::{Reviewed, review, surprises};
pub use writes::lasting_part;
