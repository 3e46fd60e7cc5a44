use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

const BUFFER_BYTES: usize = 1 << 18;

/// A file that appears whole or not at all: it is written beside its place, and renamed by [`finish`](Self::finish).
#[derive(Debug)]
pub struct OutputFile {
    name: PathBuf,
    writer: BufWriter<File>,
    /// The draft and where it goes. A pipe or a device has none, and is written directly.
    draft: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Starts the file, so that a name that cannot be written is refused before any work is done.
    pub fn create(name: impl Into<PathBuf>) -> Result<Self> {
        let name = name.into();
        let open = || -> std::io::Result<_> {
            let old = std::fs::metadata(&name).ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Ok((File::options().write(true).open(&name)?, None));
            }
            // Follow a link, so that the file behind it is replaced and the link stays.
            let place = std::fs::canonicalize(&name).unwrap_or_else(|_| name.clone());
            let folder = place.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            // `tempfile` would make it readable by its owner alone.
            let (file, draft) = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?.into_parts();
            old.map(|old| file.set_permissions(old.permissions())).transpose()?;
            Ok((file, Some((draft, place))))
        };
        let (file, draft) = open().map_err(|cause| Error::input(&name, format!("cannot be written: {cause}")))?;
        Ok(Self { name, writer: BufWriter::with_capacity(BUFFER_BYTES, file), draft })
    }

    /// Appends bytes.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(|cause| Error::Output { file: self.name.clone(), cause })
    }

    /// Puts the file in its place. Dropping it instead leaves what was there.
    pub fn finish(self) -> Result<()> {
        let Self { name, writer, draft } = self;
        let close = || -> std::io::Result<()> {
            drop(writer.into_inner()?);
            draft.map_or(Ok(()), |(draft, place)| Ok(draft.persist(place)?))
        };
        close().map_err(|cause| Error::Output { file: name, cause })
    }
}
