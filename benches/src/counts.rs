//! ptxsim's counts for lanework beside CUB's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::bounds::{excesses, exemptions};
use crate::cases::{Case, Selection};
use crate::markdown::{grouped, rounded, table, times};
use crate::peer::PEER;
use crate::record::{LANEWORK, read_lines};

const MARKERS: [&str; 2] = ["<!-- counts -->\n", "<!-- /counts -->"];

/// A table of counts, and what to do with it.
#[derive(clap::Args)]
pub struct Counts {
    /// Files that ptxsim wrote during `suite run --method counting`
    #[arg(required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Fail where a count is past one of the bounds that docs/performance.md lists
    #[arg(long)]
    check: bool,
    /// Also put the table between this page's markers
    #[arg(long, value_name = "PAGE")]
    write: Option<PathBuf>,
}

/// One launch, memset or copy.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Operation {
    kind: String,
    region: String,
    bytes: u64,
    bytes_read: u64,
    bytes_written: u64,
    warp_instructions: u64,
    bank_conflicts: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub operations: u64,
    pub bytes: u64,
    pub warp_instructions: u64,
    pub bank_conflicts: u64,
}

impl Totals {
    fn of(operations: &[Operation]) -> Self {
        let mut totals = Self::default();
        for operation in operations {
            // A copy reads each byte and writes it.
            let touches = if operation.kind == "memcpy" { 2 } else { 1 };
            totals.operations += 1;
            totals.bytes +=
                touches * operation.bytes + operation.bytes_read + operation.bytes_written;
            totals.warp_instructions += operation.warp_instructions;
            totals.bank_conflicts += operation.bank_conflicts;
        }
        totals
    }
}

pub(crate) struct Comparison {
    pub case: Case,
    pub ours: Totals,
    pub cub: Totals,
}

impl Comparison {
    fn cells(&self) -> [String; 6] {
        let Self { case, ours, cub } = self;
        let per_item = |count: fn(&Totals) -> u64| {
            let [ours, cub] = [ours, cub].map(|totals| count(totals) as f64 / case.items as f64);
            let pair = format!("{} / {}", rounded(ours), rounded(cub));
            if rounded(cub) == "0" { pair } else { format!("{pair} = {}", times(ours / cub)) }
        };
        [
            case.name(),
            grouped(case.items),
            format!("{} / {}", ours.operations, cub.operations),
            per_item(|totals| totals.bytes),
            per_item(|totals| totals.warp_instructions),
            per_item(|totals| totals.bank_conflicts),
        ]
    }
}

impl Counts {
    /// Prints the table, then writes and checks it if that was asked for.
    pub fn run(&self) -> Result<()> {
        let comparisons = self.compare()?;
        let header = [
            "lanework / CUB",
            "Items",
            "Operations",
            "Bytes",
            "Warp instructions",
            "Bank conflicts",
        ];
        let table =
            table(header, comparisons.iter().map(Comparison::cells)) + &exemptions(&comparisons);
        print!("{table}");
        if let Some(page) = &self.write {
            write_between_markers(page, &table).with_context(|| page.display().to_string())?;
        }
        if self.check {
            let excesses = excesses(&comparisons);
            ensure!(excesses.is_empty(), "too much work:\n{}", excesses.join("\n"));
        }
        Ok(())
    }

    fn compare(&self) -> Result<Vec<Comparison>> {
        let mut regions = HashMap::new();
        for file in &self.files {
            let operations: Vec<Operation> = read_lines(file)?;
            // A region that comes again was counted again, after a run that was cut short.
            for call in operations.chunk_by(|a, b| a.region == b.region) {
                regions.insert(call[0].region.clone(), Totals::of(call));
            }
        }
        let compare = |case: Case| {
            let [ours, cub] = [LANEWORK, PEER].map(|library| {
                let totals = regions.get(&case.region(library)).copied();
                totals.with_context(|| format!("there are no {library} counts for {case}"))
            });
            Ok(Comparison { case, ours: ours?, cub: cub? })
        };
        self.selection.cases()?.into_iter().map(compare).collect()
    }
}

fn write_between_markers(page: &Path, table: &str) -> Result<()> {
    let ([open, close], text) = (MARKERS, std::fs::read_to_string(page)?);
    let missing = || format!("it needs the markers {MARKERS:?}");
    let (before, rest) = text.split_once(open).with_context(missing)?;
    let (_, after) = rest.split_once(close).with_context(missing)?;
    Ok(std::fs::write(page, [before, open, table, close, after].concat())?)
}
