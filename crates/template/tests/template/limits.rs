use armplan_template::Secrets;
use serde_json::{Map, Value, json};

use crate::support::*;

/// `v0` is `first`, and each later variable is `next` with `@` for the one before.
fn chain(length: usize, first: Value, next: &str) -> Map<String, Value> {
    let later = (1..length).map(|at| {
        (
            format!("v{at}"),
            format!("[{}]", next.replace('@', &format!("variables('v{}')", at - 1))).into(),
        )
    });
    [("v0".into(), first)].into_iter().chain(later).collect()
}

fn runaways() -> Vec<(&'static str, Value)> {
    let growing = |first, next| json!({ "variables": chain(200, first, next), "resources": [] });
    let calling = |body| {
        let functions =
            json!([{ "namespace": "n", "members": { "f": { "output": { "value": body } } } }]);
        with(giving("n.f()"), json!({ "functions": functions }))
    };
    let each = |inner: &str| format!("map(range(0, 10000), lambda('i', {inner}))");
    let copies = |count: u64, base| {
        json!({
            "resources": [with(base, json!({ "copy": { "name": "l", "count": count } }))],
        })
    };
    let name = "[string(copyIndex())]";
    let own_link = deployment(name, json!({ "templateLink": { "relativePath": "main.json" } }));
    let big = json!({ "variables": chain(18, json!("ab"), "concat(@, @)") });
    vec![
        ("string", growing(json!("ab"), "concat(@, @)")),
        ("string", growing(json!("aa"), "replace(@, 'a', @)")),
        ("value", growing(json!([1]), "concat(@, @)")),
        ("value", growing(json!([1]), "createArray(@, @)")),
        ("100 levels", growing(json!([]), "createArray(@)")),
        ("400 levels", calling(json!("[n.f()]"))),
        (
            "400 levels",
            calling(json!({ "a": ["[map(range(0, 1), lambda('i', if(true(), n.f(), 1)))]"] })),
        ),
        (
            "steps",
            giving(&format!(
                "length({})",
                each(&format!(
                    "length(filter(range(0, 10000), lambda('j', {})))",
                    "not(not(not(true())))"
                ))
            )),
        ),
        ("limit", giving(&each(&each("1")))),
        ("50000", copies(1 << 40, resource(name, json!({})))),
        ("50000", copies(800, module(name, json!({}), copies(800, resource(name, json!({})))))),
        ("96 MB", with(copies(800, resource(name, json!({ "tags": "[variables('v17')]" }))), big)),
        ("32 levels", copies(2, own_link)),
    ]
}

#[test]
fn runaways_are_refused_within_the_stack_of_webassembly() {
    let check = || {
        for (wanted, template) in runaways() {
            let outcome = run(template);
            let last = outcome.reports.last().unwrap();
            assert!(
                last.code == "limit-exceeded" && last.message.contains(wanted),
                "{wanted}: {}",
                last.message
            );
            assert!(!outcome.expansion.gaps.is_empty());
        }
    };
    // Half of WebAssembly's stack. Without optimisation, frames are several times as large.
    let stack = if cfg!(debug_assertions) { 4 << 20 } else { 512 << 10 };
    std::thread::Builder::new().stack_size(stack).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_long_chain_of_variables_is_no_runaway() {
    let backwards = |first| chain(500, first, "add(@, 1)").into_iter().rev().collect::<Map<_, _>>();
    let outcome =
        |first| run(with(giving("variables('v499')"), json!({ "variables": backwards(first) })));
    assert_eq!(outcome(json!(1)).clean().output(Secrets::Hide), 500);
    assert_eq!(outcome(json!("[variables('v499')]")).codes(), ["cycle"]);
}

#[test]
fn what_arm_would_refuse_gives_a_warning() {
    let many = |count: usize, item: Value| {
        (0..count).map(|at| (format!("n{at}"), item.clone())).collect::<Map<_, _>>()
    };
    let copies = |count| {
        json!([resource(
            "[string(copyIndex())]",
            json!({ "copy": { "name": "l", "count": count } })
        )])
    };
    let templates = [
        (json!({ "parameters": many(257, json!({ "defaultValue": 1 })) }), "256 parameters"),
        (json!({ "variables": many(513, json!(1)) }), "512 variables"),
        (json!({ "outputs": many(65, json!({ "value": 1 })) }), "64 outputs"),
        (json!({ "resources": copies(801) }), "800 resources"),
        (
            json!({ "variables": { "v": format!("['{}']", "a".repeat(24_576)) } }),
            "24576 characters",
        ),
        (json!({ "variables": { "v": "a".repeat(131_073) } }), "131072 characters"),
        (
            json!({
                "resources": [
                    resource("a", json!({ "tags": many(20, json!("a".repeat(60_000))) })),
                ],
            }),
            "bytes in a resource",
        ),
    ];
    for (template, wanted) in templates {
        let outcome = run(with(json!({ "resources": [] }), template));
        assert!(outcome.messages().contains(wanted) && !outcome.expansion.has_errors(), "{wanted}");
    }
    run(json!({ "resources": copies(800) })).clean();
}
