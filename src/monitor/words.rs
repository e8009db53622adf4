//! Past operators on 64 steps at once, with bounds of any size at the same cost.
//!
//! Bit `i` of a word is step `i`. The last word of a batch may be short, so each operator is told how
//! many of the bits are steps; the others may hold anything.

use std::collections::VecDeque;

use crate::logic::runtime::gate::{Gate, Window, Wire};

/// The values of every gate over one batch.
#[derive(Default)]
pub(super) struct Columns {
    words: Vec<u64>,
    height: usize,
    memories: Vec<Memory>,
}

/// What a gate carries from one word to the next.
#[derive(Clone, Default)]
struct Memory {
    /// For `since`, its last value. For `once`, how many more steps it stays true.
    carry: u64,
    delay: Delay,
}

/// The bits that have gone in and not yet come out.
#[derive(Clone, Default)]
struct Delay {
    words: VecDeque<u64>,
    /// Places in `words`, in bits.
    read: u64,
    written: u64,
    /// The zeros that have come out before the first bit.
    zeros: u64,
}

fn low_bits(count: u64) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

impl Delay {
    #[inline]
    fn step(&mut self, word: u64, len: u64, by: u64) -> u64 {
        let (word, offset) = (word & low_bits(len), self.written % 64);
        if let Some(last) = self.words.back_mut().filter(|_| offset > 0) {
            *last |= word << offset;
        }
        if offset == 0 || offset + len > 64 {
            self.words.push_back(word >> ((64 - offset) % 64));
        }
        self.written += len;
        let zeros = len.min(by - self.zeros);
        self.zeros += zeros;
        let [low, high] = [0, 1].map(|at| u128::from(self.words.get(at).copied().unwrap_or(0)));
        let out = ((high << 64 | low) >> self.read << zeros) as u64;
        self.read += len - zeros;
        if self.read >= 64 {
            self.words.pop_front();
            (self.read, self.written) = (self.read - 64, self.written - 64);
        }
        out
    }
}

impl Memory {
    /// A goal starts a carry, and what is held passes it on, just as in an addition.
    #[inline]
    fn since(&mut self, held: u64, goal: u64, len: u64) -> u64 {
        let (either, goal) = (u128::from(held | goal), u128::from(goal));
        let word = (((either + goal + u128::from(self.carry)) ^ either ^ goal) >> 1) as u64;
        self.carry = word >> (len - 1) & 1;
        word
    }

    #[inline]
    fn once(&mut self, word: u64, len: u64, window: Window) -> u64 {
        let delayed =
            if window.near == 0 { word } else { self.delay.step(word, len, window.near as u64) };
        let (delayed, width) = (delayed & low_bits(len), (window.far - window.near) as u64);
        let (mut spread, mut covered) = (delayed, 0);
        if width >= 63 {
            (spread, covered) = (delayed | delayed.wrapping_neg(), width);
        }
        while covered < width {
            let shift = (covered + 1).min(width - covered);
            (spread, covered) = (spread | spread << shift, covered + shift);
        }
        let word = spread | low_bits(self.carry);
        let after_latest = u64::from(delayed.leading_zeros()) - (64 - len);
        self.carry = if delayed == 0 {
            self.carry.saturating_sub(len)
        } else {
            width.saturating_sub(after_latest)
        };
        word
    }
}

impl Columns {
    /// Takes `steps` more. `input` fills the words of an input.
    pub fn run<E>(
        &mut self,
        gates: &[Gate],
        steps: usize,
        mut input: impl FnMut(usize, &mut [u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.height = steps.div_ceil(64);
        self.words.resize(gates.len() * self.height, 0);
        self.memories.resize(gates.len(), Memory::default());
        for (number, (gate, memory)) in gates.iter().zip(&mut self.memories).enumerate() {
            let (below, own) = self.words.split_at_mut(number * self.height);
            let own = &mut own[..self.height];
            let column = |wire: Wire| {
                let flip = if wire.is_negated() { u64::MAX } else { 0 };
                below[wire.gate() * self.height..][..self.height]
                    .iter()
                    .map(move |word| word ^ flip)
            };
            let lens = (0..self.height).map(|word| (steps - 64 * word).min(64) as u64);
            match *gate {
                Gate::Input(number) => input(number, own)?,
                Gate::And(left, right) => {
                    fill(own, column(left).zip(column(right)).map(|(a, b)| a & b))
                }
                Gate::Chain(_, held, goal) => {
                    let operands = column(held).zip(column(goal)).zip(lens);
                    fill(own, operands.map(|((held, goal), len)| memory.since(held, goal, len)));
                }
                Gate::Within(_, operand, window) => {
                    fill(
                        own,
                        column(operand).zip(lens).map(|(word, len)| memory.once(word, len, window)),
                    );
                }
                Gate::True => own.fill(u64::MAX),
                Gate::Table(ref wires, ref entries) => {
                    for (at, len) in lens.enumerate() {
                        let letters = wires.iter().rev().flat_map(|&wire| column(wire).nth(at));
                        let letters: smallvec::SmallVec<[u64; 16]> = letters.collect();
                        own[at] = (0..len).fold(0, |word, bit| {
                            let entry = letters.iter().fold(memory.carry, |entry, letter| {
                                2 * entry + (letter >> bit & 1)
                            });
                            memory.carry = u64::from(entries[entry as usize] / 2);
                            word | u64::from(entries[entry as usize] % 2) << bit
                        });
                    }
                }
            }
        }
        Ok(())
    }

    /// The steps of one word of the batch at which a wire is true.
    #[inline]
    pub fn word(&self, wire: Wire, word: usize, steps: usize) -> u64 {
        let own = self.words[wire.gate() * self.height + word];
        (if wire.is_negated() { !own } else { own }) & low_bits((steps - 64 * word) as u64)
    }

    pub fn memory(&self) -> usize {
        8 * self.memories.iter().map(|own| own.delay.words.capacity()).sum::<usize>()
    }
}

#[inline(always)]
fn fill(own: &mut [u64], words: impl Iterator<Item = u64>) {
    own.iter_mut().zip(words).for_each(|(own, word)| *own = word);
}
