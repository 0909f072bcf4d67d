//! Resources: their types, parents and names, and their place in the template.

use armplan_syntax::Span;

use super::modules::{API_VERSION, DEPLOYMENTS, generated_name};
use super::options::OPTIONS;
use super::scopes::Scope;
use super::{Env, Failed, Instance, Lowered, Lowerer, Meaning, all};
use crate::arm::{Arm, Node, array, call, format, object, string, verbatim};
use crate::spelling::canonical;
use crate::syntax::{Expr, Resource, Term};

/// Members that say what and where a resource is, and are not part of its body.
const ENVELOPE: [&str; 4] = ["name", "parent", "scope", "dependsOn"];

impl<'a> Lowerer<'a, '_> {
    /// The full type and the api-version.
    pub(super) fn type_of(&mut self, index: usize) -> Lowered<(String, &'a str)> {
        if !self.resource_types.contains_key(&index) {
            let found = self.read_type(index)?;
            self.resource_types.insert(index, found);
        }
        Ok(self.resource_types[&index].clone())
    }

    fn read_type(&mut self, index: usize) -> Lowered<(String, &'a str)> {
        let Resource { is_module, source, holder, .. } = self.resource(index);
        if *is_module {
            return Ok((DEPLOYMENTS.into(), API_VERSION));
        }
        let written = source.text.strip_prefix("az:").unwrap_or(&source.text);
        let (name, version) = written
            .split_once('@')
            .map_or((written, None), |(name, version)| (name, Some(version)));
        // An extension's type needs neither a namespace nor a version.
        if holder.is_none() && self.extension_of(index).is_some() {
            return Ok((name.into(), version.unwrap_or_default()));
        }
        let is_sound = !name
            .split('/')
            .chain(version)
            .any(|part| part.is_empty() || part.contains([' ', '@']));
        match (holder, version) {
            (None, Some(version)) if is_sound && name.contains('/') => {
                Ok((canonical(name, version).into(), version))
            }
            (Some(holder), _) if is_sound && !name.contains('/') => {
                self.as_resource(*holder).ok_or(Failed)?;
                let (above, inherited) = self.type_of(*holder)?;
                let version = version.unwrap_or(inherited);
                Ok((canonical(&format!("{above}/{name}"), version).into(), version))
            }
            (None, _) => self.fail(
                "bicep-resource",
                source.span,
                "expected a type such as `Microsoft.Web/sites@2024-04-01`",
            ),
            _ => self.fail(
                "bicep-resource",
                source.span,
                "a nested resource names only the last part of its type",
            ),
        }
    }

    /// The symbolic name, through the resources that hold it: `account::blobs::logs`.
    pub(super) fn path_of(&self, index: usize) -> String {
        let name = &self.declarations[index].name.text;
        let holder = self.as_resource(index).and_then(|resource| resource.holder);
        holder.map_or_else(|| name.clone(), |holder| format!("{}::{name}", self.path_of(holder)))
    }

    pub(super) fn symbolic_name(&self, instance: &Instance, span: Span) -> Arm {
        let path = self.path_of(instance.declaration);
        match &instance.index {
            Some(index) => format(&format!("{path}[{{0}}]"), [index.clone()], span),
            None => string(path, span),
        }
    }

    pub(super) fn dependency(&mut self, instance: &Instance, span: Span) -> Lowered {
        let is_whole_loop =
            instance.index.is_none() && self.resource(instance.declaration).each.is_some();
        if self.is_symbolic || is_whole_loop {
            Ok(self.symbolic_name(instance, span))
        } else {
            self.id(instance, span)
        }
    }

    /// The resource as its own declaration sees it.
    fn itself(&self, declaration: usize) -> Instance {
        let index = self
            .resource(declaration)
            .each
            .as_ref()
            .map(|each| call("copyIndex", [], each.item.span));
        Instance { declaration, index }
    }

    /// The names in reach in the body of one copy.
    pub(super) fn env_of(&mut self, instance: &Instance) -> Lowered<Env<'a>> {
        let resource = self.resource(instance.declaration);
        let mut env = Env { body_of: resource.holder, ..Env::default() };
        if let Some(each) = &resource.each {
            env = self.enter_loop(each, instance.index.clone().ok_or(Failed)?, &env)?.0;
        }
        Ok(Env { body_of: Some(instance.declaration), ..env })
    }

    pub(super) fn count(&mut self, declaration: usize) -> Lowered {
        let resource = self.resource(declaration);
        let each = resource.each.as_ref().ok_or(Failed)?;
        let env = Env { body_of: resource.holder, ..Env::default() };
        Ok(self.enter_loop(each, Node::Null.at(each.item.span), &env)?.1)
    }

    /// Its own condition and those of the resources that it is nested in.
    pub(super) fn condition(&mut self, instance: &Instance) -> Lowered<Option<Arm>> {
        let resource = self.resource(instance.declaration);
        let outer = match self.holder(instance.declaration)? {
            Some(holder) => self.condition(&holder)?,
            None => None,
        };
        let Some(own) = &resource.condition else { return Ok(outer) };
        let env = Env { body_of: resource.holder, ..self.env_of(instance)? };
        let own = self.value(own, &env)?;
        let span = own.span;
        Ok(Some(match outer {
            Some(outer) => call("and", [outer, own], span),
            None => own,
        }))
    }

    fn holder(&mut self, index: usize) -> Lowered<Option<Instance>> {
        let Some(declaration) = self.resource(index).holder else { return Ok(None) };
        if self.as_resource(declaration).ok_or(Failed)?.each.is_some() {
            let message =
                "a resource cannot be nested in a loop; declare it outside, with `parent`";
            return self.fail("bicep-resource", self.declarations[index].name.span, message);
        }
        Ok(Some(Instance { declaration, index: None }))
    }

    fn parent(&mut self, instance: &Instance) -> Lowered<Option<Instance>> {
        let resource = self.resource(instance.declaration);
        let parent = if resource.is_module { None } else { resource.property("parent") };
        let Some(parent) = parent else {
            return self.holder(instance.declaration);
        };
        let env = self.env_of(instance)?;
        let found = match self.meaning(parent, &env)? {
            Meaning::Instance(found) if resource.holder.is_none() => found,
            _ => {
                return self.fail(
                    "bicep-resource",
                    parent.span,
                    "`parent` names one resource, and not in a nested one",
                );
            }
        };
        let (own, above) =
            (self.type_of(instance.declaration)?.0, self.type_of(found.declaration)?.0);
        if !own.rsplit_once('/').is_some_and(|(start, _)| start.eq_ignore_ascii_case(&above)) {
            return self.fail(
                "bicep-resource",
                parent.span,
                format!("a `{above}` cannot be the parent of a `{own}`"),
            );
        }
        Ok(Some(found))
    }

    /// From the topmost parent down to the resource itself.
    pub(super) fn lineage(&mut self, instance: &Instance) -> Lowered<Vec<Instance>> {
        let mut lineage = vec![instance.clone()];
        while let Some(parent) = self.parent(&lineage[0])? {
            lineage.insert(0, parent);
        }
        Ok(lineage)
    }

    /// What its `name` property says.
    pub(super) fn own_name(&mut self, instance: &Instance) -> Lowered {
        let (resource, symbol) =
            (self.resource(instance.declaration), &self.declarations[instance.declaration].name);
        match resource.property("name") {
            Some(name) => {
                let env = self.env_of(instance)?;
                self.value(name, &env)
            }
            None if resource.is_module => Ok(generated_name(symbol, instance.index.clone())),
            // The name may be on a line that did not parse.
            None if self.compiler.result.diagnostics.iter().any(|it| it.code == "bicep-syntax") => {
                Err(Failed)
            }
            None => self.fail(
                "bicep-resource",
                symbol.span,
                format!("`{}` needs a `name`", symbol.text),
            ),
        }
    }

    fn full_name(&mut self, instance: &Instance) -> Lowered {
        let lineage = self.lineage(instance)?;
        let mut names = all(lineage.iter().map(|link| self.own_name(link)))?;
        let pattern: Vec<String> = (0..names.len()).map(|index| format!("{{{index}}}")).collect();
        let span = names[names.len() - 1].span;
        Ok(if names.len() == 1 { names.remove(0) } else { format(&pattern.join("/"), names, span) })
    }

    /// An existing resource is declared only under symbolic names, and only if ARM can work out its
    /// id at the start.
    pub(super) fn is_emitted(&mut self, index: usize) -> bool {
        if !self.resource(index).existing || self.extension_of(index).is_some() {
            return true;
        }
        let (itself, span) = (self.itself(index), self.declarations[index].span);
        self.is_symbolic
            && self.id(&itself, span).is_ok_and(|id| !id.is_run_time())
            && self
                .condition(&itself)
                .is_ok_and(|condition| !condition.is_some_and(|it| it.is_run_time()))
    }

    /// `None` for one that is not emitted.
    pub(super) fn emit_resource(&mut self, index: usize) -> Lowered<Option<Arm>> {
        let (resource, declaration) = (self.resource(index), &self.declarations[index]);
        let (itself, span) = (self.itself(index), declaration.span);
        self.check_members(resource)?;
        let allowed = [&["description", "batchSize"][..], &OPTIONS].concat();
        self.check_decorators(&declaration.decorators, &allowed);
        if !self.is_emitted(index) {
            if let Some(options) = self.options(index)? {
                let message = "with this decorator, the resource's name and scope must be known \
                               when the deployment starts";
                return self.fail("bicep-run-time-value", options.span, message);
            }
            return self.id(&itself, span).map(|_| None);
        }
        let env = self.env_of(&itself)?;
        let head = self.head(&itself, span);
        let body = if resource.is_module {
            self.module_body(&itself, &env)
        } else if self.extension_of(index).is_some() {
            self.body(resource, &["parent", "dependsOn"], &env)
                .map(|body| vec![(verbatim("properties", span), Node::Object(body).at(span))])
        } else {
            self.body(resource, &ENVELOPE, &env)
        };
        let explicit = resource.property("dependsOn");
        if let Some(list) = explicit {
            self.check_dependencies(list, &env)?;
        }
        let mut members: Vec<_> =
            head?.into_iter().map(|(key, value)| (verbatim(key, value.span), value)).collect();
        members.extend(body?);
        let place = explicit.map_or(declaration.name.span, |list| list.span);
        let dependencies = self.dependencies(&itself, place)?;
        let emitted = Node::Object(members).at(span);
        let emitted = emitted
            .with("dependsOn", (!dependencies.is_empty()).then(|| array(dependencies, place)));
        let description = self.decoration(&declaration.decorators, "description")?;
        Ok(Some(
            emitted.with("metadata", description.map(|text| object([("description", text)], span))),
        ))
    }

    fn check_members(&mut self, resource: &Resource) -> Lowered<()> {
        self.check_keys(&resource.body);
        for member in &resource.body {
            let message = match member.name() {
                None => {
                    "at the top of a resource or module, a property needs a plain name, and \
                     nothing can be spread"
                }
                Some("type" | "apiVersion") if resource.source.text.contains("@2") => {
                    "this comes from the declaration's type"
                }
                Some("scope")
                    if resource.holder.is_some() || resource.property("parent").is_some() =>
                {
                    "a child has the scope of its parent"
                }
                Some(_) => continue,
            };
            return self.fail(
                "bicep-resource",
                member.key.as_ref().unwrap_or(&member.value).span,
                message,
            );
        }
        Ok(())
    }

    /// The dependencies themselves are found with all other uses; this only reports what cannot be
    /// one.
    fn check_dependencies(&mut self, expression: &'a Expr, env: &Env<'a>) -> Lowered<()> {
        match &*expression.ungrouped().kind {
            Term::Array(items) => {
                for item in items {
                    self.check_dependencies(item, env)?;
                }
                Ok(())
            }
            Term::Ternary(_, yes, no) => {
                self.check_dependencies(yes, env)?;
                self.check_dependencies(no, env)
            }
            Term::Spread(inner) => self.check_dependencies(inner, env),
            Term::For(each, body) => {
                let (inner, _) = self.enter_loop(each, Node::Int(0).at(body.span), env)?;
                self.check_dependencies(body, &inner)
            }
            _ => match self.meaning(expression, env)? {
                Meaning::Value(value) if value.text().is_some() => self.fail(
                    "bicep-resource",
                    expression.span,
                    "`dependsOn` lists resources by symbolic name, not by string",
                ),
                _ => Ok(()),
            },
        }
    }

    /// All that comes before the body.
    fn head(&mut self, itself: &Instance, span: Span) -> Lowered<Vec<(&'static str, Arm)>> {
        let (resource, declaration) =
            (self.resource(itself.declaration), &self.declarations[itself.declaration]);
        let mut head = Vec::new();
        if resource.each.is_some() {
            let name = string(self.path_of(itself.declaration), span);
            let copy = object([("name", name), ("count", self.count(itself.declaration)?)], span);
            let size = self.decoration(&declaration.decorators, "batchSize")?;
            head.push((
                "copy",
                copy.with("mode", size.as_ref().map(|_| string("serial", span)))
                    .with("batchSize", size),
            ));
        }
        if let Some(condition) = self.condition(itself)? {
            head.push(("condition", self.check_early(condition, "a condition")?));
        }
        if resource.existing {
            head.push(("existing", Node::Bool(true).at(span)));
        }
        if let Some(options) = self.options(itself.declaration)? {
            head.push(("@options", options));
        }
        let ((resource_type, version), at) =
            (self.type_of(itself.declaration)?, resource.source.span);
        if let Some(extension) = self.extension_of(itself.declaration) {
            let resource_type = resource_type.rsplit(':').next().unwrap_or_default();
            let written = format!("{resource_type}@{version}");
            head.push(("import", string(&*extension.alias, at)));
            head.push(("type", string(written.trim_end_matches('@'), at)));
            return Ok(head);
        }
        if resource_type.contains("Microsoft.Graph/") {
            return self.fail(
                "bicep-resource",
                at,
                "this type needs an `extension` statement for Microsoft Graph",
            );
        }
        head.extend([("type", string(resource_type, at)), ("apiVersion", string(version, at))]);
        let scope = self.scope(itself)?;
        let place = resource
            .property("scope")
            .or(resource.property("parent"))
            .map_or(declaration.name.span, |it| it.span);
        let is_elsewhere =
            matches!(self.home(scope.clone())?, Scope::Group { .. } | Scope::Subscription(_));
        if is_elsewhere && !resource.existing && !resource.is_module {
            return self.fail(
                "bicep-scope",
                place,
                "only a module can deploy to another group or subscription",
            );
        }
        for (key, value) in self.placement(&scope, resource.is_module, place)? {
            head.push((key, self.check_early(value, "a scope")?));
        }
        let name = self.full_name(itself)?;
        head.push(("name", self.check_early(name, "a name")?));
        Ok(head)
    }

    fn body(
        &mut self,
        resource: &'a Resource,
        left_out: &[&str],
        env: &Env<'a>,
    ) -> Lowered<Vec<(Arm, Arm)>> {
        let members = resource
            .body
            .iter()
            .filter(|member| member.name().is_some_and(|name| !left_out.contains(&name)));
        all(members.map(|member| {
            let key = self.value(member.key.as_ref().ok_or(Failed)?, env)?;
            let value = match &*member.value.kind {
                // At this level, `copy` is the resource's own.
                Term::For(each, body) => self.mapped(each, body, member.value.span, env)?,
                _ => self.body_value(&member.value, env)?,
            };
            Ok((key, value))
        }))
    }
}
