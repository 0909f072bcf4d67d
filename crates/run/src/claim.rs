//! A run's hold on its workloads' records: taking it, checking it, and giving it up.

use std::time::Duration;

use armplan_estate::Error;
use armplan_reason::Phase;
use armplan_transport::LocalBoxFuture;

use crate::WorkloadRun;
use crate::run::Run;

/// Deletes that start within this time of each other share one check of the claim.
const CHECK_LASTS: Duration = Duration::from_secs(1);

impl Run<'_> {
    /// Stores every record that has a place as this unfinished run's, or none.
    pub async fn claim(&self) -> Result<(), Error> {
        self.progress.phase(&Phase::Claiming);
        let workloads = &self.approved.workloads;
        for index in (0..workloads.len()).filter(|&it| workloads[it].has_place_for_record()) {
            if let Err(error) = self.store_claim(index).await {
                if !error.ends_session() {
                    self.withdraw(&workloads[..=index]).await;
                }
                return Err(error);
            }
        }
        self.has_claimed.set(true);
        *self.claim_checked_at.lock().await = self.client.clock().now();
        for workload in workloads {
            workload.store.evict(self.client).await;
        }
        self.hand_over();
        Ok(())
    }

    /// The same for a workload whose group this run has just created. Nothing of the workload is
    /// written before, so a run that stops earlier has nothing of it to remember.
    pub async fn claim_in_new_group(&self, index: usize) -> Result<(), Error> {
        let workloads = &self.approved.workloads;
        if let Err(error) = self.store_claim(index).await {
            if !error.ends_session() {
                self.withdraw(&workloads[index..=index]).await;
            }
            return Err(error);
        }
        workloads[index].awaits_group.set(false);
        self.hand_over();
        Ok(())
    }

    async fn store_claim(&self, index: usize) -> Result<(), Error> {
        let workload = &self.approved.workloads[index];
        let mut record = workload.record.borrow().clone();
        if let Some(pending) = &mut record.pending {
            pending.mark = self.mark(index);
        }
        workload.store.claim(self.client, &mut record, &self.attempt).await?;
        workload.record.replace(record);
        Ok(())
    }

    /// An entry leaves its record only once the one that takes it over is stored.
    fn hand_over(&self) {
        let workloads = &self.approved.workloads;
        let unstored = || workloads.iter().filter(|it| it.awaits_group.get());
        for workload in workloads {
            for id in &workload.handed_over {
                if !unstored().any(|taker| taker.record.borrow().entries.contains_key(id)) {
                    workload.record.borrow_mut().entries.remove(id);
                }
            }
        }
    }

    async fn withdraw(&self, workloads: &[WorkloadRun]) {
        for workload in workloads {
            // If this fails too, the record stays unfinished, and the next run says so.
            let _ = workload.store.withdraw(self.client, &self.attempt).await;
        }
    }

    /// The workloads whose records this run holds. One whose own scope it has deleted, and the
    /// record with it, is not among them.
    pub fn claimed(&self) -> impl Iterator<Item = &WorkloadRun> {
        self.approved.workloads.iter().filter(|workload| {
            self.has_claimed.get()
                && workload.has_place_for_record()
                && !self.progress.has_sent_delete(&workload.record.borrow().scope)
        })
    }

    /// Fails if another run has taken over.
    pub async fn check_claim(&self) -> Result<(), Error> {
        for workload in self.claimed() {
            let run = workload.record.borrow().run.clone();
            workload.store.check(self.client, &run).await?;
        }
        Ok(())
    }

    /// For a write that has had to wait: whether the run still holds its records.
    pub fn still_has_claim(&self) -> LocalBoxFuture<'_, bool> {
        Box::pin(async { self.check_claim().await.is_ok() })
    }

    /// Fails if another run has taken over, unless that was checked a moment ago.
    pub async fn check_claim_lately(&self) -> Result<(), Error> {
        let mut checked_at = self.claim_checked_at.lock().await;
        if self.client.clock().now() >= *checked_at + CHECK_LASTS {
            for workload in self.claimed() {
                let run = workload.record.borrow().run.clone();
                workload.store.check_quickly(self.client, &run).await?;
            }
            *checked_at = self.client.clock().now();
        }
        Ok(())
    }

    /// Stores the records as they are now, and keeps the claim.
    pub async fn save_records(&self) -> Result<(), Error> {
        self.check_claim().await?;
        for workload in self.claimed() {
            let record = workload.record.borrow().clone();
            workload.store.save(self.client, &record).await?;
        }
        Ok(())
    }

    /// Stores the records as finished, which lets the next run start.
    pub async fn finish_records(&self) -> Result<(), Error> {
        self.check_claim().await?;
        for workload in self.claimed() {
            let record = workload.record.borrow().clone();
            workload.store.finish(self.client, record).await?;
        }
        Ok(())
    }
}
