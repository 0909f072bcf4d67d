//! Evaluates, reads what that needs, decides, and repeats until nothing more is asked.

use std::collections::HashMap;
use std::rc::Rc;

use armplan_estate::Error;
use armplan_format::record::MadeFrom;
use armplan_plan::{Draft, Live, Workload, lasting_part};
use armplan_reason::RunError;
use armplan_report::words;
use armplan_resource::ResourceId;
use armplan_template::{Need, Observed};
use serde_json::{Value, json};

use super::echoes::Echoes;
use super::needs::supply;
use super::remembered::Altered;
use super::{Mode, Reading};
use crate::decision_files::left_behind;
use crate::evaluated::Evaluated;
use crate::lookups::lookups;
use crate::made_from::{made_from, new_ids, new_texts};
use crate::mistyped_words::Words;
use crate::secrets::{given_secrets, secrets};
use crate::session::Session;
use crate::surroundings::surroundings;

/// Each round follows one more link of a chain of references.
const MAX_ROUNDS: usize = 100;

impl Session<'_> {
    /// There is no draft when a template has errors.
    pub async fn converge(&mut self, reading: &mut Reading<'_>) -> Result<Option<Draft>, Error> {
        let (deployer, prior) = (deployer(reading).await, self.prior.clone());
        let mut before = Observed { deployer, prior, notes_lookups: true, ..Observed::default() };
        // Of each resource that the plan updates, the part that the update leaves as it is.
        let mut lasting: HashMap<ResourceId, Value> = HashMap::new();
        let mut altered = Altered::default();
        for _ in 0..MAX_ROUNDS {
            let mut after = before.clone();
            after.resources.extend(lasting.clone());
            self.evaluate(&before, &after);
            if self.has_errors() {
                return Ok(None);
            }
            // A survey keeps to the targets that its run has deployed to.
            if reading.mode != Mode::Survey && self.locate_new_groups(&reading.live) {
                continue;
            }
            if self.settle_passwords(reading).await? {
                continue;
            }
            self.note_inputs(&reading.live);
            // A survey keeps to what its run has noted.
            if reading.mode != Mode::Survey {
                self.note_surroundings(&before, &after);
            }
            while self.recognise_secret_names(&reading.live) | reading.catch_up().await? {}
            let workloads = self.questions(reading.mode);
            self.ask_for_resources(reading, &workloads).await?;
            // The first call passes on what is answered already, and asks for the rest.
            let mut has_learnt = self.supply_needs(&reading.live, &mut before);
            reading.catch_up().await?;
            has_learnt |= self.supply_needs(&reading.live, &mut before);
            if has_learnt {
                continue;
            }
            // The questions share the outlines, which are about to change.
            drop(workloads);
            for workload in &mut self.workloads {
                workload.recall_names(&reading.live, &after, &altered);
            }
            let workloads = self.questions(reading.mode);
            self.read_policies(reading, &workloads).await?;
            let mut draft = self.decide(workloads.clone(), Some(&reading.live));
            while reading.catch_up().await? {
                draft = self.decide(workloads.clone(), Some(&reading.live));
            }
            if self.recognise_inline_names(&draft) {
                continue;
            }
            let narrowed = narrowed_by_updates(&draft, &after);
            let is_outdated = altered.note(&draft);
            if (narrowed.is_empty() && !is_outdated) || reading.mode == Mode::Survey {
                self.prior = before.prior;
                return Ok(Some(draft));
            }
            lasting.extend(narrowed);
        }
        Err(RunError::TooManyRounds(MAX_ROUNDS).into())
    }

    /// Comes after an evaluation, which tells what is secret.
    fn note_inputs(&mut self, live: &Live) {
        let (secrets, checkout) = (secrets(self), self.workspace.checkout.as_deref());
        let describe = |it: &Evaluated| made_from(it, self.request, checkout, &secrets);
        for workload in &mut self.workloads {
            // What a run has noted stays, or its survey would take it for other input.
            if workload.made_from.is_none() {
                let input = workload.template.as_ref().or(workload.removed());
                let left_decisions = left_behind(workload, &self.decision_files);
                let noted = input.map(|it| MadeFrom { left_decisions, ..describe(it) });
                workload.made_from = noted.map(Rc::new);
                let older = workload.older.as_ref().map(describe);
                workload.inputs_of_evidence.extend(older);
                let words =
                    workload.wanted().map(|it| Words::of(&it.loaded, self.request, &secrets));
                let mistyped = words.map(|it| it.mistyped_since(&workload.earlier_inputs()));
                workload.mistyped_in = mistyped.unwrap_or_default();
                if let (Some(template), Some(now)) = (workload.wanted(), &workload.made_from) {
                    let earlier = workload.earlier_inputs();
                    let mut texts = new_texts(now, &earlier);
                    texts.extend(new_ids((&template.loaded, self.request), now, &earlier));
                    workload.new_texts = texts;
                }
                let leaving = workload.leaving();
                workload.moved_to =
                    workload.files_moved_to(&leaving, &self.workspace, self.request);
                let next_door =
                    workload.moved_next_door(&leaving, live, (&self.workspace, self.request));
                workload.moved_to.extend(next_door);
                workload.with_stage_files =
                    workload.with_new_stage_files(&leaving, &self.workspace, self.request);
                let committed = checkout.map(|it| workload.committed_decisions(&leaving, it));
                workload.revision.decisions = committed.unwrap_or_default();
            }
            if let Some(template) = &workload.template {
                workload.given_secrets = given_secrets(&template.loaded, self.request);
            }
        }
    }

    /// Comes in every round, since a group is read only once a template has asked for it.
    fn note_surroundings(&mut self, before: &Observed, after: &Observed) {
        let secrets = secrets(self);
        for workload in &mut self.workloads {
            let now = workload.wanted().map(|template| surroundings(template, before, &secrets));
            let sought = workload.wanted().and_then(lookups);
            if let Some(made_from) = workload.made_from.as_mut().map(Rc::make_mut) {
                (made_from.surroundings, made_from.lookups) = (now, sought);
            }
            let leaving = workload.leaving();
            if leaving.is_empty() {
                (workload.if_unchanged, workload.resting_on_azure) = (Vec::new(), None);
                continue;
            }
            workload.if_unchanged =
                workload.in_earlier_surroundings((&self.workspace, self.request), after, &secrets);
            let checkout = self.workspace.checkout.as_deref();
            let with_earlier =
                workload.with_earlier_values(&leaving, self.request, checkout, after);
            workload.if_unchanged.extend(with_earlier);
            workload.resting_on_azure = workload.resting_on_azure(&leaving, after).map(Rc::new);
        }
    }

    fn questions(&self, mode: Mode) -> Vec<Rc<Workload>> {
        let mut questions = Vec::new();
        for workload in &self.workloads {
            let record = match mode {
                Mode::Survey => workload.record.clone(),
                Mode::Plan | Mode::Apply | Mode::Resume { .. } => workload.record_with_templates(),
            };
            questions.push(workload.question(record));
        }
        questions
    }

    /// Asks for these first, so that each is read with its own api-version, and all in one round.
    async fn ask_for_resources(
        &self,
        reading: &mut Reading<'_>,
        workloads: &[Rc<Workload>],
    ) -> Result<(), Error> {
        let templates = self.workloads.iter().flat_map(|workload| &workload.template);
        let declared = templates.flat_map(|template| template.outline.named());
        let recorded = workloads.iter().flat_map(|workload| &workload.record.entries);
        let wanted: Vec<_> = declared
            .map(|(id, declared)| (id, Some(declared.api_version.as_str())))
            .chain(recorded.map(|(id, entry)| (id, entry.api_version.as_deref())))
            .collect();
        // A survey notes how Azure has stored a write, and a list may not show that write yet.
        if reading.mode != Mode::Survey {
            reading.live.list_siblings(&wanted);
            if reading.catch_up().await? {
                reading.live.list_siblings(&wanted);
            }
        }
        for (id, api_version) in wanted {
            reading.live.resource(id, api_version);
            // A run stores for good whether a resource was there before its first write.
            if reading.mode != Mode::Plan && !workloads.iter().any(|it| has_written(it, id)) {
                reading.live.verify(id);
            }
        }
        Ok(())
    }

    /// Returns whether `observed` has gained anything.
    fn supply_needs(&self, live: &Live, observed: &mut Observed) -> bool {
        let mut has_gained = false;
        let echoes = Echoes::new(self);
        for template in self.templates() {
            for need in template.needs().iter().filter(|it| !self.comes_first(template, it, live)) {
                has_gained |= supply(template, need, live, &echoes, observed);
            }
        }
        has_gained
    }

    /// Whether an optional resource is missing now, and an earlier workload declares it.
    fn comes_first(&self, template: &Evaluated, need: &Need, live: &Live) -> bool {
        let Need::Optional { id, .. } = need else { return false };
        let wanted = || self.workloads.iter().filter_map(|workload| workload.wanted());
        let place = wanted().position(|other| std::ptr::eq(other, template)).unwrap_or(0);
        wanted().take(place).any(|earlier| earlier.outline.named().any(|(own, _)| own == id))
            && live.body(id).is_none()
    }
}

fn has_written(workload: &Workload, id: &ResourceId) -> bool {
    workload.record.entries.get(id).is_some_and(|entry| entry.ownership.is_written())
}

/// What `deployer()` gives.
async fn deployer(reading: &Reading<'_>) -> Option<Value> {
    let caller = reading.client.caller().await?;
    Some(json!({
        "objectId": caller.object_id,
        "tenantId": caller.tenant,
        "userPrincipalName": caller.user.unwrap_or_default(),
    }))
}

/// A value from a resource that this plan changes is known only afterwards. These are the bodies
/// that the templates were given more of than will last.
fn narrowed_by_updates(draft: &Draft, given: &Observed) -> Vec<(ResourceId, Value)> {
    let mut narrowed = Vec::new();
    for change in draft.changes.iter().filter(|change| change.alters()) {
        let Some(id) = change.id.known() else { continue };
        let Some(known) = given.resources.get(id) else { continue };
        let part = lasting_part(known, change, &words::changes_in_this_plan(id));
        if part != *known {
            narrowed.push((id.clone(), part));
        }
    }
    narrowed
}
