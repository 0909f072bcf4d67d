//! Checks against material that lies beside the project: `shared-checks FOLDER [recordings]
//! [corpus]`.

mod corpus;
mod recordings;

use std::path::Path;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (folder, wanted) =
        arguments.split_first().expect("usage: shared-checks FOLDER [recordings] [corpus]");
    let wants = |name: &str| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name);
    if wants("recordings") {
        recordings::check(&Path::new(folder).join("arm/recordings"));
    }
    if wants("corpus") {
        corpus::check(&Path::new(folder).join("corpus"));
    }
}
