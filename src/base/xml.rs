//! The tags of an XML document, with their lines.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use quick_xml::encoding::DecodingReader;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

const LONGEST: u64 = 16 << 20;
const DEEPEST: usize = 1000;

pub(crate) enum Tag<'a> {
    /// With whether it closes itself.
    Open(BytesStart<'a>, bool),
    Close,
}

/// Gives `visit` each tag with its line and the number of elements around it. An error has its line.
pub(crate) fn read_xml<E: From<String>>(
    source: impl Read,
    mut visit: impl FnMut(Tag, u64, usize) -> Result<(), E>,
) -> Result<(), (u64, E)> {
    let mut reader = Reader::from_reader(
        DecodingReader::new(BufReader::with_capacity(1 << 16, source)).take(LONGEST),
    );
    let (mut buffer, mut line, mut depth, mut has_root) = (Vec::new(), 1, 0, false);
    loop {
        let fail = |cause: String| (line, E::from(cause));
        reader.get_mut().set_limit(LONGEST);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 || depth > DEEPEST {
            return Err(fail(format!(
                "XML may nest {DEEPEST} deep, with {} MiB in one tag or text",
                LONGEST >> 20
            )));
        }
        let visited = match event.map_err(|e| fail(e.to_string()))? {
            Event::Start(tag) => {
                (depth, has_root) = (depth + 1, true);
                visit(Tag::Open(tag, false), line, depth - 1)
            }
            Event::Empty(tag) => visit(Tag::Open(tag, true), line, depth),
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                visit(Tag::Close, line, depth)
            }
            Event::Decl(declaration) => {
                // A byte-order mark has been dealt with, and overrules the declaration.
                let declared = declaration.encoder().filter(|each| each.is_ascii_compatible());
                declared
                    .into_iter()
                    .for_each(|encoding| reader.get_mut().get_mut().set_encoding(encoding));
                Ok(())
            }
            Event::Eof if depth == 0 && has_root => return Ok(()),
            Event::Eof if has_root => return Err(fail("the file ends inside an element".into())),
            Event::Eof => {
                return Err(fail("the file has no XML element with anything in it".into()));
            }
            _ => Ok(()),
        };
        visited.map_err(|error| (line, error))?;
        line += buffer.drain(..).filter(|&byte| byte == b'\n').count() as u64;
    }
}

/// The value of an attribute, with its entities resolved.
pub(crate) fn attribute<'a>(
    tag: &'a BytesStart,
    name: &str,
) -> Result<Option<Cow<'a, str>>, String> {
    let found = tag.try_get_attribute(name).map_err(|error| error.to_string())?;
    let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0));
    value.transpose().map_err(|error| error.to_string())
}
