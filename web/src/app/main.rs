//! The page. Components draw the one `State` and call `actions`; the worker does the planning.

mod actions;
mod dialogs;
mod host;
mod pages;
mod plan;
mod shell;
mod state;
mod ui;
mod worker;

fn main() {
    let Some(root) = host::document().get_element_by_id("app") else { return };
    root.set_text_content(None);
    actions::start();
    yew::Renderer::<shell::App>::with_root(root).render();
}
