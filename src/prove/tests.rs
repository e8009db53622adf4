//! Each method, forced on alone, against the plain search.

use quickcheck::{Arbitrary, Gen};

use super::portfolio::{FOR_WORDS, Prover};
use super::{Method, Verdict};
use crate::reference::automata::Dfa;
use crate::reference::check_property;
use crate::reference::expr::{Binary, Expr, Unary, spec};
use crate::reference::generate::{Twins, below, expression, mutated, pick};
use crate::reference::pairs::{Kinship, Operators};
use crate::{Check, Limit, Limits, Loader, Progress, Spec};

fn shortcuts() -> impl Iterator<Item = Method> {
    FOR_WORDS.into_iter().filter(|&method| method != Method::Search)
}

const CLAIMS: &str = "
    fluent busy = on a off b
    check A <= B
    check B <= A
    check A refines B
    check A never B
    check A never a [^b]* c
    check A satisfies always (c -> not busy)
    check A deadlock-free
    check A can-finish";

/// Returns the methods that decided the check.
fn assert_methods_agree(check: &Check, context: &str) -> Vec<Method> {
    assert_some_agree(shortcuts(), check, context, 64 << 20)
}

fn assert_some_agree(
    methods: impl IntoIterator<Item = Method>,
    check: &Check,
    context: &str,
    memory: u64,
) -> Vec<Method> {
    let decide =
        |method| check.decide_with(&Prover::only(method, Limits::default().memory(memory)));
    let plain = decide(Method::Search);
    let decided = methods.into_iter().filter(|&method| {
        let own = decide(method);
        let context = format!(
            "{method:?} on `{}` in\n{context}\ngave {own:?}\nand the search {plain:?}",
            check.text()
        );
        match (own.verdict, plain.verdict) {
            (Verdict::Unknown(limit), _) | (_, Verdict::Unknown(limit)) => {
                assert_ne!(limit, Limit::Replay, "{context}");
                return false;
            }
            (own, plain) => assert_eq!(own, plain, "{context}"),
        }
        if let (Some(own), Some(plain)) = (&own.witness, &plain.witness) {
            assert!(!own.is_shortest || own.word.len() <= plain.word.len(), "{context}");
        }
        true
    });
    decided.collect()
}

fn assert_agree_on(left: &Expr, right: &Expr) {
    let text = spec(&[left, right], CLAIMS);
    if !left.has_closure() && !right.has_closure() {
        Spec::parse(&text)
            .unwrap()
            .checks()
            .iter()
            .for_each(|check| drop(assert_methods_agree(check, &text)));
    }
}

/// Two related flows with a closure.
#[derive(Clone, Debug)]
struct Closures(Expr, Expr);

impl Arbitrary for Closures {
    fn arbitrary(g: &mut Gen) -> Self {
        let kinship =
            pick(g, &[Kinship::Twins, Kinship::Twins, Kinship::Loosened, Kinship::Rewritten]);
        let (left, right) = pick(g, &[Operators::Shaws, Operators::All]).pair(g, kinship);
        let nested = |expr: Expr| {
            Expr::event('c')
                .with(Binary::Then, expr)
                .with(Binary::Then, Expr::event('b'))
                .under(Unary::Copies(0, None))
        };
        match below(g, 6) {
            0 => Self(nested(left), nested(right)),
            1 => Self(
                Expr::Class(vec!['a', 'b', 'c'], false)
                    .under(Unary::Repeat(0, Some(7)))
                    .with(Binary::And, nested(left)),
                nested(right),
            ),
            _ => Self(left, right),
        }
    }
}

/// The search cannot prove these, but it finds any short counterexample to a proof.
#[test]
fn on_random_closures() {
    fn property(Closures(left, right): Closures) {
        let counting = "check A satisfies always count(a) + 1 >= count(b)
            check A satisfies always (c -> count(a) != 2 * count(b) + 1)";
        let text = spec(&[&left, &right], &format!("{CLAIMS}\n{counting}"));
        for check in Spec::parse(&text).unwrap().checks() {
            assert_some_agree([Method::Laws, Method::Counters], check, &text, 2 << 20);
        }
    }
    check_property(150, 8, property as fn(Closures));
}

#[test]
fn on_random_flows() {
    fn property(Twins(left, right): Twins) {
        assert_agree_on(&left, &right);
    }
    check_property(1000, 12, property as fn(Twins));
}

/// A few parts side by side, twice, with one small change.
#[derive(Clone, Debug)]
struct Networks(Expr, Expr);

impl Arbitrary for Networks {
    fn arbitrary(g: &mut Gen) -> Self {
        let part = |g: &mut Gen| {
            let size = 1 + below(g, 5);
            let own = pick(
                g,
                &[
                    Unary::Repeat(0, None),
                    Unary::Repeat(0, None),
                    Unary::Lock('k'),
                    Unary::Only('a'),
                    Unary::Only('b'),
                ],
            );
            expression(g, size).under(own)
        };
        let mut left = part(g);
        for _ in 0..1 + below(g, 3) {
            left = left.with(pick(g, &[Binary::Sync, Binary::Shuffle]), part(g));
            left = pick(
                g,
                &[
                    left.clone(),
                    left.clone(),
                    left.clone().under(Unary::Hide('c')),
                    left.clone().with(Binary::Then, Expr::event('c')).under(Unary::Repeat(0, None)),
                    left.under(Unary::Rename('c', 'a')),
                ],
            );
        }
        let right = mutated(g, &left, &|g, _| expression(g, 2));
        if left.is_legal() && right.is_legal() { Self(left, right) } else { Self::arbitrary(g) }
    }
}

#[test]
fn on_random_networks() {
    fn property(Networks(left, right): Networks) {
        assert_agree_on(&left, &right);
    }
    check_property(700, 8, property as fn(Networks));
}

/// Two flows that differ in a large count.
#[derive(Clone, Debug)]
struct Timers(Expr, Expr);

impl Arbitrary for Timers {
    fn arbitrary(g: &mut Gen) -> Self {
        let timer = |g: &mut Gen, _: &Expr| {
            let (min, more) =
                (pick(g, &[0, 16, 17, 33]), pick(g, &[Some(0), Some(1), Some(17), None]));
            pick(g, &[Expr::event('a'), Expr::event('a'), Expr::Class(vec!['a', 'c'], false)])
                .under(Unary::Repeat(min, more.map(|more| min + more)))
        };
        let mut left = expression(g, 7);
        for _ in 0..1 + below(g, 2) {
            left = mutated(g, &left, &|g, inner| {
                timer(g, inner)
                    .with(pick(g, &[Binary::Then, Binary::Then, Binary::Sync]), inner.clone())
            });
        }
        let right = mutated(g, &left, &timer);
        let is_small = |expr: &Expr| {
            expr.is_legal() && Dfa::of_events(expr).is_some_and(|dfa| dfa.finals.len() < 150)
        };
        if is_small(&left) && is_small(&right) { Self(left, right) } else { Self::arbitrary(g) }
    }
}

#[test]
fn on_random_timers() {
    fn property(Timers(left, right): Timers) {
        assert_agree_on(&left, &right);
    }
    check_property(150, 8, property as fn(Timers));
}

/// The spec with each event that is written in it changed, in turn, to the one written before it.
fn near_misses(text: &str) -> Vec<String> {
    let code: String =
        text.lines().filter(|line| !line.starts_with('#')).flat_map(|line| [line, "\n"]).collect();
    let words =
        code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '.').collect::<Vec<_>>();
    let name = |word: &str| word.trim_end_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let known = ["t", "D", "U", "SC", "req", "work", "done", "put", "get", "feed"];
    let is_event = |at: &usize| {
        known.contains(&name(words[*at]).as_str())
            || (name(words[*at]).contains('.') && !words[*at].contains(".."))
    };
    let events: Vec<usize> = (0..words.len()).filter(is_event).collect();
    let changed = events.windows(2).map(|pair| {
        let swapped = words[pair[1]].replacen(&name(words[pair[1]]), &name(words[pair[0]]), 1);
        [words[..pair[1]].concat(), swapped, words[pair[1] + 1..].concat()].concat()
    });
    changed.chain([code.clone()]).collect()
}

#[test]
fn on_near_misses_of_the_designs() {
    let mut used = Vec::new();
    for (design, n) in [
        ("lights", 3),
        ("workers", 3),
        ("ticks", 18),
        ("philosophers", 3),
        ("pipeline", 4),
        ("arbiter", 3),
        ("watchdog", 18),
        ("locks", 4),
        ("crews", 4),
    ] {
        let text = std::fs::read_to_string(format!("benches/designs/{design}.flow")).unwrap();
        // The last claim about ticks has 2^n subsets once it is changed.
        let text = text.split("check [t a]").next().unwrap();
        for changed in near_misses(text) {
            let Ok(spec) = Loader::new().define("n", n).parse(&changed) else { continue };
            used.extend(
                spec.checks().iter().flat_map(|check| assert_methods_agree(check, &changed)),
            );
        }
    }
    for method in shortcuts().filter(|&method| method != Method::FewCopies) {
        assert!(
            used.iter().filter(|&&each| each == method).count() > 50,
            "{method:?} decided too little"
        );
    }
}

impl Prover {
    fn only(method: Method, limits: Limits) -> Self {
        let mut prover = Self::new(limits, Progress::default());
        prover.only = Some(method);
        prover
    }
}
