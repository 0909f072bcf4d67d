use super::*;

fn compact(node: Json) -> String {
    let list = |parts: Vec<String>| parts.join(",");
    match node.kind() {
        JsonKind::Null => "null".into(),
        JsonKind::Bool(value) => value.to_string(),
        JsonKind::Int(value) => value.to_string(),
        JsonKind::Float(value) => format!("{value:?}"),
        JsonKind::String => format!("<{}>", node.name()),
        JsonKind::Array => format!("[{}]", list(node.items().map(compact).collect())),
        JsonKind::Object => {
            format!(
                "{{{}}}",
                list(node.members().map(|(key, value)| compact(key) + &compact(value)).collect())
            )
        }
    }
}

fn read(text: &str) -> (String, Option<(u32, String)>) {
    let (document, error) = Document::parse(FileId::default(), text.into());
    (compact(document.root()), error.map(|error| (error.span.unwrap().start, error.message)))
}

#[test]
fn takes_the_liberties_that_arm_takes() {
    let text = "// a\n{ $k: 'it\\'s', /* b */ \"n\":\u{a0}[0x10, 010, .5, -3,, 1e2,], \"s\": \
                \"a\nb//\\ud83d\\ude00\\ud83d\", }";
    assert_eq!(
        read(text),
        ("{<$k><it's>,<n>[16,8,0.5,-3,null,100.0],<s><a\nb//😀\u{fffd}>}".into(), None)
    );
}

#[test]
fn the_last_of_repeated_keys_counts() {
    let (document, _) = Document::parse(FileId::default(), r#"{"a": [1], "A": 2}"#.into());
    assert_eq!(document.root().get("a").and_then(Json::as_int), Some(2));
}

#[test]
fn an_error_has_a_place_and_keeps_what_came_before() {
    assert_eq!(
        read(r#"{"a": [1 2]}"#),
        ("{<a>[1]}".into(), Some((9, "expected `,` or `]`".into())))
    );
    assert_eq!(
        read(r#"{"a": 1, "b": oops}"#),
        ("{<a>1}".into(), Some((14, "expected a value".into())))
    );
    assert_eq!(read(r#"["C:\é"]"#).1, Some((4, "this is not a JSON escape".into())));
    assert_eq!(read("{} }").1, Some((3, "text follows the end of the JSON".into())));
    assert_eq!(read(" ").0, "null");
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(read(&"[".repeat(100_000)).1.unwrap().0, 256);
}
