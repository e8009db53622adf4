//! regex-automata, as an independent judge of the regular fragment.

use crate::reference::generate::{below, pick};
use crate::reference::{EVENTS, all_words, check_property};
use flowexpr::Flow;
use quickcheck::{Arbitrary, Gen};
use regex_automata::meta::Regex;

/// One expression, as a flow and as a regex.
#[derive(Clone, Debug)]
struct Regular(String, String);

fn regular(g: &mut Gen, size: usize) -> Regular {
    if size <= 1 {
        let (flow, regex) = pick(
            g,
            &[
                ("a", "a"),
                ("b", "b"),
                ("c", "c"),
                ("_", "."),
                ("[a b]", "[ab]"),
                ("[^a]", "[^a]"),
                ("()", "()"),
            ],
        );
        return Regular(flow.into(), regex.into());
    }
    let Regular(flow, regex) = regular(g, size / 2);
    let (Regular(other_flow, other_regex), count) =
        (regular(g, size / 2), pick(g, &["*", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}"]));
    match below(g, 3) {
        0 => Regular(format!("({flow} {other_flow})"), format!("({regex}{other_regex})")),
        1 => Regular(format!("({flow} | {other_flow})"), format!("({regex}|{other_regex})")),
        _ => Regular(format!("({flow}{count})"), format!("({regex}{count})")),
    }
}

impl Arbitrary for Regular {
    fn arbitrary(g: &mut Gen) -> Self {
        regular(g, g.size())
    }
}

#[test]
fn regular_flows_match_what_regexes_do() {
    fn property(Regular(flow, regex): Regular) -> bool {
        let (mut matcher, regex) =
            (Flow::parse(&flow).unwrap().matcher(), Regex::new(&format!("^{regex}$")).unwrap());
        all_words(&EVENTS, 5).iter().all(|word| {
            matcher.reset();
            word.iter().all(|event| matcher.feed(&event.to_string()));
            matcher.outcome().is_accepted() == regex.is_match(&String::from_iter(word))
        })
    }
    check_property(300, 16, property as fn(Regular) -> bool);
}
