//! The benchmark. Natively it measures and prints the rows; as WebAssembly it is the part that runs
//! in the browser.

mod case;
#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(target_arch = "wasm32")]
mod page;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> native::Result<()> {
    native::run()
}

#[cfg(target_arch = "wasm32")]
fn main() {}
