//! Problems of any size, for tests and benchmarks.

// Each program uses its own part of this module.
#![allow(dead_code)]

use fastrand::Rng;

fn each(count: usize, text: impl FnMut(usize) -> String) -> String {
    (0..count).map(text).collect::<Vec<_>>().join(" ")
}

/// For `domains/courier.pddl`: a ring of places with some short cuts.
pub fn courier(places: usize, vans: usize, parcels: usize) -> String {
    let mut rng = Rng::with_seed(1);
    let roads = each(places + places / 2, |index| {
        let (from, length) = (index % places, 1 + index * 7 % 9);
        let to = (from + if index < places { 1 } else { places / 3 }) % places;
        let one_way = |from, to| format!("(road l{from} l{to}) (= (distance l{from} l{to}) {length})");
        format!("{} {}", one_way(from, to), one_way(to, from))
    });
    let mut scatter =
        |prefix: &str, count| each(count, |index| format!("(at {prefix}{index} l{})", rng.usize(..places)));
    format!(
        "(define (problem generated) (:domain courier) (:objects {} - place {} - van {} - parcel)
           (:init {roads} {} {}) (:goal (and {})) (:metric minimize (total-cost)))",
        each(places, |index| format!("l{index}")),
        each(vans, |index| format!("v{index}")),
        each(parcels, |index| format!("p{index}")),
        scatter("v", vans),
        scatter("p", parcels),
        scatter("p", parcels),
    )
}

/// For `domains/irrigation.pddl`: a tree of channels with a bed at each junction, of which every fifth is delicate.
pub fn irrigation(junctions: usize) -> String {
    let is_delicate = |index: usize| index > junctions / 2 && index.is_multiple_of(5);
    let layout = each(junctions, |index| {
        let delicate = if is_delicate(index) { format!("(delicate b{index})") } else { String::new() };
        format!("(channel g{index} j{} j{}) (beside b{index} j{1}) {delicate}", index / 2, index + 1)
    });
    let wish =
        |index| if is_delicate(index) { format!("(not (ruined b{index}))") } else { format!("(watered b{index})") };
    format!(
        "(define (problem generated) (:domain irrigation) (:objects {} - junction {} - gate {} - bed)
           (:init (spring j0) (gardener-at j0) {layout}) (:goal (and {})))",
        each(junctions + 1, |index| format!("j{index}")),
        each(junctions, |index| format!("g{index}")),
        each(junctions, |index| format!("b{index}")),
        each(junctions, wish),
    )
}
