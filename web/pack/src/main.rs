//! Replaces each file named with `FILE.xz`. That is a quarter smaller than gzip, which is all that many hosts offer.

use std::fs::{self, File};
use std::io;

use lzma_rust2::{CheckType, XzOptions, XzWriter};

fn main() -> io::Result<()> {
    for path in std::env::args().skip(1) {
        let mut options = XzOptions::with_preset(9);
        options.set_check_sum_type(CheckType::Crc32);
        // The page allocates this much to unpack, and no file is larger.
        options.lzma_options.dict_size = 4 << 20;
        // WebAssembly is not aligned to anything.
        (options.lzma_options.pb, options.lzma_options.lc) = (0, 4);
        let mut packed = XzWriter::new(File::create(format!("{path}.xz"))?, options)?;
        io::copy(&mut File::open(&path)?, &mut packed)?;
        packed.finish()?;
        fs::remove_file(path)?;
    }
    Ok(())
}
