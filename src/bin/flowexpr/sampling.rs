//! `sample`.

use std::io::Write;

use flowexpr::{Diagnostic, Event, Sampler};
use serde_json::json;

use crate::args::{Common, Sample};
use crate::output::{Failure, Status, complain, stdout};
use crate::{json, specs};

pub fn run(arguments: &Sample, common: &Common) -> Result<Status, Failure> {
    let [flow] = specs::flows([&arguments.spec], common)?;
    let (sampler, count) = (
        Sampler::new(&if arguments.prefix { flow.runs() } else { flow }, common.limits())
            .seed(arguments.seed),
        arguments.count.get(),
    );
    let (traces, lack) = match arguments.length {
        Some(length) => {
            (sampler.random(length, count)?, format!("the spec has no word of length {length}"))
        }
        None if arguments.near_misses => {
            (sampler.near_misses(count)?, "no edit of a short word takes it out of the spec".into())
        }
        None => (
            if arguments.cover { sampler.cover()? } else { sampler.shortest(count)? },
            "the spec has no word".into(),
        ),
    };
    let mut out = stdout(true);
    for trace in &traces {
        if common.json {
            json::print(
                &mut out,
                &json!({"events": Vec::from_iter(trace.events().map(Event::as_str))}),
            )?;
            continue;
        }
        for (at, event) in trace.events().enumerate() {
            if common.chars {
                write!(out, "{}", event.as_str())?
            } else {
                write!(out, "{}{event}", if at == 0 { "" } else { " " })?
            }
        }
        writeln!(out)?;
    }
    out.flush()?;
    if traces.is_empty() {
        complain(&Diagnostic::new(lack));
    }
    Ok(if traces.is_empty() { Status::Failed } else { Status::Passed })
}
