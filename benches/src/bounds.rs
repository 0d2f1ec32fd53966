//! What `scripts/counts --check` holds the counts to.

use std::collections::BTreeSet;

use crate::cases::Case;
use crate::counts::{Comparison, Totals};

const MAX_BYTES_RATIO: f64 = 1.02;
const MAX_SPREAD: f64 = 3.0;
const WHOLE_SORT: &str = "radix sort: u32";

/// A limit on the counts of one warm call.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    /// No more operations than CUB's.
    Operations,
    /// Hardly more bytes than CUB's.
    Bytes,
    /// A single operation.
    OneOperation,
    /// Warp instructions within a few times those of the row's cheapest input.
    EvenWork,
    /// No more bytes than the sort of as many `u32`s in one piece.
    WholeSortBytes,
    /// No more warp instructions than that sort.
    WholeSortInstructions,
}

/// A bound that some inputs of a row are not held to.
pub struct Exemption {
    /// Their names.
    pub inputs: &'static [&'static str],
    /// The bound.
    pub bound: Bound,
    /// Why not, as a clause.
    pub reason: &'static str,
}

impl Bound {
    /// Those of every row.
    pub const COMMON: [Self; 2] = [Self::Operations, Self::Bytes];

    fn name(self) -> &'static str {
        match self {
            Self::Operations => "CUB's operations",
            Self::Bytes => "CUB's bytes",
            Self::OneOperation => "one operation",
            Self::EvenWork => "even work",
            Self::WholeSortBytes => "the whole sort's bytes",
            Self::WholeSortInstructions => "the whole sort's warp instructions",
        }
    }

    fn excess(self, comparison: &Comparison, all: &[Comparison]) -> Option<String> {
        let Comparison { case, ours, cub } = comparison;
        let as_large = || all.iter().filter(|other| other.case.items == case.items);
        let over = |count: u64, other: u64, most: f64, what: &str| {
            let ratio = count as f64 / other as f64;
            (ratio > most).then(|| format!("{case} takes {ratio:.3}x {what}"))
        };
        let operations = |most: u64| {
            let taken = ours.operations;
            (taken > most).then(|| format!("{case} takes {taken} operations, not {most}"))
        };
        let over_whole_sort = |count: fn(&Totals) -> u64| match as_large()
            .find(|other| other.case.name() == WHOLE_SORT)
        {
            Some(whole) => over(count(ours), count(&whole.ours), 1.0, self.name()),
            None => {
                Some(format!("{case} is held to {}: add `{WHOLE_SORT}` to --rows", self.name()))
            }
        };
        match self {
            Self::Operations => operations(cub.operations),
            Self::OneOperation => operations(1),
            Self::Bytes => over(ours.bytes, cub.bytes, MAX_BYTES_RATIO, self.name()),
            Self::EvenWork => {
                let row = as_large().filter(|other| other.case.row.name == case.row.name);
                let least = row.map(|other| other.ours.warp_instructions).min()?;
                over(
                    ours.warp_instructions,
                    least,
                    MAX_SPREAD,
                    "the least warp instructions of its row",
                )
            }
            Self::WholeSortBytes => over_whole_sort(|totals| totals.bytes),
            Self::WholeSortInstructions => over_whole_sort(|totals| totals.warp_instructions),
        }
    }
}

fn exemptions_of(case: &Case) -> impl Iterator<Item = &'static Exemption> {
    case.row.exemptions.iter().filter(|exemption| exemption.inputs.contains(&case.input.0))
}

/// A line for each bound that a case is past.
pub(crate) fn excesses(all: &[Comparison]) -> Vec<String> {
    let of_one = all.iter().flat_map(|comparison| {
        let case = &comparison.case;
        let bounds = Bound::COMMON.iter().chain(case.row.bounds);
        bounds
            .filter(|&&bound| exemptions_of(case).all(|exemption| exemption.bound != bound))
            .filter_map(|bound| bound.excess(comparison, all))
    });
    of_one.collect()
}

/// A Markdown list of the exemptions that these cases have, to follow their table.
pub(crate) fn exemptions(all: &[Comparison]) -> String {
    let lines = all.iter().flat_map(|Comparison { case, .. }| {
        exemptions_of(case).map(|Exemption { inputs, bound, reason }| {
            let (row, inputs) = (case.row.name, inputs.join("; "));
            format!("- {row} ({inputs}) is not held to {}: {reason}.\n", bound.name())
        })
    });
    let list = String::from_iter(BTreeSet::from_iter(lines));
    if list.is_empty() { list } else { format!("\n{list}") }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::ROWS;

    /// Each case is a row, the number of its input, and our operations, bytes and warp instructions.
    fn count_excesses(cases: &[(&str, usize, [u64; 3])]) -> usize {
        let totals = |[operations, bytes, warp_instructions]: [u64; 3]| Totals {
            operations,
            bytes,
            warp_instructions,
            bank_conflicts: 0,
        };
        let comparisons = cases.iter().map(|&(row, input, ours)| {
            let row = ROWS.iter().find(|it| it.name == row).unwrap();
            let case = Case { row, input: &row.inputs[input], items: 1 };
            Comparison { case, ours: totals(ours), cub: totals([2, 1000, 1]) }
        });
        excesses(&Vec::from_iter(comparisons)).len()
    }

    #[test]
    fn operations_and_bytes_are_bounded() {
        assert_eq!(count_excesses(&[("scan", 0, [1, 1020, 9])]), 0);
        assert_eq!(count_excesses(&[("scan", 0, [1, 1021, 9])]), 1);
        assert_eq!(count_excesses(&[("scan", 0, [2, 1000, 9])]), 1);
        assert_eq!(count_excesses(&[("histogram", 0, [2, 1000, 9])]), 0);
        assert_eq!(count_excesses(&[("histogram", 0, [3, 1000, 9])]), 1);
    }

    #[test]
    fn work_is_even_across_lengths() {
        for row in ["segmented reduce", "segmented scan"] {
            let beside = |work| count_excesses(&[(row, 0, [1, 9, work]), (row, 1, [1, 9, 100])]);
            assert_eq!([33, 34, 300, 301].map(beside), [1, 0, 0, 1]);
        }
    }

    #[test]
    fn segments_cost_no_more_than_the_whole_sort_unless_exempt() {
        let whole = ("radix sort", 0, [1, 500, 100]);
        let beside = |input, ours| count_excesses(&[whole, ("segmented sort", input, ours)]);
        assert_eq!(beside(0, [1, 500, 100]), 0);
        assert_eq!(beside(0, [1, 501, 100]), 1);
        assert_eq!(beside(0, [1, 500, 101]), 1);
        assert_eq!(beside(4, [1, 900, 900]), 0);
        assert_eq!(count_excesses(&[("segmented sort", 0, [1, 1, 1])]), 2);
    }

    #[test]
    fn rows_name_their_own_inputs() {
        for row in ROWS {
            let exempt = row.exemptions.iter().flat_map(|exemption| exemption.inputs).copied();
            for name in exempt.chain(row.extra_size.map(|extra| extra.0)) {
                assert!(row.inputs.iter().any(|input| input.0 == name), "{name}");
            }
        }
    }
}
