//! The longest increasing subsequence, which gives the fewest moves between two layer orders.

/// Returns the positions of a longest strictly increasing subsequence of `ranks`, last first.
pub(crate) fn find_longest_increasing_subsequence(ranks: impl Iterator<Item = usize>) -> Vec<usize> {
    // For each length, the lowest rank that ends a subsequence of that length, and its position.
    let mut tails: Vec<(usize, usize)> = Vec::new();
    let mut predecessors = Vec::new();
    for (position, rank) in ranks.enumerate() {
        let length = match tails.last() {
            Some(&(last_rank, _)) if last_rank < rank => tails.len(),
            _ => tails.partition_point(|&(tail_rank, _)| tail_rank < rank),
        };
        predecessors.push(length.checked_sub(1).map(|tail_index| tails[tail_index].1));
        match tails.get_mut(length) {
            Some(tail) => *tail = (rank, position),
            None => tails.push((rank, position)),
        }
    }
    let last_position = tails.last().map(|&(_, position)| position);
    std::iter::successors(last_position, |&position| predecessors[position]).collect()
}

#[cfg(test)]
mod tests {
    use super::find_longest_increasing_subsequence;

    #[test]
    fn find_subsequence_omits_only_moved_rank_when_one_rank_moved() {
        assert_eq!(find_longest_increasing_subsequence([3, 0, 1, 2, 4].into_iter()), [4, 3, 2, 1]);
    }

    #[test]
    fn find_subsequence_returns_one_position_when_ranks_never_increase() {
        assert_eq!(find_longest_increasing_subsequence([2, 2, 1].into_iter()).len(), 1);
    }

    #[test]
    fn find_subsequence_returns_nothing_when_input_is_empty() {
        assert!(find_longest_increasing_subsequence(std::iter::empty()).is_empty());
    }
}
