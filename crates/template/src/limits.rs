//! ARM's limits, which give warnings, and our own, which stop the evaluation. `docs/templates.md`
//! lists both.

pub mod arm {
    pub const TEMPLATE_BYTES: usize = 4 << 20;
    pub const RESOURCE_BYTES: usize = 1 << 20;
    pub const PARAMETERS: usize = 256;
    pub const VARIABLES: usize = 512;
    pub const OUTPUTS: usize = 64;
    pub const RESOURCES: usize = 800;
    pub const COPIES: usize = 800;
    pub const GROUPS: usize = 800;
    pub const LOCATIONS: usize = 10;
    pub const EXPRESSION_CHARACTERS: usize = 24_576;
    pub const LITERAL_CHARACTERS: usize = 131_072;
    pub const DEPLOYMENT_NAME_CHARACTERS: usize = 64;
}

/// Resources and modules, counting copies and those that a condition leaves out.
pub const INSTANCES: usize = 50_000;
pub const MODULE_DEPTH: usize = 32;
/// Levels of recursion in the evaluator. Keeps the stack well inside WebAssembly's megabyte.
pub const DEPTH: usize = 400;
pub const VALUE_DEPTH: u8 = 100;
pub const STRING_BYTES: usize = 8 << 20;
/// These three count as `Value::weight` does.
pub const VALUE_WEIGHT: usize = 32 << 20;
pub const RESULT_WEIGHT: usize = 96 << 20;
pub const ALLOCATED: usize = 128 << 20;
/// The work that is allowed grows with the resources and modules, so that a small runaway is
/// stopped early.
pub const LEAST_STEPS: usize = 4_000_000;
pub const STEPS_PER_INSTANCE: usize = 1000;
pub const STEPS: usize = 10_000_000;
/// What a failure costs, and each name that its hint compares.
pub const FAILURE_STEPS: usize = 40;
pub const CANDIDATE_STEPS: usize = 10;
/// A resource's name, scope or id.
pub const NAME_BYTES: usize = 8192;
pub const DIAGNOSTICS: usize = 200;
