//! The grammar of what stands between `[` and `]` in a template's strings.

use crate::Text;

const MAX_DEPTH: usize = 200;
const MAX_BYTES: usize = 1 << 20;

/// How ARM reads a string of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoted {
    Literal,
    /// Starts with `[[` and ends with `]`: a literal without its first character.
    Escaped,
    Expression,
}

impl Quoted {
    /// Judges a string by its first and last characters alone.
    #[inline]
    pub fn of(text: &str) -> Self {
        match text.as_bytes() {
            [b'[', b'[', .., b']'] => Self::Escaped,
            [b'[', .., b']'] => Self::Expression,
            _ => Self::Literal,
        }
    }
}

/// A term, and where it is written. `F` is what the caller makes of a function's name, so that each
/// name is looked up once.
#[derive(Debug)]
pub struct Expression<F> {
    pub term: Term<F>,
    /// Byte offsets in the string, which count its opening bracket.
    pub start: u32,
    pub end: u32,
}

/// The four forms of an expression. ARM has no operators, and `true()` and `null()` are calls.
#[derive(Debug)]
pub enum Term<F> {
    Int(i64),
    String(Text),
    Call(F, Vec<Expression<F>>),
    /// A call, and then each `.name` or `[index]` that follows it.
    Access(Vec<Expression<F>>),
}

/// Why a string is no expression. Its texts never quote the string, which may be secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpressionError {
    /// The byte at fault, counted from the opening bracket.
    pub offset: u32,
    pub message: &'static str,
    pub hint: Option<&'static str>,
}

impl<F> Expression<F> {
    /// Parses a string that is `Quoted::Expression`, brackets included. `function` is called with
    /// the name of each function that the expression calls.
    pub fn parse(text: &Text, function: fn(&str) -> F) -> Result<Self, ExpressionError> {
        let mut parser =
            Parser { text, inner: text.strip_suffix(']').unwrap_or(text), at: 0, function };
        if text.len() > MAX_BYTES {
            return Err(parser.error("the expression is longer than the limit of 1 MB", None));
        }
        parser.eat(b'[');
        let expression = parser.expression(0)?;
        match parser.peek() {
            None => Ok(expression),
            Some(b')') => Err(parser.error("there is one `)` too many", None)),
            Some(_) => Err(parser.error("expected the end of the expression", Some(ESCAPE_HINT))),
        }
    }

    /// The arguments of a call, or the parts of an access.
    pub fn children(&self) -> &[Self] {
        match &self.term {
            Term::Call(_, children) | Term::Access(children) => children,
            Term::Int(_) | Term::String(_) => &[],
        }
    }
}

const ESCAPE_HINT: &str = "if this is plain text in brackets, start it with `[[`";

struct Parser<'a, F> {
    text: &'a Text,
    /// Without the closing bracket.
    inner: &'a str,
    at: usize,
    function: fn(&str) -> F,
}

impl<F> Parser<'_, F> {
    fn expression(&mut self, depth: usize) -> Result<Expression<F>, ExpressionError> {
        if depth == MAX_DEPTH {
            return Err(
                self.error("the expression nests deeper than the limit of 200 levels", None)
            );
        }
        let first = self.peek();
        let start = self.at;
        let term = match first {
            Some(b'\'') => Term::String(self.string()?),
            Some(b'0'..=b'9' | b'-' | b'+') => Term::Int(self.integer()?),
            Some(b'"') => {
                return Err(self
                    .error("expected a value", Some("strings in expressions take single quotes")));
            }
            _ => return self.call(depth).and_then(|call| self.accesses(call, depth)),
        };
        Ok(self.since(start, term))
    }

    fn call(&mut self, depth: usize) -> Result<Expression<F>, ExpressionError> {
        let start = self.at;
        self.identifier("expected a function call, a string or an integer")?;
        if self.inner[self.at..].starts_with('.') {
            self.at += 1;
            self.identifier("expected a function's name after its namespace")?;
        }
        let name = &self.inner[start..self.at];
        if !self.eat(b'(') {
            let constant = ["true", "false", "null"]
                .iter()
                .any(|constant| name.eq_ignore_ascii_case(constant));
            let hint = if constant {
                "write `true()`, `false()` and `null()` as calls"
            } else {
                ESCAPE_HINT
            };
            return Err(self.error("expected `(` after the function's name", Some(hint)));
        }
        let mut arguments = Vec::new();
        while !self.eat(b')') {
            if !arguments.is_empty() && !self.eat(b',') {
                return Err(self.error("expected `,` or `)`", None));
            }
            let argument = self.expression(depth + 1)?;
            // Most calls have one argument, and a vector would make room for four.
            if self.peek() == Some(b')') {
                arguments.reserve_exact(1);
            }
            arguments.push(argument);
        }
        Ok(self.since(start, Term::Call((self.function)(name), arguments)))
    }

    fn accesses(
        &mut self,
        call: Expression<F>,
        depth: usize,
    ) -> Result<Expression<F>, ExpressionError> {
        if !matches!(self.peek(), Some(b'.' | b'[')) {
            return Ok(call);
        }
        let start = call.start as usize;
        let mut parts = Vec::with_capacity(4);
        parts.push(call);
        loop {
            if self.eat(b'.') {
                self.peek();
                let name = self.at;
                self.identifier("expected a property name after `.`")?;
                parts.push(self.since(name, Term::String(self.text.slice(name..self.at))));
            } else if self.eat(b'[') {
                parts.push(self.expression(depth + 1)?);
                if !self.eat(b']') {
                    return Err(self.error("expected `]` after the index", None));
                }
            } else {
                return Ok(self.since(start, Term::Access(parts)));
            }
        }
    }

    fn identifier(&mut self, expected: &'static str) -> Result<(), ExpressionError> {
        let rest = &self.inner[self.at..];
        let is_part = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
        // Nearly every name is ASCII letters alone, which need no decoding.
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        match rest[letters..]
            .find(|letter| !is_part(letter))
            .map_or(rest.len(), |more| letters + more)
        {
            length if length == 0 || rest.as_bytes()[0].is_ascii_digit() => {
                Err(self.error(expected, None))
            }
            length => {
                self.at += length;
                Ok(())
            }
        }
    }

    fn string(&mut self) -> Result<Text, ExpressionError> {
        let (bytes, start) = (self.inner.as_bytes(), self.at + 1);
        let (mut end, mut doubled) = (start, false);
        loop {
            let length = bytes[end..].iter().position(|&byte| byte == b'\'');
            end += length.ok_or_else(|| {
                self.error("this string is never closed", Some("write a quote as `''`"))
            })?;
            if bytes.get(end + 1) != Some(&b'\'') {
                break;
            }
            end += 2;
            doubled = true;
        }
        self.at = end + 1;
        Ok(if doubled {
            self.inner[start..end].replace("''", "'").into()
        } else {
            self.text.slice(start..end)
        })
    }

    fn integer(&mut self) -> Result<i64, ExpressionError> {
        let rest = &self.inner[self.at..];
        let length = 1 + rest.bytes().skip(1).take_while(u8::is_ascii_digit).count();
        if rest[length..].starts_with('.') {
            return Err(self.error(
                "only integers can be written in an expression",
                Some("write `json('1.5')`"),
            ));
        }
        let value =
            rest[..length].parse().map_err(|_| self.error("this is not a 64-bit integer", None))?;
        self.at += length;
        Ok(value)
    }

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.inner.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte @ 0x80.. => match self.inner[self.at..]
                    .chars()
                    .next()
                    .filter(|letter| letter.is_whitespace())
                {
                    Some(space) => self.at += space.len_utf8(),
                    None => return Some(byte),
                },
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn since(&self, start: usize, term: Term<F>) -> Expression<F> {
        Expression { term, start: start as u32, end: self.at as u32 }
    }

    fn error(&self, message: &'static str, hint: Option<&'static str>) -> ExpressionError {
        ExpressionError { offset: self.at as u32, message, hint }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(expression: &Expression<String>) -> String {
        let children = expression.children().iter().map(show).collect::<Vec<_>>().join(" ");
        match &expression.term {
            Term::Int(value) => value.to_string(),
            Term::String(text) => format!("<{text}>"),
            Term::Call(name, _) => format!("{name}({children})"),
            Term::Access(_) => format!("[{children}]"),
        }
    }

    fn parse(text: &str) -> Result<String, u32> {
        Expression::parse(&text.into(), str::to_owned)
            .map(|parsed| show(&parsed))
            .map_err(|error| error.offset)
    }

    #[test]
    fn calls_accesses_and_literals() {
        assert_eq!(
            parse("[ ns.f ('it''s',\n -1) . $a[g()] ]").unwrap(),
            "[ns.f(<it's> -1) <$a> g()]"
        );
    }

    #[test]
    fn errors_have_an_offset() {
        for (text, offset) in
            [("[]", 1), ("[f(1,)]", 5), ("[f('a)]", 3), ("[true]", 5), ("[1.5]", 1), ("['a'.b]", 4)]
        {
            assert_eq!(parse(text), Err(offset), "{text}");
        }
        assert_eq!(parse(&format!("[{}]", "f(".repeat(50_000))), Err(401));
    }

    #[test]
    fn only_a_string_in_brackets_is_special() {
        let kinds = ["[a]", "[[a]", "[[a", "[a] b", " [a]", "["].map(Quoted::of);
        assert_eq!(kinds[..2], [Quoted::Expression, Quoted::Escaped]);
        assert_eq!(kinds[2..], [Quoted::Literal; 4]);
    }
}
