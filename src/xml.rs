//! Walks through XML, and refuses any that is made to exhaust its reader.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Error, Result};
use crate::storage;

/// No real file nests half as deep, or has half as many attributes on an element.
const DEEPEST: usize = 32;
const MOST_ATTRIBUTES: usize = 64;

pub(crate) struct Document<'a> {
    pub file: &'a Path,
    pub text: &'a str,
}

pub(crate) struct Element<'a> {
    document: &'a Document<'a>,
    pub tag: &'a BytesStart<'a>,
    /// The bytes of the text that its opening tag takes.
    pub span: std::ops::Range<usize>,
    /// How many elements it lies inside.
    pub depth: usize,
}

impl Document<'_> {
    pub fn fault(&self, cause: impl ToString) -> Error {
        storage::fault(self.file, None, cause)
    }

    pub fn fault_at(&self, offset: usize, cause: impl ToString) -> Error {
        storage::fault(self.file, Some(1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()), cause)
    }

    /// The name of the outermost element.
    pub fn root(&self) -> Result<String> {
        let mut root = None;
        self.walk_while(|element| {
            root = Some(String::from_utf8_lossy(element.name()).into_owned());
            Ok(false)
        })?;
        root.ok_or_else(|| self.fault("has no XML element"))
    }

    /// Visits every element, in order.
    pub fn walk(&self, mut visit: impl FnMut(&Element) -> Result<()>) -> Result<()> {
        self.walk_while(|element| visit(element).map(|()| true))
    }

    fn walk_while(&self, mut visit: impl FnMut(&Element) -> Result<bool>) -> Result<()> {
        let (mut reader, mut depth) = (Reader::from_str(self.text), 0);
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|cause| self.fault_at(reader.error_position() as usize, cause))?;
            let span = start..reader.buffer_position() as usize;
            match &event {
                Event::Start(_) if depth == DEEPEST => {
                    return Err(self.fault_at(start, format!("elements nest more than {DEEPEST} deep")));
                }
                Event::Start(tag) | Event::Empty(tag) => {
                    for (count, attribute) in tag.attributes().enumerate() {
                        attribute.map_err(|cause| self.fault_at(start, cause))?;
                        if count == MOST_ATTRIBUTES {
                            return Err(
                                self.fault_at(start, format!("an element has more than {MOST_ATTRIBUTES} attributes"))
                            );
                        }
                    }
                    if !visit(&Element { document: self, tag, span, depth })? {
                        return Ok(());
                    }
                    depth += usize::from(matches!(event, Event::Start(_)));
                }
                Event::End(_) => depth -= 1,
                Event::DocType(_) => {
                    return Err(
                        self.fault_at(start, "has a DOCTYPE, whose entities could expand without end: remove it")
                    );
                }
                Event::Eof if depth > 0 => {
                    return Err(self.fault_at(start, "ends before its elements do: it is cut short"));
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}

impl Element<'_> {
    pub fn name(&self) -> &[u8] {
        self.tag.local_name().into_inner()
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        self.document.fault_at(self.span.start, format!("<{}>: {cause}", String::from_utf8_lossy(self.name())))
    }

    /// The text between its opening tag and the next.
    #[cfg(feature = "gpx")]
    pub fn content(&self) -> &str {
        self.document.text.get(self.span.end..).and_then(|rest| rest.split('<').next()).unwrap_or_default().trim()
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        let found = self.tag.try_get_attribute(name).map_err(|cause| self.fault(cause))?;
        let text =
            found.map(|attribute| attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).map(String::from));
        text.transpose().map_err(|cause| self.fault(format!("{name}: {cause}")))
    }

    pub fn required(&self, name: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| self.fault(format!("has no `{name}`")))
    }

    /// A number, or `default` if that is given and the attribute is not.
    pub fn number(&self, name: &str, default: Option<f64>) -> Result<f64> {
        match (self.text(name)?, default) {
            (None, Some(default)) => Ok(default),
            _ => self.parse(name, &self.required(name)?),
        }
    }

    pub fn parse(&self, name: &str, text: &str) -> Result<f64> {
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.fault(format!("{name}: {text:.40?} is not a number")))
    }
}
