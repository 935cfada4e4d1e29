//! A list that one thread goes on changing while others hold earlier copies of it.

use std::sync::Arc;

const CHUNK: usize = 256;

/// A clone shares every chunk, and a change copies only the chunk and the item that it touches.
#[derive(Debug, PartialEq)]
pub(crate) struct Chunks<T>(Vec<Arc<Vec<Arc<T>>>>);

impl<T> Default for Chunks<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Clone for Chunks<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Clone> Chunks<T> {
    pub(crate) fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * CHUNK + last.len())
    }

    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        Some(self.0.get(index / CHUNK)?.get(index % CHUNK)?)
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.0.iter().flat_map(|chunk| chunk.iter().map(|item| &**item))
    }

    /// As on a slice.
    pub(crate) fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> usize {
        let chunk = self.0.partition_point(|chunk| is_before(&chunk[0])).saturating_sub(1);
        chunk * CHUNK + self.0.get(chunk).map_or(0, |items| items.partition_point(|item| is_before(item)))
    }

    /// Returns the item's index.
    pub(super) fn push(&mut self, item: T) -> usize {
        match self.0.last_mut().filter(|last| last.len() < CHUNK) {
            Some(last) => Arc::make_mut(last).push(Arc::new(item)),
            None => self.0.push(Arc::new(vec![Arc::new(item)])),
        }
        self.len() - 1
    }

    pub(super) fn edit(&mut self, index: usize) -> &mut T {
        Arc::make_mut(&mut Arc::make_mut(&mut self.0[index / CHUNK])[index % CHUNK])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_keeps_what_it_had() {
        let mut list = Chunks::default();
        (0..600).for_each(|number| assert_eq!(list.push(number), number));
        let copy = list.clone();
        *list.edit(599) = 1000;
        list.push(1001);
        assert!(copy.iter().copied().eq(0..600));
        assert_eq!((list.len(), list.get(599), list.get(601)), (601, Some(&1000), None));
        for limit in [0, 1, 255, 256, 257, 512, 600] {
            assert_eq!(copy.partition_point(|&number| number < limit), limit);
        }
    }
}
