//! The traces and logs that `match` and `monitor` read.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use flowexpr::{Diagnostic, Input, LogOptions, Spec};
use indicatif::{ProgressBar, ProgressStyle};

use crate::args::{Common, Logs};

/// A file that takes less than this gets no progress bar.
const TICK: Duration = Duration::from_millis(400);

pub fn paths(logs: &Logs) -> Vec<PathBuf> {
    if logs.traces.is_empty() { vec!["-".into()] } else { logs.traces.clone() }
}

pub fn open(path: &Path, logs: &Logs) -> Result<Input<'static>, Diagnostic> {
    match path {
        _ if path == "-" => Ok(Input::stdin()),
        _ if logs.follow => Input::follow(path),
        _ => Input::open(path),
    }
}

/// `is_for_reading` says that the output is for a person, who wants only the first failures.
pub fn options(
    spec: Option<&Spec>,
    logs: &Logs,
    common: &Common,
    is_for_reading: bool,
) -> LogOptions {
    let mut options = (spec.map(LogOptions::of).unwrap_or_default())
        .words(logs.lines, common.chars)
        .sort(logs.sort)
        .prefix(logs.prefix)
        .live(logs.follow);
    type Setter = fn(LogOptions, String) -> LogOptions;
    let fields: [(Setter, _); 2] = [(LogOptions::event, &logs.event), (LogOptions::key, &logs.key)];
    for (set, names) in fields.into_iter().filter(|(_, names)| !names.is_empty()) {
        options = set(options, names.join("+"));
    }
    options = logs.time.iter().fold(options, LogOptions::time);
    options = logs.time_format.iter().fold(options, LogOptions::time_format);
    options = logs.format.map(Into::into).into_iter().fold(options, LogOptions::format);
    options = common.threads.into_iter().fold(options, LogOptions::threads);
    // A stream that is watched shows every violation.
    if is_for_reading && !logs.follow { options.first_failures(logs.show) } else { options }
}

pub fn with_progress_bar<T>(input: Input, read: impl FnOnce(Input, &ProgressBar) -> T) -> T {
    let Some((len, progress)) = input.extent() else { return read(input, &ProgressBar::hidden()) };
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left");
    let bar = style.into_iter().fold(ProgressBar::new(len), ProgressBar::with_style);
    let (is_reading, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) && !bar.is_finished() {
                bar.set_position(progress.steps());
            }
        });
        let result = read(input, bar);
        drop(is_reading);
        bar.finish_and_clear();
        result
    })
}
