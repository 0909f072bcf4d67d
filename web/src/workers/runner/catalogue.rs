//! What has been read of Azure for the screens that explore it. It is never stored.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use armplan_format::Leftovers;
use armplan_planner::explore::{self, Catalogue};
use armplan_resource::ResourceId;

use super::azure::client;
use super::progress::Progress;
use crate::protocol::Reply;
use crate::protocol::explore::Scan;
use crate::protocol::runner::Ticket;

thread_local! {
    /// A scan that has been overtaken goes on to fill its own, until it hears of its cancel.
    static LATEST: RefCell<Rc<RefCell<Catalogue>>> =
        RefCell::new(Rc::new(RefCell::new(Catalogue::new(&ResourceId::tenant(), 0))));
}

pub fn latest() -> Rc<RefCell<Catalogue>> {
    LATEST.with_borrow(Rc::clone)
}

pub async fn scan(call: &Scan) -> Reply<()> {
    let (client, progress) = (client()?, Progress::start(call.ticket));
    LATEST.set(Rc::new(RefCell::new(Catalogue::new(&call.scope, client.clock().now().as_secs()))));
    explore::fill(&client, &latest(), &call.deleted, &*progress).await
}

pub async fn find_drift(ticket: Ticket) -> Reply<()> {
    explore::add_drift(&*client()?, &latest(), &*Progress::start(ticket)).await
}

pub fn leftovers(picked: &BTreeSet<ResourceId>) -> Leftovers {
    let catalogue = latest();
    let catalogue = catalogue.borrow();
    let children = picked.iter().flat_map(|id| catalogue.left_with(id));
    Leftovers { ids: children.chain(picked.clone()).collect(), listed_at: catalogue.made_at }
}
