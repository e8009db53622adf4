//! JSON objects as records. A field is a path, such as `request.user.id` or `tags.0`.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::batch::{Batch, Fault};
use super::chunks::{Chunks, Parser, line_ends, lines, whole_lines};
use super::fields::{Fields, listing};
use super::layouts::Layout;
use super::recorder::{Events, Recorder};
use crate::base::{Alphabet, OrderedSet};

/// How many records are looked at for their fields.
const MOST_SURVEYED: usize = 50;
/// How many layouts are tried on a line, and how many are learnt from a chunk.
const MOST_LAYOUTS: usize = 12;

pub(super) struct Json<'a> {
    pub recorder: Recorder<'a>,
    /// The fields of the first records.
    pub names: Vec<String>,
    /// The ones that are read.
    paths: Vec<String>,
    is_array: bool,
    is_one_per_line: bool,
}

impl<'a> Json<'a> {
    /// The first records say which of the usual fields there are.
    pub fn open(
        chunks: &mut Chunks,
        fields: &Fields,
        alphabet: &'a Alphabet,
    ) -> Result<Self, Fault> {
        while !chunks.is_ended && objects(&chunks.pending).next().is_none() {
            chunks.read_more().map_err(|error| Fault::new(0, error.to_string()))?;
        }
        let text = &chunks.pending;
        let first = objects(text)
            .next()
            .ok_or_else(|| Fault::new(0, "the log has no whole JSON object"))?;
        let line = line_ends(&text[..first.start]);
        let record: Value =
            serde_json::from_slice(&text[first.clone()]).map_err(|error| fault(line, &error))?;
        let mut names = Vec::new();
        let others = objects(text)
            .skip(1)
            .take(MOST_SURVEYED)
            .flat_map(|other| serde_json::from_slice(&text[other]));
        [record].into_iter().chain(others).for_each(|record| list_paths(&record, "", &mut names));
        let names = Vec::from_iter(OrderedSet::from_iter(names));
        let known = fields.added_to(&names);
        let mut columns = (fields.among_added(&names, &known))
            .map_err(|cause| Fault::new(line, cause).help(listing(&names)))?;
        let mut paths = OrderedSet::default();
        columns.places_mut().for_each(|at| *at = paths.insert_full(known[*at].clone()).0);
        let (paths, is_array) = (Vec::from_iter(paths), text[..first.start].contains(&b'['));
        let is_one_per_line = !is_array && line_ends(&text[first]) == 0;
        Ok(Self {
            recorder: Recorder::new(Events::InRows, columns, &paths, fields, alphabet),
            names,
            paths,
            is_array,
            is_one_per_line,
        })
    }

    fn pick<'t>(&self, text: &'t [u8], line: u64) -> Result<Vec<Cow<'t, str>>, Fault> {
        let mut values = vec![Cow::Borrowed(""); self.paths.len()];
        let text =
            str::from_utf8(text).map_err(|_| Fault::new(line, "this record is not UTF-8"))?;
        let mut reader = serde_json::Deserializer::from_str(text);
        let picker = Picker { paths: &self.paths, prefix: "", values: &mut values };
        reader
            .deserialize_map(picker)
            .and_then(|()| reader.end())
            .map_err(|error| fault(line, &error))?;
        Ok(values)
    }

    #[inline(always)]
    fn push<'v>(
        &self,
        text: &[u8],
        value: impl Fn(usize) -> &'v [u8],
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        if !self.recorder.push(batch, batch.line_ends, None, value)? {
            batch.note_unmatched(batch.line_ends, text.trim_ascii_end());
        }
        Ok(())
    }

    fn record(&self, text: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        let values = self.pick(text, batch.line_ends)?;
        self.push(text, |at| values[at].as_bytes(), batch)
    }

    fn parse_lines(
        &self,
        mut rest: &[u8],
        layouts: &mut Vec<Layout>,
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        let (mut values, mut lessons) = (vec![&rest[..0]; self.paths.len()], MOST_LAYOUTS);
        if str::from_utf8(rest).is_err() {
            (*layouts, lessons) = (Vec::new(), 0);
        }
        'lines: while !rest.is_empty() {
            // `values` holds no field that the first layout lacks.
            for at in 0..layouts.len() {
                if let Some(after) = layouts[at].read(rest, &mut values) {
                    self.push(&rest[..rest.len() - after.len()], |at| values[at], batch)?;
                    (rest, batch.line_ends) = (after, batch.line_ends + 1);
                    if at > 0 {
                        layouts.swap(at, at - 1);
                        values.fill(&[]);
                    }
                    continue 'lines;
                }
                values.fill(&[]);
            }
            let Some((line, len)) = lines(rest).next() else { break };
            if !line.trim_ascii().is_empty() {
                self.record(line, batch)?;
                if lessons > 0 && rest[..len].ends_with(b"\n") {
                    let pick = |probe: &[u8]| {
                        Some(self.pick(probe, 0).ok()?.into_iter().map(String::from).collect())
                    };
                    layouts.truncate(MOST_LAYOUTS - 1);
                    layouts.extend(Layout::of(&rest[..len], pick));
                    lessons -= 1;
                }
            }
            (rest, batch.line_ends) = (&rest[len..], batch.line_ends + 1);
        }
        Ok(())
    }

    /// Checks the text between two objects, and counts its lines.
    fn between(&self, gap: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        let is_stray =
            |byte: &u8| !(byte.is_ascii_whitespace() || (self.is_array && b",[]".contains(byte)));
        let stray = gap.iter().position(is_stray);
        batch.line_ends += line_ends(&gap[..stray.unwrap_or(gap.len())]);
        match stray.map(|at| gap[at]) {
            None => Ok(()),
            Some(b'{') => Err(Fault::new(batch.line_ends, "the file ends inside this object")),
            Some(_) => Err(Fault::new(batch.line_ends, "expected a JSON object here")),
        }
    }
}

impl Parser for Json<'_> {
    fn cut(&self, bytes: &[u8]) -> usize {
        if self.is_one_per_line {
            whole_lines(bytes)
        } else {
            objects(bytes).last().map_or(0, |last| last.end)
        }
    }

    fn parse(&self, chunk: &[u8], is_last: bool, batch: &mut Batch) -> Result<(), Fault> {
        if self.is_one_per_line {
            let mut layouts = std::mem::take(&mut batch.layouts);
            self.parse_lines(chunk, &mut layouts, batch)?;
            batch.layouts = layouts;
            return self.recorder.finish(batch);
        }
        let mut read = 0;
        for object in objects(chunk) {
            self.between(&chunk[std::mem::replace(&mut read, object.end)..object.start], batch)?;
            self.record(&chunk[object.clone()], batch)?;
            batch.line_ends += line_ends(&chunk[object]);
        }
        self.between(&chunk[read..], batch)?;
        if is_last && self.is_array && !chunk.trim_ascii_end().ends_with(b"]") {
            return Err(Fault::new(batch.line_ends, "the file ends before its array does"));
        }
        self.recorder.finish(batch)
    }
}

fn fault(line: u64, error: &serde_json::Error) -> Fault {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    Fault::new(
        line + (error.line() as u64).saturating_sub(1),
        format!("this is not a JSON object: {cause}"),
    )
}

/// The outermost objects that are whole.
fn objects(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut start, mut depth) = (0, 0, 0usize);
    std::iter::from_fn(move || {
        loop {
            at += 1 + memchr::memchr3(b'{', b'}', b'"', bytes.get(at..)?)?;
            match (bytes[at - 1], depth) {
                (b'{', 0) => (start, depth) = (at - 1, 1),
                (b'{', _) => depth += 1,
                (b'}', 1) => {
                    depth = 0;
                    return Some(start..at);
                }
                (b'}', _) => depth = depth.saturating_sub(1),
                _ => loop {
                    at += 1 + memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
                    if bytes[at - 1] == b'"' {
                        break;
                    }
                    at += 1;
                },
            }
        }
    })
}

fn list_paths(value: &Value, prefix: &str, paths: &mut Vec<String>) {
    for (name, inner) in value.as_object().into_iter().flatten() {
        match inner {
            Value::Object(_) => list_paths(inner, &format!("{prefix}{name}."), paths),
            _ => paths.push(format!("{prefix}{name}")),
        }
    }
}

/// Keeps the values at some paths, and skips the rest unparsed.
struct Picker<'p, 'v, 'de> {
    paths: &'p [String],
    /// The path so far, with its last dot.
    prefix: &'p str,
    values: &'v mut Vec<Cow<'de, str>>,
}

/// What the value under one name is for.
enum Use<'p> {
    Field(usize),
    Within(&'p str),
    Nothing,
}

impl<'p, 'de> Picker<'p, '_, 'de> {
    fn use_of(&self, name: &str) -> Use<'p> {
        let mut found = Use::Nothing;
        for (at, path) in self.paths.iter().enumerate() {
            // Comparing with an empty text is slow on some processors, so the lengths go first.
            let end = self.prefix.len() + name.len();
            let fits = matches!(path.as_bytes().get(end), None | Some(b'.'))
                && path.get(self.prefix.len()..end) == Some(name)
                && (self.prefix.is_empty() || path.starts_with(self.prefix));
            match fits.then(|| &path[end..]) {
                Some("") => return Use::Field(at),
                Some(_) => found = Use::Within(&path[..=end]),
                None => {}
            }
        }
        found
    }

    fn take(&mut self, purpose: Use<'p>, raw: &'de RawValue) -> serde_json::Result<()> {
        match (purpose, raw.get()) {
            (Use::Field(_), "null") | (Use::Nothing, _) => {}
            (Use::Field(at), text) => {
                self.values[at] =
                    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
                        Some(inner) if inner.bytes().any(|byte| byte == b'\\') => {
                            Cow::Owned(serde_json::from_str(text)?)
                        }
                        inner => inner.unwrap_or(text).into(),
                    }
            }
            (Use::Within(prefix), text) if text.starts_with(['{', '[']) => {
                raw.deserialize_any(Picker { paths: self.paths, prefix, values: self.values })?
            }
            (Use::Within(_), _) => {}
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for Picker<'_, '_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(purpose) = map.next_key_seed(Name(&self))? {
            match purpose {
                Use::Nothing => drop(map.next_value::<IgnoredAny>()?),
                purpose => {
                    self.take(purpose, map.next_value()?).map_err(serde::de::Error::custom)?
                }
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        for index in 0usize.. {
            let Some(raw) = items.next_element()? else { break };
            self.take(self.use_of(&index.to_string()), raw).map_err(serde::de::Error::custom)?;
        }
        Ok(())
    }
}

/// Reads the name of a member as its use.
struct Name<'a, 'p, 'v, 'de>(&'a Picker<'p, 'v, 'de>);

impl<'p, 'de> DeserializeSeed<'de> for Name<'_, 'p, '_, 'de> {
    type Value = Use<'p>;

    fn deserialize<D: Deserializer<'de>>(self, names: D) -> Result<Use<'p>, D::Error> {
        names.deserialize_str(self)
    }
}

impl<'p, 'de> Visitor<'de> for Name<'_, 'p, '_, 'de> {
    type Value = Use<'p>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<Use<'p>, E> {
        Ok(self.0.use_of(name))
    }
}
