//! An ownership record as a file, for safe keeping apart from the deployment history.

use armplan_azure::{ArmError, Client};
use armplan_plan::Record;
use armplan_resource::ResourceId;
use armplan_run::{Store, new_run_id};

pub async fn export_record(
    client: &Client,
    scope: &ResourceId,
    workload: &str,
) -> Result<String, String> {
    let (store, _) =
        Store::open(client, scope, workload).await.map_err(|error| error.to_string())?;
    let record = store.merged(client, false).await.map_err(|error| error.to_string())?.0;
    record
        .map(|record| record.to_json())
        .ok_or_else(|| format!("{scope} has no record of `{workload}`"))
}

/// Where Azure has a record of the workload too, the two are merged towards not deleting.
pub async fn import_record(
    client: &Client,
    text: &str,
    location: Option<&str>,
) -> Result<String, String> {
    let mut record = Record::from_json(text).map_err(|error| error.to_string())?;
    let describe = |error: ArmError| error.to_string();
    let (mut store, _) =
        Store::open(client, &record.scope, &record.workload).await.map_err(describe)?;
    if store.unfinished().next().is_some() {
        return Err(format!("a run of `{}` is unfinished; finish it first", record.workload));
    }
    store.location = store.location.take().or(location.map(str::to_owned));
    let present = store.merged(client, false).await.map_err(describe)?.0;
    let how = if present.is_some() { "merged with the record in" } else { "stored in" };
    if let Some(mut present) = present {
        present.absorb(record, "only an imported copy of the record has it");
        record = present;
    }
    let run = new_run_id(client);
    if let Err(error) = store.claim(client, &mut record, &run).await {
        // If this fails too, the record stays unfinished, and the next run says so.
        let _ = store.withdraw(client, &run).await;
        return Err(describe(error));
    }
    store.finish(client, &mut record).await.map_err(describe)?;
    Ok(format!(
        "The record of `{}`, with {} resources, was {how} {}.",
        record.workload,
        record.entries.len(),
        record.scope
    ))
}
