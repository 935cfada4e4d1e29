//! The ISAAC stream that keys one sender's checksums.

use std::num::Wrapping;

pub(crate) struct KeyStream {
    generator: Isaac,
    block: [u32; 256],
    /// How many keys of the block are left. They are handed out backwards.
    left: usize,
}

impl KeyStream {
    pub(crate) fn new(seed: u32) -> Self {
        Self { generator: Isaac::new(seed), block: [0; 256], left: 0 }
    }

    #[inline]
    pub(crate) fn next_key(&mut self) -> u32 {
        if self.left == 0 {
            self.block = self.generator.block();
            self.left = self.block.len();
        }
        self.left -= 1;
        self.block[self.left]
    }
}

/// Bob Jenkins's generator with an all-zero key. The game puts its seed in the accumulators.
struct Isaac {
    memory: [Wrapping<u32>; 256],
    a: Wrapping<u32>,
    b: Wrapping<u32>,
    c: Wrapping<u32>,
}

impl Isaac {
    fn new(seed: u32) -> Self {
        fn mix(v: &mut [Wrapping<u32>; 8]) {
            for (i, shift) in [11, 2, 8, 16, 10, 4, 8, 9].into_iter().enumerate() {
                let next = v[(i + 1) % 8];
                v[i] ^= if i % 2 == 0 { next << shift } else { next >> shift };
                v[(i + 3) % 8] += v[i];
                v[(i + 1) % 8] += v[(i + 2) % 8];
            }
        }
        let mut v = [Wrapping(0x9E37_79B9); 8];
        let mut memory = [Wrapping(0); 256];
        (0..4).for_each(|_| mix(&mut v));
        for _ in 0..2 {
            for row in memory.as_chunks_mut::<8>().0 {
                v.iter_mut().zip(*row).for_each(|(v, old)| *v += old);
                mix(&mut v);
                *row = v;
            }
        }
        Self { memory, a: Wrapping(seed), b: Wrapping(seed), c: Wrapping(seed) }
    }

    fn block(&mut self) -> [u32; 256] {
        let Self { memory, a, b, c } = self;
        *c += 1;
        *b += *c;
        std::array::from_fn(|i| {
            let x = memory[i];
            *a ^= [*a << 13, *a >> 6, *a << 2, *a >> 16][i % 4];
            *a += memory[(i + 128) % 256];
            memory[i] = memory[(x.0 >> 2) as usize % 256] + *a + *b;
            *b = memory[(memory[i].0 >> 10) as usize % 256] + x;
            b.0
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_equal_those_of_ace() {
        let mut stream = KeyStream::new(0xDEAD_BEEF);
        let keys: Vec<_> = (0..=512).map(|_| stream.next_key()).collect();
        let found = [0, 1, 255, 256, 512].map(|number| keys[number]);
        assert_eq!(found, [0x5DA2_2D96, 0xDB3B_A3B6, 0x3643_EA82, 0x4D3C_FB7B, 0x8D2C_C4C5]);
    }
}
