//! The worker that opens files, plans offline as the user types, and saves their work.

mod saving;

use std::rc::Rc;

use armplan_format::Request;
use armplan_planner as planner;
use armplan_syntax::{MemoryFiles, join_path};

use super::files::{self, workspace};
use crate::browser::now;
use crate::model::project::{Content, Side};
use crate::protocol::planner::{Analysis, Opened, PlannerCall};
use crate::protocol::{Call, Reply, Upload};

/// Answers one call. Both are JSON.
pub async fn answer(call: &str) -> String {
    super::answer(call, dispatch).await
}

async fn dispatch(call: PlannerCall) -> Reply<String> {
    match call {
        PlannerCall::SyncFiles(changes) => files::sync(changes),
        PlannerCall::Open(call) => call.reply(open(&call.0)?),
        PlannerCall::Analyse(call) => call.reply(analyse(&call.0)),
        PlannerCall::Save(call) => call.reply(saving::save(&call.0).await?),
    }
}

fn analyse(request: &Request) -> Analysis {
    Analysis {
        outcome: planner::plan_offline(&workspace(), request, now()),
        description: planner::describe(&workspace(), request),
        entries: planner::entries(&files::bytes(Side::New)),
        old_entries: planner::entries(&files::bytes(Side::Old)),
    }
}

/// Decodes uploads and finds their roles.
pub(crate) fn open(uploads: &[Upload]) -> Reply<Opened> {
    let mut all = MemoryFiles::default();
    let mut opened = Vec::new();
    for upload in uploads {
        let bytes = files::decode(&upload.bytes)?;
        let text = planner::read_text(&bytes).ok();
        let is_plain = text.as_ref().is_some_and(|text| text.as_bytes() == bytes);
        let content = Content { text, bytes: (!is_plain).then(|| upload.bytes.clone()) };
        all.insert(&upload.path, bytes);
        opened.push((join_path("", &upload.path), Rc::new(content)));
    }
    let entries = planner::entries(&all);
    let mut variables = Vec::new();
    if let Some(at) = opened.iter().position(|(path, _)| Some(path) == entries.env_file.as_ref()) {
        let (path, env_file) = opened.remove(at);
        variables.extend(planner::parse_env(&path, env_file.text.as_deref().unwrap_or_default())?);
    }
    Ok(Opened { files: opened, entries, variables })
}
