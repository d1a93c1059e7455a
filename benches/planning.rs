//! The phases and inner loops of planning, on generated problems of the bundled domains.

#[path = "../tests/generated/mod.rs"]
mod generated;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use replan::{Probe, Problem, Source};

const SAMPLES: usize = 64;

fn phases(criterion: &mut Criterion, name: &str, domain: &str, problem: &str) {
    let parse = || Problem::parse(&Source::new("domain", domain), &Source::new("problem", problem)).unwrap();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Bytes((domain.len() + problem.len()) as u64));
    group.bench_function("parse", |bencher| bencher.iter(parse));

    let problem = parse();
    group.throughput(Throughput::Elements(1));
    group.bench_function("ground", |bencher| bencher.iter(|| Probe::new(&problem).unwrap()));

    let mut probe = Probe::new(&problem).unwrap();
    probe.sample(SAMPLES);
    group.throughput(Throughput::Elements(SAMPLES as u64));
    group.bench_function("successors", |bencher| bencher.iter(probe.successors()));
    group.bench_function("relaxed-plan", |bencher| probe.relaxed_plans(|pass| bencher.iter(pass)));
    group.bench_function("relaxed-plan-batched", |bencher| probe.batched_relaxed_plans(|pass| bencher.iter(pass)));
    group.bench_function("lm-cut", |bencher| probe.cuts(|pass| bencher.iter(pass)));
}

fn planning(criterion: &mut Criterion) {
    let (courier, irrigation) = (include_str!("../domains/courier.pddl"), include_str!("../domains/irrigation.pddl"));
    phases(criterion, "courier-small", courier, &generated::courier(12, 2, 6));
    phases(criterion, "courier-large", courier, &generated::courier(100, 5, 40));
    phases(criterion, "irrigation", irrigation, &generated::irrigation(200));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20);
    targets = planning
}
criterion_main!(benches);
