//! JSON and base64 as text, and the two hashes that names depend on.

use armplan_syntax::{Document, Span};
use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use uuid::Uuid;

use super::{check_count, check_length};
use crate::failure::{Failure, Outcome};
use crate::{Value, caseless};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub fn json(text: &str) -> Outcome {
    match Document::parse_computed(Span::default(), text) {
        (document, None) => check_count(document.size()).map(|()| Value::literal(document.root())),
        (_, Some(error)) => {
            let message =
                format!("cannot read {} as JSON: {}", Value::from(text).describe(), error.message);
            Err(Failure::argument(message).with_hint(error.hint))
        }
    }
}

pub fn base64(arguments: &[Value]) -> Outcome {
    Ok(BASE64.encode(arguments[0].text()?.as_bytes()).into())
}

fn decode(text: &str) -> Outcome<String> {
    let bytes = BASE64.decode(text.replace([' ', '\t', '\r', '\n'], ""));
    Ok(String::from_utf8_lossy(&bytes.map_err(|_| Failure::expected("base64", &text.into()))?)
        .into_owned())
}

pub fn base64_to_string(arguments: &[Value]) -> Outcome {
    decode(arguments[0].text()?).map(Value::from)
}

pub fn base64_to_json(arguments: &[Value]) -> Outcome {
    json(&decode(arguments[0].text()?)?)
}

pub fn data_uri(arguments: &[Value]) -> Outcome {
    let (media, text) = match &arguments[0] {
        Value::String(text) => ("text/plain", text.to_string()),
        Value::Float(_) => ("application/json", arguments[0].serialize()),
        _ => ("application/json", super::strings::string(arguments)?.text()?.to_string()),
    };
    Ok(format!("data:{media};charset=utf-8;base64,{}", BASE64.encode(text)).into())
}

pub fn data_uri_to_string(arguments: &[Value]) -> Outcome {
    let parts =
        caseless::strip_prefix(arguments[0].text()?, "data:").and_then(|rest| rest.split_once(','));
    let (header, data) = parts.ok_or_else(|| Failure::expected("a data URI", &arguments[0]))?;
    let header = header.to_ascii_lowercase();
    let mut charsets = header.split(';').filter_map(|setting| setting.strip_prefix("charset="));
    if charsets.any(|charset| !matches!(charset, "utf-8" | "utf8" | "us-ascii")) {
        return Err(Failure::expected("a data URI in UTF-8 or ASCII", &arguments[0]));
    }
    let data = percent_decode_str(data).decode_utf8_lossy();
    if header.ends_with(";base64") {
        decode(&data).map(Value::from)
    } else {
        Ok(data.as_ref().into())
    }
}

fn joined(arguments: &[Value]) -> Outcome<String> {
    let parts = arguments
        .iter()
        .map(|argument| Ok(argument.text()?.as_str()))
        .collect::<Outcome<Vec<_>>>()?;
    check_length(parts.iter().map(|part| part.len()).fold(0, usize::saturating_add))?;
    Ok(parts.join("-"))
}

pub fn guid(arguments: &[Value]) -> Outcome {
    const NAMESPACE: Uuid = Uuid::from_u128(0x11fb06fb_712d_4ddd_98c7_e71bbd588830);
    Ok(Uuid::new_v5(&NAMESPACE, joined(arguments)?.as_bytes()).to_string().into())
}

pub fn unique_string(arguments: &[Value]) -> Outcome {
    const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
    let hash = murmur(joined(arguments)?.as_bytes());
    Ok((0..13)
        .map(|place| ALPHABET[(hash << (5 * place) >> 59) as usize] as char)
        .collect::<String>()
        .into())
}

/// MurmurHash3's x86 128-bit form, cut down to two lanes. No library has this one.
fn murmur(bytes: &[u8]) -> u64 {
    const FACTORS: [u32; 2] = [0x239b961b, 0xab0e9789];
    let mix = |(low, high): (u32, u32), block: [u8; 8]| {
        let block = u64::from_le_bytes(block);
        (
            low ^ (block as u32).wrapping_mul(FACTORS[0]).rotate_left(15).wrapping_mul(FACTORS[1]),
            high ^ ((block >> 32) as u32)
                .wrapping_mul(FACTORS[1])
                .rotate_left(17)
                .wrapping_mul(FACTORS[0]),
        )
    };
    let (blocks, rest) = bytes.as_chunks::<8>();
    let lanes = blocks.iter().fold((0, 0), |lanes, block| {
        let (low, high) = mix(lanes, *block);
        let low =
            low.rotate_left(19).wrapping_add(lanes.1).wrapping_mul(5).wrapping_add(0x561ccd1b);
        (low, high.rotate_left(13).wrapping_add(low).wrapping_mul(5).wrapping_add(0x0bcaa747))
    });
    let (low, high) =
        mix(lanes, std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)));
    let cross =
        |low: u32, high: u32| (low.wrapping_add(high), high.wrapping_add(low.wrapping_add(high)));
    let avalanche = |lane: u32| {
        let lane = (lane ^ lane >> 16).wrapping_mul(0x85ebca6b);
        let lane = (lane ^ lane >> 13).wrapping_mul(0xc2b2ae35);
        lane ^ lane >> 16
    };
    let (low, high) = cross(low ^ bytes.len() as u32, high ^ bytes.len() as u32);
    let (low, high) = cross(avalanche(low), avalanche(high));
    u64::from(high) << 32 | u64::from(low)
}
