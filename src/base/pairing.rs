//! Pairs two sorted lists of times so that the pairs differ least in sum.
//!
//! On a line, some best matching keeps the order, so dynamic programming only has to choose what to leave out.

/// Cells of the table. With more, the first of the longer list are taken.
const MAX_CELLS: usize = 1 << 20;

/// The places in both lists, in order. Every member of the shorter list has a partner.
pub(crate) fn pair_in_order(one: &[f64], other: &[f64]) -> Vec<(usize, usize)> {
    let Some(spare) = other.len().checked_sub(one.len()) else {
        return pair_in_order(other, one).into_iter().map(|(theirs, ours)| (ours, theirs)).collect();
    };
    let width = spare + 1;
    if spare == 0 || one.len() * width > MAX_CELLS {
        return (0..one.len()).map(|at| (at, at)).collect();
    }
    // By member of `one` and number of the others left out before it: the least sum from there on.
    let mut least = vec![0.0; (one.len() + 1) * width];
    let paired = |least: &[f64], at: usize, skipped: usize| {
        (one[at] - other[at + skipped]).abs() + least[(at + 1) * width + skipped]
    };
    for (at, skipped) in (0..one.len()).rev().flat_map(|at| (0..width).rev().map(move |skipped| (at, skipped))) {
        let skipping = if skipped < spare { least[at * width + skipped + 1] } else { f64::INFINITY };
        least[at * width + skipped] = paired(&least, at, skipped).min(skipping);
    }
    let mut skipped = 0;
    let partner = |at: usize| {
        while skipped < spare && least[at * width + skipped] < paired(&least, at, skipped) {
            skipped += 1;
        }
        (at, at + skipped)
    };
    (0..one.len()).map(partner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_has_no_near_partner_is_left_out() {
        assert_eq!(pair_in_order(&[1.0, 5.0, 9.0, 20.0], &[6.0, 19.0]), [(1, 0), (3, 1)]);
        assert_eq!(pair_in_order(&[8.0, 9.0], &[0.0, 9.0, 30.0]), [(0, 0), (1, 1)]);
        assert_eq!(pair_in_order(&[1.0, 2.0], &[50.0, 60.0]), [(0, 0), (1, 1)]);
        assert_eq!(pair_in_order(&[], &[1.0]), []);
    }
}
