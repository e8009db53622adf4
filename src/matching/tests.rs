//! Every way to match, forced on in turn, against the naive references.

use std::collections::BTreeSet;

use quickcheck::{Arbitrary, Gen, TestResult};

use super::tuning::Tuning;
use super::{Matcher, Outcome};
use crate::flow::Opening;
use crate::reference::automata::Dfa;
use crate::reference::expr::{Binary, Expr, Unary, spec};
use crate::reference::generate::{all_expressions, below, expression, mutated, pick};
use crate::reference::sets::Meaning;
use crate::reference::{EVENTS, all_words, check_property};
use crate::{Flow, Limits, Spec, Word};

fn flow_of(expr: &Expr) -> Flow {
    Spec::parse(&spec(&[expr], "")).unwrap().flow("A").unwrap()
}

/// The default; registers, clouds and routing wherever they can serve; solids in place of clouds;
/// and no cache to speak of.
fn matchers(expr: &Expr) -> [Matcher; 4] {
    let (flow, default) = (flow_of(expr), Tuning::default());
    let eager =
        Tuning { most_joined_states: 0, eagerness: 0, first_opening: Opening::Above(0), ..default };
    [
        default,
        Tuning { most_segments: usize::MAX, ..eager },
        Tuning { most_segments: 0, ..eager },
        Tuning { cache_size: 0, ..eager },
    ]
    .map(|tuning| Matcher::tuned(&flow, Limits::default(), tuning))
}

fn outcome_of(matcher: &mut Matcher, word: &[char]) -> Outcome {
    matcher.reset();
    word.iter().all(|event| matcher.feed(&event.to_string()));
    matcher.outcome()
}

/// `is_word` and `is_run` answer `None` where the reference cannot tell.
fn assert_agrees(
    (expr, word, outcome): (&Expr, &[char], &Outcome),
    is_word: impl Fn(&[char]) -> Option<bool>,
    is_run: impl Fn(&[char]) -> Option<bool>,
) {
    let context = || format!("{expr:?} on {word:?} gave {outcome:?}");
    let expect =
        |known: Option<bool>, claimed: bool| assert_ne!(known, Some(!claimed), "{}", context());
    let (read, expected, is_exact) = match outcome {
        Outcome::Accepted => return expect(is_word(word), true),
        Outcome::Unknown(_) => return assert!(is_undecidable_corner(expr), "{}", context()),
        Outcome::Incomplete { expected, is_exact } => (word, expected, *is_exact),
        Outcome::Rejected { at, expected, is_exact } => {
            expect(is_run(&word[..*at as usize]), false);
            (&word[..*at as usize - 1], expected, *is_exact)
        }
    };
    expect(is_word(word), false);
    assert!(is_exact || expr.has_closure(), "{}", context());
    if is_exact {
        expect(is_run(read), true);
        for event in EVENTS {
            let is_expected = expected.contains(&event.to_string());
            if !is_expected || !expr.has_closure() {
                expect(is_run(&[read, &[event]].concat()), is_expected);
            }
        }
    }
}

/// Whether a closure meets something that can start its copies unseen, or ask if they can finish.
fn is_undecidable_corner(expr: &Expr) -> bool {
    let is_constraint = |expr: &Expr| {
        matches!(
            expr,
            Expr::Binary(Binary::And | Binary::Minus | Binary::Sync, ..)
                | Expr::Unary(Unary::Complement, _)
        )
    };
    let is_resource =
        |expr: &Expr| matches!(expr, Expr::Signal | Expr::Wait | Expr::Unary(Unary::Lock(_), _));
    expr.has_closure()
        && (expr.any(&is_resource)
            || expr.any(&|expr| match expr {
                Expr::Unary(
                    Unary::Hide(_) | Unary::Only(_) | Unary::Prefix | Unary::Runs,
                    inner,
                ) => inner.any(&is_constraint),
                _ => false,
            }))
}

fn assert_agrees_with_sets(expr: &Expr, words: &[Vec<char>], bound: usize) {
    let meaning = Meaning::of(expr, bound);
    for matcher in &mut matchers(expr) {
        for word in words {
            let outcome = outcome_of(matcher, word);
            assert_agrees(
                (expr, word, &outcome),
                |word| meaning.is_word(word),
                |word| meaning.is_run(word),
            );
        }
    }
}

fn assert_agrees_with_automaton(expr: &Expr, dfa: &Dfa, words: &[Vec<char>]) {
    for matcher in &mut matchers(expr) {
        for word in words {
            let outcome = outcome_of(matcher, word);
            assert_agrees(
                (expr, word, &outcome),
                |word| Some(dfa.accepts(word)),
                |word| Some(dfa.state_after(word).is_some()),
            );
        }
    }
}

#[test]
fn all_small_expressions_agree_with_the_sets() {
    let words = all_words(&['a', 'b', 'z'], 3);
    for expr in all_expressions(3) {
        assert_agrees_with_sets(&expr, &words, 4);
    }
}

#[test]
fn all_small_expressions_agree_with_the_automata() {
    let words = all_words(&['a', 'b', 'z'], 3);
    for expr in all_expressions(4) {
        if let Some(dfa) = Dfa::of_events(&expr) {
            assert_agrees_with_automaton(&expr, &dfa, &words);
        }
    }
}

#[test]
fn random_expressions_agree_with_the_sets() {
    fn property(expr: Expr) {
        assert_agrees_with_sets(&expr, &all_words(&['a', 'b', 'c'], 4), 5);
    }
    check_property(300, 9, property as fn(Expr));
}

/// Choices for a walk that mostly stays among the runs.
#[derive(Clone, Debug)]
struct Dice(Vec<usize>);

impl Arbitrary for Dice {
    fn arbitrary(g: &mut Gen) -> Self {
        Self((0..600).map(|_| below(g, 48)).collect())
    }
}

impl Dice {
    /// Words of growing length, each a run but perhaps for its last event.
    fn walks<S>(
        &self,
        start: impl Fn() -> S,
        next: impl Fn(&S, char) -> Option<S>,
        lengths: &[usize],
    ) -> Vec<Vec<char>> {
        let mut rolls = self.0.iter().cycle();
        let walks = lengths.iter().map(|&len| {
            let (mut state, mut word) = (start(), Vec::new());
            for &roll in rolls.by_ref().take(len) {
                let mut options: Vec<(char, S)> = EVENTS
                    .iter()
                    .filter_map(|&event| Some((event, next(&state, event)?)))
                    .collect();
                if options.is_empty() || word.len() + 1 == len {
                    word.push(EVENTS[roll % 4]);
                    break;
                }
                let (event, after) = options.swap_remove(roll % options.len());
                word.push(event);
                state = after;
            }
            word
        });
        walks.collect()
    }
}

#[test]
fn random_expressions_agree_with_the_automata() {
    fn property(expr: Expr, dice: Dice) -> TestResult {
        let Some(dfa) = Dfa::of_events(&expr) else { return TestResult::discard() };
        let walks =
            dice.walks(|| 0, |&state, event| dfa.next(state, event), &[3, 5, 5, 8, 8, 13, 21, 34]);
        assert_agrees_with_automaton(&expr, &dfa, &[walks, all_words(&EVENTS, 2)].concat());
        TestResult::passed()
    }
    check_property(1500, 16, property as fn(Expr, Dice) -> TestResult);
}

/// An expression with a count that is large enough for registers and clouds.
#[derive(Clone, Debug)]
struct Counted(Expr);

impl Arbitrary for Counted {
    fn arbitrary(g: &mut Gen) -> Self {
        let expr = expression(g, 6);
        Self(mutated(g, &expr, &|g, inner| {
            let (min, more) =
                (pick(g, &[0, 7, 35, 40]), pick(g, &[Some(0), Some(1), Some(36), None]));
            let counted = inner.clone().under(Unary::Repeat(min, more.map(|more| min + more)));
            pick(g, &[Expr::Empty, Expr::event('a').under(Unary::Repeat(0, None))])
                .with(Binary::Then, counted)
        }))
    }
}

#[test]
fn large_counts_agree_with_the_automata() {
    fn property(Counted(expr): Counted, dice: Dice) -> TestResult {
        let Some(dfa) = Dfa::of_events(&expr) else { return TestResult::discard() };
        let walks = dice.walks(
            || 0,
            |&state, event| dfa.next(state, event),
            &[34, 36, 41, 42, 72, 81, 150],
        );
        assert_agrees_with_automaton(&expr, &dfa, &walks);
        for (matcher, (event, times)) in
            matchers(&expr).iter_mut().zip([('a', 35), ('b', 41), ('b', 77), ('a', 500)])
        {
            let one_by_one = outcome_of(matcher, &vec![event; times]);
            matcher.reset();
            matcher.feed_repeated(&event.to_string(), times as u64);
            assert_eq!(matcher.outcome(), one_by_one, "{expr:?} on {event}^{times}");
            for block in walks[0].chunks(3).take(2).chain(walks[1].chunks(2).take(2)) {
                let one_by_one = outcome_of(matcher, &block.repeat(times));
                let mut word = Word::default();
                word.push(
                    &block.iter().map(|event| event.to_string().into()).collect::<Vec<_>>(),
                    times as u64,
                );
                matcher.reset();
                matcher.feed_word(&word);
                assert_eq!(matcher.outcome(), one_by_one, "{expr:?} on {word}");
            }
        }
        TestResult::passed()
    }
    check_property(150, 8, property as fn(Counted, Dice) -> TestResult);
}

/// A few short words, as the body of a closure.
#[derive(Clone, Debug)]
struct Body(Expr);

impl Arbitrary for Body {
    fn arbitrary(g: &mut Gen) -> Self {
        let word = |g: &mut Gen| {
            let events: Vec<Expr> =
                (0..2 + below(g, 3)).map(|_| Expr::event(pick(g, &['a', 'b', 'c']))).collect();
            events.into_iter().reduce(|a, b| a.with(Binary::Then, b)).unwrap()
        };
        Self(if bool::arbitrary(g) { word(g) } else { word(g).with(Binary::Or, word(g)) })
    }
}

/// Bounds, contexts and exits that a solid must pass through, or hand back to the clouds.
#[test]
fn solids_agree_with_clouds() {
    fn property(Body(body): Body, Body(other): Body, dice: Dice) {
        let copies = |most| body.clone().under(Unary::Copies(2, most));
        let again = |expr: Expr| expr.under(Unary::Repeat(0, None));
        for expr in [
            copies(Some(14)),
            again(copies(None).with(Binary::Then, other.clone())),
            copies(None).with(Binary::Shuffle, other.clone()),
            copies(None).with(Binary::Sync, again(other.clone().with(Binary::Or, body.clone()))),
            again(body.clone()).with(Binary::Then, other.clone()).under(Unary::Copies(0, None)),
        ] {
            let [_, mut clouds, mut solids, _] = matchers(&expr);
            for roll in &dice.0[..30] {
                let mut events = EVENTS.iter().cycle().skip(*roll).take(4).map(char::to_string);
                let Some(event) = events.find(|event| clouds.clone().feed(event)) else { break };
                assert!(clouds.feed(&event) && solids.feed(&event), "{expr:?}");
                assert_eq!(solids.outcome(), clouds.outcome(), "{expr:?}");
            }
        }
    }
    check_property(12, 8, property as fn(Body, Body, Dice));
}

#[test]
fn long_traces_of_closures_agree_with_counting_copies_by_hand() {
    fn property(Body(body): Body, dice: Dice) {
        let dfa = Dfa::of_events(&body).unwrap();
        // Each multiset lists how many copies are in each state of the body.
        let start = || BTreeSet::from([vec![0u16; dfa.finals.len()]]);
        let next = |multisets: &BTreeSet<Vec<u16>>, event| {
            let moves = multisets.iter().flat_map(|copies| {
                (0..copies.len())
                    .filter(|&from| from == 0 || copies[from] > 0)
                    .map(move |from| (copies, from))
            });
            let after = moves.filter_map(|(copies, from)| {
                let (mut copies, to) = (copies.clone(), dfa.next(from, event)?);
                copies[from] = copies[from].saturating_sub(1);
                copies[to] += u16::from(!dfa.edges[to].is_empty());
                Some(copies)
            });
            Some(after.collect::<BTreeSet<_>>()).filter(|after| !after.is_empty())
        };
        let expr = body.clone().under(Unary::Copies(0, None));
        let mut matchers = matchers(&expr);
        let mut multisets = start();
        for event in dice.walks(start, next, &[70]).concat() {
            let after = next(&multisets, event);
            let is_word = after.iter().flatten().any(|copies| {
                copies.iter().zip(&dfa.finals).all(|(&count, &is_final)| count == 0 || is_final)
            });
            for matcher in &mut matchers {
                assert_eq!(matcher.feed(&event.to_string()), after.is_some(), "{expr:?}");
                assert_eq!(matcher.outcome().is_accepted(), is_word, "{expr:?}");
            }
            multisets = after.unwrap_or_default();
        }
    }
    check_property(40, 8, property as fn(Body, Dice));
}
