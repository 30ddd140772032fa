//! Keeps two Rust threads busy, each on its small alternate signal stack.
use std::collections::BTreeMap;

#[inline(never)]
fn count_words(seed: u64) -> usize {
    let mut counts = BTreeMap::new();
    for i in 0..2_000_000 {
        *counts.entry(format!("{:x}", (i * 7919 + seed) % 10007)).or_insert(0) += 1;
    }
    counts.len()
}

fn main() {
    let other = std::thread::spawn(|| count_words(1));
    println!("{}", count_words(2) + other.join().unwrap());
}
