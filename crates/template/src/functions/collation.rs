//! The order of strings in `less` and `greater`: .NET's invariant culture, for ASCII and Latin-1.

use std::cmp::Ordering;

const SIGNS: &str = "\t\n\u{b}\u{c}\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Letters that sort as a plain one, in the order of their accents.
const ACCENTED: [(&str, &str); 10] = [
    ("a", "áàâåäã"),
    ("ae", "æ"),
    ("c", "ç"),
    ("e", "éèêë"),
    ("i", "íìîï"),
    ("n", "ñ"),
    ("o", "óòôöõø"),
    ("ss", "ß"),
    ("u", "úùûü"),
    ("y", "ýÿ"),
];

/// Letters decide first, then accents, then case, with lower case first.
pub fn compare(left: &str, right: &str) -> Ordering {
    let level = |pick: fn([u32; 3]) -> u32| weights(left).map(pick).cmp(weights(right).map(pick));
    level(|weight| weight[0])
        .then_with(|| level(|weight| weight[1]))
        .then_with(|| level(|weight| weight[2]))
}

fn weights(text: &str) -> impl Iterator<Item = [u32; 3]> {
    text.chars().filter(|letter| !letter.is_control() || letter.is_whitespace()).flat_map(
        |letter| {
            let lower = letter.to_lowercase().next().unwrap_or(letter);
            let accented = || {
                ACCENTED
                    .iter()
                    .find_map(|(plain, forms)| Some((*plain, forms.find(lower)? as u32 + 1)))
            };
            let (plain, accent) =
                if lower.is_ascii() { None } else { accented() }.unwrap_or(("", 0));
            let letters = plain.chars().chain(plain.is_empty().then_some(lower));
            letters.map(move |plain| {
                let sign = if plain.is_alphanumeric() { None } else { SIGNS.find(plain) };
                [
                    sign.map_or(plain as u32 + SIGNS.len() as u32, |rank| rank as u32),
                    accent,
                    u32::from(lower != letter),
                ]
            })
        },
    )
}
