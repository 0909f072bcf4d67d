//! Unions: of literals, which become `allowedValues`, and of objects that a property tells apart.

use armplan_syntax::Span;

use super::schema::{is_array, typed};
use super::{Env, Lowered, Lowerer, all};
use crate::arm::{Arm, Node, array, object, verbatim};
use crate::syntax::{Shape, Type};
use crate::write::expression_text;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn union(
        &mut self,
        members: &'a [Type],
        discriminator: Option<&Arm>,
        span: Span,
    ) -> Lowered {
        if let Some(property) = discriminator {
            return self.tagged(members, property, span);
        }
        let values = all(members.iter().map(|member| self.members_values(member)))?;
        self.enumeration(values.concat(), span)
    }

    fn members_values(&mut self, member: &'a Type) -> Lowered<Vec<Arm>> {
        match &*member.kind {
            Shape::Literal(value) => Ok(vec![self.value(value, &Env::default())?]),
            Shape::Union(inner) => {
                Ok(all(inner.iter().map(|member| self.members_values(member)))?.concat())
            }
            _ => {
                let schema = self.schema(member, None)?;
                self.values_of(&schema)
            }
        }
    }

    /// All the values that a type has, if they can be listed.
    fn values_of(&mut self, schema: &Arm) -> Lowered<Vec<Arm>> {
        let (resolved, span) = (self.resolved(schema)?, schema.span);
        let mut only = |part: &Arm| match &self.deeper(span, |lowerer| lowerer.values_of(part))?[..]
        {
            [value] => Ok(value.clone()),
            _ => self.fail(
                "bicep-type",
                span,
                "a member of a union must be one value, or else needs `@discriminator`",
            ),
        };
        let mut values = match (
            resolved.get("allowedValues"),
            resolved.get("properties"),
            resolved.get("prefixItems"),
        ) {
            (Some(allowed), ..)
                if !is_array(&resolved)
                    || allowed.items().iter().all(|it| matches!(it.node(), Node::Array(_))) =>
            {
                allowed.items().to_vec()
            }
            (_, Some(properties), _) => {
                let members =
                    properties.members().iter().map(|(key, part)| Ok((key.clone(), only(part)?)));
                vec![Node::Object(members.collect::<Lowered<_>>()?).at(span)]
            }
            (_, _, Some(items)) => {
                vec![array(items.items().iter().map(only).collect::<Lowered<Vec<_>>>()?, span)]
            }
            _ if resolved.get("type").and_then(Arm::text) == Some("bool") => {
                [true, false].map(|value| Node::Bool(value).at(span)).into()
            }
            _ => {
                return self.fail(
                    "bicep-type",
                    span,
                    "a union is of literal values, or of objects with a `@discriminator`",
                );
            }
        };
        if schema.get("nullable").or(resolved.get("nullable")).is_some() {
            values.push(Node::Null.at(span));
        }
        Ok(values)
    }

    /// Values of several kinds give a schema with no type, which is what an array of them needs.
    pub(super) fn enumeration(&mut self, mut values: Vec<Arm>, span: Span) -> Lowered {
        let mut seen = std::collections::HashSet::new();
        let nullable = values
            .iter()
            .find(|value| matches!(value.node(), Node::Null))
            .map(|_| Node::Bool(true).at(span));
        values.retain(|value| {
            !matches!(value.node(), Node::Null) && seen.insert(expression_text(value))
        });
        let kind = |value: &Arm| match value.node() {
            Node::Bool(_) => "bool",
            Node::Int(_) => "int",
            Node::Array(_) => "array",
            Node::Object(_) => "object",
            _ => "string",
        };
        let first = values.first().map_or("object", kind);
        let schema = if values.iter().all(|value| kind(value) == first) {
            typed(first, span)
        } else {
            object([], span)
        };
        Ok(schema.with("allowedValues", array(values, span)).with("nullable", nullable))
    }

    fn tagged(&mut self, members: &'a [Type], property: &Arm, span: Span) -> Lowered {
        let name = property.text().unwrap_or_default();
        let (mut mapping, mut nullable) = (Vec::new(), None);
        for member in members {
            if matches!(&*member.kind, Shape::Literal(_)) {
                nullable = Some(Node::Bool(true).at(span));
                continue;
            }
            let schema = self.schema(member, Some(property))?;
            let resolved = self.resolved(&schema)?;
            let inner = resolved
                .get("discriminator")
                .filter(|it| it.get("propertyName").and_then(Arm::text) == Some(name));
            match inner.and_then(|inner| inner.get("mapping")) {
                Some(inner) => mapping.extend_from_slice(inner.members()),
                None => mapping.push((self.tag(&resolved, name, member.span)?, schema)),
            }
        }
        let discriminator = object(
            [("propertyName", property.clone()), ("mapping", Node::Object(mapping).at(span))],
            span,
        );
        Ok(typed("object", span).with("discriminator", discriminator).with("nullable", nullable))
    }

    /// The one string that a member has for the discriminating property.
    fn tag(&mut self, member: &Arm, name: &str, span: Span) -> Lowered {
        // A member may itself be a union by another property, whose members all agree on this one.
        let first = member.get("discriminator").and_then(|it| it.get("mapping")?.members().first());
        if let Some((_, first)) = first {
            let first = self.resolved(first)?;
            return self.deeper(span, |lowerer| lowerer.tag(&first, name, span));
        }
        let property = member.get("properties").and_then(|properties| properties.get(name));
        let property = property.map(|property| self.resolved(property)).transpose()?;
        match property.as_ref().and_then(|property| property.get("allowedValues")).map(Arm::items) {
            Some([tag]) if tag.text().is_some() => {
                Ok(verbatim(tag.text().unwrap_or_default(), span))
            }
            _ => self.fail(
                "bicep-type",
                span,
                format!("each member needs a property `{name}` that is one string"),
            ),
        }
    }
}
