//! The work that is timed, the same natively and in the browser.

use std::rc::Rc;

use armplan_resource::Target;
use armplan_syntax::{MemoryFiles, Sources};
use armplan_template::{Observed, Parameters, Request, expand};
use serde::{Deserialize, Serialize};

pub const PARAMETERS: &str = "case.parameters.json";
/// As many rounds again come first, to warm up.
pub const ROUNDS: usize = 7;

/// A folder of the corpus.
#[derive(Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    pub entry: String,
    pub files: Vec<(String, Vec<u8>)>,
    /// How many Microsoft's engine lists.
    pub resources: usize,
}

/// The one that the reference engine has built in.
pub fn target() -> Target {
    Target {
        tenant: Some("11111111-1111-1111-1111-111111111111".into()),
        subscription: Some("22222222-2222-2222-2222-222222222222".into()),
        resource_group: Some("rg-test".into()),
        management_group: Some("mg-test".into()),
        location: Some("westeurope".into()),
        name: Some("main".into()),
        ..Target::default()
    }
}

/// Gives the work for the case at an index: from its files' bytes to its expansion, freed again.
pub fn expander(cases: &[Case]) -> impl Fn(usize) {
    let files: Vec<Rc<MemoryFiles>> =
        cases.iter().map(|case| Rc::new(case.files.iter().cloned().collect())).collect();
    let target = target();
    move |index| {
        let case = &cases[index];
        let resources = count_resources(Sources::new(files[index].clone()), &case.entry, &target);
        assert_eq!(resources, Some(case.resources), "{} does not expand as it should", case.name);
    }
}

fn count_resources(sources: Sources, entry: &str, target: &Target) -> Option<usize> {
    let (template, mut parameters) = (sources.load(entry).ok()?, Parameters::default());
    parameters.add_file(&sources, sources.load(PARAMETERS).ok()?);
    let observed = &Observed::default();
    let request = Request {
        template,
        parameters: &parameters,
        target,
        scope: None,
        template_uri: None,
        observed,
    };
    let expansion = expand(&sources, &request);
    (!expansion.has_errors()).then_some(expansion.resources.len())
}

/// Goes through all the cases in each round, so that none finds its own data in the processor's
/// cache.
pub fn medians(count: usize, mut time: impl FnMut(usize) -> f64) -> Vec<f64> {
    let rounds: Vec<Vec<f64>> =
        (0..2 * ROUNDS).map(|_| (0..count).map(&mut time).collect()).collect();
    (0..count)
        .map(|index| median(rounds[ROUNDS..].iter().map(|round| round[index]).collect()))
        .collect()
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
