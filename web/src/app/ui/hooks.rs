use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{Tone, note};
use crate::state::Loading;

/// Loads again whenever `key` changes. An answer for an earlier key is never shown.
#[hook]
pub fn use_load<K, T, F>(key: K, load: F) -> Rc<Loading<T>>
where
    K: Clone + PartialEq + 'static,
    T: 'static,
    F: FnOnce(&K) -> LocalBoxFuture<'static, Result<T, String>> + 'static,
{
    let loaded = use_state(|| None::<(K, Rc<Loading<T>>)>);
    let setter = loaded.setter();
    use_effect_with(key.clone(), move |key| {
        let (current, key, work) = (Rc::new(Cell::new(true)), key.clone(), load(key));
        let wanted = current.clone();
        spawn_local(async move {
            let result = work.await;
            if wanted.get() {
                setter.set(Some((key, Rc::new(Some(result)))));
            }
        });
        move || current.set(false)
    });
    loaded
        .as_ref()
        .filter(|(loaded_for, _)| *loaded_for == key)
        .map(|(_, result)| result.clone())
        .unwrap_or_default()
}

/// Work that a form starts, and whose error it shows in place.
#[derive(Clone)]
pub struct Task(UseStateHandle<(bool, Option<String>)>);

#[hook]
pub fn use_task() -> Task {
    Task(use_state(Default::default))
}

impl Task {
    pub fn start(&self, work: impl Future<Output = Result<(), String>> + 'static) {
        self.spawn(work.boxed_local());
    }

    fn spawn(&self, work: LocalBoxFuture<'static, Result<(), String>>) {
        let state = self.0.setter();
        state.set((true, None));
        spawn_local(async move { state.set((false, work.await.err())) });
    }

    pub fn is_busy(&self) -> bool {
        self.0.0
    }

    pub fn error(&self) -> Html {
        self.0.1.as_ref().map(|error| note(Tone::Error, error)).unwrap_or_default()
    }
}

/// The text of a field that belongs to one component.
#[derive(Clone)]
pub struct Draft(UseStateHandle<String>);

#[hook]
pub fn use_draft() -> Draft {
    Draft(use_state(String::new))
}

impl Draft {
    pub fn get(&self) -> &str {
        &self.0
    }

    pub fn set(&self) -> Callback<String> {
        self.0.setter().into()
    }
}
