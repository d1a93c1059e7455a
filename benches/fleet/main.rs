//! The monitor's slowest replies against a solve from scratch, and its memory, while orders keep arriving.
//!
//! The arguments are the orders that are open at the start (60) and the number of events (2,000).

mod floor;
#[path = "../common/heap.rs"]
mod heap;

use floor::Floor;
use heap::{IS_COUNTING, LIVE_BYTES};
use replan::monitor::{Decision, Event, Monitor, Reply, Setup};
use replan::{Budget, Problem};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

/// Runs some work, and says how many milliseconds of this thread's processor time it took.
#[cfg(unix)]
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let read = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live `timespec`.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
    };
    let (started, result) = (read(), work());
    (result, read() - started)
}

#[cfg(not(unix))]
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let (started, result) = (std::time::Instant::now(), work());
    (result, started.elapsed().as_secs_f64() * 1e3)
}

fn quantile(times: &mut [f64], share: f64) -> f64 {
    times.sort_by(f64::total_cmp);
    times[((times.len() as f64 * share) as usize).min(times.len() - 1)]
}

fn open_orders(problem: &Problem) -> usize {
    problem.goals().iter().filter(|goal| !problem.fact(goal).unwrap()).count()
}

/// Tells `listen` of each reply, with its number and its time.
fn run(backlog: usize, events: usize, retires: bool, mut listen: impl FnMut(usize, &Reply, f64, &Monitor)) -> Monitor {
    let (mut floor, budget) = (Floor::new(retires), Budget::unlimited());
    let mut monitor = Monitor::start(floor.problem(backlog), Setup::default(), &budget).unwrap().0;
    for number in 1..=events {
        let event = floor.event(number, &monitor);
        let (reply, time) = timed(|| monitor.handle(&event, &budget));
        floor.hear(&reply, &monitor);
        listen(number, &reply, time, &monitor);
    }
    monitor
}

fn speed(backlog: usize, events: usize, retires: bool) {
    let problem = Floor::new(retires).problem(backlog);
    let mut solves = [(); 3].map(|()| timed(|| assert!(problem.solve().unwrap().solution().is_some())).1);
    let (mut times, mut open, mut churn) = (BTreeMap::<String, Vec<f64>>::new(), Vec::new(), [0; 4]);
    let mut monitor = run(backlog, events, retires, |number, reply, time, monitor| {
        times.entry(reply.decision.to_string()).or_default().push(time);
        open.extend((number % 10 == 0).then(|| open_orders(monitor.problem()) as f64));
        if let Some(change) = reply.change.as_ref().filter(|_| reply.decision == Decision::Repair) {
            let counts = [change.added.len(), change.removed.len(), change.shifted.len(), change.reassigned.len()];
            churn.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
    });
    let (last_open, steps) = (open_orders(monitor.problem()), monitor.plan().count());
    let (reply, at_end) = timed(|| monitor.handle(&Event::replan(), &Budget::unlimited()));
    let (at_start, [least, median, most]) =
        (quantile(&mut solves, 0.5), [0.0, 0.5, 1.0].map(|it| quantile(&mut open, it)));
    println!(
        "  open orders: from {least} to {most}, median {median}; {} steps done by time {}",
        reply.finished, reply.time
    );
    for (decision, times) in &mut times {
        let [median, most] = [0.5, 1.0].map(|it| quantile(times, it));
        println!("  {:>5} {decision}: median {median:.2} ms, at most {most:.2} ms", times.len());
    }
    let [added, removed, shifted, reassigned] = churn.map(|sum| sum as f64 / times["repair"].len() as f64);
    println!(
        "  a repair adds {added:.1} steps, removes {removed:.1}, moves {shifted:.1} and reassigns {reassigned:.2} goals"
    );
    let slow = quantile(&mut times.into_values().flatten().collect::<Vec<_>>(), 0.99);
    println!("  99th percentile: {slow:.2} ms");
    println!("  from scratch at the start, {backlog} orders: {at_start:.1} ms, ratio {:.3}", slow / at_start);
    let state = format!("{last_open} orders, {steps} steps, {}", reply.decision);
    println!("  from scratch at the end, {state}: {at_end:.1} ms, ratio {:.3}", slow / at_end);
}

fn memory(backlog: usize, events: usize, retires: bool) {
    let mut samples = Vec::with_capacity(4);
    LIVE_BYTES.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    run(backlog, events, retires, |number, _, _, _| {
        samples.extend((number % (events / 4) == 0).then(|| LIVE_BYTES.load(Relaxed) / 1000));
    });
    IS_COUNTING.store(false, Relaxed);
    println!("  live kB after each quarter: {samples:?}");
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse().ok());
    let (backlog, events) = (numbers.next().unwrap_or(60), numbers.next().unwrap_or(2000).max(10));
    for retires in [false, true] {
        println!("shipped parcels are {}:", if retires { "retired" } else { "kept" });
        speed(backlog, events, retires);
        memory(backlog, events, retires);
    }
}
