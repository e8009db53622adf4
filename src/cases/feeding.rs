//! Handing a log's records on: in the order of the file or of time, and with the wall clock if it is live.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::options::LogOptions;
use crate::base::{Alphabet, Diagnostic};
use crate::log::{Batch, Format, Found, Nanoseconds, Reading, Record, read};
use crate::trace::Input;

/// How often the wall clock is looked at, and how late a record may arrive without timing out.
const GRACE: Duration = Duration::from_millis(100);
/// A stream whose timestamps are this near to the present is live.
const RECENT: Duration = Duration::from_secs(60);

/// Follows the cases of one log.
pub(crate) trait Follower: Send {
    /// Sees each batch first, with the bytes that are held for sorting. Returns whether to read on.
    fn preview(&mut self, batch: &Batch, held: usize) -> bool;

    fn take_batch(&mut self, batch: &Batch) -> bool;

    fn take_record(&mut self, batch: &Batch, record: &Record);

    /// The latest timestamp so far, if time matters.
    fn latest(&self) -> Option<Nanoseconds>;

    /// Lets time pass for every case.
    fn run_clocks(&mut self, now: Nanoseconds);
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn feed(
    input: Input,
    options: &LogOptions,
    alphabet: &Alphabet,
    follower: &mut impl Follower,
) -> Result<Found, Diagnostic> {
    let (name, format, is_live) =
        (input.name().to_owned(), options.format_of(&input), input.is_live());
    if format == Format::Words && (options.names_a_field() || options.sorts) {
        return Err(Diagnostic::new(format!(
            "{name} is read as plain words, which have no fields"
        ))
        .help("name its format with `--format`"));
    }
    let reading = Reading {
        format,
        fields: &options.fields,
        patterns: &options.rules.patterns,
        layout: options.layout,
        alphabet,
        threads: if is_live { 1 } else { options.thread_count() },
    };
    let (shared, mut kept, mut held) =
        (Mutex::new((&mut *follower, Instant::now())), Vec::new(), 0);
    let found = std::thread::scope(|scope| {
        let (is_reading, ended) = channel::<()>();
        if is_live && options.fields.needs_time && !options.sorts {
            let shared = &shared;
            scope.spawn(move || {
                while ended.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) {
                    let (follower, heard) = &mut *locked(shared);
                    keep_time(*follower, heard.elapsed(), options);
                }
            });
        }
        let found = read(input, &reading, |batch| {
            let (follower, heard) = &mut *locked(&shared);
            if !batch.records.is_empty() {
                *heard = Instant::now();
            }
            if !options.sorts {
                return follower.preview(batch, 0) && follower.take_batch(batch);
            }
            held += batch.memory();
            let goes_on = follower.preview(batch, held);
            kept.push(std::mem::take(batch));
            goes_on
        });
        drop(is_reading);
        found
    })?;
    let mut records: Vec<_> = kept
        .iter()
        .flat_map(|batch| batch.records.iter().map(move |record| (batch, record)))
        .collect();
    if records.iter().any(|(_, record)| record.times > 0 && record.time.is_none()) {
        return Err(Diagnostic::new(format!("{name} has no timestamps to sort by"))
            .help("name their field with `--time`"));
    }
    // Records with one time keep their order.
    records.sort_by_key(|(_, record)| record.time);
    records.into_iter().for_each(|(batch, record)| follower.take_record(batch, record));
    Ok(found)
}

/// An old log that is piped in slowly must not time out, so its clock stays at its latest timestamp.
fn keep_time(follower: &mut impl Follower, silence: Duration, options: &LogOptions) {
    let (Some(latest), now) = (follower.latest(), Timestamp::now()) else { return };
    let in_local_time = i128::from(TimeZone::system().to_offset(now).seconds()) * 1_000_000_000;
    let age = now.as_nanosecond() - silence.as_nanos() as i128 - i128::from(latest);
    if options.is_live
        || [age, age + in_local_time].iter().any(|age| age.unsigned_abs() < RECENT.as_nanos())
    {
        let passed = Nanoseconds::try_from(silence.as_nanos() as i128 - GRACE.as_nanos() as i128);
        follower.run_clocks(latest.saturating_add(passed.unwrap_or(0)));
    }
}
