//! The complete ARM cases of the corpus: Microsoft's engine, armplan, and `serde_json` merely
//! parsing.

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;

use super::{NO_TARGET, Result, Row, Setup, milliseconds};
use crate::case::{self, Case, PARAMETERS};

pub struct Corpus {
    pub cases: Vec<Case>,
    /// The engine's milliseconds for each, warm and in process.
    pub engine: Vec<f64>,
}

pub fn measure(setup: &Setup) -> Result<Vec<Row>> {
    let Corpus { cases, engine } = setup.corpus()?;
    let expand = case::expander(cases);
    let strict = strict_json(cases);
    let parse = |index: usize| drop(black_box(serde_json::from_slice::<Value>(&strict[index])));
    // Both in each round, so that a busy spell of the machine does not fall on one alone.
    let work = |index: usize| index.checked_sub(cases.len()).map_or_else(|| expand(index), parse);
    let times = case::medians(cases.len() + strict.len(), |index| milliseconds(|| work(index)).0);
    let (ours, parsing) = (&times[..cases.len()], times[cases.len()..].iter().sum::<f64>());
    let (total, engine_total) = (ours.iter().sum::<f64>(), engine.iter().sum::<f64>());
    let ratios = cases
        .iter()
        .zip(engine.iter().zip(ours))
        .map(|(case, (engine, ours))| (engine / ours, &case.name));
    let (least, closest) =
        ratios.min_by(|left, right| left.0.total_cmp(&right.0)).ok_or("the corpus is empty")?;
    Ok(vec![
        Row {
            measure: format!("Parse and expand {} ARM cases, native", cases.len()),
            result: format!(
                "{total:.1} ms against {engine_total:.0} ms: {:.0} times faster",
                engine_total / total
            ),
            target: "25 times faster",
            holds: engine_total / total >= 25.0,
        },
        Row {
            measure: "The case with the least lead".into(),
            result: format!("{least:.1} times faster (`{closest}`)"),
            target: "faster",
            holds: least > 1.0,
        },
        Row {
            measure: "The same total against `serde_json` only parsing".into(),
            result: format!(
                "{total:.1} ms against {parsing:.1} ms: {:.1} times as long",
                total / parsing
            ),
            target: NO_TARGET,
            holds: true,
        },
    ])
}

/// The files that count for `serde_json`.
fn strict_json(cases: &[Case]) -> Vec<Vec<u8>> {
    let without_mark =
        |bytes: &'_ [u8]| bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).to_vec();
    let files = cases.iter().flat_map(|case| &case.files).map(|(_, bytes)| without_mark(bytes));
    let (strict, loose): (Vec<_>, Vec<_>) =
        files.partition(|bytes| serde_json::from_slice::<Value>(bytes).is_ok());
    eprintln!(
        "serde_json cannot read {} of the {} files; they count for armplan alone",
        loose.len(),
        loose.len() + strict.len()
    );
    strict
}

impl Setup {
    pub fn corpus(&self) -> Result<&Corpus> {
        if self.corpus.get().is_none() {
            let folders = self.folders("arm")?;
            let cases: Vec<Case> = folders
                .iter()
                .filter_map(|folder| read_case(folder).transpose())
                .collect::<Result<_>>()?;
            let engine = self.time_engine(&cases)?;
            self.corpus.get_or_init(|| Corpus { cases, engine });
        }
        Ok(self.corpus.get().ok_or("no corpus")?)
    }

    /// The cases of one kind, in order.
    pub fn folders(&self, kind: &str) -> Result<Vec<PathBuf>> {
        let folder = self.shared.join("corpus").join(kind);
        let entries = folder
            .read_dir()
            .map_err(|error| format!("the corpus is not at {}: {error}", folder.display()))?;
        let mut folders = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        folders.sort();
        Ok(folders)
    }

    fn time_engine(&self, cases: &[Case]) -> Result<Vec<f64>> {
        let mut engine =
            self.engine().arg("time").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) =
            engine.stdin.take().zip(engine.stdout.take()).ok_or("no pipe to the engine")?;
        let (mut answers, mut failure) = (BufReader::new(output).lines(), None);
        let mut ask = |case: &Case| -> Result<f64> {
            let folder = self.shared.join("corpus/arm").join(&case.name);
            writeln!(
                input,
                "{}\t{}",
                folder.join(&case.entry).display(),
                folder.join(PARAMETERS).display()
            )?;
            let answer: Value =
                serde_json::from_str(&answers.next().ok_or("the engine stopped")??)?;
            Ok(answer["ms"]
                .as_f64()
                .ok_or_else(|| format!("the engine refused {}: {answer}", case.name))?)
        };
        let times = case::medians(cases.len(), |index| match ask(&cases[index]) {
            Ok(milliseconds) => milliseconds,
            Err(error) => {
                failure = Some(error);
                0.0
            }
        });
        drop(input);
        engine.wait()?;
        failure.map_or(Ok(times), Err)
    }
}

pub fn read_answer(folder: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&std::fs::read(folder.join("case.json"))?)?)
}

/// Only a public case that the engine expands completely.
fn read_case(folder: &Path) -> Result<Option<Case>> {
    let (answer, name) = (
        read_answer(folder)?,
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    );
    if answer["complete"] != true || name.starts_with("own-") {
        return Ok(None);
    }
    let (mut files, mut waiting) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
        } else if path != folder.join("case.json") {
            files.push((
                path.strip_prefix(folder)?.to_string_lossy().into_owned(),
                std::fs::read(&path)?,
            ));
        }
    }
    let entry = answer["entry"].as_str().ok_or("a case has no entry")?.into();
    Ok(Some(Case {
        name,
        entry,
        files,
        resources: answer["resources"].as_array().map_or(0, Vec::len),
    }))
}
