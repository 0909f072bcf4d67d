//! An ownership record as a file, for safe keeping apart from the deployment history.

use armplan_azure::Client;
use armplan_estate::{Error, StoredRecords, Waiting, record_file};
use armplan_format::record as stored;
use armplan_plan::Record;
use armplan_reason::RecordError;
use armplan_report::words;
use armplan_resource::ResourceId;
use armplan_run::{Store, new_run_id};

/// The text of a workload's record, or a message that says why there is none.
pub async fn export_record(
    client: &Client,
    scope: &ResourceId,
    workload: &str,
) -> Result<String, String> {
    export(client, scope, workload).await.map_err(|error| words::record_error(&error))
}

/// Stores an exported record where it came from, and returns a message about that. Where Azure has
/// a record of the workload too, the two are merged towards not deleting.
pub async fn import_record(
    client: &Client,
    text: &str,
    location: Option<&str>,
) -> Result<String, String> {
    import(client, text, location).await.map_err(|error| words::record_error(&error))
}

fn azure(error: Error) -> RecordError {
    RecordError::Azure(error.to_string())
}

async fn export(
    client: &Client,
    scope: &ResourceId,
    workload: &str,
) -> Result<String, RecordError> {
    let (found, _) = StoredRecords::read(client, scope, workload).await.map_err(azure)?;
    match found.current(client, Waiting::No).await.map_err(azure)?.record {
        Some(record) => Ok(record_file::stored(&record).to_json()),
        None => Err(RecordError::NotFound { workload: workload.into(), scope: scope.clone() }),
    }
}

async fn import(
    client: &Client,
    text: &str,
    location: Option<&str>,
) -> Result<String, RecordError> {
    let copy = record_file::open(stored::Record::from_json(text).map_err(RecordError::Format)?);
    let (found, _) =
        StoredRecords::read(client, &copy.scope, &copy.workload).await.map_err(azure)?;
    if found.unfinished().next().is_some() {
        return Err(RecordError::RunUnfinished(copy.workload));
    }
    let present = found.current(client, Waiting::No).await.map_err(azure)?.record;
    let is_merged = present.is_some();
    let record = match present {
        Some(mut present) => {
            present.merge_import(copy);
            present
        }
        None => copy,
    };
    let done =
        words::record_imported(&record.workload, record.entries.len(), &record.scope, is_merged);
    let location = found.location.clone().or(location.map(str::to_owned));
    store_as_a_run(client, &Store::new(found, location), record).await.map_err(azure)?;
    Ok(done)
}

async fn store_as_a_run(client: &Client, store: &Store, mut record: Record) -> Result<(), Error> {
    let run = new_run_id(client);
    if let Err(error) = store.claim(client, &mut record, &run).await {
        // If this fails too, the record stays unfinished, and the next run says so.
        let _ = store.withdraw(client, &run).await;
        return Err(error);
    }
    Ok(store.finish(client, record).await?)
}
