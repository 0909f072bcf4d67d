//! The workspace: its files, which of them is the entry, and the editor.

use std::rc::Rc;

use armplan_format::{Diagnostic, Template};
use armplan_web::project::{Content, Side};
use armplan_web::protocol::Call;
use futures::FutureExt;
use yew::prelude::*;

use super::editor::Editor;
use super::preview;
use crate::actions::files::{self, Purpose};
use crate::actions::{planning, show};
use crate::plan::problems;
use crate::state::{self, Dialog, Intent, OpenFile, Same, State, use_page_state};
use crate::ui::*;
use crate::{host, worker};

/// A dropped module cache can have thousands of files.
const MAX_LISTED: usize = 300;

#[component]
pub fn Files() -> Html {
    let state = use_page_state();
    let building = use_state_eq(|| false);
    let stop_building = building.setter();
    use_effect_with(state.open_file.clone(), move |_| stop_building.set(false));
    if state.project.is_empty() {
        return super::nothing_open("Files");
    }
    let open = open_file(&state);
    let add = |read| files::open_read(read, Purpose::Add(Side::New));
    let is_bicep =
        state.project.input(Side::New).is_some_and(|input| input.entry.contains(".bicep"));
    let toggle = building.clone();
    let commands = vec![
        command(Icon::DocumentAdd, "Add files").choose(Choice::Files, add),
        command(Icon::FolderOpen, "Add a folder").choose(Choice::Folder, add),
        command(Icon::ClipboardPaste, "New file").on(|| show(Dialog::Paste(Some(Side::New)))),
        divider(),
        command(Icon::BranchCompare, "Compare").on(|| show(Dialog::Compare)),
        when(is_bicep, || {
            command(Icon::Code, if *building { "Show the source" } else { "Show ARM JSON" })
                .on(move || toggle.set(!*toggle))
        }),
    ];
    let tree = div(
        "tree",
        [
            version(&state, Side::New, open.as_ref()),
            when(!state.project.old.is_empty(), || version(&state, Side::Old, open.as_ref())),
        ],
    );
    let pane = match (*building && is_bicep, &open) {
        (true, _) => html! { <Built revision={state.revision} /> },
        (false, Some(open)) => file(&state, open),
        (false, None) => {
            empty_state(Icon::Document, "No file is open", "Choose one on the left.", [])
        }
    };
    page(
        "Files",
        "",
        commands,
        "fill",
        vec![div("workspace", [tree, div("editor-pane", [pane]), preview::view(&state)])],
    )
}

fn open_file(state: &State) -> Option<OpenFile> {
    let project = &state.project;
    let chosen =
        state.open_file.clone().filter(|open| project.files(open.side).contains_key(&open.path));
    chosen.or_else(|| {
        let side = if project.files.is_empty() { Side::Old } else { Side::New };
        let entry = project
            .input(side)
            .map(|input| &input.entry)
            .filter(|entry| project.files(side).contains_key(*entry));
        Some(OpenFile {
            side,
            path: entry.or(project.files(side).keys().next())?.clone(),
            place: None,
        })
    })
}

fn version(state: &State, side: Side, open: Option<&OpenFile>) -> Html {
    let project = &state.project;
    let entry = project.input(side).map_or("", |input| &input.entry);
    let found = state.entries.as_ref().map(|entries| &entries[side as usize]);
    let templates: Vec<Template> = found.map(|found| found.templates.clone()).unwrap_or_default();
    let same = |path: &String| (path.clone(), path.clone());
    let mut entries: Vec<_> = templates.iter().map(|input| same(&input.entry)).collect();
    // Any template can be the entry, also one that looks like a module.
    let others = project.files(side).keys().filter(|path| {
        path.ends_with(".bicep") && templates.iter().all(|input| input.entry != **path)
    });
    entries.extend(others.map(same));
    let mut listed = std::collections::BTreeSet::new();
    entries.retain(|(path, _)| listed.insert(path.clone()));
    let parameter_files =
        found.into_iter().flat_map(|found| &found.parameter_files).map(same).collect();
    let (title, template, parameters) = match side {
        Side::New => ("Current version", "Template", "Parameter file"),
        Side::Old => ("Older version", "Older template", "Older parameter file"),
    };
    let choose_entry = field(template).placeholder("None").select(entry, entries, move |entry| {
        let paired = templates.iter().find(|input| input.entry == entry).cloned();
        planning::edit(|project| {
            *project.input_mut(side) =
                paired.or(given(entry).map(|entry| Template { entry, ..Template::default() }))
        });
    });
    let choose_parameters = field(parameters).placeholder("None").select(
        project.parameter_file(side).unwrap_or(""),
        parameter_files,
        move |path| {
            planning::edit(|project| project.set_parameter_file(side, given(path)));
        },
    );
    let all = project.files(side);
    let items = all.keys().take(MAX_LISTED).map(|path| {
        let is_open = open.is_some_and(|open| open.side == side && open.path == *path);
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let chosen = path.clone();
        html! {
            <li><button type="button" title={path.clone()} aria-current={is_open.then_some("true")}
                onclick={move |_| files::select(side, chosen.clone())}>
                {Icon::Document.html()}{text("span", "", name)}{" "}{text("small", "muted", folder)}
            </button></li>
        }
    });
    let more = when(all.len() > MAX_LISTED, || {
        para("muted", format!("And {} more.", all.len() - MAX_LISTED))
    });
    let takes_file = !entry.is_empty() && !entry.ends_with(".bicepparam");
    section(
        title,
        [choose_entry, when(takes_file, || choose_parameters), tag("ul", "file-list", items), more],
    )
}

fn file(state: &State, open: &OpenFile) -> Html {
    let content = state.project.files(open.side)[&open.path].clone();
    let (side, path) = (open.side, open.path.clone());
    let remove =
        icon_button(Icon::Delete, "Remove this file").on(move || files::remove(side, &path));
    let label = if side == Side::Old {
        format!("{} (older version)", open.path)
    } else {
        open.path.clone()
    };
    let is_here = |report: &&Diagnostic| {
        report.location.as_ref().is_some_and(|place| place.file == open.path)
    };
    let reports = state.offline.iter().flat_map(|review| &review.diagnostics).filter(is_here);
    // A report does not say which version it is about, so it goes to the current one where both
    // have the file.
    let reports: Vec<Diagnostic> = reports
        .filter(|_| side == Side::New || !state.project.files.contains_key(&open.path))
        .cloned()
        .collect();
    html! {
        <>
            {editor_bar(&label, &open.path, &content, remove)}
            if content.text.is_some() {
                <Editor {side} path={open.path.clone()} content={Same(content)} {reports}
                    place={open.place.clone().map(Same)} />
            } else {
                {empty_state(Icon::Document, "This file is not text", "A template can still load it as it is.", [])}
            }
        </>
    }
}

fn editor_bar(label: &str, path: &str, content: &Rc<Content>, more: Html) -> Html {
    let (name, content) = (path.rsplit('/').next().unwrap_or_default().to_owned(), content.clone());
    let download =
        icon_button(Icon::ArrowDownload, "Download this file").enabled(content.text.is_some());
    let download =
        download.on(move || host::download(&name, content.text.as_deref().unwrap_or_default()));
    div("editor-bar", [text("h2", "", label), download, more])
}

#[derive(PartialEq, Properties)]
struct BuiltProps {
    revision: u32,
}

/// The template that an apply would submit.
#[component]
fn Built(props: &BuiltProps) -> Html {
    let built = use_load(props.revision, |_| {
        let reply = worker::call::<Result<String, Vec<Diagnostic>>>(Call::Build(
            state::get().request(&Intent::Deploy),
        ));
        async { Ok(reply.await?.map(Content::from_text)) }.boxed_local()
    });
    match &*built {
        None => div("empty", [busy("Compiling…")]),
        Some(Err(error)) => div("padded", [note(Tone::Error, error)]),
        Some(Ok(Err(reports))) => {
            div("padded notices", [problems::reports(&reports.iter().collect::<Vec<_>>())])
        }
        Some(Ok(Ok(content))) => html! {
            <>
                {editor_bar("ARM JSON, as it is deployed", "template.json", content, Html::default())}
                <Editor side={None::<Side>} path="template.json" content={Same(content.clone())} />
            </>
        },
    }
}
