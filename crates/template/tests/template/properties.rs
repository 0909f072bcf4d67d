//! Seeded property tests. Expressions are grown by calling random functions on those that have
//! evaluated so far.

use armplan_template::{Secrets, describe, secret_spans};
use serde_json::{Map, Value, json};

use crate::support::*;

/// In every parameter that can be secure, and in no literal.
const MARKER: &str = "qzqz";

fn inputs() -> [(&'static str, &'static str, Value); 7] {
    [
        ("text", "string", json!("qzqz/Ab-qzqz")),
        ("link", "string", json!("https://qzqz.example/qzqz?qzqz")),
        ("encoded", "string", json!("{\"a\": [\"qzqz\"]}")),
        ("record", "object", json!({ "a": { "qzqz": "qzqz" }, "b": ["qzqz", "a"], "qzqz": null })),
        ("number", "int", json!(1)),
        ("flag", "bool", json!(true)),
        ("list", "array", json!(["a", "b", "a"])),
    ]
}

const LITERALS: &str = "0;1;2;'';'a';'b';'/';'-';'a/b';'{0}-{1}';'A.b/c';'P1D';'2020-01-01';\
    '10.0.0.0/8';true();false();null();createArray('a', 'c');createObject('a', 1);\
    createObject('a', createObject('c', 1));'https://h.example/a/'";

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

#[derive(Clone, Copy)]
enum Mode {
    Known,
    Secure,
    /// A bit for each input.
    Unknown(usize),
}

fn case(template: Value, mode: Mode) -> Case {
    let declare = |(name, kind, value): (&str, &str, Value)| {
        let secure = matches!(mode, Mode::Secure) && matches!(kind, "string" | "object");
        (
            name.into(),
            json!({
                "type": format!("{}{kind}", if secure { "secure" } else { "" }),
                "defaultValue": value,
            }),
        )
    };
    let mut case = Case::new(with(
        template,
        json!({ "parameters": inputs().into_iter().map(declare).collect::<Map<_, _>>() }),
    ));
    for (at, (name, ..)) in inputs().iter().enumerate() {
        if matches!(mode, Mode::Unknown(bits) if bits >> at & 1 == 1) {
            case.parameters.add_unknown(name, "a test");
        }
    }
    case
}

/// Calls `check` with each expression that reads a parameter, and its value if it has one.
fn grow(seed: u64, rounds: usize, mut check: impl FnMut(&str, Option<&Value>, &mut Random)) {
    let manual =
        include_str!("../../../../docs/templates.md").split("\n## Functions").nth(1).unwrap();
    let rows = manual.lines().skip(2).take_while(|row| row.starts_with('|'));
    let functions: Vec<_> = rows
        .flat_map(|row| row.split('`').skip(1).step_by(2))
        .map(|name| name.replace('*', "Keys"))
        .collect();
    let literals: Vec<String> = LITERALS.split(';').map(|literal| literal.trim().into()).collect();
    let leaves: Vec<_> =
        inputs().iter().map(|(name, ..)| format!("parameters('{name}')")).collect();
    let (mut random, mut grown) = (Random(seed), leaves.clone());
    for _ in 0..rounds {
        let function = random.pick(&functions);
        // Most calls have the wrong arguments, so each function gets several tries.
        for _ in 0..12 {
            let mut argument = |_| {
                let pool = *random.pick(&[&literals, &literals, &leaves, &grown, &grown]);
                random.pick(pool).clone()
            };
            let mut arguments: Vec<_> = (0..4).map(&mut argument).collect();
            let body = format!(
                "{}(lambdaVariables('x'), {})",
                random.pick(&["equals", "concat", "less", "tryGet"]),
                arguments[3]
            );
            arguments.truncate(*random.pick(&[1, 2, 2, 3]));
            match function.as_str() {
                "map" | "filter" | "toObject" | "groupBy" | "mapValues" => {
                    arguments.push(format!("lambda('x', {body})"))
                }
                "sort" | "reduce" => arguments.push(format!("lambda('x', 'y', {body})")),
                _ => {}
            }
            let access = random.pick(&[
                "",
                "",
                "",
                "",
                ".a",
                "[0]",
                "[parameters('number')]",
                "[parameters('text')]",
            ]);
            let expression = format!("{function}({}){access}", arguments.join(", "));
            if !expression.contains("parameters") || expression.len() > 400 {
                continue;
            }
            let outcome = case(giving(&expression), Mode::Known).run();
            let value = (!outcome.expansion.has_errors()).then(|| outcome.output(Secrets::Show));
            check(&expression, value.as_ref(), &mut random);
            if value.is_some() {
                grown.push(expression);
                break;
            }
        }
    }
    assert!(grown.len() > rounds / 3, "only {} expressions evaluated", grown.len());
}

/// Whether `actual` has every known part of `planned`.
fn agrees(planned: &Value, actual: &Value) -> bool {
    if actual.get("$unknown").is_some() {
        return planned.get("$unknown").is_some();
    }
    match (planned, actual) {
        (Value::Object(marker), _) if marker.contains_key("$unknown") => {
            match marker.get("known").and_then(Value::as_str) {
                Some(known) => actual
                    .as_str()
                    .is_some_and(|text| fits(&known.split('…').collect::<Vec<_>>(), text)),
                None => true,
            }
        }
        (Value::Object(planned), Value::Object(actual)) => {
            planned.len() == actual.len()
                && planned
                    .iter()
                    .all(|(key, part)| actual.get(key).is_some_and(|other| agrees(part, other)))
        }
        (Value::Array(planned), Value::Array(actual)) => {
            planned.len() == actual.len()
                && planned.iter().zip(actual).all(|(part, other)| agrees(part, other))
        }
        _ => planned == actual,
    }
}

fn fits(pieces: &[&str], text: &str) -> bool {
    let [first, middle @ .., last] = pieces else { return pieces == [text] };
    let inside = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inside
        .and_then(|inside| {
            middle.iter().try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

fn rounds() -> usize {
    std::env::var("ARMPLAN_PROPERTY_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap())
}

#[test]
fn an_unknown_parameter_never_changes_what_stays_known() {
    grow(1, rounds(), |expression, actual, random| {
        let Some(actual) = actual.filter(|actual| !actual.to_string().contains("$unknown")) else {
            return;
        };
        for bits in [127, random.below(128), random.below(128)] {
            let outcome = case(giving(expression), Mode::Unknown(bits)).run();
            let planned = outcome.output(Secrets::Show);
            assert!(
                !outcome.expansion.has_errors(),
                "{expression} with {bits:b}: {}",
                outcome.messages()
            );
            assert!(
                agrees(&planned, actual),
                "{expression} with {bits:b}: {planned} against {actual}"
            );
        }
    });
}

#[test]
fn an_unknown_parameter_never_drops_a_resource_silently() {
    grow(2, rounds() / 2, |expression, actual, random| {
        let size = format!("mod(length(format('{{0}}', {expression})), 3)");
        let name =
            format!("[concat('n', uniqueString(format('{{0}}', {expression})), copyIndex())]");
        let count = if random.below(2) == 0 { json!(2) } else { json!(format!("[{size}]")) };
        let copy = json!({ "name": "l", "count": count });
        let declared =
            resource(&name, json!({ "condition": format!("[greater({size}, 0)]"), "copy": copy }));
        let nested = deployment(
            "m",
            json!({ "template": { "resources": [resource("inside", json!({}))] } }),
        );
        let template = json!({
            "resources": [
                declared,
                with(nested, json!({ "condition": format!("[less({size}, 2)]") })),
            ],
        });
        let known = actual.map(|_| case(template.clone(), Mode::Known).run());
        let Some(known) = known.filter(|known| known.expansion.gaps.is_empty()) else { return };
        let planned = case(template, Mode::Unknown(random.below(128))).run();
        for id in known.ids() {
            let listed = planned
                .ids()
                .iter()
                .filter(|pattern| fits(&pattern.split('…').collect::<Vec<_>>(), &id))
                .count();
            assert!(listed > 0 || !planned.expansion.gaps.is_empty(), "{expression}: {id} is gone");
        }
        let certain = planned.expansion.resources.iter().filter(|resource| !resource.maybe).count();
        assert!(certain <= known.ids().len(), "{expression}: too much is certain");
    });
}

#[test]
fn a_secret_reaches_no_output_or_diagnostic() {
    grow(3, rounds(), |expression, actual, random| {
        let text = format!("[{expression}]");
        let place = *random.pick(&[
            "name",
            "condition",
            "scope",
            "dependsOn",
            "tags",
            "apiVersion",
            "type",
            "resourceGroup",
        ]);
        let link = *random.pick(&["uri", "relativePath", "id"]);
        let linked = deployment("m", json!({ "templateLink": { link: text }, "parameters": text }));
        let resources = json!([
            resource("n", json!({ place: text })),
            linked,
            module("o", json!(text), giving("1"))
        ]);
        let bits = random.below(128) & 0b111_0000;
        let mut secure =
            case(with(giving(expression), json!({ "resources": resources })), Mode::Secure);
        secure.parameters = case(giving("1"), Mode::Unknown(bits)).parameters;
        let outcome = secure.run();
        let shown = format!("{:?}", outcome.expansion).to_lowercase();
        // The marker in base64, at each of its three alignments.
        for form in [MARKER, "cxpxe", "f6cxo", "xenf6"] {
            let leak = shown.split(", ").find(|part| part.contains(form));
            assert_eq!(leak, None, "{expression} as {place} and {link}");
        }
        if let Some(actual) =
            actual.filter(|actual| bits == 0 && !actual.to_string().contains("$unknown"))
        {
            assert_eq!(
                &outcome.output(Secrets::Show),
                actual,
                "{expression}: the mark changed the value"
            );
        }
    });
}

#[test]
fn no_damage_to_a_template_panics() {
    let inside = json!({
        "parameters": { "p": { "$ref": "#/definitions/t" } },
        "definitions": { "t": { "type": "array" } },
        "resources": [],
    });
    let looped = json!({
        "copy": { "name": "l", "count": 2 },
        "dependsOn": ["m"],
        "tags": { "é": "[reference('m').outputs]" },
    });
    let resources = json!([
        module("m", json!({ "p": { "value": [] } }), inside),
        resource("[format('é{0:D2}', copyIndex())]", looped)
    ]);
    let sound: Vec<char> = with(giving("take('é😀', 2)"), json!({ "resources": resources }))
        .to_string()
        .chars()
        .collect();
    let (mut random, mut refused) = (Random(4), 0);
    for _ in 0..rounds() * 2 {
        let mut text = sound.clone();
        for _ in 0..=random.below(3) {
            let (from, to, length) =
                (random.below(sound.len() - 12), random.below(text.len() - 12), random.below(12));
            text.splice(to..to + random.below(12), sound[from..from + length].iter().copied());
        }
        let case = Case::new(String::from_iter(text));
        refused += usize::from(case.run().expansion.has_errors());
        case.with_request(|sources, request, _| {
            (describe(sources, request.template), secret_spans(sources, request))
        });
    }
    assert!(refused > rounds() && refused < rounds() * 2);
}
