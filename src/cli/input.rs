//! Reading the files named on the command line.

use crate::base::{Error, Source};
use std::io::Read;
use std::path::Path;

/// No input file may be larger than this.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// Reads and decodes a file, or standard input for `-`. `role` says what it is for, as in "domain".
pub(super) fn read_source(path: &Path, role: &str) -> Result<Source, Error> {
    let name = if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() };
    let failed = |cause: std::io::Error| Error::input(format!("cannot read the {role} file `{name}`: {cause}"));
    let too_large =
        || Error::input(format!("the {role} file `{name}` is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    } else {
        let file = std::fs::File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        if size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        bytes.reserve(size as usize);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    }
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(Source::from_bytes(name, &bytes))
}
