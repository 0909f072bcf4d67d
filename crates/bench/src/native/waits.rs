//! What a user of the page waits for: a first plan on a slow line, and a plan after a keystroke.

use std::hint::black_box;
use std::process::Command;
use std::rc::Rc;

use armplan_planner::plan_offline;
use armplan_planner::types::{Types, embedded};
use serde::Deserialize;

use super::{Result, Row, Setup, checks, milliseconds, output};
use crate::case::{Case, PARAMETERS, medians};

/// The case with the most bytes, and a word in it that its resources are named after.
const LARGEST: &str = "corpus/arm/avm-storage-storage-account";
const ENTRY: &str = "main.test.json";
const WORD: &str = "ssamax";

/// What `tests/browser/waits.js` prints, in milliseconds.
#[derive(Deserialize)]
struct Waits {
    visit: f64,
    download: f64,
    keystroke: f64,
}

pub fn measure(setup: &Setup) -> Result<Vec<Row>> {
    let folder = setup.shared.join(LARGEST);
    let read = |name: &str| Ok((name.to_owned(), std::fs::read(folder.join(name))?));
    let files = [ENTRY, PARAMETERS].into_iter().map(read).collect::<Result<_>>()?;
    let case = Case { name: LARGEST.into(), entry: ENTRY.into(), files, resources: 0 };
    let (workspace, request) = checks::input(&case);
    let workspace = workspace.checked_with(Rc::new(Types::new(embedded(), None)));
    let plan = || drop(black_box(plan_offline(&workspace, &request, 0)));
    let native = medians(1, |_| milliseconds(plan).0)[0];

    let mut page = Command::new("node");
    page.current_dir(&setup.project).args(["tests/browser/waits.js", WORD]);
    page.args([folder.join(ENTRY), folder.join(PARAMETERS)]);
    let Waits { visit, download, keystroke } = serde_json::from_str(&output(&mut page)?)?;
    Ok(vec![
        Row {
            measure: "A keystroke in the largest template, until its plan and findings show".into(),
            result: format!(
                "{keystroke:.0} ms against {native:.1} ms native: {:.1} times as long",
                keystroke / native
            ),
            target: "at most 5 times",
            holds: keystroke <= 5.0 * native,
        },
        Row {
            measure: "A first visit at 10 Mbit/s and 40 ms, until an example's plan shows".into(),
            result: format!(
                "{visit:.0} ms against {download:.0} ms to download: {:.2} times as long",
                visit / download
            ),
            target: "at most 1.5 times",
            holds: visit <= 1.5 * download,
        },
    ])
}
