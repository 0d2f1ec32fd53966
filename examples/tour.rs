//! Runs the four core algorithms on a million items, and checks each against `std`.

use lanework::{Ascending, Device, Even, Result, Sum};

const ITEMS: usize = 1_000_000;
const BINS: usize = 100;
const LIMIT: u32 = 1_000_000;

fn main() -> Result<()> {
    let device = Device::open_or_emulate()?;
    println!("on {}", device.name());
    let stream = device.stream()?;

    let mut random = fastrand::Rng::with_seed(1);
    let items: Vec<u32> = (0..ITEMS).map(|_| random.u32(..LIMIT)).collect();
    let mut keys = stream.upload(&items)?;

    let total = stream.reduce(&keys, Sum)?;
    check("reduce", total.get()?, items.iter().fold(0, |sum, &item| item.wrapping_add(sum)));

    let mut sums = stream.zeros(ITEMS)?;
    stream.inclusive_scan(&keys, &mut sums, Sum)?;
    let running = items.iter().scan(0, |sum, &item| {
        *sum = item.wrapping_add(*sum);
        Some(*sum)
    });
    check("scan", stream.download(&sums)?, running.collect());

    let mut counts = stream.zeros::<u32>(BINS)?;
    stream.histogram(&keys, &mut counts, Even(0..LIMIT))?;
    let mut expected = vec![0; BINS];
    items.iter().for_each(|&item| expected[item as usize * BINS / LIMIT as usize] += 1);
    check("histogram", stream.download(&counts)?, expected);

    let mut order: Vec<u32> = (0..ITEMS as u32).collect();
    let mut indices = stream.upload(&order)?;
    stream.sort_pairs(&mut keys, &mut indices, Ascending)?;
    order.sort_by_key(|&index| items[index as usize]);
    let sorted = order.iter().map(|&index| items[index as usize]).collect();
    check("sort", (stream.download(&keys)?, stream.download(&indices)?), (sorted, order));
    Ok(())
}

fn check<T: PartialEq>(algorithm: &str, found: T, expected: T) {
    assert!(found == expected, "{algorithm} disagrees with std");
    println!("{algorithm:<9} of {ITEMS} items agrees with std");
}
