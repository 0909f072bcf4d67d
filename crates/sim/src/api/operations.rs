//! Long-running operations, and the URLs that report on them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Call, Reply};
use crate::error::{Error, Result};
use crate::world::World;

/// Older poll URLs answer 404, as they do in Azure.
const KEPT: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Operation {
    /// `None` while it runs.
    pub result: Option<Result<Value>>,
}

impl World {
    pub fn begin_operation(&mut self) -> u64 {
        let number = self.serial();
        self.state.operations.insert(number, Operation { result: None });
        if self.state.operations.len() > KEPT {
            self.state.operations.pop_first();
        }
        number
    }

    pub fn end_operation(&mut self, number: u64, result: Result<Value>) {
        if let Some(operation) = self.state.operations.get_mut(&number) {
            operation.result.get_or_insert(result);
        }
    }

    /// Adds an `Azure-AsyncOperation` URL under `base`.
    pub fn with_status_url(&self, reply: Reply, call: &Call, base: &str, number: u64) -> Reply {
        self.waiting(reply.header(
            "azure-asyncoperation",
            call.link(&format!("{base}/operationStatuses/{number}")),
        ))
    }

    /// Adds a `Location` URL under `base`.
    pub fn with_result_url(&self, reply: Reply, call: &Call, base: &str, number: u64) -> Reply {
        self.waiting(
            reply.header("location", call.link(&format!("{base}/operationResults/{number}"))),
        )
    }

    fn waiting(&self, reply: Reply) -> Reply {
        match reply.headers.get("retry-after") {
            Some(_) => reply,
            None => reply.header("retry-after", self.options.retry_after),
        }
    }

    fn outcome(&self, number: &str) -> Result<&Option<Result<Value>>> {
        let operation =
            number.parse().ok().and_then(|number: u64| self.state.operations.get(&number));
        let missing = || {
            Error::gateway(
                404,
                "OperationNotFound",
                format!("The operation '{number}' was not found."),
            )
        };
        operation.map(|operation| &operation.result).ok_or_else(missing)
    }

    pub(super) fn operation_status(&self, call: &Call, number: &str) -> Result<Reply> {
        let is_under = |kind| call.path.to_lowercase().contains(kind);
        let outcome = self.outcome(number)?;
        let status = match outcome {
            None if is_under("/deployments/") => "Running",
            None => "InProgress",
            Some(Ok(_)) => "Succeeded",
            Some(Err(error)) if error.code == "DeploymentCanceled" => "Canceled",
            Some(Err(_)) => "Failed",
        };
        let status =
            if is_under("/deploymentstacks/") { status.to_lowercase() } else { status.into() };
        Ok(match outcome {
            None => self.waiting(Reply::ok(json!({ "status": status }))),
            Some(Ok(_)) => Reply::ok(json!({ "status": status })),
            Some(Err(error)) => Reply::ok(json!({ "status": status, "error": error.object() })),
        })
    }

    pub(super) fn operation_result(&self, call: &Call, number: &str) -> Result<Reply> {
        match self.outcome(number)? {
            None => Ok(self.waiting(Reply::empty(202).header("location", call.link(&call.path)))),
            Some(result) => result.clone().map(Reply::ok),
        }
    }
}
