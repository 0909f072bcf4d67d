//! Starts each removal as soon as all that it waits for has ended.

use armplan_estate::Error;
use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::{Deletion, Outcome};

/// Where one change of the plan stands.
#[derive(Clone, Default)]
struct Slot {
    is_due: bool,
    /// How many due removals it still waits for.
    waits_for: usize,
    /// The due removals that wait for it.
    followers: Vec<usize>,
    outcome: Option<Outcome>,
}

impl Deletion<'_> {
    pub(super) async fn run_all(&self, due: &[usize]) -> Result<(), Error> {
        let mut slots = self.slots(due);
        let start = |index: usize, slots: &[Slot]| {
            let obstacle = self.obstacle(index, slots);
            async move { (index, self.pass(index, obstacle).await) }
        };
        let ready = due.iter().filter(|&&index| slots[index].waits_for == 0);
        let mut running: FuturesUnordered<_> = ready.map(|&index| start(index, &slots)).collect();
        while let Some((index, outcome)) = running.next().await {
            slots[index].outcome = Some(outcome?);
            for next in slots[index].followers.clone() {
                slots[next].waits_for -= 1;
                if slots[next].waits_for == 0 {
                    running.push(start(next, &slots));
                }
            }
        }
        // Holders come later in the plan than what they hold, so going backwards settles them
        // first.
        for &index in due.iter().rev() {
            if let Some(Outcome::Rides) = slots[index].outcome {
                slots[index].outcome = self.settle_rider(index, &slots);
            }
        }
        Ok(())
    }

    fn slots(&self, due: &[usize]) -> Vec<Slot> {
        let mut slots = vec![Slot::default(); self.checked.plan.changes.len()];
        for &index in due {
            slots[index].is_due = true;
        }
        for &index in due {
            for &earlier in &self.change(index).after {
                if slots[earlier].is_due {
                    slots[earlier].followers.push(index);
                    slots[index].waits_for += 1;
                }
            }
        }
        slots
    }

    /// The outcome of the first earlier removal that has left its resource in the way.
    fn obstacle(&self, index: usize, slots: &[Slot]) -> Option<Outcome> {
        let mut earlier = self.change(index).after.iter().flat_map(|&at| &slots[at].outcome);
        earlier.find(|outcome| matches!(outcome, Outcome::Stays(_) | Outcome::Needed(_))).cloned()
    }

    /// What has no request of its own ends as its holder did.
    fn settle_rider(&self, index: usize, slots: &[Slot]) -> Option<Outcome> {
        let id = self.change(index).id.known()?;
        let holds =
            |&&next: &&usize| self.change(next).id.known().is_some_and(|it| it.contains(id));
        let holder = slots[index].followers.iter().find(holds);
        let outcome = holder.and_then(|&holder| slots[holder].outcome.clone());
        Some(self.follow(index, outcome.unwrap_or(Outcome::Stays(id.clone()))))
    }
}
