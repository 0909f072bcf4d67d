//! What the browser does for each effect, and the message that reports it.

use armplan_format::{Receipt, Refusal};
use armplan_web::browser::{now, thrown};
use armplan_web::model::files::file_name;
use armplan_web::model::{
    AzureMessage, CheckMessage, ConnectionMessage, Effect, ExploreMessage, ExportMessage,
    FetchMessage, Fetched, Message, OpenMessage, PageMessage, PlanMessage, ProjectMessage, Remote,
    Restored, RunMessage, SaveMessage, SyncMessage,
};
use armplan_web::protocol::planner::Open;
use armplan_web::protocol::runner::Disconnect;
use armplan_web::protocol::{Call, Reply, key};
use futures::future::{join, join_all};
use gloo_timers::future::sleep;
use wasm_bindgen_futures::spawn_local;

use super::{Store, network, storage};
use crate::host;

/// Starts an effect. Its message is never sent before this returns.
pub fn run(store: &Store, effect: Effect) {
    match effect {
        Effect::Remind { after, message } => store.later(async move {
            if !after.is_zero() {
                sleep(after).await;
            }
            *message
        }),

        Effect::Restore => store.later(async { PageMessage::Restored(restore().await) }),
        Effect::SetAddress(address) => {
            // The page is shown all the same if the address cannot follow.
            let _ = host::window().location().set_hash(&address.href());
        }
        Effect::ReplaceAddress(address) => host::replace_address(&address.href()),
        Effect::KeepSettings(settings) => storage::keep_settings(&settings),
        Effect::InstallUpdate => spawn_local(install_update(store.clone())),
        Effect::Download { name, text } => host::download(&name, &text),
        Effect::DownloadBlob { name, url } => host::download_blob(&name, &url),
        Effect::DownloadFile { path, content } => {
            host::download_file(file_name(&path), host::to_js(&content));
        }
        Effect::DownloadZip { name, files } => store.maybe_later(async move {
            let made = host::download_zip(&name, host::to_js(&Vec::from_iter(files))).await;
            let cause = thrown(made.err()?);
            Some(PageMessage::Failed(format!("The zip could not be made: {cause}")))
        }),
        Effect::Copy { text, what } => store.later(async move {
            ExportMessage::Copied { what, outcome: host::copy(&text).await.map_err(thrown) }
        }),
        Effect::MakeMarkdown(call) => store.call_then(&call, ExportMessage::MarkdownMade),

        Effect::FetchTemplate { file, opening } => {
            let signal = host::until_fetching_stops();
            store.later(async move {
                let uploads = network::fetch(&file, Some(&signal)).await.map(|upload| vec![upload]);
                OpenMessage::FilesRead { uploads, opening }
            });
        }
        Effect::StopFetching => host::stop_fetching(),
        Effect::Open { call, opening } => {
            store.call_then(&call, |reply| OpenMessage::Opened {
                reply: reply.map(Box::new),
                opening,
            });
        }
        Effect::FetchMissing { files, project } => {
            let results = join_all(files.into_iter().map(|file| fetch_file(store.clone(), file)));
            store.later(async { FetchMessage::MissingFetched { results: results.await, project } });
        }
        Effect::KeepModule { url, text } => spawn_local(storage::keep_module(url, text)),
        Effect::FindModules { files, revision } => store.later(async move {
            FetchMessage::ModulesFound { files: storage::find_modules(files).await, revision }
        }),

        Effect::ReadProjects => {
            store.later(async { ProjectMessage::ListRead(storage::heads().await) })
        }
        Effect::LoadProject { project, errand } => store.later(async {
            ProjectMessage::Loaded { texts: storage::project(&project).await, project, errand }
        }),
        Effect::RememberProject(id) => storage::remember_project(&id),
        Effect::AwaitSave { project, after } => store.later(async move {
            sleep(after).await;
            SaveMessage::Due { project, now: now() }
        }),
        Effect::FindSecrets { call, project, now } => {
            let reply = store.call_about(&project, &call);
            store.later(
                async move { SaveMessage::SecretsFound { project, now, reply: reply.await } },
            );
        }
        Effect::Commit { commit, stored } => store.later(async move {
            SaveMessage::Committed { stored, reply: storage::commit(&commit).await }
        }),
        Effect::DeleteProject(commit) => {
            store.later(
                async move { ProjectMessage::Deleted(storage::commit(&commit).await.map(drop)) },
            )
        }

        Effect::TieFolder { project, name } => store.maybe_later(async move {
            let is_tied = host::tie_folder(&key::folder(&project), &name).await.is_truthy();
            is_tied.then_some(SyncMessage::Tied(project))
        }),
        Effect::ReadFolder { project, to_write, opening } => store.later(async move {
            let uploads = host::from_js(host::read_folder(&key::folder(&project), to_write).await);
            OpenMessage::FilesRead { uploads, opening }
        }),
        Effect::WriteFolder { project, files } => store.later(async move {
            let outcome = host::write_folder(&key::folder(&project), host::to_js(&files)).await;
            SyncMessage::Written { project, files, outcome: outcome.map_err(thrown) }
        }),

        Effect::Analyse(call) => {
            let reply = store.call_unread(&call);
            store.later(async { PlanMessage::Analysed(reply.await) });
        }
        Effect::Check(call) => store.call_then(&call, CheckMessage::Checked),
        Effect::PlanLive(call) => {
            let ticket = call.ticket;
            store.call_then(&call, move |reply| {
                PlanMessage::PlannedLive(ticket, reply.map(Box::new))
            });
        }
        Effect::Validate { call, ticket } => {
            store.call_then(&call, move |reply| PlanMessage::Validated(ticket, reply));
        }
        Effect::CrossCheck { call, ticket } => {
            store.call_then(&call, move |reply| {
                PlanMessage::CrossChecked(ticket, reply.map(Box::new))
            });
        }
        Effect::Cancel(call) => store.tell(&call),

        Effect::Apply(call) => start_run(store, &call),
        Effect::Resume(call) => start_run(store, &call),
        Effect::ReadJournals { after_success } => store.later(async move {
            RunMessage::JournalsRead { texts: storage::journals().await, after_success }
        }),
        Effect::DeleteJournal(run) => store.later(async move {
            RunMessage::JournalDeleted(host::remove(&key::journal(&run)).await.map_err(thrown))
        }),

        Effect::ConnectToDemo(call) => store.tell(&call),
        Effect::Connect { call, account } => {
            let endpoint = call.endpoint.clone();
            store.call_then(&call, |reply| ConnectionMessage::Connected {
                endpoint,
                account,
                reply,
            });
        }
        Effect::Disconnect => store.tell(&Disconnect),
        Effect::SignIn { registration, claims, purpose } => store.later(async move {
            let account = host::from_js(host::sign_in(host::to_js(&registration), claims).await);
            ConnectionMessage::SignedIn { purpose, account }
        }),
        Effect::RenewToken(wanted) => store.later(async {
            let account = host::from_js(host::renew_token().await).ok();
            ConnectionMessage::Renewed { wanted, account }
        }),
        Effect::SupplyToken { call, account } => store.call_then(&call, |reply| {
            ConnectionMessage::TokenSupplied(account.or(reply.unwrap_or_default()))
        }),
        Effect::SignOut => host::sign_out(),

        Effect::ControlDemo(call) => store.call_then(&call, AzureMessage::DemoChanged),
        Effect::ExportRecord(call) => {
            let workload = call.workload.clone();
            store.call_then(&call, |reply| AzureMessage::RecordExported { workload, reply });
        }
        Effect::ImportRecord(call) => store.call_then(&call, AzureMessage::RecordImported),

        Effect::Scan(call) => {
            let ticket = call.ticket;
            store.call_then(&call, move |reply| ExploreMessage::Ended(ticket, reply));
        }
        Effect::FindDrift(call) => {
            let ticket = call.0;
            store.call_then(&call, move |reply| ExploreMessage::Ended(ticket, reply));
        }
        Effect::ExportTable(call) => {
            let screen = call.0;
            store.call_then(&call, move |reply| ExploreMessage::Exported(screen, reply));
        }
        Effect::GatherLeftovers(call) => store.call_then(&call, ExploreMessage::Gathered),
        Effect::TakeOver(call) => {
            let id = call.id.clone();
            store.call_then(&call, |reply| ExploreMessage::TakenOver(id, Box::new(reply)));
        }
    }
}

impl Store {
    /// Sends the message that `work` comes to.
    fn later(&self, work: impl Future<Output = impl Into<Message>> + 'static) {
        let store = self.clone();
        spawn_local(async move { store.send(work.await.into()) });
    }

    /// The same for work that may have nothing to report.
    fn maybe_later(&self, work: impl Future<Output = Option<impl Into<Message>>> + 'static) {
        let store = self.clone();
        spawn_local(async move {
            if let Some(message) = work.await {
                store.send(message.into());
            }
        });
    }

    /// Calls a worker, and sends the message that `report` makes of its reply.
    fn call_then<C: Call, M: Into<Message>>(
        &self,
        call: &C,
        report: impl FnOnce(Reply<C::Reply>) -> M + 'static,
    ) {
        let reply = self.call(call);
        self.later(async { report(reply.await) });
    }
}

async fn restore() -> Restored {
    let (hosting, examples) =
        join(network::own_file(Restored::HOSTING), network::own_file(Restored::EXAMPLES)).await;
    // Another tab may turn the one into the other meanwhile, so they are read in this order.
    let first_release = storage::load(key::FIRST_RELEASE_PROJECT).await;
    let (projects, last_project) = (storage::heads().await, storage::last_project());
    Restored { hosting, examples, projects, last_project, first_release }
}

async fn install_update(store: Store) {
    if host::any_run_goes_on().await.is_truthy() {
        store.send(PageMessage::UpdateRefused.into());
    } else {
        host::install_update();
    }
}

async fn fetch_file(store: Store, file: Remote) -> Result<Fetched, String> {
    let upload = network::fetch(&file, None).await?;
    let mut opened = store.call(&Open(vec![upload])).await?;
    let content = opened.files.pop().map(|(_, content)| content).unwrap_or_default();
    Ok(Fetched { file, content })
}

fn start_run(store: &Store, call: &impl Call<Reply = Result<Receipt, Refusal>>) {
    let hold = host::hold_run();
    store.call_then(call, |reply| {
        drop(hold);
        RunMessage::Ended(Box::new(reply))
    });
}
