//! A basis for the sums and differences of some integer vectors, each written as a form.

use super::linear::Linear;
use crate::base::Limit;

/// In echelon form: each vector starts at a later variable than the one before.
#[derive(Clone, Debug, Default)]
pub(crate) struct Basis(Vec<Linear>);

impl Basis {
    pub fn dimension(&self) -> usize {
        self.0.len()
    }

    /// One entry of a vector, by its coordinates.
    pub fn component(&self, entry: usize) -> Linear {
        Linear::of(self.0.iter().map(|vector| vector.factor(entry)))
    }

    pub fn add(&mut self, mut vector: Linear) -> Result<(), Limit> {
        while let Some(&(variable, _)) = vector.terms().first() {
            match self.0.binary_search_by_key(&variable, |own| own.terms()[0].0) {
                Ok(at) => Linear::euclid(&mut self.0[at], &mut vector, |v| Ok(v.factor(variable)))?,
                Err(at) => self.0.insert(at, std::mem::take(&mut vector)),
            }
        }
        Ok(())
    }

    /// How many of each basis vector make `vector`, if whole numbers do.
    pub fn coordinates(&self, mut vector: Linear) -> Result<Option<Vec<i128>>, Limit> {
        let mut coordinates = Vec::new();
        for own in &self.0 {
            let (variable, step) = own.terms()[0];
            let times = vector.factor(variable) / step;
            vector = vector.combined(1, own, -times)?;
            coordinates.push(times);
        }
        Ok(vector.terms().is_empty().then_some(coordinates))
    }
}
