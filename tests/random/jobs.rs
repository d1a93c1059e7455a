//! Deliveries by a small fleet, with a random mix of what real models add to that.

use super::Text;
use fastrand::Rng;

/// An action as its conditions at the start and over all, and its effects at the start and at the end.
struct Action {
    head: &'static str,
    length: &'static str,
    parts: [Vec<&'static str>; 4],
}

impl Action {
    fn new(head: &'static str, length: &'static str, parts: [&[&'static str]; 4]) -> Self {
        Self { head, length, parts: parts.map(<[_]>::to_vec) }
    }

    fn add(&mut self, parts: [&[&'static str]; 4]) {
        self.parts.iter_mut().zip(parts).for_each(|(own, more)| own.extend(more));
    }

    fn text(&self, is_durative: bool) -> String {
        let Self { head, length, parts: [start, throughout, early, late] } = self;
        if !is_durative {
            let (conditions, effects) = ([&start[..], throughout].concat(), [&early[..], late].concat());
            let (conditions, effects) = (conditions.join(" "), effects.join(" "));
            return format!(
                "(:action {head} :precondition (and {conditions}) :effect (and {effects} (increase (total-cost) {length})))\n"
            );
        }
        let timed = |when: &str, all: &[&str]| all.iter().map(|part| format!("({when} {part})")).collect::<String>();
        let conditions = timed("at start", start) + &timed("over all", throughout);
        let effects = timed("at start", early) + &timed("at end", late);
        format!(
            "(:durative-action {head} :duration (= ?duration {length}) :condition (and {conditions}) :effect (and {effects}))\n"
        )
    }
}

pub fn task(rng: &mut Rng, is_durative: bool, orders: usize) -> Text {
    let (places, vans) = (rng.usize(4..8), rng.usize(1..4));
    let mut drive = Action::new(
        "drive :parameters (?v - van ?a ?b - place)",
        "(length ?a ?b)",
        [&["(at ?v ?a)", "(road ?a ?b)"], &[], &["(not (at ?v ?a))"], &["(at ?v ?b)"]],
    );
    let mut load = Action::new(
        "load :parameters (?v - van ?o - order ?p - place)",
        "2",
        [
            &["(waits ?o ?p)", "(>= (room ?v) 1)"],
            &["(at ?v ?p)"],
            &["(not (waits ?o ?p))", "(decrease (room ?v) 1)"],
            &["(on ?o ?v)"],
        ],
    );
    let mut unload = Action::new(
        "unload :parameters (?v - van ?o - order ?p - place)",
        "1",
        [
            &["(on ?o ?v)", "(for ?o ?p)"],
            &["(at ?v ?p)"],
            &["(not (on ?o ?v))"],
            &["(done ?o)", "(increase (room ?v) 1)"],
        ],
    );
    let (mut others, mut init, mut goal) =
        (Vec::new(), String::from("(= (total-cost) 0) (= (hands) 2)"), String::new());
    for place in 0..places {
        let (next, length) = ((place + 1) % places, rng.u8(1..6));
        for (a, b) in [(place, next), (next, place)] {
            init += &format!(" (road p{a} p{b}) (= (length p{a} p{b}) {length})");
        }
        init += &if place < vans { String::new() } else { format!(" (free p{place})") };
    }
    for van in 0..vans {
        init +=
            &format!(" (at v{van} p{van}) (= (room v{van}) {}) (= (charge v{van}) {})", rng.u8(1..3), rng.u8(20..30));
        goal += &if rng.u8(..3) == 0 { format!(" (at v{van} p{van})") } else { String::new() };
    }
    for order in 0..orders {
        init += &format!(" (waits o{order} p{}) (for o{order} p{})", rng.usize(..places), rng.usize(..places));
        goal += &format!(" (done o{order})");
    }
    let mut mixes_in = |chance: u8| rng.u8(..chance) == 0;
    if mixes_in(3) {
        drive.add([&["(>= (charge ?v) (length ?a ?b))"], &[], &["(decrease (charge ?v) (length ?a ?b))"], &[]]);
        let parts: [&[&str]; 4] = [&["(plug ?p)"], &["(at ?v ?p)"], &[], &["(assign (charge ?v) 30)"]];
        others.push(Action::new("recharge :parameters (?v - van ?p - place)", "4", parts));
        init += " (plug p0) (plug p2)";
    } else if vans + 2 < places && mixes_in(3) {
        drive.add([&["(free ?b)"], &[], &["(not (free ?b))"], &["(free ?a)"]]);
    }
    if mixes_in(3) {
        let parts: [&[&str]; 4] = [&["(waits ?o ?p)"], &[], &["(not (waits ?o ?p))"], &["(done ?o)"]];
        others.push(Action::new("turn-down :parameters (?o - order ?p - place)", "15", parts));
    }
    if mixes_in(3) {
        unload.add([&["(forall (?e - order) (imply (follows ?o ?e) (done ?e)))"], &[], &[], &[]]);
        init += &(1..orders).step_by(2).map(|order| format!(" (follows o{order} o{})", order - 1)).collect::<String>();
    }
    if is_durative && mixes_in(2) {
        load.add([&["(>= (hands) 1)"], &[], &["(decrease (hands) 1)"], &["(increase (hands) 1)"]]);
    }
    if is_durative && mixes_in(2) {
        unload.add([&[], &["(open ?o)"], &[], &[]]);
        let window = |order: usize| {
            format!(" (at {} (open o{order})) (at {} (not (open o{order})))", 1 + 7 * order, 100 + 40 * order)
        };
        init += &(0..orders).map(window).collect::<String>();
    }
    let actions: String = [drive, load, unload].iter().chain(&others).map(|action| action.text(is_durative)).collect();
    let names = |prefix: &str, count: usize| (0..count).map(|number| format!("{prefix}{number} ")).collect::<String>();
    let (places, vans, orders) = (names("p", places), names("v", vans), names("o", orders));
    let metric = if is_durative { "total-time" } else { "total-cost" };
    Text {
        domain: format!(
            "(define (domain fleet) (:types van place order)
  (:predicates (at ?v - van ?p - place) (road ?a ?b - place) (free ?p - place) (plug ?p - place) (on ?o - order ?v - van)
    (waits ?o - order ?p - place) (for ?o - order ?p - place) (done ?o - order) (open ?o - order) (follows ?o ?e - order))
  (:functions (total-cost) (hands) (length ?a ?b - place) (room ?v - van) (charge ?v - van))\n{actions})"
        ),
        problem: format!(
            "(define (problem p) (:domain fleet) (:objects {places} - place {vans} - van {orders} - order)
  (:init {init}) (:goal (and {goal})) (:metric minimize ({metric})))"
        ),
    }
}
