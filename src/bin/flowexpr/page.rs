//! The report as one HTML page. It has no script, and loads nothing.

use std::cmp::Reverse;

use flowexpr::{Diagram, DrawOptions, Flow, Limits, Outcome, Summary, Variant};
use indicatif::HumanCount;

use crate::args::Match;
use crate::judged::verdict;
use crate::markup::{escaped, shortened};
use crate::summary::{headlines, remarks};

const MOST_ROWS: usize = 100;
const MOST_VARIANTS: usize = 20;
const MOST_EVENTS_SHOWN: usize = 60;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1917; max-width: 75rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; overflow-wrap: anywhere } h2 { font-size: 1.1rem; margin-top: 2rem }
p { margin: .3rem 0 } meter { width: 100%; height: 1.4rem }
figure { margin: 0; overflow: auto; border: 1px solid #d6d3d1; border-radius: 6px }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid #e7e5e4 }
td { overflow-wrap: anywhere } tr > :first-child { text-align: right; white-space: nowrap; width: 1% }
mark { background: #fed7aa; color: #9a3412 }
</style>
"#;

pub fn html(flow: &Flow, log: &Summary, arguments: &Match, limits: Limits) -> String {
    let title = escaped(&format!("Cases against {}", shortened(&arguments.spec)));
    let paragraphs = |lines: Vec<String>| {
        lines.iter().map(|line| format!("<p>{}</p>\n", escaped(line))).collect::<String>()
    };
    let fitting = log.tally.accepted + if arguments.logs.prefix { log.tally.incomplete } else { 0 };
    let mut page = format!("{HEAD}<title>{title}</title>\n<h1>{title}</h1>\n");
    page += &format!(
        "<meter aria-label=\"cases that fit\" value=\"{fitting}\" max=\"{}\"></meter>\n",
        log.tally.total()
    );
    page += &paragraphs([headlines(log, log.tally, arguments.logs.prefix), remarks(log)].concat());
    page += "<h2>Use of the flow</h2>\n<p>An arrow is as wide as it is busy. Dashed orange ones show where cases leave the flow.</p>\n";
    let diagram = Diagram::of_log(flow, &log.variants, &DrawOptions::default().limits(limits));
    page += &match diagram.and_then(|diagram| diagram.to_svg()) {
        Ok(svg) => format!("<figure>{}</figure>\n", &svg[svg.find("<svg").unwrap_or(svg.len())..]),
        Err(error) => paragraphs(vec![format!("There is no picture: {}", error.message())]),
    };
    let deviations = log.deviations.iter().take(MOST_ROWS).map(|deviation| {
        let example = format!(
            "{} at {}:{}",
            deviation.cases.example, deviation.cases.file, deviation.cases.line
        );
        (deviation.cases.count, [escaped(&deviation.to_string()), escaped(&example)])
    });
    page += &table(
        "Deviations, the commonest first",
        ["what happens", "first case"],
        deviations.collect(),
        log.deviations.len(),
    );
    let mut variants: Vec<&Variant> = log.variants.iter().collect();
    variants.sort_by_key(|variant| Reverse(variant.cases));
    let rows =
        variants.iter().take(MOST_VARIANTS).map(|variant| (variant.cases, trace_cells(variant)));
    page + &table("The commonest traces", ["events", "verdict"], rows.collect(), variants.len())
}

fn trace_cells(Variant { word, outcome, .. }: &Variant) -> [String; 2] {
    let refused = if let Outcome::Rejected { at, .. } = outcome { *at } else { 0 };
    let events =
        (1..).zip(word.events().take(MOST_EVENTS_SHOWN)).map(|(at, event)| {
            match escaped(&shortened(event)) {
                text if at == refused => format!("<mark>{text}</mark>"),
                text => text,
            }
        });
    let more = (word.len() > MOST_EVENTS_SHOWN as u64).then(|| "…".to_owned());
    [events.chain(more).collect::<Vec<_>>().join(" "), verdict(outcome).into()]
}

/// The cells are HTML already.
fn table(
    title: &str,
    [first, second]: [&str; 2],
    rows: Vec<(u64, [String; 2])>,
    all: usize,
) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let more = if all > rows.len() {
        format!("<p>… and {} more.</p>\n", HumanCount((all - rows.len()) as u64))
    } else {
        String::new()
    };
    let rows = rows.iter().map(|(cases, [first, second])| {
        format!("<tr><td>{}<td>{first}<td>{second}\n", HumanCount(*cases))
    });
    format!(
        "<h2>{title}</h2>\n<table>\n<tr><th>cases<th>{first}<th>{second}\n{}</table>\n{more}",
        rows.collect::<String>()
    )
}
