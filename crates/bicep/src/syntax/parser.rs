//! A cursor over tokens, with errors and recovery from them.

use armplan_syntax::{Diagnostic, FileId, Span};

use super::lexer::{Kind, Token, tokenize};
use super::{File, Name};

/// Bounds the tree's height, and so the stack of all that walks it.
const MAX_DEPTH: usize = 150;
const MAX_ERRORS: usize = 100;

/// The error has been reported.
pub struct Failed;
pub type Parsed<T> = Result<T, Failed>;

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    pub at: usize,
    pub depth: usize,
    pub file: File,
    pub errors: Vec<Diagnostic>,
}

/// Keeps the first error at each place, and only so many in all.
pub fn report(errors: &mut Vec<Diagnostic>, error: Diagnostic) {
    if errors.len() < MAX_ERRORS && !errors.iter().any(|known| known.span == error.span) {
        errors.push(error);
    }
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let mut errors = Vec::new();
        Self {
            text,
            tokens: tokenize(file, text, &mut errors),
            at: 0,
            depth: 0,
            file: File::default(),
            errors,
        }
    }

    fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self, ahead: usize) -> &Kind {
        &self.token(ahead).kind
    }

    pub fn span(&self) -> Span {
        self.token(0).span
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.at.saturating_sub(1)].span.end.max(start.start), ..start }
    }

    /// A word, a number or a symbol as it is written; otherwise empty.
    pub fn peek(&self, ahead: usize) -> &'a str {
        match self.token(ahead) {
            Token { kind: Kind::Word | Kind::Number | Kind::Symbol(_), span } => {
                &self.text[span.range()]
            }
            _ => "",
        }
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn skip_lines(&mut self) {
        while *self.kind(0) == Kind::Newline {
            self.advance();
        }
    }

    /// Takes `text` if it comes next, on this line or a later one.
    pub fn eat_after_lines(&mut self, text: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        let found = self.eat(text);
        if !found {
            self.at = start;
        }
        found
    }

    pub fn expect_after_lines(&mut self, text: &str) -> Parsed<()> {
        if self.eat_after_lines(text) { Ok(()) } else { self.expect(text) }
    }

    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        report(&mut self.errors, Diagnostic::error("bicep-syntax", span, message));
        Err(Failed)
    }

    pub fn expected<T>(&mut self, wanted: &str) -> Parsed<T> {
        let found = match self.kind(0) {
            Kind::Invalid => return Err(Failed),
            Kind::Newline => "the end of the line".into(),
            Kind::End => "the end of the file".into(),
            Kind::Text { opens: true, .. } => "a string".into(),
            Kind::Text { .. } => "`}`".into(),
            _ => format!("`{:.40}`", self.peek(0)),
        };
        let span = self.span();
        let span =
            if *self.kind(0) == Kind::Newline { Span { end: span.start, ..span } } else { span };
        self.fail(span, format!("expected {wanted}, found {found}"))
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if *self.kind(0) != Kind::Word {
            return self.expected("a name");
        }
        let name = Name { text: self.peek(0).into(), span: self.span() };
        self.advance();
        Ok(name)
    }

    /// Takes the decoded text of the current token.
    pub fn take_text(&mut self) -> String {
        let text =
            if let Kind::Text { text, .. } = self.kind(0) { text.clone() } else { String::new() };
        self.advance();
        text
    }

    pub fn plain_string(&mut self, wanted: &str) -> Parsed<Name> {
        match self.kind(0) {
            Kind::Text { opens: true, closes: true, .. } => {
                Ok(Name { span: self.span(), text: self.take_text() })
            }
            Kind::Text { opens: true, .. } => {
                self.fail(self.span(), format!("{wanted} cannot hold `${{…}}`"))
            }
            _ => self.expected(wanted),
        }
    }

    pub fn name_or_string(&mut self) -> Parsed<Name> {
        if *self.kind(0) == Kind::Word { self.name() } else { self.plain_string("a name") }
    }

    /// Counts one more level of the tree, until the enclosing [`Self::nested`] ends.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!("this nests deeper than the limit of {MAX_DEPTH}");
        let error = Diagnostic::error("bicep-limit", self.span(), message);
        report(&mut self.errors, error);
        Err(Failed)
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Items up to `close`, parted by commas or lines. After an item that fails, it goes on with
    /// the next line.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        loop {
            self.skip_lines();
            if self.eat(close) {
                return Ok(items);
            } else if *self.kind(0) == Kind::End
                || self.starts_statement() && self.peek(0) != "resource"
            {
                return self.expected(&format!("`{close}`"));
            }
            let start = self.at;
            let parsed = item(self).and_then(|parsed| {
                items.push(parsed);
                let ends = self.eat_after_lines(",")
                    || self.peek(0) == close
                    || *self.kind(0) == Kind::Newline;
                if ends { Ok(()) } else { self.expected(&format!("`,`, a new line or `{close}`")) }
            });
            if parsed.is_err() {
                self.recover(start);
                if *self.kind(0) != Kind::Newline && self.peek(0) != close
                    || self.errors.len() >= MAX_ERRORS
                {
                    return Err(Failed);
                }
            }
        }
    }

    /// Whether the line starts at the margin with a keyword and a name, which no expression does.
    pub fn starts_statement(&self) -> bool {
        let keywords = ["param", "var", "resource", "module", "output", "type", "func", "metadata"];
        keywords.contains(&self.peek(0))
            && *self.kind(1) == Kind::Word
            && self.text[..self.span().start as usize].ends_with(['\n', '\r'])
    }

    /// Skips to the end of the line, or of the brackets opened since the token `start`. Never moves
    /// back.
    pub fn recover(&mut self, start: usize) {
        let step = |token: &Token| match token.kind {
            Kind::Symbol("{" | "[" | "(") => 1,
            Kind::Symbol("}" | "]" | ")") => -1,
            _ => 0,
        };
        let mut open: i32 = self.tokens[start..self.at].iter().map(step).sum();
        loop {
            let is_at_end = match self.kind(0) {
                Kind::End => true,
                Kind::Newline => open <= 0,
                _ => false,
            };
            open += step(self.token(0));
            if is_at_end || open < 0 || (self.at > start && self.starts_statement()) {
                return;
            }
            self.advance();
        }
    }
}
