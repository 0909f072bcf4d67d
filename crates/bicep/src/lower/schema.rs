//! Types and their decorators, as ARM's schemas.

use armplan_syntax::Span;

use super::{Env, Failed, Global, Lowered, Lowerer, all};
use crate::arm::{Arm, Node, Symbol, SymbolKind, array, object, string};
use crate::json_unit::{EXPORT, reference};
use crate::syntax::{Declared, Decorator, Field, Name, Shape, Step, Type};

const PRIMITIVES: [&str; 6] = ["string", "int", "bool", "object", "array", "any"];
const BOUNDS: [&str; 4] = ["minValue", "maxValue", "minLength", "maxLength"];
const DECORATORS: [&str; 11] = [
    "description",
    "metadata",
    "secure",
    "allowed",
    "sealed",
    "discriminator",
    "export",
    "minValue",
    "maxValue",
    "minLength",
    "maxLength",
];
const DERIVED: &str = "__bicep_resource_derived_type!";

pub fn typed(name: &str, span: Span) -> Arm {
    object([("type", string(name, span))], span)
}

fn with_metadata(schema: &Arm, name: &str, value: Arm) -> Arm {
    let metadata = schema.get("metadata").cloned().unwrap_or_else(|| object([], value.span));
    schema.with("metadata", metadata.with(name, value))
}

/// Azure's schemas are not at hand, so only what every resource shares has a type. Any other part
/// takes any value.
fn derived(source: String, span: Span) -> Arm {
    let path = source.split_once('#').map_or("", |(_, path)| path);
    let schema = match path.strip_prefix("properties/").unwrap_or(path) {
        "" | "properties" | "tags" | "identity" | "sku" | "plan" => typed("object", span),
        "name" | "id" | "location" | "kind" | "type" => typed("string", span),
        _ => object([], span),
    };
    with_metadata(&schema, DERIVED, object([("source", string(source, span))], span))
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn check_decorators(&mut self, decorators: &[Decorator], allowed: &[&str]) {
        for Decorator { name, .. } in
            decorators.iter().filter(|it| !allowed.contains(&it.name.text.as_str()))
        {
            let message = format!("`@{}` is not a decorator that is supported here", name.text);
            let _: Lowered = self.unknown(name, message, allowed.iter().copied());
        }
    }

    /// The argument of a decorator, if it is there.
    pub(super) fn decoration(
        &mut self,
        decorators: &'a [Decorator],
        name: &str,
    ) -> Lowered<Option<Arm>> {
        let Some(decorator) = decorators.iter().find(|decorator| decorator.name.text == name)
        else {
            return Ok(None);
        };
        let [argument] = &decorator.arguments[..] else {
            return self.fail(
                "bicep-arguments",
                decorator.name.span,
                format!("`@{name}` takes one argument"),
            );
        };
        let value = self.value(argument, &Env::without_variables())?;
        Ok(Some(self.constant(&value).unwrap_or(value)))
    }

    /// `schema` with `@description`, `@metadata` and `@export`.
    pub(super) fn described(&mut self, mut schema: Arm, decorators: &'a [Decorator]) -> Lowered {
        for (key, value) in self.decoration(decorators, "metadata")?.iter().flat_map(Arm::members) {
            schema = with_metadata(&schema, key.text().unwrap_or_default(), value.clone());
        }
        if let Some(description) = self.decoration(decorators, "description")? {
            schema = with_metadata(&schema, "description", description);
        }
        let export = decorators.iter().filter(|decorator| decorator.name.text == "export");
        Ok(export.fold(schema, |schema, it| {
            with_metadata(&schema, EXPORT, Node::Bool(true).at(it.name.span))
        }))
    }

    pub(super) fn decorated(&mut self, declared: &'a Type, decorators: &'a [Decorator]) -> Lowered {
        self.check_decorators(decorators, &DECORATORS);
        let discriminator = self.decoration(decorators, "discriminator")?;
        let mut schema = self.schema(declared, discriminator.as_ref())?;
        for Decorator { name: Name { text, span }, .. } in decorators {
            schema = match text.as_str() {
                "secure" => self.secured(&schema, *span)?,
                "sealed" => schema.with("additionalProperties", Node::Bool(false).at(*span)),
                // On an array it lists the items that are allowed, and here there is no telling
                // whether this is one.
                "allowed" if derived_source(&schema).is_some() && schema.get("type").is_none() => {
                    continue;
                }
                "allowed" => schema.with("allowedValues", self.decoration(decorators, text)?),
                bound if BOUNDS.contains(&bound) => {
                    schema.with(bound, self.decoration(decorators, text)?)
                }
                _ => continue,
            };
        }
        self.described(schema, decorators)
    }

    fn secured(&mut self, schema: &Arm, span: Span) -> Lowered {
        let resolved = self.resolved(schema)?;
        let source = derived_source(&resolved).unwrap_or_default().to_lowercase();
        let sounds_like_text = ["password", "key", "secret", "token", "string", "value"]
            .iter()
            .any(|it| source.ends_with(it));
        let name = match resolved.get("type").and_then(Arm::text).map(str::to_lowercase).as_deref()
        {
            Some("string" | "securestring") => "securestring",
            None if sounds_like_text => "securestring",
            Some("object" | "secureobject") | None => "secureObject",
            _ => {
                return self.fail(
                    "bicep-type",
                    span,
                    "only a string or an object can be `@secure()`",
                );
            }
        };
        Ok(resolved
            .with("type", string(name, span))
            .with("nullable", schema.get("nullable").or(resolved.get("nullable")).cloned()))
    }

    pub(super) fn schema(&mut self, declared: &'a Type, discriminator: Option<&Arm>) -> Lowered {
        let span = declared.span;
        self.deeper(span, |lowerer| match &*declared.kind {
            Shape::Part(..) if lowerer.is_sketching => Ok(object([], span)),
            Shape::Union(_) if lowerer.is_sketching && discriminator.is_some() => {
                Ok(object([], span))
            }
            Shape::Name(name) => lowerer.named_type(name, span),
            Shape::Literal(_) => lowerer.union(std::slice::from_ref(declared), None, span),
            Shape::Union(members) => lowerer.union(members, discriminator, span),
            Shape::Derived { name, resource_type } => match name.as_str() {
                "resourceInput" | "resourceOutput" | "resource" => {
                    Ok(derived(resource_type.clone(), span))
                }
                _ => lowerer.fail(
                    "bicep-type",
                    span,
                    "only `resourceInput` and `resourceOutput` take a `<…>`",
                ),
            },
            Shape::Nullable(inner) => Ok(lowerer
                .schema(inner, discriminator)?
                .with("nullable", Node::Bool(true).at(span))),
            Shape::NonNull(inner) => Ok(lowerer
                .schema(inner, discriminator)?
                .with("nullable", Node::Bool(false).at(span))),
            Shape::Array(item) => {
                let item = lowerer.schema(item, discriminator)?;
                let allowed = if is_array(&item) { None } else { item.get("allowedValues") };
                let Some(allowed) = allowed else {
                    return Ok(typed("array", span).with("items", item));
                };
                let null = item.get("nullable").map(|_| Node::Null.at(span));
                Ok(typed("array", span).with(
                    "allowedValues",
                    array(allowed.items().iter().cloned().chain(null), span),
                ))
            }
            Shape::Tuple(fields) => {
                let items = all(fields
                    .iter()
                    .map(|field| lowerer.decorated(&field.value, &field.decorators)))?;
                Ok(typed("array", span)
                    .with("prefixItems", array(items, span))
                    .with("items", Node::Bool(false).at(span)))
            }
            Shape::Object(fields) => lowerer.object_type(fields, span),
            Shape::Part(base, step) => lowerer.part(base, step, span),
        })
    }

    fn object_type(&mut self, fields: &'a [Field], span: Span) -> Lowered {
        let schemas =
            all(fields.iter().map(|field| self.decorated(&field.value, &field.decorators)))?;
        let (mut properties, mut others) = (Vec::new(), None);
        for (field, schema) in fields.iter().zip(schemas) {
            match &field.name {
                Some(name) => properties.push((name.text.as_str(), schema)),
                None => others = Some(schema),
            }
        }
        Ok(typed("object", span)
            .with("properties", object(properties, span))
            .with("additionalProperties", others))
    }

    /// The file's own types and imports go before the built-in types, and its other names after.
    fn named_type(&mut self, name: &'a str, span: Span) -> Lowered {
        let global = self.globals.get(name).cloned();
        if let Some(Global::Declared(index)) = global
            && let Declared::Type(_) = self.declarations[index].kind
        {
            return self.type_reference(self.symbol(SymbolKind::Type, name), span);
        }
        if let Some(Global::Imported(symbol)) = global {
            return self.type_reference(symbol, span);
        }
        if name == "any" {
            return Ok(object([], span));
        }
        if PRIMITIVES.contains(&name) {
            return Ok(typed(name, span));
        }
        match global {
            Some(Global::Broken) => Err(Failed),
            Some(_) => self.fail("bicep-type", span, format!("`{name}` is not a type")),
            None => self.undeclared(name, span, &PRIMITIVES),
        }
    }

    fn type_reference(&mut self, symbol: Symbol, span: Span) -> Lowered {
        if symbol.kind != SymbolKind::Type {
            return self.fail("bicep-type", span, "this is not a type");
        }
        Ok(object([("$ref", reference(Node::Symbol(symbol).at(span), "", span))], span))
    }

    fn part(&mut self, base: &'a Type, step: &'a Step, span: Span) -> Lowered {
        if let (Shape::Name(space), Step::Property(name)) = (&*base.kind, step) {
            match self.globals.get(space.as_str()).cloned() {
                None if space == "sys" && PRIMITIVES.contains(&name.as_str()) => {
                    return Ok(if name == "any" { object([], span) } else { typed(name, span) });
                }
                Some(Global::Declared(import))
                    if matches!(self.declarations[import].kind, Declared::Import { .. }) =>
                {
                    let symbol = self.export(import, &Name { text: name.clone(), span })?;
                    return self.type_reference(symbol, span);
                }
                _ => {}
            }
        }
        let path = match step {
            Step::Property(name) => {
                format!("properties/{}", name.replace('~', "~0").replace('/', "~1"))
            }
            Step::Index(index) => format!("prefixItems/{index}"),
            Step::Items => "items".into(),
            Step::Others => "additionalProperties".into(),
        };
        let base = self.schema(base, None)?;
        let (whole, pointer) = self.followed(&base)?;
        if let Some(source) = derived_source(&whole) {
            return Ok(derived(
                format!("{source}{}{path}", if source.contains('#') { '/' } else { '#' }),
                span,
            ));
        }
        match (descend(&whole, &path), pointer, whole.get("allowedValues")) {
            (Some(_), Some((symbol, above)), _) => {
                Ok(object([("$ref", reference(symbol, &format!("{above}/{path}"), span))], span))
            }
            (Some(part), None, _) => Ok(part),
            (None, _, Some(allowed)) if matches!(step, Step::Items) => {
                self.enumeration(allowed.items().to_vec(), span)
            }
            (None, ..) => self.fail("bicep-type", span, "the type has no such part"),
        }
    }

    /// Lowers a type's declaration, once. One that looks into itself on the way is shown a sketch,
    /// which lacks the parts that would look further.
    pub(super) fn define_type(&mut self, index: usize) -> Lowered {
        let declaration = &self.declarations[index];
        let (symbol, name) =
            (self.symbol(SymbolKind::Type, &declaration.name.text), &declaration.name);
        let Declared::Type(declared) = &declaration.kind else { return Err(Failed) };
        if let Some(known) = self.compiler.definitions.get(&symbol) {
            return Ok(known.clone());
        }
        let is_open = self.open_types.contains(&index);
        if is_open && self.is_sketching {
            return self.fail(
                "bicep-cycle",
                name.span,
                format!("`{}` is defined by itself", name.text),
            );
        }
        let was_sketching = std::mem::replace(&mut self.is_sketching, is_open);
        self.open_types.push(index);
        let schema = self.decorated(declared, &declaration.decorators);
        self.open_types.pop();
        self.is_sketching = was_sketching;
        let schema = schema?;
        if !is_open {
            self.compiler.definitions.insert(symbol, schema.clone());
        }
        Ok(schema)
    }

    pub(super) fn resolved(&mut self, schema: &Arm) -> Lowered {
        self.followed(schema).map(|(resolved, _)| resolved)
    }

    /// The schema at the end of a chain of `$ref`, and the type and path of the last.
    fn followed(&mut self, schema: &Arm) -> Lowered<(Arm, Option<(Arm, String)>)> {
        let Some(Node::Spliced(parts)) = schema.get("$ref").map(Arm::node) else {
            return Ok((schema.clone(), None));
        };
        let [_, name, path] = &parts[..] else { return Err(Failed) };
        let (Node::Symbol(symbol), path) = (name.node(), path.text().unwrap_or_default()) else {
            return Err(Failed);
        };
        let definition = match self.globals.get(&*symbol.name) {
            Some(&Global::Declared(index)) if symbol.unit == self.unit => {
                Some(self.define_type(index)?)
            }
            _ => self.compiler.definitions.get(symbol).cloned(),
        };
        let Some(target) = definition.and_then(|definition| descend(&definition, path)) else {
            return if self.compiler.has_errors() {
                Err(Failed)
            } else {
                self.fail("bicep-type", schema.span, "this type is not defined")
            };
        };
        let (resolved, last) = self.deeper(schema.span, |lowerer| lowerer.followed(&target))?;
        Ok((resolved, last.or_else(|| Some((name.clone(), path.into())))))
    }
}

pub fn is_array(schema: &Arm) -> bool {
    schema.get("type").and_then(Arm::text) == Some("array")
}

fn derived_source(schema: &Arm) -> Option<&str> {
    let mark = schema.get("metadata")?.get(DERIVED)?;
    mark.get("source").unwrap_or(mark).text()
}

/// Follows a JSON pointer.
fn descend(schema: &Arm, path: &str) -> Option<Arm> {
    let found = path.split('/').filter(|step| !step.is_empty()).try_fold(schema, |schema, step| {
        schema
            .get(&step.replace("~1", "/").replace("~0", "~"))
            .or_else(|| schema.items().get(step.parse::<usize>().ok()?))
    });
    found.filter(|found| matches!(found.node(), Node::Object(_))).cloned()
}
