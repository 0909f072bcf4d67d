//! CodeMirror as a component.

use std::cell::RefCell;
use std::rc::Rc;

use armplan_format::Diagnostic;
use armplan_syntax::Location;
use armplan_web::browser::thrown;
use armplan_web::model::edit::Edit;
use armplan_web::model::project::{Content, Side};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use crate::host;
use crate::views::context::{Dispatch, Same, use_dispatch};
use crate::views::ui::{Busy, Note, Tone};

const MAX_MARKS: usize = 200;

#[derive(PartialEq, Properties)]
pub struct EditorProps {
    /// The version of the project that edits go to; without it, the text is only shown.
    #[prop_or_default]
    pub side: Option<Side>,
    pub path: String,
    pub content: Same<Content>,
    /// What to mark in the text.
    #[prop_or_default]
    pub diagnostics: Vec<Diagnostic>,
    /// Where to put the cursor, each time that it is another `Rc`.
    #[prop_or_default]
    pub place: Option<Same<Location>>,
}

/// The key and the text that CodeMirror holds. Its own edits come back as properties, and must not
/// be shown to it again.
type Held = Rc<RefCell<Option<(String, Same<Content>)>>>;

/// Loads CodeMirror when it is first drawn.
#[component]
pub fn Editor(props: &EditorProps) -> Html {
    let dispatch = use_dispatch();
    let node = use_node_ref();
    let loaded = use_state(|| None::<Result<host::Editor, String>>);
    let held: Held = use_mut_ref(|| None);
    let editor = loaded.as_ref().and_then(|loaded| loaded.clone().ok());
    let key = file_key(props.side.unwrap_or(Side::New), &props.path);

    use_effect_with(node.clone(), {
        let loaded = loaded.setter();
        let held = held.clone();
        move |node| {
            if let Some(parent) = node.cast::<Element>() {
                spawn_local(async move { loaded.set(Some(create(&parent, held, dispatch).await)) });
            }
        }
    });
    use_effect_with(editor.clone(), |editor| {
        let editor = editor.clone();
        move || {
            if let Some(editor) = editor {
                editor.destroy();
            }
        }
    });
    use_effect_with((editor.clone(), (key.clone(), props.content.clone())), {
        let path = props.path.clone();
        let read_only = props.side.is_none();
        move |(editor, file)| {
            let is_held = held.borrow().as_ref() == Some(file);
            if let Some(editor) = editor
                && !is_held
            {
                let (key, content) = file;
                editor.show(key, &path, content.text.as_deref().unwrap_or_default(), read_only);
                held.replace(Some(file.clone()));
            }
        }
    });
    let marks: Vec<Diagnostic> = props.diagnostics.iter().take(MAX_MARKS).cloned().collect();
    use_effect_with((editor.clone(), key, marks), |(editor, _, marks)| {
        if let Some(editor) = editor {
            editor.report(host::to_js(marks));
        }
    });
    use_effect_with((editor, props.place.clone()), |(editor, place)| {
        if let (Some(editor), Some(place)) = (editor, place) {
            editor.reveal(host::to_js(&**place));
        }
    });

    html! {
        <>
            if loaded.is_none() {
                <div class="empty"><Busy label="Loading the editor…" /></div>
            } else if let Some(Err(cause)) = &*loaded {
                <Note
                    tone={Tone::Error}
                    text={format!("The editor could not be loaded: {cause}")}
                />
            }
            <div class="editor" ref={node} />
        </>
    }
}

async fn create(parent: &Element, held: Held, dispatch: Dispatch) -> Result<host::Editor, String> {
    let on_edit = Closure::<dyn Fn(String, String)>::new(move |key: String, text: String| {
        let content = Content::from_text(text);
        let (side, path) = file_of(&key);
        let edit = Edit::Text { side, path: path.into(), content: content.clone() };
        held.replace(Some((key, Same(content))));
        // The editor may report while Yew is drawing.
        let dispatch = dispatch.clone();
        spawn_local(async move { dispatch.send(edit) });
    });
    let editor = host::create_editor(parent, &on_edit.into_js_value()).await;
    editor.map(JsCast::unchecked_into).map_err(thrown)
}

const OLD: &str = "old:";
const NEW: &str = "new:";

/// An edit can be reported after another file has been opened, so it names its file with this.
fn file_key(side: Side, path: &str) -> String {
    format!("{}{path}", if side == Side::Old { OLD } else { NEW })
}

fn file_of(key: &str) -> (Side, &str) {
    match key.strip_prefix(OLD) {
        Some(path) => (Side::Old, path),
        None => (Side::New, key.strip_prefix(NEW).unwrap_or(key)),
    }
}
