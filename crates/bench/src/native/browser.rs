//! The corpus again, as WebAssembly in Chromium, compiled for size just as the page's is.

use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::corpus::Corpus;
use super::{Result, Row, Setup, output};

const WASM: &str = "wasm32-unknown-unknown";

pub fn measure(setup: &Setup) -> Result<Vec<Row>> {
    setup.build(&["--package", "armplan-bench", "--target", WASM, "--profile", "wasm"])?;
    let (built, folder) =
        (setup.target.join(WASM).join("wasm/armplan-bench.wasm"), setup.target.join("bench"));
    output(
        Command::new("wasm-bindgen")
            .args(["--target", "no-modules", "--out-name", "bench", "--out-dir"])
            .args([&folder, &built]),
    )?;

    let Corpus { cases, engine } = setup.corpus()?;
    let module = STANDARD.encode(std::fs::read(folder.join("bench_bg.wasm"))?);
    let cases_text = STANDARD.encode(serde_json::to_vec(cases)?);
    // It all runs while the page loads, so the browser prints the page only once the result is in
    // it.
    let page = format!(
        r#"<!doctype html><script src="bench.js"></script><body><script>
        const bytes = Uint8Array.from(atob("{module}"), (letter) => letter.charCodeAt(0));
        wasm_bindgen.initSync({{ module: bytes }});
        document.body.textContent = `(${{wasm_bindgen.total_milliseconds(atob("{cases_text}"))}})`;
        </script>"#
    );
    std::fs::write(folder.join("index.html"), page)?;

    let chromium =
        std::env::var("CHROMIUM").ok().filter(|path| !path.is_empty()).unwrap_or("chromium".into());
    let quiet = [
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ];
    let mut browser = Command::new(chromium);
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"]).args(quiet);
    let printed = output(
        browser
            .arg(format!("--user-data-dir={}", folder.join("profile").display()))
            .arg(folder.join("index.html")),
    )?;
    let total = printed
        .split_once("<body>(")
        .and_then(|(_, rest)| rest.split_once(')')?.0.parse::<f64>().ok());
    let (total, engine_total) =
        (total.ok_or("the page gave no result")?, engine.iter().sum::<f64>());
    Ok(vec![Row {
        measure: format!("Parse and expand {} ARM cases, WebAssembly in Chromium", cases.len()),
        result: format!(
            "{total:.1} ms against {engine_total:.0} ms: {:.0} times faster",
            engine_total / total
        ),
        target: "8 times faster",
        holds: engine_total / total >= 8.0,
    }])
}
