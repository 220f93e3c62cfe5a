use std::fs::File;
use std::io;
use std::path::Path;

use mobiloop_outcome::{IoContext, Result};
use sha2::{Digest, Sha256};

/// In lower-case hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// In lower-case hex, reading the file as a stream.
pub fn sha256_of_file(path: &Path) -> Result<String> {
    let mut hasher = Sha256::new();
    File::open(path)
        .and_then(|file| io::copy(&mut io::BufReader::with_capacity(1 << 16, file), &mut hasher))
        .cannot(format_args!("read {}", path.display()))?;
    Ok(hex::encode(hasher.finalize()))
}
