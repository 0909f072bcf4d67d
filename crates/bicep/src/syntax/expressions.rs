//! The grammar of expressions.

use armplan_syntax::Span;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Each, Expr, Member, Name, Term};

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 7] = [
    &["??"],
    &["||"],
    &["&&"],
    &["==", "!=", "=~", "!~"],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Parser<'_> {
    fn made(&self, start: Span, term: Term) -> Expr {
        Expr { kind: Box::new(term), span: self.since(start) }
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let condition = parser.binary(0)?;
            if !parser.eat_after_lines("?") {
                return Ok(condition);
            }
            let yes = parser.continued()?;
            parser.expect_after_lines(":")?;
            let no = parser.continued()?;
            Ok(parser.made(start, Term::Ternary(condition, yes, no)))
        })
    }

    /// An expression that may start on a later line.
    pub fn continued(&mut self) -> Parsed<Expr> {
        self.skip_to_operand();
        self.expression()
    }

    /// Stays on this line if the next is a new statement, so that an error points at what is
    /// unfinished.
    fn skip_to_operand(&mut self) {
        let start = self.at;
        self.skip_lines();
        if self.starts_statement() || *self.kind(0) == Kind::End {
            self.at = start;
        }
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Expr> {
        let (start, depth) = (self.span(), self.depth);
        let mut left = self.unary()?;
        while let &Kind::Symbol(operator) = self.kind(0)
            && let Some(level) = OPERATORS
                .iter()
                .position(|level| level.contains(&operator))
                .filter(|it| *it >= loosest)
        {
            self.advance();
            self.skip_to_operand();
            self.deepen()?;
            let right = self.binary(level + 1)?;
            left = self.made(start, Term::Binary(operator, left, right));
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let term = match self.peek(0) {
            "-" if *self.kind(1) == Kind::Number => return self.literal(),
            "-" => Term::Negate,
            "!" => Term::Not,
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(self.made(start, term(operand)))
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let (start, depth) = (self.span(), self.depth);
        let mut base = self.primary()?;
        loop {
            let term = if self.eat("!") {
                // Only the type checker cares that a value is not null.
                continue;
            } else if self.eat("::") {
                Term::Child(base, self.name()?)
            } else if self.eat("[") {
                let (safe, from_end) = (self.eat("?"), self.eat("^"));
                let key = self.continued()?;
                self.expect_after_lines("]")?;
                Term::Access { base, key, safe, from_end }
            } else if self.eat(".") {
                let (safe, name) = (self.eat("?"), self.name()?);
                if !self.eat("(") {
                    Term::Access { base, key: string(name), safe, from_end: false }
                } else if safe {
                    return self.fail(name.span, "a function cannot be called through `.?`");
                } else {
                    Term::Call { receiver: Some(base), name, arguments: self.arguments()? }
                }
            } else {
                self.depth = depth;
                return Ok(base);
            };
            self.deepen()?;
            base = self.made(start, term);
        }
    }

    /// After the opening parenthesis.
    pub fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat_after_lines(")") {
            if !arguments.is_empty() && !self.eat_after_lines(",") {
                return self.expected("`,` or `)`");
            }
            arguments.push(self.continued()?);
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let term = match (self.kind(0), self.peek(0)) {
            (Kind::Word, "true" | "false" | "null") | (Kind::Number, _) => return self.literal(),
            (Kind::Text { opens: true, .. }, _) => return self.string(),
            (Kind::Word, _) => {
                let name = self.name()?;
                if self.eat("(") {
                    Term::Call { receiver: None, name, arguments: self.arguments()? }
                } else if self.eat("=>") {
                    Term::Lambda(vec![name], self.continued()?)
                } else {
                    Term::Name(name.text)
                }
            }
            (_, "(") => self.group_or_lambda()?,
            (_, "[") => self.array()?,
            (_, "{") => {
                self.advance();
                Term::Object(self.list("}", Self::member)?)
            }
            _ => return self.expected("a value"),
        };
        Ok(self.made(start, term))
    }

    /// The value of the number that comes next, without moving past it.
    fn integer(&mut self, sign: &str, start: Span) -> Parsed<i64> {
        if *self.kind(0) != Kind::Number {
            return self.expected("a number");
        }
        if self.peek(1) == "." && *self.kind(2) == Kind::Number {
            let message = "Bicep has only whole numbers; write a fraction as `json('1.5')`";
            return self.fail(start, message);
        }
        match format!("{sign}{}", self.peek(0)).parse() {
            Ok(number) => Ok(number),
            Err(_) => self.fail(self.span(), "this number does not fit in 64 bits"),
        }
    }

    /// `true`, `false`, `null`, or an integer with its sign.
    pub fn literal(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let sign = if self.eat("-") { "-" } else { "" };
        let term = match self.peek(0) {
            "null" if sign.is_empty() => Term::Null,
            word @ ("true" | "false") if sign.is_empty() => Term::Bool(word == "true"),
            _ => Term::Int(self.integer(sign, start)?),
        };
        self.advance();
        Ok(self.made(start, term))
    }

    pub fn string(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let (mut texts, mut holes) = (Vec::new(), Vec::new());
        loop {
            let closes = match self.kind(0) {
                Kind::Text { opens, closes, .. } if *opens == texts.is_empty() => *closes,
                _ => return self.expected("`}`"),
            };
            texts.push(self.take_text());
            if closes {
                let term = if holes.is_empty() {
                    Term::String(texts.remove(0))
                } else {
                    Term::Interpolation(texts, holes)
                };
                return Ok(self.made(start, term));
            }
            holes.push(self.continued()?);
        }
    }

    fn group_or_lambda(&mut self) -> Parsed<Term> {
        self.advance();
        let is_listed = |ahead: &usize| {
            matches!(self.kind(*ahead), Kind::Word | Kind::Newline | Kind::Symbol(","))
        };
        let listed = (0..).take_while(is_listed).count();
        if self.peek(listed) == ")" && self.peek(listed + 1) == "=>" {
            let parameters = self.list(")", Self::name)?;
            self.expect("=>")?;
            return Ok(Term::Lambda(parameters, self.continued()?));
        }
        let inner = self.continued()?;
        self.expect_after_lines(")")?;
        Ok(Term::Group(inner))
    }

    fn array(&mut self) -> Parsed<Term> {
        self.advance();
        self.skip_lines();
        if self.peek(0) == "for" && (*self.kind(1) == Kind::Word || self.peek(1) == "(") {
            let each = self.each()?;
            if self.peek(0) == "if" && self.peek(1) == "(" {
                return self.fail(
                    self.span(),
                    "only a loop of resources or modules can have an `if`; use `filter()`",
                );
            }
            let body = self.expression()?;
            self.expect_after_lines("]")?;
            return Ok(Term::For(each, body));
        }
        let item = |parser: &mut Self| {
            let start = parser.span();
            let spreads = parser.eat("...");
            let item = parser.expression()?;
            Ok(if spreads { parser.made(start, Term::Spread(item)) } else { item })
        };
        self.list("]", item).map(Term::Array)
    }

    /// From `for` to the colon.
    pub fn each(&mut self) -> Parsed<Each> {
        self.expect("for")?;
        let (item, index) = if self.eat("(") {
            let start = self.span();
            match <[Name; 2]>::try_from(self.list(")", Self::name)?) {
                Ok([item, index]) => (item, Some(index)),
                Err(_) => {
                    return self.fail(self.since(start), "expected two names: `(item, index)`");
                }
            }
        } else {
            (self.name()?, None)
        };
        self.expect("in")?;
        let source = self.expression()?;
        self.expect(":")?;
        self.skip_to_operand();
        Ok(Each { item, index, source })
    }

    pub fn member(&mut self) -> Parsed<Member> {
        let key = match self.kind(0) {
            Kind::Symbol("...") => None,
            Kind::Text { opens: true, .. } => Some(self.string()?),
            Kind::Word => Some(string(self.name()?)),
            _ => return self.expected("a property's name"),
        };
        self.expect(if key.is_some() { ":" } else { "..." })?;
        Ok(Member { key, value: self.expression()? })
    }
}

pub fn string(name: Name) -> Expr {
    Expr { kind: Box::new(Term::String(name.text)), span: name.span }
}
