//! Ways to bring in files other than choosing them.

use armplan_web::project::{Project, Side};
use yew::prelude::*;

use super::{buttons, dialog};
use crate::actions::files::{self, Purpose};
use crate::actions::{close_dialog, planning, say, show};
use crate::state::{self, Dialog, State};
use crate::ui::*;

#[derive(PartialEq, Properties)]
pub struct PasteProps {
    pub side: Option<Side>,
}

#[component]
pub fn Paste(&PasteProps { side }: &PasteProps) -> Html {
    let (name, pasted, task) = (use_draft(), use_draft(), use_task());
    let is_json = pasted
        .get()
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with("//"))
        .is_some_and(|line| line.starts_with('{'));
    let suggested = if is_json { "main.json" } else { "main.bicep" };
    let (path, content, opening) =
        (given(name.get().into()).unwrap_or(suggested.into()), pasted.clone(), task.clone());
    let open = move || {
        let (path, content) = (path.clone(), content.get().to_owned());
        opening.start(async move {
            if side.is_some_and(|side| state::get().project.files(side).contains_key(&path)) {
                return Err(format!("There is already a file named {path}."));
            }
            files::open_text(path, &content, side.map_or(Purpose::Start, Purpose::Add)).await
        });
    };
    let content = vec![
        field("ARM JSON or Bicep").area(12, pasted.get(), pasted.set()),
        field("File name").placeholder(suggested).input("text", name.get(), name.set()),
        task.error(),
        buttons(button("Open").primary().submit()),
    ];
    dialog(
        if side == Some(Side::New) { "New file" } else { "Paste a template" },
        form("fields", open, content),
    )
}

#[component]
pub fn OpenUrl() -> Html {
    let (url, task) = (use_draft(), use_task());
    let (typed, fetching) = (url.clone(), task.clone());
    let fetch = move || {
        let url = typed.get().to_owned();
        fetching.start(async move { files::open_url(&url).await });
    };
    let hint =
        "The file itself, its page on GitHub, or the address behind a “Deploy to Azure” button.";
    let content = vec![
        field("Address").placeholder("https://").hint(hint).input("text", url.get(), url.set()),
        task.error(),
        buttons(button("Fetch and plan").primary().enabled(!task.is_busy()).submit()),
    ];
    dialog("Open a URL", form("fields", fetch, content))
}

pub fn compare(state: &State) -> Html {
    let edit = |edit: fn(&mut Project), said: &'static str| {
        move || {
            close_dialog();
            planning::edit(edit);
            planning::plan_offline();
            say(said);
        }
    };
    let open = |read| files::open_read(read, Purpose::Older);
    let choose = [
        button("Choose older files").primary().choose(Choice::Files, open),
        button("Choose an older folder").choose(Choice::Folder, open),
        button("Paste").on(|| show(Dialog::Paste(Some(Side::Old)))),
    ];
    let mark = button("Compare with the files as they are now")
        .on(edit(Project::mark_as_old, "Edits are now compared with this version."));
    let stop =
        button("Stop comparing").on(edit(Project::forget_old, "The older version is closed."));
    let content = [
        para(
            "",
            "Given the version that was deployed before, the plan shows updates and deletes \
             without reading Azure.",
        ),
        div("actions", choose),
        para("muted", "Or edit from here, and see what your edits change."),
        div(
            "actions",
            [
                mark,
                when(state.project.job().from.is_some() || !state.project.old.is_empty(), || stop),
            ],
        ),
    ];
    dialog("Compare with an older version", div("fields", content))
}
