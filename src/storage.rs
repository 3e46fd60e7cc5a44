//! Reading files within a limit, and saving them whole or not at all.

use std::borrow::Cow;
use std::io::{Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::de::DeTable;

use crate::error::{Error, Result};

/// Reads all of `file`, unless it has more than `limit` bytes.
pub(crate) fn read(file: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(file)
        .and_then(|source| source.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Io { file: file.into(), cause })?;
    within_limit(file, &bytes, limit)?;
    Ok(bytes)
}

/// Refuses content of more than `limit` bytes.
pub(crate) fn within_limit(file: &Path, bytes: &[u8], limit: u64) -> Result<()> {
    if bytes.len() as u64 > limit {
        return Err(fault(file, None, format!("is larger than {limit} bytes")));
    }
    Ok(())
}

/// An error in the content of `file`.
pub(crate) fn fault(file: &Path, line: Option<usize>, cause: impl ToString) -> Error {
    Error::File { file: file.into(), line, cause: cause.to_string() }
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

/// Text as editors and spreadsheets save it: UTF-8 or UTF-16, with or without a byte-order mark, or an 8-bit code
/// page (read as Latin-1, since only comments and titles can tell). Every line ends in `\n`.
pub(crate) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [1..=0x7F, 0, ..] => wide(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => wide(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::Borrowed)
        }
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// Reads TOML whose `version` is from 1 to `newest`. `T` sees every field but that one.
pub(crate) fn from_toml<T: DeserializeOwned>(file: &Path, bytes: &[u8], newest: u32) -> Result<T> {
    let text = text(bytes);
    let line_at = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let line_of = |error: &toml::de::Error| error.span().filter(|span| span.end > 0).map(|span| line_at(span.start));
    let mut table = DeTable::parse(&text).map_err(|error| fault(file, line_of(&error), error.message()))?;

    // The version comes first: a newer file is better refused as such than for a field that we don't know.
    let Some(version) = table.get_mut().remove("version") else {
        return Err(fault(file, None, format!("has no version: add `version = {newest}` at the top")));
    };
    let number = version.get_ref().as_integer().and_then(|n| u32::from_str_radix(n.as_str(), n.radix()).ok());
    if !number.is_some_and(|number| (1..=newest).contains(&number)) {
        let written = text.get(version.span()).unwrap_or_default();
        let cause = format!("version {written} is not supported: the newest that this release reads is {newest}");
        return Err(fault(file, Some(line_at(version.span().start)), cause));
    }

    serde_path_to_error::deserialize(toml::Deserializer::from(table)).map_err(|error| {
        let cause = error.inner().message();
        match error.path().iter().next() {
            Some(_) => fault(file, line_of(error.inner()), format!("{}: {cause}", error.path())),
            None => fault(file, None, cause),
        }
    })
}

/// Saves a struct as TOML, under a `version` line.
pub(crate) fn save_toml(file: &Path, value: &impl Serialize, version: u32) -> Result<()> {
    let body = toml::to_string(value).map_err(|cause| fault(file, None, cause))?;
    save(file, format!("version = {version}\n\n{body}").as_bytes())
}
