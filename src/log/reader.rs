//! Reading a whole log, on several threads where its format allows.

use std::sync::{Mutex, PoisonError};

use super::batch::{Batch, Fault};
use super::chunks::{Chunks, Parser};
use super::fields::{Fields, listing};
use super::format::Format;
use super::json::Json;
use super::raw::Raw;
use super::recorder::{Events, Recorder};
use super::table::Table;
use super::words::Words;
use super::xes::Xes;
use crate::base::{Alphabet, Diagnostic, Event, Pipeline};
use crate::trace::{Input, Layout};

pub(crate) struct Reading<'a> {
    pub format: Format,
    pub fields: &'a Fields,
    pub patterns: &'a [(Option<Event>, String)],
    pub layout: Layout,
    pub alphabet: &'a Alphabet,
    pub threads: usize,
}

/// What reading found out about the fields.
pub(crate) struct Found {
    /// Empty if the whole log is one case.
    pub key_name: String,
    /// A line that lists them, for a format that does not check them in advance.
    pub listing: Option<String>,
}

/// `take` is given each batch in order, and says whether to go on. It may keep the batch.
pub(crate) fn read(
    input: Input,
    reading: &Reading,
    mut take: impl FnMut(&mut Batch) -> bool + Send,
) -> Result<Found, Diagnostic> {
    let Reading { format, fields, patterns, layout, alphabet, threads } = *reading;
    let (name, mut chunks) = (input.name().to_owned(), Chunks::new(input.into_reader()));
    let mut listed = None;
    let found = |recorder: &Recorder| recorder.key_name.clone();
    let key_name = match format {
        Format::Words => {
            let no_fields = |cause| {
                Fault::new(0, cause).help("plain words have none; `--format` names another format")
            };
            fields.beside_events(&[]).map_err(no_fields).and_then(|columns| {
                let recorder = Recorder::new(Events::Named, columns, &[], fields, alphabet);
                in_chunks(chunks, &Words { recorder, layout }, 0, threads, take)
                    .map(|()| String::new())
            })
        }
        Format::Table => Table::open(&mut chunks, fields, alphabet).and_then(|(table, lines)| {
            in_chunks(chunks, &table, lines, threads, take).map(|()| found(&table.recorder))
        }),
        Format::Json => Json::open(&mut chunks, fields, alphabet).and_then(|json| {
            listed = Some(listing(&json.names));
            in_chunks(chunks, &json, 0, threads, take).map(|()| found(&json.recorder))
        }),
        Format::Raw => Raw::new(patterns, fields, alphabet).and_then(|raw| {
            in_chunks(chunks, &raw, 0, threads, take).map(|()| found(&raw.recorder))
        }),
        Format::Xes => Xes::new(fields, alphabet).and_then(|mut xes| {
            let read = xes.read(chunks.into_reader(), |batch| {
                batch.first_line = 1;
                take(batch)
            });
            listed = Some(listing(&Vec::from_iter(xes.seen)));
            read.map(|()| found(&xes.recorder))
        }),
    };
    match key_name {
        Ok(key_name) => Ok(Found { key_name, listing: listed }),
        Err(Fault { line, cause, mend }) => {
            let fields = listed.filter(|_| cause.starts_with("this record has no"));
            let error = Diagnostic::new(format!("{name}:{}: {cause}", line + 1));
            Err(mend.into_iter().chain(fields).fold(error, Diagnostic::help))
        }
    }
}

/// `lines` have been read already. A fault's line is counted from the start of the log.
fn in_chunks(
    chunks: Chunks,
    parser: &dyn Parser,
    lines: u64,
    threads: usize,
    take: impl FnMut(&mut Batch) -> bool + Send,
) -> Result<(), Fault> {
    let chunks = Mutex::new(chunks);
    let (_, _, result) = Pipeline::run((take, lines, Ok(())), threads, |pipeline| {
        let (mut buffer, mut batch) = (Vec::new(), Batch::default());
        loop {
            let mut chunks = chunks.lock().unwrap_or_else(PoisonError::into_inner);
            let (number, read, is_last) =
                (pipeline.claim_block(), chunks.next(parser, &mut buffer), chunks.is_ended);
            // The first chunk settles how times are written, so no other is parsed before it.
            let first = (number == 0).then_some(chunks);
            batch.clear();
            let read = read.map_err(|error| Fault::new(0, error.to_string()));
            let parsed = read.and_then(|len| parser.parse(&buffer[..len], is_last, &mut batch));
            drop(first);
            let goes_on = pipeline.commit(number, |(take, lines, result)| {
                *result = parsed.map_err(|fault| Fault { line: *lines + fault.line, ..fault });
                batch.first_line = *lines + 1;
                *lines += batch.line_ends;
                result.is_ok() && take(&mut batch) && !is_last
            });
            if !goes_on {
                break;
            }
        }
    });
    result
}
