//! The workspace: its files, which of them is the entry, and the editor.

use std::rc::Rc;

use armplan_web::model::edit::Edit;
use armplan_web::model::present::files::{diagnostics_in, entry_choices, file_on_show};
use armplan_web::model::present::words::given;
use armplan_web::model::project::{Content, Side};
use armplan_web::model::review::Intent;
use armplan_web::model::state::{Dialog, OpenFile};
use armplan_web::model::{EditMessage, PageMessage, Purpose, State};
use armplan_web::protocol::runner::Build;
use yew::prelude::*;

use super::parts::{Editor, Preview};
use crate::views::context::{Answer, Dispatch, Same, use_dispatch, use_model, use_query};
use crate::views::problems::Diagnostics;
use crate::views::ui::{
    Body, Busy, Button, Choice, Choose, EmptyState, FileButton, Icon, IconButton, Look, Note, Page,
    Section, SelectField, Tone,
};

/// A dropped module cache can have thousands of files.
const MAX_LISTED: usize = 300;

/// The list of files, the editor and the offline plan, side by side.
#[component]
pub fn FilesPage() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let wants_json = use_state_eq(|| false);
    use_effect_with(state.open_file.clone(), {
        let wants_json = wants_json.setter();
        move |_| wants_json.set(false)
    });
    if state.project.is_empty() {
        return super::nothing_open("Files");
    }
    let open = file_on_show(&state);
    let template = state.project.template(Side::New);
    let is_bicep = template.is_some_and(|template| template.entry.contains(".bicep"));
    let shows_json = is_bicep && *wants_json;

    let add = dispatch.open(Purpose::Add(Side::New));
    let commands = html! {
        <>
            <FileButton
                label="Add files"
                icon={Icon::DocumentAdd}
                look={Look::Subtle}
                choose={Choose::Files}
                onread={&add}
            />
            <FileButton
                label="Add a folder"
                icon={Icon::FolderOpen}
                look={Look::Subtle}
                choose={Choose::Folder}
                onread={add}
            />
            <Button
                label="New file"
                icon={Icon::ClipboardPaste}
                look={Look::Subtle}
                onclick={dispatch.on(PageMessage::ShowDialog(Dialog::Paste(Some(Side::New))))}
            />
            <span class="divider" />
            <Button
                label="Compare"
                icon={Icon::BranchCompare}
                look={Look::Subtle}
                onclick={dispatch.on(PageMessage::ShowDialog(Dialog::Compare))}
            />
            if is_bicep {
                <Button
                    label={if shows_json { "Show the source" } else { "Show ARM JSON" }}
                    icon={Icon::Code}
                    look={Look::Subtle}
                    onclick={Callback::from(move |()| wants_json.set(!shows_json))}
                />
            }
        </>
    };
    html! {
        <Page title="Files" {commands} body={Body::Fill}>
            <div class="workspace">
                <div class="tree">
                    {version(&state, &dispatch, Side::New, open.as_ref())}
                    if !state.project.old.is_empty() {
                        {version(&state, &dispatch, Side::Old, open.as_ref())}
                    }
                </div>
                <div class="editor-pane">
                    if shows_json {
                        <BuiltTemplate />
                    } else if let Some(open) = &open {
                        {file(&state, &dispatch, open)}
                    } else {
                        <EmptyState
                            icon={Icon::Document}
                            title="No file is open"
                            message="Choose one on the left."
                        />
                    }
                </div>
                <Preview />
            </div>
        </Page>
    }
}

/// One version's entry, parameter file and files.
fn version(state: &State, dispatch: &Dispatch, side: Side, open: Option<&OpenFile>) -> Html {
    let project = &state.project;
    let (title, entry_label, parameters_label) = match side {
        Side::New => ("Current version", "Template", "Parameter file"),
        Side::Old => ("Older version", "Older template", "Older parameter file"),
    };
    let entry = project.template(side).map_or("", |template| &template.entry);
    let templates = entry_choices(state, side);
    let entries: Vec<_> = templates.iter().map(|one| Choice::plain(&one.entry)).collect();
    let onentry = dispatch.callback(move |entry: String| Edit::Entry {
        side,
        template: templates.iter().find(|template| template.entry == entry).cloned(),
    });
    let parameter_files = state.offline.entries(side).parameter_files.iter();
    let parameter_files: Vec<_> = parameter_files.map(|path| Choice::plain(path)).collect();
    let onparameters =
        dispatch.callback(move |path: String| Edit::ParameterFile { side, path: given(&path) });

    let files = project.files(side);
    let item = |path: &String| {
        let is_open = open.is_some_and(|open| open.side == side && open.path == *path);
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let select = dispatch.on(EditMessage::SelectFile { side, path: path.clone() });
        html! {
            <li>
                <button
                    type="button"
                    title={path.clone()}
                    aria-current={is_open.then_some("true")}
                    onclick={select.reform(drop)}
                >
                    {Icon::Document.html()}
                    <span>{name}</span>{" "}<small class="muted">{folder}</small>
                </button>
            </li>
        }
    };
    html! {
        <Section {title}>
            <SelectField
                label={entry_label}
                placeholder="None"
                value={entry.to_owned()}
                choices={entries}
                onchange={onentry}
            />
            if !entry.is_empty() && !entry.ends_with(".bicepparam") {
                <SelectField
                    label={parameters_label}
                    placeholder="None"
                    value={project.parameter_file(side).unwrap_or_default().to_owned()}
                    choices={parameter_files}
                    onchange={onparameters}
                />
            }
            <ul class="file-list">{for files.keys().take(MAX_LISTED).map(item)}</ul>
            if files.len() > MAX_LISTED {
                <p class="muted">{format!("And {} more.", files.len() - MAX_LISTED)}</p>
            }
        </Section>
    }
}

fn file(state: &State, dispatch: &Dispatch, open: &OpenFile) -> Html {
    let OpenFile { side, path, place } = open.clone();
    let content = state.project.files(side)[&path].clone();
    let remove = dispatch.on(EditMessage::RemoveFile { side, path: path.clone() });
    html! {
        <>
            <div class="editor-bar">
                <h2>{&path}{if side == Side::Old { " (older version)" } else { "" }}</h2>
                {download_button(dispatch, &path, content.clone())}
                <IconButton icon={Icon::Delete} name="Remove this file" onclick={remove} />
            </div>
            if content.text.is_some() {
                <Editor
                    {side}
                    {path}
                    content={Same(content)}
                    diagnostics={diagnostics_in(state, open)}
                    place={place.map(Same)}
                />
            } else {
                <EmptyState
                    icon={Icon::Document}
                    title="This file is not text"
                    message="A template can still load it as it is."
                />
            }
        </>
    }
}

fn download_button(dispatch: &Dispatch, path: &str, content: Rc<Content>) -> Html {
    let name = path.rsplit('/').next().unwrap_or_default();
    let disabled = content.text.is_none();
    let onclick = dispatch.download(name, move || content.text.clone().unwrap_or_default());
    html! {
        <IconButton icon={Icon::ArrowDownload} name="Download this file" {disabled} {onclick} />
    }
}

/// The template that an apply would submit.
#[component]
fn BuiltTemplate() -> Html {
    let state = use_model();
    let built = use_query(Some(state.revision), move |_| Build(state.request(&Intent::Deploy)));
    match &*built {
        Answer::NotAsked | Answer::Waiting => html! {
            <div class="empty"><Busy label="Compiling…" /></div>
        },
        Answer::Failed(error) => html! {
            <div class="padded"><Note tone={Tone::Error} text={error.clone()} /></div>
        },
        Answer::Ready(Err(diagnostics)) => html! {
            <div class="padded notices"><Diagnostics diagnostics={diagnostics.clone()} /></div>
        },
        Answer::Ready(Ok(json)) => html! { <BuiltJson json={json.clone()} /> },
    }
}

#[derive(PartialEq, Properties)]
struct BuiltJsonProps {
    json: String,
}

/// A component of its own, so that the editor is given new content only when the text changes.
#[component]
fn BuiltJson(BuiltJsonProps { json }: &BuiltJsonProps) -> Html {
    const PATH: &str = "template.json";
    let dispatch = use_dispatch();
    let content = Content::from_text(json);
    html! {
        <>
            <div class="editor-bar">
                <h2>{"ARM JSON, as it is deployed"}</h2>
                {download_button(&dispatch, PATH, content.clone())}
            </div>
            <Editor path={PATH} content={Same(content)} />
        </>
    }
}
