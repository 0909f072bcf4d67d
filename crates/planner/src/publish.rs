//! Puts a draft into words, as the plan that hosts show and store.

mod risks;
mod titles;

use std::rc::Rc;

use armplan_format::{self as format, Diagnostic, How, Outcome, PLAN_VERSION, Plan, Version};
use armplan_plan::{Change, Draft, Removal};
use armplan_reason::Blocker;
use armplan_report::words;
use armplan_syntax::without_query;

use crate::commits::label;
use crate::own_lines::lift_by_path;
use crate::planned::PlannedWorkload;
use crate::secrets::{hide_in_path, hide_secrets, secrets, stored_request, typed_names};
use crate::session::Session;

impl Session<'_> {
    /// The diagnostics and the missing files, with no plan.
    pub fn failure(&self) -> Outcome {
        let diagnostics = self.errors.iter().map(words::input_error).collect();
        let mut outcome = Outcome { diagnostics, ..Outcome::default() };
        for template in self.templates() {
            let mut diagnostics = template.diagnostics();
            // Two versions of a template say much the same, which is shown once.
            diagnostics.retain(|it| !outcome.diagnostics.contains(&as_if_new(it)));
            extend_with_new(&mut outcome.diagnostics, diagnostics);
            let mut missing = template.missing();
            if Rc::ptr_eq(&self.workspace.old, &self.workspace.new) {
                missing.iter_mut().for_each(|file| file.version = Version::New);
            }
            extend_with_new(&mut outcome.missing, missing);
        }
        for left_out in &self.left_out {
            extend_with_new(&mut outcome.diagnostics, left_out.diagnostics.clone());
            extend_with_new(&mut outcome.missing, left_out.missing.clone());
        }
        extend_with_new(&mut outcome.missing, self.bystanders_lack.clone());
        outcome
    }

    /// `now` is in seconds since the Unix epoch.
    pub fn outcome(&self, draft: Draft, now: u64) -> Outcome {
        let (mut plan, stops) = self.publish(draft, now);
        plan.set_findings(self.findings().for_plan());
        Outcome { plan: Some(plan), stops, ..self.failure() }
    }

    /// The plan, and why an apply of it would refuse.
    pub fn publish(&self, mut draft: Draft, now: u64) -> (Plan, Vec<format::Stop>) {
        let mut workloads = Vec::new();
        draft.stops.extend(self.stops_for_left_out());
        for (planned, decided) in self.workloads.iter().zip(&draft.workloads) {
            draft.stops.extend(planned.stops(&self.consents, decided.deploys));
            workloads.push(workload(planned, decided.deploys));
        }
        for change in &mut draft.changes {
            if let (Some(source), Some(wanted)) =
                (&mut change.source, self.workloads[change.workload].wanted())
            {
                lift_by_path(source, &wanted.outline, &change.module);
            }
        }
        if self.is_live {
            // Azure's values carry no marks, and a secret may stand there under any name.
            let secrets = secrets(self);
            let given = self.secure_values();
            for difference in draft.changes.iter_mut().flat_map(|change| &mut change.diff) {
                hide_in_path(&mut difference.path, &given);
                difference.before.iter_mut().for_each(|before| hide_secrets(before, &secrets));
            }
        }
        // Only now, since both quote what they find.
        let (risks, titles) = (self.risks(&draft), self.titles(&draft));
        let request = stored_request(self, &self.consents);
        let plan = Plan {
            version: PLAN_VERSION,
            complete: draft.complete,
            live: self.is_live,
            destroy: self.request.inputs.destroy,
            made_at: now,
            cloud: self.workloads.first().map(|first| first.target.cloud).unwrap_or_default(),
            workloads,
            changes: draft.changes.into_iter().zip(titles).map(change).collect(),
            warnings: draft.warnings.iter().map(words::warning).collect(),
            findings: Vec::new(),
            risks,
            decision_files: self.decision_files.clone(),
            withheld: typed_names(self.request)
                .difference(&typed_names(&request))
                .cloned()
                .collect(),
            request: Some(request),
            summary: None,
        };
        (plan, draft.stops.iter().map(words::stop).collect())
    }
}

/// Holds the deletes of a plan that was made before the user switched deletes off.
pub fn switch_deletes_off(plan: &mut Plan) {
    for change in &mut plan.changes {
        if change.runs()
            && change.how() != How::AlreadyGone
            && let Some(id) = change.id.known()
        {
            change.blockers.push(words::blocker(&Blocker::NoDelete, id));
        }
    }
    plan.risks.iter_mut().for_each(words::hold_risk);
}

fn as_if_new(diagnostic: &Diagnostic) -> Diagnostic {
    let mut same = diagnostic.clone();
    for place in same.location.iter_mut().chain(same.trace.iter_mut().map(|(_, place)| place)) {
        place.version = Version::New;
    }
    same
}

fn extend_with_new<T: PartialEq>(all: &mut Vec<T>, mut more: Vec<T>) {
    more.retain(|item| !all.contains(item));
    all.append(&mut more);
}

fn workload(planned: &PlannedWorkload, deploys: bool) -> format::Workload {
    let given = planned.template.as_ref().or(planned.older.as_ref());
    format::Workload {
        name: planned.name.clone(),
        label: label(planned.job).filter(|_| planned.is_from_git),
        scope: planned.scope.clone(),
        deployment: planned.deployment.clone(),
        entry: given.map(|given| without_query(given.entry()).to_owned()),
        deploys,
        outputs: planned.wanted().map(|it| it.outline.outputs.clone()).unwrap_or_default(),
    }
}

fn change((change, title): (Change, Option<String>)) -> format::Change {
    let mut blockers = Vec::new();
    if let (Some(removal), Some(id)) = (&change.removal, change.id.known()) {
        let word = if removal.how == How::ByPut { words::inline_blocker } else { words::blocker };
        blockers.extend(removal.blockers.iter().map(|blocker| word(blocker, id)));
    }
    format::Change {
        id: change.id,
        title,
        action: change.action,
        reason: words::reason(&change.reason),
        reason_code: change.reason.code().into(),
        blockers,
        resource_type: change.resource_type,
        api_version: change.api_version,
        workload: change.workload,
        maybe: change.maybe,
        module: change.module,
        source_is_old: change.source.as_ref().is_some_and(|it| it.version == Version::Old),
        source: change.source,
        address: change.address,
        body: change.body,
        diff: change.diff.into_iter().map(|it| it.worded(words::difference_note)).collect(),
        warnings: change.warnings.iter().map(words::warning).collect(),
        after: change.after,
        removal: change.removal.map(removal),
    }
}

fn removal(removal: Removal) -> format::Removal {
    format::Removal {
        origin: removal.origin,
        since: removal.since,
        evidence: words::basis(&removal.basis),
        how: removal.how,
        holds_data: removal.holds_data,
        purge: removal.purge,
        takes_along: removal.takes_along,
        notes: removal.notes.iter().map(words::removal_note).collect(),
        offers: removal.offers,
    }
}
