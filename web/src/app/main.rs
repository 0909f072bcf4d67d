//! The page. Components draw the one `State` and call `actions`; the worker does the planning.
//!
//! That worker runs this same module, so what both need is downloaded and compiled once.

mod actions;
mod dialogs;
mod host;
mod pages;
mod plan;
mod planner;
mod shell;
mod state;
mod ui;
mod worker;

fn main() {
    if web_sys::window().is_none() {
        return armplan_web::worker::report_panics();
    }
    let Some(root) = host::document().get_element_by_id("app") else { return };
    root.set_text_content(None);
    actions::start();
    yew::Renderer::<shell::App>::with_root(root).render();
}
