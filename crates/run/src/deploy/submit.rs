//! Sends one template to ARM, directly or through its stack, and waits for the end.

use std::cell::Cell;
use std::time::Duration;

use armplan_azure::{ArmError, Deployment, ErrorKind, Submission};
use armplan_estate::{Error, RUN_PARAMETER, RUN_TAG, deployment_of_run};
use armplan_reason::RunError;
use armplan_resource::ResourceId;

use super::Rollout;

/// Progress is listed no more often than once a second for each so many resources.
const OPERATIONS_ON_A_PAGE: usize = 100;

impl Rollout<'_> {
    /// The deployment once it has ended and, through a stack, the stack's own error.
    pub(super) async fn submit(
        &self,
        submission: &Submission,
    ) -> Result<(Deployment, Option<ArmError>), Error> {
        let stack = self.workload.record.borrow().stack.clone();
        match stack {
            Some(stack) => self.through_stack(&stack, submission).await,
            None => Ok((self.directly(submission).await?, None)),
        }
    }

    async fn directly(&self, submission: &Submission) -> Result<Deployment, Error> {
        let client = self.run.client;
        let mark = self.run.mark(self.index);
        let tags = [(RUN_TAG.to_owned(), mark.as_str().into())].into_iter().collect();
        let submission = Submission { tags, ..submission.clone() };
        let still_wanted = || self.run.still_has_claim();
        let correlation_id =
            match client.start_deployment_while(&self.id, &submission, &still_wanted).await {
                Ok(correlation_id) => correlation_id,
                Err(error) => return Err(self.not_started(error).await),
            };

        let pause = Duration::from_secs((self.declared.len() / OPERATIONS_ON_A_PAGE) as u64);
        let next_look = Cell::new(client.clock().now() + pause);
        let show_progress = async || {
            let began = client.clock().now();
            if began < next_look.get() {
                return;
            }
            if let Ok((operations, _)) = client.operations(&self.id, None).await {
                self.show(&operations, None);
            }
            // A tree of many modules takes long to list, and is listed less often.
            next_look.set(began + pause.max(client.clock().now().saturating_sub(began) * 4));
        };
        let ended = client
            .await_deployment(&self.id, show_progress)
            .await
            .map_err(|error| self.unknown(error))?;
        let is_ours = ended.tag(RUN_TAG) == Some(&mark)
            || ended.correlation_id() == correlation_id.as_deref();
        if !is_ours {
            return Err(RunError::DeploymentReplaced(self.id.clone()).into());
        }
        Ok(ended)
    }

    /// Why a write was not accepted: a take-over, a refusal, or a fault that leaves it open.
    async fn not_started(&self, error: ArmError) -> Error {
        if error.ends_session() {
            return error.into();
        }
        match self.run.check_claim().await {
            Err(taken_over) if taken_over.ends_run() => taken_over,
            _ if error.kind == ErrorKind::Server => self.unknown(error),
            _ => error.into(),
        }
    }

    fn unknown(&self, error: ArmError) -> Error {
        if error.ends_session() {
            return error.into();
        }
        let cause = match error.status {
            0 => error.cause().code.clone(),
            status => format!("HTTP {status}, {}", error.cause().code),
        };
        RunError::OutcomeUnknown { deployment: self.id.clone(), cause }.into()
    }

    async fn through_stack(
        &self,
        id: &ResourceId,
        submission: &Submission,
    ) -> Result<(Deployment, Option<ArmError>), Error> {
        let client = self.run.client;
        let mark = self.run.mark(self.index);
        let before = client.stack(id).await?.ok_or_else(|| RunError::StackGone(id.clone()))?;
        let marked = submission.with_parameter(RUN_PARAMETER, &mark);
        let stack =
            match client.update_stack(&before, &marked, &|| self.run.still_has_claim()).await {
                Ok(stack) => stack,
                Err(error) => return Err(self.not_started(error).await),
            };
        match (deployment_of_run(client, &stack, &mark).await?, stack.error()) {
            (Some(deployment), error) => Ok((deployment, error)),
            (None, Some(error)) => Err(error.into()),
            (None, None) => Err(RunError::StackUpdateLost(id.clone()).into()),
        }
    }
}
