//! Every kernel, at every vector width, against the plain tokenizer.

use fearless_simd::Level;
use quickcheck::{Arbitrary, Gen};

use super::{Layout, Scanned, Scanner, Token, Tokens};
use crate::flow::{Flow, alphabet_of};
use crate::reference::check_property;
use crate::reference::generate::{below, pick};

#[derive(Clone, Debug)]
struct Sample {
    names: Vec<String>,
    text: Vec<u8>,
    layout: Layout,
}

impl Arbitrary for Sample {
    fn arbitrary(g: &mut Gen) -> Self {
        let longest = pick(g, &[1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 32, 55, 56, 70]);
        let characters =
            pick(g, &[&['a', 'b'][..], &['a', 'b', '.', '7', '!'], &['a', 'ü', '€', '日']]);
        let name =
            |g: &mut Gen, len: usize| (0..len).map(|_| pick(g, characters)).collect::<String>();
        let names: Vec<String> = (0..pick(g, &[1, 5, 30, 600]))
            .map(|index| name(g, longest - index % longest))
            .collect();
        let gaps = pick(
            g,
            &[&[" "][..], &[" ", ",", "\n", "\r\n", "\r", "\t", ", ", "\n\n\n\n"], &["\n"]],
        );
        let mut text = Vec::new();
        for _ in 0..pick(g, &[3, 100, 1500]) {
            let known = pick(g, &names);
            let near_misses =
                [known.clone() + "a", known.chars().skip(1).collect(), name(g, longest)];
            text.extend(if below(g, 3) == 0 { pick(g, &near_misses) } else { known }.bytes());
            text.extend(pick(g, gaps).bytes());
        }
        if below(g, 3) == 0 {
            let odd: [&[u8]; 8] = [
                b" \"a b\" ",
                b"\"",
                b"\0",
                b"\x1b",
                b"\xff",
                b"\x0b",
                "\u{a0}".as_bytes(),
                "\u{3000}".as_bytes(),
            ];
            let at = below(g, text.len());
            text.splice(at..at, pick(g, &odd).iter().copied());
        }
        let layout = Layout {
            has_trace_per_line: bool::arbitrary(g),
            has_event_per_character: below(g, 6) == 0,
        };
        Self { names, text, layout }
    }
}

fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.push(Level::baseline());
    levels
}

#[test]
fn the_kernels_read_what_the_tokenizer_reads() {
    fn property(Sample { names, text, layout }: Sample) {
        let alphabet = alphabet_of(&[&Flow::word(names)], &[]);
        let mut tokens = Tokens::new(&text, layout);
        let all: Vec<Token> = tokens.by_ref().map(|(_, token)| token).collect();
        let letters = all.iter().filter_map(|token| match token {
            Token::Event(name) => Some(alphabet.letter(name)),
            Token::LineEnd => layout.has_trace_per_line.then(|| alphabet.end_of_trace()),
        });
        let line_ends = all.iter().filter(|token| **token == Token::LineEnd).count() as u64;
        for level in levels() {
            let mut scanned = Scanned::default();
            Scanner::at_level(alphabet.clone(), layout, level).scan(&text, &mut scanned);
            assert!(scanned.letters().iter().copied().eq(letters.clone()));
            assert_eq!(
                (scanned.len, scanned.fault, scanned.line_ends),
                (tokens.offset, tokens.fault, line_ends)
            );
        }
    }
    check_property(600, 8, property as fn(Sample));
}
