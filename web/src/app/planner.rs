//! The worker that opens files, plans offline as the user types, and keeps their work without its
//! secrets.

use std::rc::Rc;

use armplan_format::Job;
use armplan_planner::{self as planner, Workspace};
use armplan_syntax::{MemoryFiles, join_path};
use armplan_web::browser::{now, thrown};
use armplan_web::keeping::worth_keeping;
use armplan_web::project::{Content, Project, Side};
use armplan_web::protocol::{Analysis, Opened, Quick, Upload, key};
use armplan_web::worker::files::{self, workspace};
use armplan_web::worker::{self, host, reply};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub async fn answer(call: String) -> String {
    worker::answer(&call, dispatch).await
}

async fn dispatch(call: Quick) -> Result<String, String> {
    match call {
        Quick::Sync(side, changes) => reply(files::sync(side, changes)?),
        Quick::Open(uploads) => reply(open(uploads)?),
        Quick::Analyse(request) => reply(Analysis {
            outcome: planner::plan_offline(&workspace(), &request, now()),
            description: planner::describe(&workspace(), &request),
            entries: planner::entries(&files::bytes(Side::New)),
            old_entries: planner::entries(&files::bytes(Side::Old)),
        }),
        Quick::Keep(project) => reply(keep(*project).await?),
    }
}

fn open(uploads: Vec<Upload>) -> Result<Opened, String> {
    let mut all = MemoryFiles::default();
    let mut opened = Vec::new();
    for Upload { path, bytes: base64 } in uploads {
        let bytes = files::decode(&base64)?;
        let text = planner::read_text(&bytes).ok();
        let is_plain = text.as_ref().is_some_and(|text| text.as_bytes() == bytes);
        all.insert(&path, bytes);
        opened.push((
            join_path("", &path),
            Rc::new(Content { text, bytes: (!is_plain).then_some(base64) }),
        ));
    }
    let entries = planner::entries(&all);
    let env = opened
        .iter()
        .position(|(path, _)| Some(path) == entries.env_file.as_ref())
        .map(|at| opened.remove(at).1);
    let variables =
        planner::parse_env(env.as_ref().and_then(|env| env.text.as_deref()).unwrap_or_default());
    Ok(Opened { files: opened, entries, variables: variables.into_iter().collect() })
}

/// Stores the project, and names the files whose present text could not be stored.
async fn keep(mut project: Project) -> Result<Vec<String>, String> {
    let stored = host::load(key::PROJECT).await.map_err(thrown)?.as_string();
    let earlier = stored
        .and_then(|text| Project::from_json(&text).ok())
        .filter(|one| one.name == project.name);
    let (earlier, asked) = (earlier.unwrap_or_else(|| Project::named("")), project.request.clone());
    let mut unsaved = Vec::new();
    for side in [Side::New, Side::Old] {
        let contents = files::contents(side);
        let paths = worth_keeping(&contents, &asked);
        let texts = match side {
            Side::Old if paths.is_empty() => continue,
            Side::Old => {
                let jobs =
                    vec![Job { template: asked.inputs.jobs[0].from.clone(), ..Job::default() }];
                let mut request = asked.clone();
                request.inputs.jobs = jobs;
                planner::without_secrets(&Workspace::new(files::bytes(side)), &request, &paths).0
            }
            Side::New => {
                let (texts, request) = planner::without_secrets(&workspace(), &asked, &paths);
                project.request = request;
                texts
            }
        };
        for path in paths {
            let content = &contents[&path];
            let kept = match texts.get(&path) {
                text if content.text.as_ref() == text => Some(content.clone()),
                Some(text) => Some(Content::from_text(text)),
                None => {
                    unsaved.push(path.clone());
                    earlier.files(side).get(&path).cloned()
                }
            };
            project.files_mut(side).extend(kept.map(|content| (path, content)));
        }
    }
    // While the entry does not parse there is no telling which typed values are secret, so the last
    // known ones stay.
    if let Some(input) = earlier.input(Side::New).filter(|input| unsaved.contains(&input.entry))
        && project.input(Side::New).is_some_and(|current| current.entry == input.entry)
    {
        *project.input_mut(Side::New) = Some(input.clone());
    }
    host::store(key::PROJECT, &project.to_json()).await.map_err(thrown)?;
    Ok(unsaved)
}
