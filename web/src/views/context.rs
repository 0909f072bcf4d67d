//! How a component reads the state, sends messages and asks the workers.

use std::cell::Cell;
use std::rc::Rc;

use armplan_web::model::{ExportMessage, Message, OpenMessage, Purpose, State};
use armplan_web::protocol::{Query, Reply, Upload};
use wasm_bindgen::UnwrapThrowExt;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::executor::Store;

/// The state. The component is drawn again whenever it changes.
#[hook]
pub fn use_model() -> Rc<State> {
    use_context::<Same<State>>().expect_throw("`App` offers the state").0
}

/// The way to send messages. It never causes the component to be drawn again.
#[hook]
pub fn use_dispatch() -> Dispatch {
    use_context().expect_throw("`App` offers the dispatch")
}

/// Sends messages to the model.
#[derive(Clone, PartialEq)]
pub struct Dispatch(Store);

impl Dispatch {
    /// A dispatch to this store.
    pub fn new(store: Store) -> Self {
        Self(store)
    }

    /// The state as it is now, for a callback that outlasts its drawing.
    pub fn state(&self) -> Rc<State> {
        self.0.state()
    }

    /// Asks a worker something that changes nothing.
    pub fn ask<Q: Query>(&self, query: &Q) -> impl Future<Output = Reply<Q::Reply>> + use<Q> {
        self.0.ask(query)
    }

    /// Sends this message now.
    pub fn send(&self, message: impl Into<Message>) {
        self.0.send(message.into());
    }

    /// A callback that sends this message.
    pub fn on(&self, message: impl Into<Message>) -> Callback<()> {
        self.repeat(message.into())
    }

    fn repeat(&self, message: Message) -> Callback<()> {
        self.callback(move |()| message.clone())
    }

    /// A callback that sends the message which `make` makes of its argument.
    pub fn callback<T, M: Into<Message>>(&self, make: impl Fn(T) -> M + 'static) -> Callback<T> {
        let dispatch = self.clone();
        Callback::from(move |value| dispatch.send(make(value)))
    }

    /// A callback that opens the files which the user has chosen.
    pub fn open(&self, purpose: Purpose) -> Callback<Result<Vec<Upload>, String>> {
        self.callback(move |uploads| OpenMessage::Chosen { uploads, purpose: purpose.clone() })
    }

    /// A callback that offers a file. Its text is only made then.
    pub fn download(&self, name: &str, text: impl Fn() -> String + 'static) -> Callback<()> {
        let name = name.to_owned();
        self.callback(move |()| ExportMessage::Download { name: name.clone(), text: text() })
    }
}

/// How far a [`use_query`] is.
pub enum Answer<T> {
    /// There is nothing to ask.
    NotAsked,
    Waiting,
    /// With a sentence for the user.
    Failed(String),
    Ready(T),
}

/// Asks a worker the query that `make` makes of `key`, and again whenever the key changes. With no
/// key it asks nothing. An answer for an earlier key is never returned.
#[hook]
pub fn use_query<K, Q, F>(key: Option<K>, make: F) -> Rc<Answer<Q::Reply>>
where
    K: Clone + PartialEq + 'static,
    Q: Query,
    F: FnOnce(&K) -> Q + 'static,
{
    let dispatch = use_dispatch();
    let answered = use_state(|| None::<(K, Rc<Answer<Q::Reply>>)>);
    let setter = answered.setter();
    use_effect_with(key.clone(), move |key| {
        let is_wanted = Rc::new(Cell::new(true));
        if let Some(key) = key.clone() {
            let reply = dispatch.ask(&make(&key));
            let is_wanted = is_wanted.clone();
            spawn_local(async move {
                let answer = reply.await.map_or_else(Answer::Failed, Answer::Ready);
                if is_wanted.get() {
                    setter.set(Some((key, Rc::new(answer))));
                }
            });
        }
        move || is_wanted.set(false)
    });
    match (&key, &*answered) {
        (None, _) => Rc::new(Answer::NotAsked),
        (Some(key), Some((answered_for, answer))) if key == answered_for => answer.clone(),
        (Some(_), _) => Rc::new(Answer::Waiting),
    }
}

/// As [`use_query`], for a key that changes often. One query is under way at a time, and the last
/// answer stands until the next has come, so it may be for an earlier key.
#[hook]
pub fn use_latest<K, Q, F>(key: K, make: F) -> Option<Reply<Rc<Q::Reply>>>
where
    K: PartialEq + 'static,
    Q: Query,
    F: FnOnce(&K) -> Q + 'static,
{
    let dispatch = use_dispatch();
    let answered = use_state(|| None::<(K, Reply<Rc<Q::Reply>>)>);
    let is_asking = use_mut_ref(|| false);
    let is_answered = answered.as_ref().is_some_and(|(answered_for, _)| *answered_for == key);
    let setter = answered.setter();
    use_effect(move || {
        if !is_answered && !is_asking.replace(true) {
            let reply = dispatch.ask(&make(&key));
            spawn_local(async move {
                let answer = reply.await.map(Rc::new);
                is_asking.replace(false);
                setter.set(Some((key, answer)));
            });
        }
    });
    answered.as_ref().map(|(_, answer)| answer.clone())
}

/// Compares by identity, so that a large value costs a component nothing to take as a property.
pub struct Same<T>(pub Rc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> std::ops::Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
