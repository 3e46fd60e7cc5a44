//! Reading files within a limit, and saving them whole or not at all.

use std::io::{Read, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Reads all of `file`, unless it has more than `limit` bytes.
pub(crate) fn read(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|source| source.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Io { file: file.into(), cause })?;
    if bytes.len() as u64 > limit {
        return Err(Error::File { file: file.into(), line: None, cause: format!("is larger than {limit} bytes") });
    }
    Ok(bytes)
}

/// Writes beside `file` and then renames, so that a failure leaves what was there.
pub(crate) fn save(file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // Follow a link, so that the file behind it is replaced and the link stays.
        let file = std::fs::canonicalize(file).unwrap_or_else(|_| file.into());
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // `tempfile` would make it readable by its owner alone.
        let mut draft = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
        draft.write_all(bytes)?;
        if let Ok(old) = std::fs::metadata(&file) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&file).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Error::Io { file: file.into(), cause })
}
