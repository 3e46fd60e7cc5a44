use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

const BUFFER_BYTES: usize = 1 << 18;

/// A file that appears whole or not at all: until [`finish`](Self::finish) it is a draft with no name, of which an
/// interrupted run leaves nothing.
#[derive(Debug)]
pub struct OutputFile {
    name: PathBuf,
    writer: BufWriter<File>,
    /// Where the draft goes. A pipe or a device has none, and is written directly.
    place: Option<PathBuf>,
}

impl OutputFile {
    /// Starts the file, so that a name that cannot be written is refused before any work is done.
    pub fn create(name: impl Into<PathBuf>) -> Result<Self> {
        let name = name.into();
        let open = || -> std::io::Result<_> {
            if std::fs::metadata(&name).is_ok_and(|old| !old.is_file()) {
                return Ok((File::options().write(true).open(&name)?, None));
            }
            // Follow a link, so that the file behind it is replaced and the link stays.
            let place = std::fs::canonicalize(&name).unwrap_or_else(|_| name.clone());
            Ok((tempfile::tempfile_in(folder_of(&place))?, Some(place)))
        };
        let (file, place) = open().map_err(|cause| Error::input(&name, format!("cannot be written: {cause}")))?;
        Ok(Self { name, writer: BufWriter::with_capacity(BUFFER_BYTES, file), place })
    }

    /// Appends bytes.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(|cause| Error::Output { file: self.name.clone(), cause })
    }

    /// Puts the file in its place. Dropping it instead leaves what was there.
    pub fn finish(self) -> Result<()> {
        let Self { name, writer, place } = self;
        let close = || -> std::io::Result<()> {
            let (mut draft, Some(place)) = (writer.into_inner()?, place) else { return Ok(()) };
            // `tempfile` would make it readable by its owner alone.
            let mut named = tempfile::Builder::new().make_in(folder_of(&place), |name| File::create_new(name))?;
            if let Ok(old) = std::fs::metadata(&place) {
                named.as_file().set_permissions(old.permissions())?;
            }
            draft.rewind()?;
            std::io::copy(&mut draft, named.as_file_mut())?;
            Ok(named.into_temp_path().persist(place)?)
        };
        close().map_err(|cause| Error::Output { file: name, cause })
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
