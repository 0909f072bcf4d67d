//! Carries one delete's fate to those that are tied to it.

use armplan_format::How;
use armplan_reason::Blocker;

use super::side_effects::dragged_by;
use super::{Candidate, Removals};
use crate::graph::Order;
use crate::restrictions::is_lock;

impl Removals<'_> {
    pub(super) fn spread_along(&mut self, order: &Order) {
        self.block_draggers();
        self.block_followers(order);
        self.keep_locks_on_what_stays(order);
        // Backwards, so that each is settled before what it waits for, and what it holds.
        for &index in order.sequence.iter().rev() {
            self.pull_forward(index, order);
            self.share_holders_blockers(index);
        }
    }

    /// A machine that would take along a held disk is held with it.
    fn block_draggers(&mut self) {
        for index in self.indexes(Candidate::sends_request) {
            let Some(body) = self.candidates[index].live_body() else { continue };
            for id in dragged_by(body) {
                let is_held = |other: usize| !self.candidates[other].blockers.is_empty();
                if self.deleting(&id).is_some_and(is_held) {
                    self.candidates[index].block(Blocker::DragsBlocked { id });
                }
            }
        }
    }

    /// What cannot go keeps all that waits for it.
    fn block_followers(&mut self, order: &Order) {
        for &index in &order.sequence {
            let mut earlier = order.after[index].iter().map(|&at| &self.candidates[at]);
            let Some(stuck) = earlier.find(|candidate| !candidate.runs()) else { continue };
            let id = stuck.id.clone();
            let candidate = &mut self.candidates[index];
            if !candidate.runs() {
                continue;
            }
            if candidate.id.contains(&id) {
                candidate.block(Blocker::HoldsBlocked { id });
            } else {
                candidate.block(Blocker::FollowsBlocked { id });
            }
        }
    }

    /// A lock on a held resource stays on it, unless it is in the way of a delete that does run.
    fn keep_locks_on_what_stays(&mut self, order: &Order) {
        for lock in self.indexes(|it| is_lock(&it.id) && it.sends_request() && it.runs()) {
            let Some(on) = self.candidates[lock].id.parent() else { continue };
            let guards_held =
                self.deleting(&on).is_some_and(|index| !self.candidates[index].runs());
            let is_in_the_way = self
                .candidates
                .iter()
                .zip(&order.after)
                .any(|(other, after)| other.deletes() && other.runs() && after.contains(&lock));
            if guards_held && !is_in_the_way {
                self.candidates[lock].block(Blocker::GuardsBlocked { id: on });
            }
        }
    }

    /// What goes before the deployment takes along all that it waits for.
    fn pull_forward(&mut self, index: usize, order: &Order) {
        if self.candidates[index].how != How::First {
            return;
        }
        for &earlier in &order.after[index] {
            if self.candidates[earlier].how == How::Request {
                self.candidates[earlier].how = How::First;
            }
        }
    }

    /// What goes only with its holder is held exactly as that is.
    fn share_holders_blockers(&mut self, index: usize) {
        let candidate = &self.candidates[index];
        if candidate.how == How::WithParent
            && candidate.runs()
            && let Some(holder) = self.holder(&candidate.id)
        {
            let Candidate { id, blockers, .. } = &self.candidates[holder];
            let shared = |it: &Blocker| Blocker::OfHolder {
                holder: id.clone(),
                blocker: Box::new(it.clone()),
            };
            self.candidates[index].blockers = blockers.iter().map(shared).collect();
        }
    }
}
