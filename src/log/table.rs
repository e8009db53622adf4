//! CSV and TSV: a header, perhaps under a title, and a row for each record.

use super::batch::{Batch, Fault};
use super::chunks::{Chunks, Parser, line_ends, lines, whole_lines};
use super::fields::{Fields, listing};
use super::recorder::{Events, Recorder};
use crate::base::Alphabet;
use crate::trace::each_match;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many lines.
const MOST_TITLE_LINES: usize = 50;

pub(super) struct Table<'a> {
    pub recorder: Recorder<'a>,
    delimiter: u8,
    names: Vec<String>,
}

fn csv_reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text)
}

/// People put spaces after their commas, even before a quote.
#[inline(always)]
fn trimmed(cell: &[u8]) -> &[u8] {
    if let [b'!'..=0xFF, .., b'!'..=0xFF] = cell {
        return cell;
    }
    match (cell, cell.trim_ascii()) {
        ([b' ', ..], [b'"', inner @ .., b'"']) | (_, inner) => inner,
    }
}

impl<'a> Table<'a> {
    /// Reads up to the first line that has the fields, and returns how many lines that took.
    pub fn open(
        chunks: &mut Chunks,
        fields: &Fields,
        alphabet: &'a Alphabet,
    ) -> Result<(Self, u64), Fault> {
        let (mut read, mut widest): (usize, Option<(usize, Fault)>) = (0, None);
        for number in 0..MOST_TITLE_LINES as u64 {
            while !chunks.is_ended && whole_lines(&chunks.pending[read..]) == 0 {
                chunks.read_more().map_err(|error| Fault::new(number, error.to_string()))?;
            }
            let Some((line, len)) = lines(&chunks.pending[read..]).next() else { break };
            read += len;
            let mut splits = DELIMITERS.map(|delimiter| {
                let cells =
                    csv_reader(line, delimiter).byte_records().flatten().next().unwrap_or_default();
                (
                    delimiter,
                    cells
                        .iter()
                        .map(|cell| String::from_utf8_lossy(trimmed(cell)).trim().into())
                        .collect::<Vec<String>>(),
                )
            });
            splits.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
            if line.contains(&0) {
                return Err(Fault::new(number, "the log holds a NUL byte")
                    .help("save it as UTF-8, or as UTF-16 with a byte-order mark"));
            }
            // A delimiter that is not in the line counts only if none is.
            for (delimiter, names) in
                splits.iter().filter(|split| split.1.len() > 1 || splits[0].1.len() <= 1)
            {
                match fields.among(names) {
                    Ok(columns) => {
                        let recorder =
                            Recorder::new(Events::InRows, columns, names, fields, alphabet);
                        chunks.pending.drain(..read);
                        return Ok((
                            Self { recorder, delimiter: *delimiter, names: names.clone() },
                            number + 1,
                        ));
                    }
                    Err(cause)
                        if widest.as_ref().is_none_or(|(most, _)| {
                            names.iter().filter(|name| !name.is_empty()).count() > *most
                        }) =>
                    {
                        let named = names.iter().filter(|name| !name.is_empty()).count();
                        widest = Some((named, Fault::new(number, cause).help(listing(names))));
                    }
                    Err(_) => {}
                }
            }
        }
        Err(widest
            .filter(|(named, _)| *named > 0)
            .map_or_else(|| Fault::new(0, "the log is empty"), |(_, fault)| fault))
    }

    /// Follows the quotes. Returns where the last whole row ends, and where a quote is left open.
    fn scan(&self, bytes: &[u8]) -> (usize, Option<usize>) {
        if memchr::memchr(b'"', bytes).is_none() {
            return (whole_lines(bytes), None);
        }
        // The quotes that open or close a cell. Any other is a character like the rest.
        let (mut quotes, mut kept) = (Vec::with_capacity(bytes.len() / 4), 0);
        each_match(bytes, [b'"'; 3], &mut quotes);
        for next in 0..quotes.len() {
            let at = quotes[next] as usize;
            let opens = || {
                at == 0
                    || [self.delimiter, b'\n', b'\r'].contains(&bytes[at - 1])
                    || (kept > 0 && quotes[kept - 1] as usize + 1 == at)
            };
            if kept % 2 == 1 || opens() {
                (quotes[kept], kept) = (quotes[next], kept + 1);
            }
        }
        let quotes = &quotes[..kept];
        let outside = |opener: usize| {
            let start = opener.checked_sub(1).map_or(0, |closer| quotes[closer] as usize);
            let end = quotes.get(opener).map_or(bytes.len(), |&at| at as usize + 1);
            Some(whole_lines(&bytes[start..end])).filter(|&len| len > 0).map(|len| start + len)
        };
        let whole = (0..=kept / 2).rev().find_map(|pairs| outside(2 * pairs));
        (whole.unwrap_or(0), quotes.last().filter(|_| kept % 2 == 1).map(|&at| at as usize))
    }

    #[inline(always)]
    fn row<'v>(
        &self,
        batch: &mut Batch,
        line: u64,
        cells: usize,
        cell: impl Fn(usize) -> &'v [u8],
    ) -> Result<(), Fault> {
        let is_blank = |from| (from..cells).all(|at| trimmed(cell(at)).is_empty());
        let (width, event) =
            (self.names.len(), self.recorder.columns.event.first().map_or(0, |&at| at));
        if self.recorder.takes_every_record && is_blank(0) {
            return Ok(());
        }
        if cells != width {
            if is_blank(0) {
                return Ok(());
            }
            let is_complete = if cells > width {
                is_blank(width)
            } else {
                self.names[cells..].iter().all(String::is_empty)
            };
            if !is_complete {
                let cause = format!("the header has {width} fields, and this row has {cells}");
                return Err(Fault::new(line, cause)
                    .help("the file may be cut short, or a cell may need quotes"));
            }
        }
        // Exports that are joined end to end repeat their header.
        let is_as_header = |at: usize| trimmed(cell(at)) == self.names[at].as_bytes();
        if width > 1 && is_as_header(event) && (1..cells.min(width)).all(is_as_header) {
            return Ok(());
        }
        if !self.recorder.push(batch, line, None, |at| trimmed(cell(at)))? && !is_blank(0) {
            batch.note_unmatched(
                line,
                &(0..cells).map(cell).collect::<Vec<_>>().join(&self.delimiter),
            );
        }
        Ok(())
    }

    fn parse_quoted(&self, chunk: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        let (mut reader, mut row, mut counted) =
            (csv_reader(chunk, self.delimiter), csv::ByteRecord::new(), 0);
        while let Ok(true) = reader.read_byte_record(&mut row) {
            let from = row.position().map_or(0, |position| position.byte() as usize);
            let start =
                from + chunk[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            batch.line_ends += line_ends(&chunk[std::mem::replace(&mut counted, start)..start]);
            self.row(batch, batch.line_ends, row.len(), |at| &row[at])?;
        }
        batch.line_ends += line_ends(&chunk[counted..]);
        Ok(())
    }

    /// Where every delimiter ends a cell, they can be found many bytes at a time.
    fn parse_split(&self, chunk: &[u8], ends: &[u32], batch: &mut Batch) -> Result<(), Fault> {
        let (mut start, mut first) = (0, 0);
        for (last, &end) in ends.iter().enumerate() {
            let byte = chunk.get(end as usize);
            if byte == Some(&self.delimiter) {
                continue;
            }
            let row = &ends[first..=last];
            if start < end as usize {
                let cell = |at: usize| match &chunk
                    [if at == 0 { start } else { row[at - 1] as usize + 1 }..row[at] as usize]
                {
                    [b'"', inner @ .., b'"'] | inner => inner,
                };
                self.row(batch, batch.line_ends, row.len(), cell)?;
            }
            batch.line_ends +=
                u64::from(byte == Some(&b'\n') || chunk.get(end as usize + 1) != Some(&b'\n'));
            (start, first) = (end as usize + 1, last + 1);
        }
        Ok(())
    }
}

impl Parser for Table<'_> {
    fn cut(&self, bytes: &[u8]) -> usize {
        self.scan(bytes).0
    }

    fn parse(&self, chunk: &[u8], is_last: bool, batch: &mut Batch) -> Result<(), Fault> {
        if let Some(open) = is_last.then(|| self.scan(chunk).1).flatten() {
            return Err(Fault::new(line_ends(&chunk[..open]), "this quote is never closed"));
        }
        let mut ends = Vec::with_capacity(chunk.len() / 4);
        each_match(chunk, [self.delimiter, b'\n', b'\r'], &mut ends);
        ends.extend((!matches!(chunk.last(), Some(b'\n' | b'\r'))).then_some(chunk.len() as u32));
        match memchr::memchr_iter(b'"', chunk).count() {
            quotes if quotes > 0 && quotes != 2 * quoted_cells(chunk, &ends) => {
                self.parse_quoted(chunk, batch)?
            }
            _ => self.parse_split(chunk, &ends, batch)?,
        }
        self.recorder.finish(batch)
    }
}

/// How many of the pieces before `ends` start and end in a quote. If there are no other quotes, they
/// are the cells.
fn quoted_cells(chunk: &[u8], ends: &[u32]) -> usize {
    let starts = [0].into_iter().chain(ends.iter().map(|end| end + 1));
    starts
        .zip(ends)
        .filter(|&(start, &end)| matches!(chunk[start as usize..end as usize], [b'"', .., b'"']))
        .count()
}
