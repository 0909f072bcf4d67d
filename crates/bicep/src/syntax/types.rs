//! The grammar of types.

use armplan_syntax::Span;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{Expr, Field, Shape, Step, Term, Type};

impl Parser<'_> {
    fn shaped(&mut self, start: Span, shape: Shape) -> Type {
        let is_simple = match &shape {
            Shape::Name(name) | Shape::Part(_, Step::Property(name)) => name != "any",
            shape => matches!(shape, Shape::Literal(_)),
        };
        self.file.has_rich_types |= !is_simple;
        Type { kind: Box::new(shape), span: self.since(start) }
    }

    pub fn type_expression(&mut self) -> Parsed<Type> {
        self.nested(|parser| {
            parser.eat_after_lines("|");
            let start = parser.span();
            let mut members = vec![parser.postfix_type()?];
            while parser.eat_after_lines("|") {
                parser.skip_lines();
                members.push(parser.postfix_type()?);
            }
            Ok(if members.len() == 1 {
                members.remove(0)
            } else {
                parser.shaped(start, Shape::Union(members))
            })
        })
    }

    fn postfix_type(&mut self) -> Parsed<Type> {
        let (start, depth) = (self.span(), self.depth);
        let mut base = self.primary_type()?;
        loop {
            let shape = if self.eat("?") {
                Shape::Nullable(base)
            } else if self.eat("!") {
                Shape::NonNull(base)
            } else if self.eat(".") {
                Shape::Part(
                    base,
                    if self.eat("*") { Step::Others } else { Step::Property(self.name()?.text) },
                )
            } else if self.eat("[") {
                if self.eat("]") {
                    Shape::Array(base)
                } else {
                    Shape::Part(base, self.index_step()?)
                }
            } else {
                self.depth = depth;
                return Ok(base);
            };
            self.deepen()?;
            base = self.shaped(start, shape);
        }
    }

    fn index_step(&mut self) -> Parsed<Step> {
        let step = if self.eat("*") {
            Step::Items
        } else if *self.kind(0) == Kind::Number
            && let Term::Int(index) = *self.literal()?.kind
        {
            Step::Index(index)
        } else {
            Step::Property(self.plain_string("`]`, `*`, an index or a name")?.text)
        };
        self.expect("]")?;
        Ok(step)
    }

    fn primary_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        let shape = match (self.kind(0), self.peek(0)) {
            (Kind::Number, _) | (_, "true" | "false" | "null" | "-") => {
                Shape::Literal(self.literal()?)
            }
            (Kind::Text { opens: true, .. }, _) => {
                Shape::Literal(super::expressions::string(self.plain_string("a type")?))
            }
            (_, "!") if ["true", "false"].contains(&self.peek(1)) => {
                let value = self.peek(1) == "false";
                self.at += 2;
                Shape::Literal(Expr { kind: Box::new(Term::Bool(value)), span: self.since(start) })
            }
            (Kind::Word, "resource") if matches!(self.kind(1), Kind::Text { .. }) => {
                return self.fail(
                    start,
                    "parameters and outputs of type `resource` are experimental, and not supported",
                );
            }
            (Kind::Word, _) => self.named_type()?,
            (_, "(") => {
                self.advance();
                self.skip_lines();
                let inner = self.type_expression()?;
                return self.expect_after_lines(")").map(|()| inner);
            }
            (_, "{") => {
                self.advance();
                Shape::Object(self.list("}", |parser| parser.field(true))?)
            }
            (_, "[") => {
                self.advance();
                Shape::Tuple(self.list("]", |parser| parser.field(false))?)
            }
            _ => return self.expected("a type"),
        };
        Ok(self.shaped(start, shape))
    }

    fn named_type(&mut self) -> Parsed<Shape> {
        if self.peek(0) == "sys" && self.peek(1) == "." && self.peek(3) == "<" {
            self.at += 2;
        }
        let name = self.name()?.text;
        if !self.eat("<") {
            return Ok(Shape::Name(name));
        }
        self.skip_lines();
        let resource_type = self.plain_string("a resource type")?.text;
        self.expect_after_lines(">")?;
        Ok(Shape::Derived { name, resource_type })
    }

    fn field(&mut self, is_named: bool) -> Parsed<Field> {
        let decorators = self.decorators()?;
        let name = if !is_named || self.eat("*") { None } else { Some(self.name_or_string()?) };
        if is_named {
            self.expect(":")?;
        }
        Ok(Field { decorators, name, value: self.type_expression()? })
    }
}
