//! Planning against Azure: evaluate, read what that needs, and repeat until nothing more is asked.

use std::collections::HashMap;

use armplan_azure::{ArmError, Client, ErrorKind, deployment_id};
use armplan_format::{Action, Event, Request, Stop, Warning};
use armplan_plan::{Answer, Draft, Live, Query, Record, Seen, decide_live, lasting_part};
use armplan_resource::{RESOURCES_VERSION, ResourceId, ScopeKind};
use armplan_run::{
    Admitted, Observer, Store, admit_deployment_named, admit_evidence, observe, refresh_stack,
};
use armplan_template::{Need, Observed};
use serde_json::{Value, json};

use crate::session::{Evaluated, PlannedJob, Session, error};
use crate::{Outcome, Workspace};

/// Each round follows one more link of a chain of references.
const MAX_ROUNDS: usize = 100;

/// A workload's standing in Azure, before its templates are taken into account.
pub(crate) struct Standing {
    pub stores: Vec<Store>,
    pub records: Vec<Record>,
    should_have_record: Vec<bool>,
    warnings: Vec<Warning>,
    stops: Vec<Stop>,
}

/// Needs only the right to read.
pub async fn plan_live(
    workspace: &Workspace,
    request: &Request,
    client: &Client,
    observer: &dyn Observer,
) -> Outcome {
    let mut session = Session::open(workspace, request);
    match session.plan_live(client, observer, None).await {
        Ok((draft, _)) => session.outcome(draft, true, client.clock().now().as_secs()),
        Err(outcome) => *outcome,
    }
}

impl Session<'_> {
    /// With `applying`, which names the run being resumed or is empty, it waits for a deployment
    /// that it may take over.
    pub async fn plan_live(
        &mut self,
        client: &Client,
        observer: &dyn Observer,
        applying: Option<&str>,
    ) -> Result<(Draft, Standing), Box<Outcome>> {
        for job in &self.jobs {
            let bad_name = deployment_id(&job.workload.scope, &job.workload.deployment)
                .err()
                .map(|error| error.cause().message.clone());
            self.errors.extend(
                job.missing_target().or(bad_name).map(|message| error("no-target", message)),
            );
        }
        if self.errors.is_empty() {
            match self.read_and_decide(client, observer, applying).await {
                Ok(Some(planned)) => return Ok(planned),
                Ok(None) => {}
                Err(cause) => self.errors.push(error("azure", cause.to_string())),
            }
        }
        Err(Box::new(self.failure()))
    }

    async fn read_and_decide(
        &mut self,
        client: &Client,
        observer: &dyn Observer,
        applying: Option<&str>,
    ) -> Result<Option<(Draft, Standing)>, ArmError> {
        observer.event(Event::Phase { label: "Reading Azure".into() });
        let mut live = new_live(client).await;
        let standing = self.standing(client, &mut live, applying).await?;
        self.complete_targets(client, &mut live, observer, &standing).await?;
        let Some(mut draft) = self
            .converge(
                client,
                &mut live,
                observer,
                &standing.records,
                Some(&standing.should_have_record),
            )
            .await?
        else {
            return Ok(None);
        };
        draft.warnings.extend(standing.warnings.iter().cloned());
        draft.stops.extend(standing.stops.iter().cloned());
        // With gaps in the evidence, finding nothing does not show that nothing is left.
        let warning =
            |code: &str| draft.warnings.iter().find(|warning| warning.code.to_string() == code);
        let unproven = warning("evidence-partial").and(warning("nothing-found"));
        draft
            .stops
            .extend(unproven.map(|found| Stop::new(&found.code.to_string(), &found.message)));
        Ok(Some((draft, standing)))
    }

    async fn standing(
        &self,
        client: &Client,
        live: &mut Live,
        applying: Option<&str>,
    ) -> Result<Standing, ArmError> {
        let mut standing = Standing {
            stores: Vec::new(),
            records: Vec::new(),
            should_have_record: Vec::new(),
            warnings: Vec::new(),
            stops: Vec::new(),
        };
        for (job, fresh) in self.jobs.iter().zip(self.fresh_records()) {
            let (mut store, history) =
                Store::open(client, &job.workload.scope, &job.workload.name).await?;
            let was_ours = history
                .own_deployments
                .iter()
                .any(|id| id.name().eq_ignore_ascii_case(&job.workload.deployment));
            live.answer(Query::History(job.workload.scope.clone()), Answer::History(history));
            let stop = self.unfinished(job, &store, applying);
            let (merged, running) =
                store.merged(client, applying.is_some() && stop.is_none()).await?;
            let message = "An earlier run's deployment is still running. An apply waits for it, \
                           and plans again.";
            standing.warnings.extend(running.then(|| Warning::new("deployment-running", message)));
            let (has_record, mut record, mut admitted) =
                (merged.is_some(), merged.unwrap_or(fresh), Admitted::default());
            refresh_stack(client, &mut record).await?;
            for evidence in &job.job.evidence {
                admit_evidence(client, &mut record, evidence, &mut admitted).await?;
            }
            if self.request.inputs.destroy && job.job.evidence.is_empty() {
                admit_deployment_named(
                    client,
                    &mut record,
                    &job.workload.deployment,
                    &mut admitted,
                )
                .await?;
            }
            store.location =
                job.job.target.location.clone().or(store.location.take()).or(admitted.location);
            standing.should_have_record.push(has_record || was_ours);
            standing.warnings.extend(admitted.warnings);
            standing.warnings.extend(
                stop.iter().map(|stop| Warning::severe(&stop.code.to_string(), &stop.message)),
            );
            standing.stops.extend(stop);
            if job.kind != ScopeKind::ResourceGroup && store.location.is_none() {
                standing.stops.push(Stop::new(
                    "no-target",
                    "Above a resource group, a deployment needs a location (--location).",
                ));
            }
            standing.stores.push(store);
            standing.records.push(record);
        }
        Ok(standing)
    }

    fn unfinished(&self, job: &PlannedJob, store: &Store, resuming: Option<&str>) -> Option<Stop> {
        let own = self
            .request
            .consents
            .abandoned_runs
            .iter()
            .map(String::as_str)
            .chain(resuming)
            .filter(|run| !run.is_empty());
        let run = store
            .unfinished()
            .find(|run| !own.clone().any(|own| run.id.starts_with(own)))
            .filter(|_| !self.request.consents.take_over)?;
        let by = run.by.as_ref().map(|user| format!(" by {user}")).unwrap_or_default();
        let message = format!(
            "Another run of `{}` ({}{by}) is unfinished. If it is no longer running, take over \
             (--take-over); nothing that it did is forgotten.",
            job.workload.name, run.id
        );
        Some(Stop::new("unfinished-run", message))
    }

    /// Names depend on the target, so what Azure knows of it replaces what the user left out or
    /// guessed.
    async fn complete_targets(
        &mut self,
        client: &Client,
        live: &mut Live,
        observer: &dyn Observer,
        standing: &Standing,
    ) -> Result<(), ArmError> {
        let scopes = |job: &PlannedJob| {
            [
                job.workload.scope.subscription_id(),
                Some(job.workload.scope.clone()).filter(|scope| scope.resource_group().is_some()),
            ]
        };
        for scope in self.jobs.iter().flat_map(scopes).flatten() {
            live.resource(&scope, Some(RESOURCES_VERSION));
        }
        observe(client, live, observer).await?;
        let caller = client.caller().await;
        for (job, store) in self.jobs.iter_mut().zip(&standing.stores) {
            let [subscription, group] = scopes(job);
            let field = |scope: &Option<ResourceId>, name: &str| match live
                .resource(scope.as_ref()?, None)
            {
                Seen::Present(body) => body[name].as_str().map(str::to_owned),
                _ => None,
            };
            let target = &mut job.target;
            target.tenant = field(&subscription, "tenantId")
                .or(target.tenant.take())
                .or(caller.as_ref().and_then(|caller| caller.tenant.clone()));
            target.location = field(&group, "location").or(store.location.clone());
            job.template.iter_mut().for_each(|template| template.target = job.target.clone());
            if let Some(old) = &mut job.from {
                old.target = armplan_resource::Target {
                    name: job.job.from_name.clone().or(job.target.name.clone()),
                    ..job.target.clone()
                };
            }
        }
        self.retarget_absent();
        Ok(())
    }

    /// `None` when a template has errors. `should_have_record` is `None` after the deployments: the
    /// records then hold all the evidence already, and what Azure has is final.
    pub async fn converge(
        &mut self,
        client: &Client,
        live: &mut Live,
        observer: &dyn Observer,
        records: &[Record],
        should_have_record: Option<&[bool]>,
    ) -> Result<Option<Draft>, ArmError> {
        let (mut before, mut lasting) = (Observed::default(), HashMap::<ResourceId, Value>::new());
        before.deployer = client.caller().await.map(|caller| {
            json!({"objectId": caller.object_id, "tenantId": caller.tenant, "userPrincipalName": caller.user.unwrap_or_default()})
        });
        for _ in 0..MAX_ROUNDS {
            let mut after = before.clone();
            after.resources.extend(lasting.clone());
            self.evaluate(&before, &after);
            if self.has_errors() {
                return Ok(None);
            }
            let mut records = records.to_vec();
            should_have_record.inspect(|flags| self.admit_templates(&mut records, flags));
            self.ask_for_resources(live, &records);
            let supply_all = |live: &Live, observed: &mut Observed| {
                self.templates()
                    .fold(false, |grew, template| supply(template, live, observed) | grew)
            };
            let had_answers = supply_all(live, &mut before);
            observe(client, live, observer).await?;
            if supply_all(live, &mut before) || had_answers {
                continue;
            }
            let draft = loop {
                let draft =
                    self.decide(&records, Some(live), |situation| decide_live(situation, live));
                if !observe(client, live, observer).await? {
                    break draft;
                }
            };
            // A value from a resource that this plan changes is known only afterwards.
            let updated = draft
                .changes
                .iter()
                .filter(|change| change.action == Action::Update && should_have_record.is_some());
            let narrowed: Vec<(ResourceId, Value)> = updated
                .filter_map(|change| {
                    let (id, known) = after.resources.get_key_value(change.id.known()?)?;
                    Some((id.clone(), lasting_part(known, change)))
                        .filter(|(_, part)| part != known)
                })
                .collect();
            if narrowed.is_empty() {
                return Ok(Some(draft));
            }
            lasting.extend(narrowed);
        }
        Err(ArmError::new(
            ErrorKind::Refused,
            "TooManyRounds",
            format!("references still lead to others after {MAX_ROUNDS} rounds of reading"),
        ))
    }

    /// Asks for these first, so that each is read with its own api-version, and all in one round.
    fn ask_for_resources(&self, live: &Live, records: &[Record]) {
        for declared in self
            .jobs
            .iter()
            .flat_map(|job| &job.template)
            .flat_map(|template| &template.outline.resources)
        {
            if let Some(id) = declared.id.known() {
                live.resource(id, Some(&declared.api_version));
            }
        }
        for (id, entry) in records.iter().flat_map(|record| &record.entries) {
            live.resource(id, entry.api_version.as_deref());
        }
    }
}

pub(crate) async fn new_live(client: &Client) -> Live {
    let mut live = Live::default();
    live.caller = client.caller().await.and_then(|caller| caller.object_id);
    live
}

/// Asks for what a template needs, and passes on what has been answered. Returns whether that was
/// anything new.
fn supply(template: &Evaluated, live: &Live, observed: &mut Observed) -> bool {
    let found = |query, version: Option<&str>| match live.ask(query, version) {
        Some(Answer::Found(body)) => Some(body.clone()),
        _ => None,
    };
    let target = &template.target;
    let mut supply = |need: &Need| {
        Some(match need {
            Need::Resource { id, api_version } => observed
                .resources
                .insert(id.clone(), found(Query::Resource(id.clone()), api_version.as_deref())?)
                .is_none(),
            Need::Action { id, action, api_version, body } => {
                let query =
                    Query::Action(id.clone(), action.clone(), body.as_ref().map(Value::to_string));
                observed
                    .actions
                    .insert((id.clone(), action.clone()), found(query, Some(api_version))?)
                    .is_none()
            }
            Need::Provider { namespace } => {
                let scope = target
                    .scope(if target.subscription.is_some() {
                        ScopeKind::Subscription
                    } else {
                        ScopeKind::Tenant
                    })
                    .ok()?;
                observed
                    .providers
                    .insert(
                        namespace.clone(),
                        found(Query::Provider(scope, namespace.clone()), None)?,
                    )
                    .is_none()
            }
            Need::Tenant => {
                let tenants = found(
                    Query::List(ResourceId::tenant(), "/tenants".into(), None),
                    Some("2022-12-01"),
                )?;
                let own = tenants
                    .as_array()?
                    .iter()
                    .find(|tenant| tenant["tenantId"] == target.tenant())?;
                observed.tenant.replace(own.clone()).is_none()
            }
            Need::TemplateSpec { id } => template
                .loaded
                .add_spec(id.as_str(), &found(Query::Resource(id.clone()), Some("2022-02-01"))?),
            Need::File { .. } | Need::Uri { .. } | Need::Deployer => false,
        })
    };
    template.needs().iter().fold(false, |grew, need| supply(need).unwrap_or(false) | grew)
}
