//! The steps of an example, above its plan and its runs.

use armplan_web::model::OpenMessage;
use armplan_web::model::edit::Edit;
use yew::prelude::*;

use crate::views::context::{use_dispatch, use_model};
use crate::views::ui::{Button, Icon, IconButton, prose};

/// The present step, if the project is an example with steps.
#[component]
pub fn Guide() -> Html {
    let state = use_model();
    let dispatch = use_dispatch();
    let Some(guide) = &state.project.guide else { return Html::default() };
    let example = state.examples.iter().find(|example| example.id == guide.example);
    let steps = example.map_or(&[][..], |example| &example.steps);
    let Some(step) = steps.get(guide.step) else { return Html::default() };
    let close = dispatch.on(Edit::CloseGuide);
    html! {
        <div class="banner guide">
            {Icon::Lightbulb.html()}
            <div class="message">
                if steps.len() > 1 {
                    <span class="muted">
                        {format!("Step {} of {}. ", guide.step + 1, steps.len())}
                    </span>
                }
                <strong>{format!("{}. ", step.title)}</strong>
                {prose(&step.text)}
            </div>
            <div class="actions">
                if let Some(next) = steps.get(guide.step + 1) {
                    <Button
                        label={format!("Next: {}", next.title)}
                        icon={Icon::ArrowRight}
                        disabled={state.is_running()}
                        onclick={dispatch.on(OpenMessage::NextStep)}
                    />
                }
                <IconButton icon={Icon::Dismiss} name="Close the guide" onclick={close} />
            </div>
        </div>
    }
}
