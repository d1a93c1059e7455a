//! Chooses the steps to take out of a draft, and learns which kinds of choice pay (Ropke and Pisinger 2006).

use super::draft::Draft;
use super::outline::{Entry, Outline, Position};
use super::recipes::{awaited, producers_by_depth};
use crate::solve::analysis::roles::producers::op_of;
use crate::solve::analysis::roles::{LaneKind, Touch};
use crate::solve::schedule::StepId;
use crate::solve::task::timing::{NEVER, Ticks};
use crate::solve::task::{Fact, NONE, Op};
use crate::solve::transform::OldPlan;
use crate::solve::tuning;

#[derive(Clone, Copy)]
enum Kind {
    /// Runs of neighbours in the lanes that one job could use, as in Christiaens and Vanden Berghe (2020).
    Related,
    /// The same around a job on the critical path, or a dear one.
    Worst,
    Random,
    /// Steps that are close in the sequence, and so in time.
    Slice,
    /// All that one lane does, so that it can be given up.
    Lane,
}

const KINDS: [Kind; 5] = [Kind::Related, Kind::Worst, Kind::Random, Kind::Slice, Kind::Lane];
const ARMS: usize = KINDS.len() * tuning::RUIN_SIZES.len();

pub(super) struct Ruin {
    /// By kind and size: moving sums of the gain and of the work.
    records: [(f64, f64); ARMS],
    arm: usize,
}

impl Ruin {
    pub(super) fn new() -> Self {
        Self { records: [(0.0, 0.0); ARMS], arm: 0 }
    }

    /// Credits the last choice.
    pub(super) fn learn(&mut self, has_gained: bool, work: u64) {
        let gain = f64::from(has_gained);
        let (gains, works) = &mut self.records[self.arm];
        (*gains, *works) = (*gains * tuning::RUIN_MEMORY + gain, *works * tuning::RUIN_MEMORY + work as f64);
    }

    /// Each arm gets work in proportion to its gain for work, above a floor.
    fn draw(&mut self, random: &mut fastrand::Rng) -> (Kind, usize) {
        let (gains, works) = self.records.iter().fold((1e-9, 1.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let prior = works / ARMS as f64 / 4.0;
        let weight = |arm: usize| {
            let ((gain, work), size) = (self.records[arm], tuning::RUIN_SIZES[arm / KINDS.len()]);
            ((gain + gains / works * prior) / (work + prior) + 0.1 * gains / works) / size as f64
        };
        let mut left = random.f64() * (0..ARMS).map(weight).sum::<f64>();
        let is_drawn = |&arm: &usize| {
            left -= weight(arm);
            left <= 0.0
        };
        self.arm = (0..ARMS).find(is_drawn).unwrap_or(0);
        let size = tuning::RUIN_SIZES[self.arm / KINDS.len()];
        (KINDS[self.arm % KINDS.len()], random.usize(size.div_ceil(2)..=size))
    }

    /// The services to remove. `unserved` is a goal that the draft misses.
    pub(super) fn choose(&mut self, draft: &mut Draft, outline: &Outline, unserved: Option<Fact>) -> Vec<StepId> {
        let (kind, size) = self.draw(&mut draft.random);
        let services = (0..outline.end()).filter(|&at| outline.entries[at as usize].shape.job != NONE);
        let (services, mut random) = (Vec::from_iter(services), draft.random.fork());
        draft.effort.spend(15 * outline.entries.len() as u64);
        let op_at = |at: Position| draft.schedule.op(outline.entries[at as usize].step) as usize;
        let is_new = |at: &Position| draft.anchor.is_some_and(|anchor| anchor.old.label[op_at(*at)] == OldPlan::NEW);
        let new = services.iter().copied().filter(is_new).collect();
        let mut chooser = Chooser { draft, outline, services: &services, new, random: &mut random, chosen: Vec::new() };
        match (kind, unserved) {
            _ if services.is_empty() => {}
            (Kind::Related | Kind::Worst | Kind::Lane, Some(goal)) => chooser.around(goal, None, size),
            (Kind::Related | Kind::Worst, _) => {
                let seed = if let Kind::Worst = kind { chooser.worst() } else { chooser.any() };
                chooser.chosen.push(seed);
                chooser.around_step(seed, size);
            }
            (Kind::Random, _) => chooser.chosen = (0..size).map(|_| chooser.any()).collect(),
            (Kind::Slice, _) => {
                let first = chooser.random.usize(..services.len() + size).saturating_sub(size);
                chooser.chosen.extend(services[first..].iter().take(size));
            }
            (Kind::Lane, _) => chooser.lane(size),
        }
        chooser.widened()
    }
}

/// The services of a lane, and one of them.
struct Site {
    visits: Vec<Position>,
    nearest: usize,
    distance: f64,
}

struct Chooser<'a, 't, 'o> {
    draft: &'a mut Draft<'t>,
    outline: &'a Outline<'o>,
    services: &'a [Position],
    /// Those that the old plan does not have.
    new: Vec<Position>,
    random: &'a mut fastrand::Rng,
    chosen: Vec<Position>,
}

impl<'o> Chooser<'_, '_, 'o> {
    fn entry(&self, at: Position) -> Entry<'o> {
        self.outline.entries[at as usize]
    }

    fn any(&mut self) -> Position {
        // In a repair, most is to be gained among the new steps.
        let among = if !self.new.is_empty() && self.random.bool() { &self.new } else { self.services };
        among[self.random.usize(..among.len())]
    }

    /// The worst of a few, by its own cost and by how near it is to the critical path.
    fn worst(&mut self) -> Position {
        let (price, makespan) = (self.draft.model.roles.time_price, self.outline.makespan);
        let rivals = Vec::from_iter((0..self.random.usize(2..=tuning::WORST_RIVALS)).map(|_| self.any()));
        let badness = |at: Position| {
            let Entry { shape, start, tail, .. } = self.entry(at);
            shape.cost + self.detour(at) - price * (makespan - start - tail) as f64
        };
        rivals.into_iter().max_by(|&one, &other| badness(one).total_cmp(&badness(other))).unwrap_or(0)
    }

    /// The cost of the legs that a step adds.
    fn detour(&self, at: Position) -> f64 {
        let stops = self.entry(at).shape.touches.iter().filter(|touch| touch.kind == LaneKind::Route);
        let detour = |touch: &Touch| {
            let (visits, variable) = (self.outline.visits(touch.lane), self.draft.model.variable(touch.lane));
            let stop = |place: usize| self.entry(*visits.get(place)?).shape.touch(touch.lane);
            let place = visits.partition_point(|&other| other < at);
            let from = stop(place.wrapping_sub(1)).map_or(variable.first, |it| it.value_after(it.needs));
            let to = stop(place + 1).map_or(variable.last, |it| it.needs);
            let cost = |from: Fact, to: Fact| f64::from(self.draft.hop(from, to).cost);
            cost(from, touch.needs) + cost(touch.value_after(from), to) - cost(from, to)
        };
        stops.map(detour).filter(|cost| cost.is_finite()).sum()
    }

    /// Takes the escapes of the jobs that could be served nearest to where an operator is.
    fn escapes_near(&mut self, op: Op, count: usize) {
        let model = self.draft.model;
        let Some(here) = model.shape(op).touches.iter().find(|touch| touch.kind == LaneKind::Route) else { return };
        let mut escapes = Vec::from_iter(self.services.iter().copied().filter(|&at| self.entry(at).shape.is_escape));
        self.random.shuffle(&mut escapes);
        escapes.truncate(tuning::MAX_COMPARED_ESCAPES);
        let mut distances = Vec::new();
        for at in escapes {
            let results = &model.task.add[self.draft.schedule.op(self.entry(at).step)];
            let others = results.iter().flat_map(|&fact| model.producers(fact)).map(|it| op_of(model.task, it));
            let mut shapes = others.filter(|&op| op != NONE).map(|op| self.draft.effort.shape(model, op));
            let there = shapes.find_map(|shape| shape.touch(here.lane)).map(|touch| touch.needs);
            distances.extend(there.map(|there| (self.draft.hop(there, here.needs).price(model.roles.time_price), at)));
            self.draft.effort.spend(100);
        }
        distances.sort_by(|one, other| one.0.total_cmp(&other.0));
        self.chosen.extend(distances.iter().take(count).map(|it| it.1));
    }

    fn around_step(&mut self, seed: Position, size: usize) {
        let (model, op) = (self.draft.model, self.draft.schedule.op(self.entry(seed).step));
        let mut results = model.task.add[op].iter().copied().filter(|&fact| model.is_progress(fact));
        let (own, site) = (self.random.usize(..=size / 2), self.site(op, self.entry(seed).start));
        self.take_string(site, own);
        let is_goal = |fact: &Fact| model.task.goal.binary_search(fact).is_ok();
        if let Some(fact) = results.clone().find(is_goal).or_else(|| results.next()) {
            self.around(fact, Some(self.entry(seed).start), size);
        }
    }

    /// Takes runs of steps near where other ways to a fact would go.
    fn around(&mut self, fact: Fact, time: Option<Ticks>, size: usize) {
        for _ in 0..size {
            if self.chosen.len() >= size {
                break;
            }
            let (rivals, before) = (self.random.usize(1..=tuning::WAY_RIVALS), self.chosen.len());
            let sites = (0..rivals).filter_map(|_| {
                let op = self.some_way(fact)?;
                let time = self.some_time(op, fact, time);
                Some((op, self.site(op, time)))
            });
            let distance = |site: &Option<Site>| site.as_ref().map_or(f64::INFINITY, |site| site.distance);
            let Some((op, site)) = sites.min_by(|one, other| distance(&one.1).total_cmp(&distance(&other.1))) else {
                continue;
            };
            let length = self.random.usize(1..=size - before);
            if self.random.bool() {
                self.escapes_near(op, length);
            }
            if self.chosen.len() == before {
                self.take_string(site, length);
            }
        }
    }

    /// A time in one of an operator's windows. If it has none, `usual`, or any before the fact is due.
    fn some_time(&mut self, op: Op, fact: Fact, usual: Option<Ticks>) -> Ticks {
        let (model, shape) = (self.draft.model, self.draft.effort.shape(self.draft.model, op));
        let in_window = model.timing.zip(shape.event).and_then(|(timing, event)| {
            let (first, last) = Some(timing.window(event, shape.time)).filter(|window| window.1 < NEVER)?;
            let fit = |from: Ticks| timing.first_fit(event.subject, from, shape.time);
            fit(self.random.i64(first..=last.max(first))).or(fit(0))
        });
        let last = model.roles.stages[fact as usize].deadline.clamp(0, self.outline.makespan);
        in_window.or(usual).unwrap_or_else(|| self.random.i64(0..=last))
    }

    /// A random operator from the recipes of a fact.
    fn some_way(&mut self, mut fact: Fact) -> Option<Op> {
        let model = self.draft.model;
        loop {
            self.draft.effort.spend(50 + 20 * model.producers(fact).count() as u64);
            let producer = self.random.choice(producers_by_depth(model, fact).0)?;
            let is_open = |&need: &Fact| model.roles.stages[need as usize].depth > 0;
            let (op, earlier) = (op_of(model.task, producer), Vec::from_iter(awaited(model, producer).filter(is_open)));
            match self.random.choice(earlier).filter(|_| self.random.bool()) {
                Some(need) => fact = need,
                None => return Some(op).filter(|&op| op != NONE),
            }
        }
    }

    /// The services of one of an operator's shared lanes. Mostly that is a route, if it has one.
    fn some_lane(&mut self, op: Op) -> Option<(Touch, Vec<Position>)> {
        let (model, outline) = (self.draft.model, self.outline);
        let mut lanes = Vec::from_iter(model.shape(op).touches.iter().filter(|it| outline.visits(it.lane).len() > 1));
        lanes.retain(|touch| model.is_contended(touch));
        // The order of the touches can differ between runs.
        lanes.sort_by_key(|touch| outline.visits(touch.lane));
        if lanes.iter().any(|touch| touch.kind == LaneKind::Route) && self.random.u8(..4) > 0 {
            lanes.retain(|touch| touch.kind == LaneKind::Route);
        }
        let touch = *self.random.choice(lanes)?;
        let visits = outline.visits(touch.lane).iter().copied();
        self.draft.effort.spend(20 * visits.len() as u64);
        Some((touch, visits.filter(|&at| self.entry(at).shape.job != NONE).collect()))
    }

    /// The service in one of an operator's lanes that is nearest to it, in place and in time.
    fn site(&mut self, op: Op, time: Ticks) -> Option<Site> {
        let (touch, visits) = self.some_lane(op)?;
        let roles = self.draft.model.roles;
        let urgency = if touch.kind == LaneKind::Route { self.random.f64().powi(2) } else { 1.0 };
        let mut distance = |at: Position| {
            let entry = self.entry(at);
            let there = entry.shape.touch(touch.lane).filter(|_| touch.kind == LaneKind::Route).map(|it| it.needs);
            let away = there.map_or(0.0, |there| self.draft.hop(there, touch.needs).price(roles.time_price));
            let apart = urgency * roles.time_price.max(1e-9) * (entry.start - time).abs() as f64;
            (away + apart + 1e-9 * roles.step_price) * (1.0 + 0.3 * self.random.f64())
        };
        let distances = visits.iter().map(|&at| distance(at)).enumerate();
        let (nearest, distance) = distances.min_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(Site { visits, nearest, distance })
    }

    fn take_string(&mut self, site: Option<Site>, length: usize) {
        if let Some(Site { visits, nearest, .. }) = site.filter(|_| length > 0) {
            let first = nearest.saturating_sub(self.random.usize(..length));
            self.chosen.extend(visits[first..].iter().take(length));
        }
    }

    fn lane(&mut self, size: usize) {
        let seed = self.any();
        let Some((_, visits)) = self.some_lane(self.draft.schedule.op(self.entry(seed).step)) else { return };
        // A lane that is too long loses its end.
        self.chosen.extend(visits.iter().rev().take(3 * size));
    }

    /// Adds the other steps of each job, unless the step can go alone and chance lets it.
    fn widened(mut self) -> Vec<StepId> {
        let (splits, mut jobs) = (self.random.bool(), Vec::new());
        self.chosen.sort_unstable();
        for &at in &self.chosen {
            let shape = self.entry(at).shape;
            jobs.extend((!splits || !shape.stands_alone).then_some(shape.job));
        }
        jobs.sort_unstable();
        let goes = |at: &&Position| {
            jobs.binary_search(&self.entry(**at).shape.job).is_ok() || self.chosen.binary_search(at).is_ok()
        };
        self.services.iter().filter(goes).map(|&at| self.entry(at).step).collect()
    }
}
