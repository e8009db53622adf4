//! JSON lines that differ from an earlier one only in their values.
//!
//! A program writes its records with a few layouts. Once the JSON parser has accepted one line, any
//! line with the same text between valid scalars is JSON too, and has its fields in the same places.

use std::ops::Range;

/// Text that must come next. Most is short enough for one masked comparison.
struct Literal {
    text: Vec<u8>,
    head: u128,
    mask: u128,
}

pub(super) struct Layout {
    /// What comes before each scalar, and the field that the scalar is, if it is read.
    holes: Vec<(Literal, Option<usize>)>,
    /// What comes after the last, with the line end.
    tail: Literal,
}

impl Literal {
    fn new(text: &[u8]) -> Self {
        let (mut head, len) = ([0; 16], text.len().min(16));
        head[..len].copy_from_slice(&text[..len]);
        let mask = u128::MAX.checked_shr(128 - 8 * len as u32).unwrap_or(0);
        Self { text: text.into(), head: u128::from_le_bytes(head), mask }
    }

    #[inline(always)]
    fn skip<'t>(&self, rest: &'t [u8]) -> Option<&'t [u8]> {
        let is_there = match rest.first_chunk() {
            Some(head) if self.text.len() <= 16 => {
                u128::from_le_bytes(*head) & self.mask == self.head
            }
            _ => rest.starts_with(&self.text),
        };
        rest.get(self.text.len()..).filter(|_| is_there)
    }
}

impl Layout {
    /// `line` is a JSON object with its line end. `pick` reads the fields of another, as text.
    pub fn of(line: &[u8], pick: impl FnOnce(&[u8]) -> Option<Vec<String>>) -> Option<Self> {
        // With each scalar replaced by its number, the parser tells which are the fields.
        let (mut holes, mut probe, mut start) = (Vec::new(), Vec::new(), 0);
        for scalar in scalars(line)? {
            let before = &line[std::mem::replace(&mut start, scalar.end)..scalar.start];
            probe.extend(before.iter().chain(holes.len().to_string().as_bytes()));
            holes.push((Literal::new(before), None));
        }
        probe.extend(&line[start..]);
        for (field, number) in pick(&probe)?.iter().enumerate().filter(|(_, text)| !text.is_empty())
        {
            holes.get_mut(number.parse::<usize>().ok()?)?.1 = Some(field);
        }
        Some(Self { holes, tail: Literal::new(&line[start..]) })
    }

    /// Sets the fields that it has, if the text starts with such a line, and returns what follows.
    #[inline(always)]
    pub fn read<'t>(&self, mut rest: &'t [u8], values: &mut [&'t [u8]]) -> Option<&'t [u8]> {
        for (before, field) in &self.holes {
            let (value, after) = scalar(before.skip(rest)?)?;
            if let Some(field) = field {
                values[*field] = value;
            }
            rest = after;
        }
        self.tail.skip(rest)
    }
}

/// Where the values are that are no object or array; `None` if a string has an escape.
fn scalars(line: &[u8]) -> Option<Vec<Range<usize>>> {
    let (mut found, mut rest) = (Vec::new(), line);
    while let Some((first, after)) = rest.split_first() {
        if first.is_ascii_whitespace() || b"{}[]:,".contains(first) {
            rest = after;
            continue;
        }
        let start = line.len() - rest.len();
        rest = scalar(rest)?.1;
        found.extend(
            (!rest.trim_ascii_start().starts_with(b":")).then_some(start..line.len() - rest.len()),
        );
    }
    Some(found)
}

/// The value that the text starts with, and what follows it. Null is empty.
#[inline(always)]
fn scalar(text: &[u8]) -> Option<(&[u8], &[u8])> {
    const TRUE: u64 = u64::from_le_bytes(*b"true\0\0\0\0");
    const FALSE: u64 = u64::from_le_bytes(*b"false\0\0\0");
    let word = text.first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    // Which of the two it is cannot be predicted, so this does not branch on that.
    let len =
        4 * usize::from(word as u32 as u64 == TRUE) + 5 * usize::from(word << 24 >> 24 == FALSE);
    if len > 0 {
        return Some(text.split_at(len));
    }
    match text {
        [b'"', rest @ ..] => {
            let (inner, after) = rest.split_at(plain_len(rest));
            Some((inner, after.strip_prefix(b"\"")?))
        }
        [b'n', b'u', b'l', b'l', after @ ..] => Some((&[], after)),
        [b't', b'r', b'u', b'e', ..] => Some(text.split_at(4)),
        [b'f', b'a', b'l', b's', b'e', ..] => Some(text.split_at(5)),
        _ => Some(text.split_at(text.len() - after_number(text)?.len())),
    }
}

const ONES: u64 = u64::MAX / 255;

/// The length before the first byte that `marks` sets the top bit of, eight bytes at a time.
#[inline(always)]
fn run_len(text: &[u8], marks: impl Fn(u64) -> u64) -> usize {
    let (words, tail) = text.as_chunks();
    let marked = |word: [u8; 8]| marks(u64::from_le_bytes(word)) & (ONES << 7);
    for (at, &word) in words.iter().enumerate() {
        if let bits @ 1.. = marked(word) {
            return 8 * at + bits.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().take_while(|&&byte| marked([byte; 8]) == 0).count()
}

/// Marks the bytes below `limit`. A borrow can only mark a byte after one that is rightly marked.
#[inline(always)]
fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word
}

/// Up to a quote, a backslash or a control character.
#[inline(always)]
fn plain_len(text: &[u8]) -> usize {
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    run_len(text, |word| equal(word, b'"') | equal(word, b'\\') | below(word, b' '))
}

#[inline(always)]
fn after_digits(text: &[u8]) -> Option<&[u8]> {
    let len = run_len(text, |word| {
        below(word, b'0') | word.wrapping_add(ONES * u64::from(0x7F - b'9')) | word
    });
    (len > 0).then(|| &text[len..])
}

#[inline(always)]
fn after_number(text: &[u8]) -> Option<&[u8]> {
    let mut rest = match text.strip_prefix(b"-").unwrap_or(text) {
        [b'0', rest @ ..] => rest,
        whole => after_digits(whole)?,
    };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..] => after_digits(power),
        _ => Some(rest),
    }
}
