//! The choice of the starting land. The game takes the first key of a Java `HashMap` of its lands.

/// Returns the starting land among the distinct `names`. Their order, that of the world list, breaks ties.
pub fn find_starting_land<'a>(names: &[&'a str]) -> Option<&'a str> {
    // The table starts with 16 buckets and doubles whenever it is more than three quarters full.
    let bucket_count = (names.len() * 4).div_ceil(3).next_power_of_two().max(16);
    names.iter().copied().min_by_key(|name| {
        let hash =
            name.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        (hash ^ (hash >> 16)) as usize % bucket_count
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_starting_land_returns_lowest_bucket_in_any_order() {
        // Java hashes "a" to 97, which is bucket 1, and "p" to 112, which is bucket 0.
        assert_eq!(find_starting_land(&["a", "p"]), Some("p"));
        assert_eq!(find_starting_land(&["p", "a"]), Some("p"));
    }

    #[test]
    fn find_starting_land_returns_first_name_when_hashes_collide() {
        assert_eq!(find_starting_land(&["Aa", "BB"]), Some("Aa"));
        assert_eq!(find_starting_land(&["BB", "Aa"]), Some("BB"));
    }
}
