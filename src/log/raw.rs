//! Lines of any text, classified by the spec's patterns. Their named groups are the fields.

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Input, MatchKind, PatternID, PatternSet};

use super::batch::{Batch, Fault};
use super::chunks::{Parser, lines};
use super::fields::{Fields, listing};
use super::recorder::{Events, Recorder};
use crate::base::{Alphabet, Event, OrderedSet};

pub(super) struct Raw<'a> {
    pub recorder: Recorder<'a>,
    /// Finds every pattern that matches a line, in one pass.
    all: Regex,
    patterns: Vec<Pattern>,
}

struct Pattern {
    /// `None` for noise.
    event: Option<Event>,
    regex: Regex,
    /// For each field, the number of its group here.
    groups: Vec<Option<usize>>,
}

impl<'a> Raw<'a> {
    pub fn new(
        patterns: &[(Option<Event>, String)],
        fields: &Fields,
        alphabet: &'a Alphabet,
    ) -> Result<Self, Fault> {
        if patterns.is_empty() || fields.event.is_some() {
            let cause =
                "the events of raw text come from the spec's `event name = /regex/` statements";
            return Err(Fault::new(0, cause).help("for a table or JSON, give `--format`"));
        }
        let build = |texts: &[&str], kind| {
            let config =
                Regex::config().match_kind(kind).utf8_empty(false).nfa_size_limit(Some(200 << 20));
            let built = Regex::builder()
                .configure(config)
                .syntax(syntax::Config::new().utf8(false))
                .build_many(texts);
            built.map_err(|error| {
                Fault::new(0, format!("cannot compile the spec's patterns: {error}"))
            })
        };
        let texts: Vec<&str> = patterns.iter().map(|pattern| pattern.1.as_str()).collect();
        let all = build(&texts, MatchKind::All)?;
        let named = all.group_info().all_names().filter_map(|(_, _, name)| name.map(String::from));
        let names = Vec::from_iter(named.collect::<OrderedSet<_>>());
        let mut columns = fields
            .beside_events(&names)
            .map_err(|cause| Fault::new(0, cause).help(listing(&names)))?;
        columns.times = names.iter().position(|name| name == "times");
        let used: Vec<usize> = columns.places_mut().map(|at| *at).collect();
        let patterns = patterns.iter().map(|(event, text)| {
            let regex = build(&[text], MatchKind::LeftmostFirst)?;
            let group = |(at, name): (usize, &String)| {
                regex.group_info().to_index(PatternID::ZERO, name).filter(|_| used.contains(&at))
            };
            Ok(Pattern {
                event: event.clone(),
                groups: names.iter().enumerate().map(group).collect(),
                regex,
            })
        });
        let patterns = patterns.collect::<Result<_, Fault>>()?;
        let mut recorder = Recorder::new(Events::Named, columns, &names, fields, alphabet);
        recorder.allows_no_key = true;
        Ok(Self { recorder, all, patterns })
    }
}

impl Parser for Raw<'_> {
    fn parse(&self, chunk: &[u8], _: bool, batch: &mut Batch) -> Result<(), Fault> {
        let (mut matching, mut slots) = (PatternSet::new(self.patterns.len()), Vec::new());
        if batch.caches.is_empty() {
            let regexes = self.patterns.iter().map(|pattern| &pattern.regex).chain([&self.all]);
            batch.caches = regexes.map(Regex::create_cache).collect();
        }
        for (line, _) in lines(chunk) {
            matching.clear();
            self.all.which_overlapping_matches_with(
                &mut batch.caches[self.patterns.len()],
                &Input::new(line),
                &mut matching,
            );
            match matching.iter().next().map(|first| (first, &self.patterns[first])) {
                Some((first, Pattern { event: Some(event), regex, groups })) => {
                    slots.clear();
                    slots
                        .resize(groups.iter().flatten().max().map_or(0, |last| 2 * last + 2), None);
                    if !slots.is_empty() {
                        regex.search_slots_with(
                            &mut batch.caches[first],
                            &Input::new(line),
                            &mut slots,
                        );
                    }
                    let span = |at: usize| slots[2 * groups[at]?].zip(slots[2 * groups[at]? + 1]);
                    let value =
                        |at| span(at).map_or(&[][..], |(start, end)| &line[start.get()..end.get()]);
                    self.recorder.push(
                        batch,
                        batch.line_ends,
                        Some(event.as_str().as_bytes()),
                        value,
                    )?;
                }
                None if !line.trim_ascii().is_empty() => {
                    batch.note_unmatched(batch.line_ends, line)
                }
                _ => {}
            }
            batch.line_ends += 1;
        }
        self.recorder.finish(batch)
    }
}
