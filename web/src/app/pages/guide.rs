//! The steps of an example, above its plan and its runs.

use yew::prelude::*;

use crate::actions::{files, planning};
use crate::state::State;
use crate::ui::*;

pub fn view(state: &State) -> Html {
    let Some(guide) = &state.project.guide else { return Html::default() };
    let Some(example) = state.examples.iter().find(|example| example.id == guide.example) else {
        return Html::default();
    };
    let Some(step) = example.steps.get(guide.step) else { return Html::default() };
    let next = example.steps.get(guide.step + 1).map(|next| {
        let (example, index) = (example.clone(), guide.step + 1);
        let next = button(format!("Next: {}", next.title))
            .icon(Icon::ArrowRight)
            .enabled(!state.is_running());
        next.on(move || files::take_step(&example, index))
    });
    let close = icon_button(Icon::Dismiss, "Close the guide")
        .on(|| planning::edit(|project| project.guide = None));
    let position = when(example.steps.len() > 1, || {
        text("span", "muted", format!("Step {} of {}. ", guide.step + 1, example.steps.len()))
    });
    let message = div(
        "message",
        [position, text("strong", "", format!("{}. ", step.title)), prose(&step.text)],
    );
    div(
        "banner guide",
        [Icon::Lightbulb.html(), message, div("actions", next.into_iter().chain([close]))],
    )
}
