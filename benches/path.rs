//! Path search against its peers. `REPLAN_MAPS` names a folder of Moving AI maps, each with its `.map.scen`;
//! without it the maps are generated. Each pair of rivals runs in turn on the same queries, and ratios are printed.

use criterion::{Criterion, SamplingMode};
use replan::path::{AStar, DStarLite, Graph, Grid, Moves, Node, Route, Router, Scenario};
use replan::{Budget, Source};
use std::alloc::{GlobalAlloc, Layout, System};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Criterion's ten samples share out a map's queries, so that every query is run.
const SAMPLES: usize = 10;
const OBSTACLES_PER_TRIP: usize = 10;

struct Map {
    name: String,
    grid: Grid,
    /// Start and goal, shortest route first.
    queries: Vec<(Node, Node)>,
    published: Vec<Scenario>,
}

fn load(path: &Path) -> Map {
    let source = |path: &Path| Source::from_bytes(path.display().to_string(), &std::fs::read(path).unwrap());
    let grid = Grid::read(&source(path), Moves::Eight).unwrap();
    let mut published = Scenario::read_all(&source(&path.with_extension("map.scen")), &grid).unwrap();
    published.sort_by(|a, b| a.optimal.total_cmp(&b.optimal));
    let queries = published.iter().map(|scenario| (scenario.start, scenario.goal)).collect();
    Map { name: path.file_stem().unwrap().to_string_lossy().into(), grid, queries, published }
}

fn scattered(side: u32, percent: u32) -> Grid {
    let (mut grid, mut random) = (Grid::new(side, side, Moves::Eight).unwrap(), fastrand::Rng::with_seed(1));
    (0..side * side).filter(|_| random.u32(..100) < percent).for_each(|node| drop(grid.block(node)));
    grid
}

fn generate(percent: u32) -> Map {
    let (grid, mut random, mut router) = (scattered(512, percent), fastrand::Rng::with_seed(2), AStar::new());
    let ends = std::iter::repeat_with(|| (random.u32(..512 * 512), random.u32(..512 * 512)));
    let mut found: Vec<_> =
        ends.filter_map(|ends| Some((route(&mut router, &grid, ends)?.cost, ends))).take(300).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let queries = found.into_iter().map(|(_, ends)| ends).collect();
    Map { name: format!("scattered-{percent}"), grid, queries, published: Vec::new() }
}

fn maps() -> Vec<Map> {
    let Some(folder) = std::env::var_os("REPLAN_MAPS") else { return vec![generate(15), generate(30)] };
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter(|path| path.extension().is_some_and(|kind| kind == "map")).map(|path| load(path)).collect()
}

fn route(router: &mut impl Router, grid: &Grid, (start, goal): (Node, Node)) -> Option<Route> {
    router.route(grid, start, goal, &Budget::unlimited()).unwrap()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let begin = Instant::now();
    (std::hint::black_box(work()), begin.elapsed().as_secs_f64())
}

/// The seconds that we and the rival took for the same answer.
type Pair = (f64, f64);

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn summarise(name: &str, pairs: &[Pair]) {
    if pairs.is_empty() {
        return;
    }
    let (ours, rival) =
        (geometric_mean(pairs.iter().map(|pair| pair.0)), geometric_mean(pairs.iter().map(|pair| pair.1)));
    let total = pairs.iter().map(|pair| pair.0).sum::<f64>() / pairs.iter().map(|pair| pair.1).sum::<f64>();
    let (count, ratio, ours, rival) = (pairs.len(), ours / rival, ours * 1e6, rival * 1e6);
    println!(
        "ratio {name}: {ratio:.4} geometric mean ({ours:.1} µs, {rival:.1} µs), {total:.4} of totals, {count} pairs"
    );
}

/// Runs `duel` once on each chosen query of each map. Criterion records our side, in ten interleaved shares.
fn contest<'a>(
    criterion: &mut Criterion,
    name: &str,
    maps: impl Iterator<Item = &'a Map>,
    choose: impl Fn(usize) -> Vec<usize>,
    mut duel: impl FnMut(&Map, usize) -> Vec<Pair>,
) {
    let mut all = Vec::new();
    for map in maps {
        let (chosen, mut pairs, mut calls) = (choose(map.queries.len()), Vec::new(), 0);
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).bench_function(&map.name, |bencher| {
            bencher.iter_custom(|rounds| {
                let share = || chosen.iter().skip(calls % SAMPLES).step_by(SAMPLES);
                let found: Vec<_> = (0..rounds).flat_map(|_| share()).flat_map(|&query| duel(map, query)).collect();
                let ours = found.iter().map(|pair| pair.0).sum::<f64>();
                // The first call is the warm-up.
                pairs.extend(found.into_iter().filter(|_| calls > 0));
                calls += 1;
                Duration::from_secs_f64(ours.max(1e-9))
            });
        });
        group.finish();
        summarise(&format!("{name}/{}", map.name), &pairs);
        all.extend(pairs);
    }
    summarise(name, &all);
}

/// The peer gets our grid's precomputed moves, integer costs and estimate, so that only the searches differ.
fn peer(grid: &Grid, (start, goal): (Node, Node)) -> Option<f64> {
    let successors = |&node: &Node| {
        let (mut found, mut count) = ([(0, 0); 8], 0);
        grid.successors(node, |to, cost| {
            found[count] = (to, cost);
            count += 1;
        });
        found.into_iter().take(count)
    };
    let found =
        pathfinding::prelude::astar(&start, successors, |&node| grid.estimate(node, goal), |&node| node == goal);
    found.map(|(_, cost)| cost as f64 / grid.unit() as f64)
}

/// Nothing of an earlier search is used, except the tables of a router that is not new.
fn one_off(router: &mut AStar, map: &Map, query: usize) -> Vec<Pair> {
    router.reset();
    let (ours, our_time) = timed(|| route(router, &map.grid, map.queries[query]));
    let (theirs, their_time) = timed(|| peer(&map.grid, map.queries[query]));
    assert!((ours.unwrap().cost - theirs.unwrap()).abs() < 1e-6);
    vec![(our_time, their_time)]
}

/// Times D* Lite, then A* from scratch in tables that it has already allocated.
fn race(routers: &mut (DStarLite, AStar), grid: &Grid, ends: (Node, Node)) -> (Option<Route>, Pair) {
    let (mended, our_time) = timed(|| route(&mut routers.0, grid, ends));
    routers.1.reset();
    let (fresh, their_time) = timed(|| route(&mut routers.1, grid, ends));
    assert_eq!(mended.as_ref().map(|route| route.cost), fresh.map(|route| route.cost));
    (mended, (our_time, their_time))
}

/// The agent stops at even intervals on its way, and each time `site` picks a cell of the route ahead to block.
/// An obstacle that cuts off the goal is timed like any other, and then taken away.
fn trip(routers: &mut (DStarLite, AStar), map: &Map, query: usize, site: fn(&[Node]) -> Node) -> Vec<Pair> {
    let (mut grid, (start, goal)) = (map.grid.clone(), map.queries[query]);
    let mut ahead = route(&mut routers.0, &grid, (start, goal)).unwrap().nodes;
    let (stride, mut pairs) = (ahead.len() / (OBSTACLES_PER_TRIP + 1), Vec::new());
    while pairs.len() < OBSTACLES_PER_TRIP && ahead.len() > stride + 8 {
        ahead.drain(..stride);
        let (cell, ends) = (site(&ahead), (ahead[0], goal));
        routers.0.changed(grid.block(cell));
        let (found, pair) = race(routers, &grid, ends);
        pairs.push(pair);
        let found = found.or_else(|| {
            routers.0.changed(grid.free(cell));
            route(&mut routers.0, &grid, ends)
        });
        ahead = found.unwrap().nodes;
    }
    routers.0.reset();
    pairs
}

fn published_lengths(criterion: &mut Criterion, maps: &[Map]) {
    let mut routers = (DStarLite::new(), AStar::new());
    let check = |map: &Map, query: usize| {
        routers.0.reset();
        let (found, pair) = race(&mut routers, &map.grid, map.queries[query]);
        assert!(map.published.get(query).is_none_or(|scenario| scenario.matches(found.unwrap().cost)));
        vec![pair]
    };
    contest(criterion, "first-search", maps.iter(), |count| (0..count).collect(), check);
}

/// Counts the bytes asked of the allocator, whether or not they are ever touched.
struct Counting;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

fn charge(bytes: usize) {
    PEAK.fetch_max(HELD.fetch_add(bytes, Relaxed) + bytes, Relaxed);
}

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        unsafe { System.alloc(layout) }
    }
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charge(size);
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.realloc(block, layout, size) }
    }
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Crosses a large map, then walls the agent in so that the search covers every cell, and times updates on it.
fn memory(criterion: &mut Criterion) {
    const SIDE: u32 = 4096;
    let mut state = None;
    criterion.bench_function("memory/4096", |bencher| {
        let (grid, router, nodes) = state.get_or_insert_with(|| {
            let before = HELD.load(Relaxed);
            PEAK.store(before, Relaxed);
            let (mut grid, mut router) = (scattered(SIDE, 20), DStarLite::new());
            let (ends, wall) = ((0, SIDE * SIDE - 1), [2, SIDE, SIDE + 1]);
            (0..8).for_each(|y| (0..8).for_each(|x| drop((grid.free(y * SIDE + x), grid.free(ends.1 - y * SIDE - x)))));
            let nodes = route(&mut router, &grid, ends).unwrap().nodes;
            wall.iter().for_each(|&cell| router.changed(grid.block(cell)));
            assert!(route(&mut router, &grid, ends).is_none());
            wall.iter().for_each(|&cell| router.changed(grid.free(cell)));
            println!("peak bytes a cell: {:.2}", (PEAK.load(Relaxed) - before) as f64 / f64::from(SIDE * SIDE));
            (grid, router, nodes)
        });
        bencher.iter(|| {
            router.changed(if grid.cost(nodes[3]).is_some() { grid.block(nodes[3]) } else { grid.free(nodes[3]) });
            route(router, grid, (nodes[0], SIDE * SIDE - 1))
        });
    });
}

fn main() {
    // A share is long enough as it is, so each sample is one round.
    let brief = Duration::from_nanos(1);
    let criterion = Criterion::default().sample_size(SAMPLES).warm_up_time(brief).measurement_time(brief);
    let (criterion, maps) = (&mut criterion.configure_from_args(), maps());
    let large = || maps.iter().filter(|map| map.grid.width().max(map.grid.height()) >= 500);
    let longest = |step| move |count: usize| (count - count / 10..count).step_by(step).collect();
    let routers = &mut (DStarLite::new(), AStar::new());

    let tenths = |count| (0..count).step_by(10).collect();
    contest(criterion, "one-off", maps.iter(), tenths, |map, query| one_off(&mut routers.1, map, query));
    contest(criterion, "new-router", maps.iter(), tenths, |map, query| one_off(&mut AStar::new(), map, query));
    contest(criterion, "just-ahead", large(), longest(1), |map, query| trip(routers, map, query, |ahead| ahead[3]));
    let halfway: fn(&[Node]) -> Node = |ahead| ahead[ahead.len() / 2];
    contest(criterion, "halfway", large(), longest(10), |map, query| trip(routers, map, query, halfway));
    let near_goal: fn(&[Node]) -> Node = |ahead| ahead[ahead.len() - 4];
    contest(criterion, "near-goal", large(), longest(10), |map, query| trip(routers, map, query, near_goal));
    published_lengths(criterion, &maps);
    memory(criterion);
    criterion.final_summary();
}
