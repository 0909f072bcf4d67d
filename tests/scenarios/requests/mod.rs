//! What a plan or a run costs in requests, and that each way of saving some is safe.

mod at_once;
mod counts;
mod lists;
mod other_groups;
mod steady;

use armplan_resource::ResourceId;
use armplan_sim::Logged;
use armplan_transport::Method;

/// How often the log has a GET of this id.
fn reads_of(log: &[Logged], id: &ResourceId) -> usize {
    let is_read =
        |call: &&Logged| call.method == Method::Get && call.path.eq_ignore_ascii_case(id.as_str());
    log.iter().filter(is_read).count()
}
