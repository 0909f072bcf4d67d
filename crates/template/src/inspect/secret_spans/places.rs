//! The templates of a request, and what gives each its parameters.

use armplan_syntax::{FileId, Json};

use super::{Finder, Place};
use crate::parameters;
use crate::template::File;

impl<'a> Finder<'a> {
    fn parse(&self, id: FileId) -> &'a File<'a> {
        File::parse(&self.evaluator.arenas.store, self.evaluator.sources, id).0
    }

    /// Evaluation tells which files the links lead to. Inline templates are found by reading.
    pub(super) fn find_places(&mut self) {
        let request = self.evaluator.request;
        let mut frames = Vec::from_iter(self.evaluator.run().frame);
        let file = frames
            .first()
            .map_or_else(|| self.parse(request.template), |frame| frame.template.file);
        let root = self.place(file, file.root(), None);
        for &id in &request.parameters.files {
            let entries = parameters::parameter_entries(self.parse(id).root());
            self.places[root].inputs.push((None, entries));
        }
        while let Some(frame) = frames.pop() {
            frames.extend(frame.instances().filter_map(|instance| instance.entered()));
            if !frame.link.is_inline
                && let Some(module) = frame.owner
            {
                let caller =
                    self.place(module.frame.template.file, module.frame.template.node, None);
                let place = self.place(frame.template.file, frame.template.node, None);
                self.connect(caller, module.declaration.node, place);
            }
        }
    }

    fn place(&mut self, file: &'a File<'a>, node: Json<'a>, outer: Option<usize>) -> usize {
        let template = self.evaluator.template(file, node, &mut Vec::new());
        if let Some(known) =
            self.places.iter().rposition(|place| std::ptr::eq(place.template, template))
        {
            return known;
        }
        let place = self.places.len();
        self.places.push(Place { template, inputs: Vec::new(), outer });
        for declaration in &template.declarations {
            let Some(properties) = declaration.fields.properties else { continue };
            if let Some(inline) =
                properties.get("template").filter(|inline| inline.get("resources").is_some())
            {
                let inner = self.place(file, inline, Some(place));
                self.connect(place, declaration.node, inner);
            }
        }
        place
    }

    /// Notes that the deployment `resource` in `caller` gives `place` its parameters.
    fn connect(&mut self, caller: usize, resource: Json<'a>, place: usize) {
        let given = resource.get("properties").and_then(|properties| properties.get("parameters"));
        let Some(given) = given else { return };
        let inputs = &mut self.places[place].inputs;
        if !inputs.iter().any(|(from, node)| *from == Some(caller) && node.index() == given.index())
        {
            inputs.push((Some(caller), given));
        }
    }
}
