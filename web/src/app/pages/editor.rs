//! CodeMirror as a component.

use std::rc::Rc;

use armplan_format::Diagnostic;
use armplan_syntax::Location;
use armplan_web::browser::thrown;
use armplan_web::project::{Content, Side};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use crate::actions::planning;
use crate::state::Same;
use crate::ui::*;
use crate::{host, state};

const MAX_MARKS: usize = 200;

#[derive(PartialEq, Properties)]
pub struct EditorProps {
    /// `None` for text that is only shown.
    pub side: Option<Side>,
    pub path: String,
    pub content: Same<Content>,
    #[prop_or_default]
    pub reports: Vec<Diagnostic>,
    #[prop_or_default]
    pub place: Option<Same<Location>>,
}

#[component]
pub fn Editor(props: &EditorProps) -> Html {
    let (node, loaded) = (use_node_ref(), use_state(|| None::<Result<host::Editor, String>>));
    // What the editor holds. Its own edits come back as properties, and must not be shown to it
    // again.
    let shown = use_mut_ref(|| None::<(String, Rc<Content>)>);

    let (setter, edited) = (loaded.setter(), shown.clone());
    use_effect_with(node.clone(), move |node| {
        let on_edit = Closure::<dyn Fn(String, String)>::new(move |key: String, text: String| {
            let content = Content::from_text(text);
            edited.replace(Some((key.clone(), content.clone())));
            // The editor may report while Yew is drawing.
            spawn_local(async move { store(&key, content) });
        });
        let parent = node.cast::<Element>();
        spawn_local(async move {
            let Some(parent) = parent else { return };
            let editor = host::create_editor(&parent, &on_edit.into_js_value()).await;
            setter.set(Some(editor.map(JsCast::unchecked_into).map_err(thrown)));
        });
    });
    let editor = loaded.as_ref().and_then(|loaded| loaded.clone().ok());
    use_effect_with(editor.clone(), |editor| {
        let editor = editor.clone();
        move || editor.iter().for_each(host::Editor::destroy)
    });
    let file = (props.side, props.path.clone(), props.content.clone());
    use_effect_with((editor.clone(), file), move |(editor, (side, path, content))| {
        let key = format!("{}{path}", if *side == Some(Side::Old) { OLD } else { NEW });
        let is_shown = shown
            .borrow()
            .as_ref()
            .is_some_and(|(held, text)| *held == key && Rc::ptr_eq(text, &content.0));
        if let Some(editor) = editor.as_ref().filter(|_| !is_shown) {
            editor.show(&key, path, content.text.as_deref().unwrap_or_default(), side.is_none());
            shown.replace(Some((key, content.0.clone())));
        }
    });
    let about = (
        props.side,
        props.path.clone(),
        props.reports.iter().take(MAX_MARKS).cloned().collect::<Vec<_>>(),
    );
    use_effect_with((editor.clone(), about), |(editor, (.., reports))| {
        editor.iter().for_each(|editor| editor.report(host::to_js(reports)));
    });
    use_effect_with((editor, props.place.clone()), |(editor, place)| {
        if let (Some(editor), Some(place)) = (editor, place) {
            editor.reveal(host::to_js(&**place));
        }
    });
    let status = match &*loaded {
        None => div("empty", [busy("Loading the editor…")]),
        Some(Err(cause)) => note(Tone::Error, format!("The editor could not be loaded: {cause}")),
        Some(Ok(_)) => Html::default(),
    };
    html! { <>{status}<div class="editor" ref={node} /></> }
}

const OLD: &str = "old:";
const NEW: &str = "new:";

fn store(key: &str, content: Rc<Content>) {
    let (side, path) = key
        .strip_prefix(OLD)
        .map_or_else(|| (Side::New, &key[NEW.len()..]), |path| (Side::Old, path));
    if state::get().project.files(side).contains_key(path) {
        planning::edit(|project| drop(project.files_mut(side).insert(path.into(), content)));
    }
}
