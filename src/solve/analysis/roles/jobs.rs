//! Finds the facts that record the progress of one job, as opposed to the state of something that jobs share.
//!
//! A job is an object that goals or irreversible facts are about. Chaining backwards from those gives each fact a
//! job, and a fact that two jobs need is shared, as is all that only serves shared facts.

use super::producers::{self, Node, Producer, gives, needs, op_of};
use crate::base::{HashMap, HashSet};
use crate::solve::task::timing::{NEVER, Ticks, Timing};
use crate::solve::task::{Bits, Fact, Lists, NONE, ObjectTables, Op, Task, bits};
use std::collections::VecDeque;

/// An object, or a number beyond the objects for a fact that names none.
pub(crate) type Job = u32;

const UNSEEN: Job = NONE - 1;

/// By node: its job, or `NONE`.
pub(super) fn owners(task: &Task, objects: &dyn ObjectTables, producers: &Lists<Producer>) -> Vec<Job> {
    let deleted = bits::from_members(task.facts, task.del.items().iter().copied());
    let is_milestone =
        |fact: Fact| (fact as usize) < task.basic_facts && !deleted.has(fact) && !task.init.facts.has(fact);
    let goals = task.goal.iter().copied().filter(|&goal| !task.init.facts.has(goal) && !is_milestone(goal));
    let seeds: Vec<Fact> = goals.chain((0..task.basic_facts as Fact).filter(|&fact| is_milestone(fact))).collect();
    let mut labels = Labels {
        task,
        objects,
        producers,
        of_node: vec![UNSEEN; producers.len()],
        of_producer: vec![UNSEEN; producers::count(task) as usize],
        conflicts: Vec::new(),
        wanted: bits::from_members(producers.len(), seeds.iter().copied()),
    };
    seeds.iter().zip(subjects(task, objects, &seeds)).for_each(|(&seed, job)| labels.of_node[seed as usize] = job);
    labels.chain_backwards(seeds.into());
    labels.share_conflicts(&is_milestone);
    labels.add_idle_jobs();
    labels.outvote();
    labels.share_conflicts(&is_milestone);
    for fact in (0..task.comparisons.len()).map(|index| task.comparison_fact(index)) {
        // An amount that only one job asks for is still an amount of something shared.
        if labels.variables_of(fact).any(|variable| labels.of_node[variable as usize] == NONE) {
            labels.of_node[fact as usize] = NONE;
        }
    }
    labels.of_node.into_iter().map(|job| if job == UNSEEN { NONE } else { job }).collect()
}

/// `NONE` unless the operator changes a fact or a number of some job.
#[inline]
pub(super) fn job_of(task: &Task, owners: &[Job], op: Op) -> Job {
    let changed = gives(task, op).chain(task.del[op].iter().copied());
    changed.map(|node| owners[node as usize]).find(|&job| job != NONE).unwrap_or(NONE)
}

/// For each fact, its argument at the position that varies most among these facts of its predicate.
fn subjects(task: &Task, objects: &dyn ObjectTables, facts: &[Fact]) -> Vec<Job> {
    let (mut seen, mut variety) = (HashSet::default(), HashMap::<(u32, usize), u32>::default());
    for &fact in facts {
        for (position, &object) in objects.of_fact(fact).iter().enumerate() {
            let slot = (task.family[fact as usize], position);
            *variety.entry(slot).or_default() += u32::from(seen.insert((slot, object)));
        }
    }
    let subject = |&fact: &Fact| {
        let args = objects.of_fact(fact).iter().enumerate().rev();
        let most_varied = args.max_by_key(|&(position, _)| variety[&(task.family[fact as usize], position)]);
        most_varied.map_or(1 << 31 | fact, |(_, &object)| object)
    };
    facts.iter().map(subject).collect()
}

struct Labels<'a> {
    task: &'a Task,
    objects: &'a dyn ObjectTables,
    producers: &'a Lists<Producer>,
    of_node: Vec<Job>,
    of_producer: Vec<Job>,
    conflicts: Vec<Node>,
    /// The nodes that some job must bring about.
    wanted: Vec<u64>,
}

impl Labels<'_> {
    fn claim(&mut self, node: Node, job: Job) {
        let old = self.of_node[node as usize];
        if old == UNSEEN {
            self.of_node[node as usize] = job;
            self.claim_variables(node, job);
        } else if old != job && old != NONE {
            self.conflicts.push(node);
        }
    }

    fn names(&self, node: Node, job: Job) -> bool {
        (node as usize) < self.task.basic_facts && self.objects.of_fact(node).contains(&job)
    }

    /// An operator that is only of use for something shared, such as unloading to make room, leaves a job its own facts.
    fn claim_needs(&mut self, producer: Producer, job: Job, is_for_job: bool) {
        for fact in needs(self.task, producer) {
            if is_for_job || !self.names(fact, self.of_node[fact as usize]) {
                self.claim(fact, job);
            }
        }
    }

    fn claim_variables(&mut self, node: Node, job: Job) {
        self.variables_of(node).for_each(|variable| self.claim(variable, job));
    }

    fn variables_of(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        let first = self.task.facts as Node;
        let vars = self.task.comparison(node).map(|comparison| comparison.expr.vars()).unwrap_or_default();
        vars.into_iter().map(move |var| first + var)
    }

    /// Breadth first, and not through what holds already. Facts that name their job's object come first, so that a
    /// shared fact does not hand one job's operators to another.
    fn chain_backwards(&mut self, mut open: VecDeque<Node>) {
        let (task, mut deferred, mut next) = (self.task, VecDeque::new(), Vec::new());
        while let Some(node) = open.pop_front().or_else(|| deferred.pop_front()) {
            let job = self.of_node[node as usize];
            let is_own = self.names(node, job) || job >= 1 << 31;
            next.extend(self.variables_of(node));
            self.claim_variables(node, job);
            for &producer in &self.producers[node] {
                if self.of_producer[producer as usize] == UNSEEN {
                    self.of_producer[producer as usize] = job;
                    self.claim_needs(producer, job, is_own);
                    next.extend(needs(task, producer).filter(|&fact| !task.init.facts.has(fact)));
                }
            }
            for node in next.drain(..) {
                if !self.wanted.has(node) {
                    self.wanted.put(node);
                    if self.names(node, job) { &mut open } else { &mut deferred }.push_back(node);
                }
            }
        }
    }

    /// A milestone stays with its job, whoever needs it.
    fn share_conflicts(&mut self, is_milestone: &impl Fn(Fact) -> bool) {
        while let Some(node) = self.conflicts.pop() {
            if is_milestone(node) || std::mem::replace(&mut self.of_node[node as usize], NONE) == NONE {
                continue;
            }
            self.claim_variables(node, NONE);
            for &producer in &self.producers[node] {
                let old = self.of_producer[producer as usize];
                let mut jobs = gives(self.task, producer)
                    .filter(|&node| self.wanted.has(node))
                    .map(|node| self.of_node[node as usize]);
                let job = jobs.find(|&job| job < UNSEEN).unwrap_or(NONE);
                if old < UNSEEN && old != job {
                    self.of_producer[producer as usize] = job;
                    self.claim_needs(producer, job, false);
                }
            }
        }
    }

    /// An order that nobody asks for is still an order. If a predicate records progress for the object in one position
    /// wherever that is a job, it does so for the other objects too, except those that a job relies on, such as a van.
    fn add_idle_jobs(&mut self) {
        let jobs: HashSet<Job> = self.of_node.iter().copied().filter(|&job| job < UNSEEN).collect();
        let (task, objects, mut margins) = (self.task, self.objects, HashMap::<(u32, usize), i64>::default());
        let slots =
            |fact: Fact| (0..).zip(objects.of_fact(fact)).map(move |it| ((task.family[fact as usize], it.0), *it.1));
        for fact in 0..task.basic_facts as Fact {
            for (slot, object) in slots(fact).filter(|it| jobs.contains(&it.1)) {
                *margins.entry(slot).or_default() += if self.of_node[fact as usize] == object { 1 } else { -2 };
            }
        }
        let subject = |fact| slots(fact).find(|it| margins.get(&it.0).is_some_and(|&margin| margin > 0)).map(|it| it.1);
        let idle = Vec::from_iter((0..task.basic_facts as Fact).map(|it| subject(it).filter(|it| !jobs.contains(it))));
        if idle.iter().all(Option::is_none) {
            return;
        }
        let is_progress = |&fact: &Fact| {
            (fact as usize) < task.basic_facts && objects.of_fact(fact).contains(&self.of_node[fact as usize])
        };
        let services = (0..task.ops as Op).filter(|&op| task.add[op].iter().any(is_progress));
        let needed = services.flat_map(|op| task.pre[op].iter().filter_map(|&fact| *idle.get(fact as usize)?));
        let resources: HashSet<Job> = needed.collect();
        for (owner, object) in self.of_node.iter_mut().zip(idle) {
            *owner = object.filter(|it| !resources.contains(it)).unwrap_or(*owner);
        }
    }

    /// A place that only one job visits is still a place. Facts of one predicate and first argument are all shared if
    /// a third of them are.
    fn outvote(&mut self) {
        let facts = (0..self.task.basic_facts as Fact).filter(|&fact| self.of_node[fact as usize] != UNSEEN);
        let group = |fact: Fact| (self.task.family[fact as usize], self.objects.of_fact(fact).first().copied());
        let mut margins = HashMap::<_, i64>::default();
        for fact in facts.clone() {
            *margins.entry(group(fact)).or_default() += if self.of_node[fact as usize] == NONE { 2 } else { -1 };
        }
        let outvoted = Vec::from_iter(facts.filter(|&fact| margins[&group(fact)] >= 0));
        self.conflicts.extend(outvoted);
    }
}

/// How far a fact is from the initial state, if only progress counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stage {
    /// The steps on the longest branch, as in h-max.
    pub(crate) depth: u32,
    /// When the last window closes for a way to it that has windows.
    pub(crate) deadline: Ticks,
}

/// By fact. Facts that are shared, or hold at first, have depth zero.
pub(super) fn stages(task: &Task, timing: Option<&Timing>, owners: &[Job]) -> Vec<Stage> {
    let is_open =
        |&fact: &Fact| owners[fact as usize] != NONE && !task.init.facts.has(fact) && task.comparison(fact).is_none();
    let opens = |producer| gives(task, producer).filter(|&node| (node as usize) < task.facts).filter(is_open);
    let useful = Vec::from_iter((0..producers::count(task)).filter(|&producer| opens(producer).next().is_some()));
    let awaited: Lists<Fact> = useful.iter().map(|&producer| needs(task, producer).filter(is_open)).collect();
    let (users, mut missing) = (awaited.inverse(task.facts), Vec::from_iter(awaited.iter().map(|it| it.1.len())));
    let mut ready = VecDeque::from_iter((0..useful.len() as u32).filter(|&at| missing[at as usize] == 0));
    let mut stages = vec![Stage { depth: 0, deadline: NEVER }; task.facts];
    while let Some(at) = ready.pop_front() {
        let (producer, earlier) = (useful[at as usize], awaited[at].iter().map(|&fact| stages[fact as usize]));
        let window = |(timing, op): (&Timing, u32)| timing.window(timing.moves[task.origin[op as usize] as usize], 0).1;
        let closes = timing.zip(Some(op_of(task, producer)).filter(|&op| op != NONE)).map_or(NEVER, window);
        let (depth, deadline) =
            earlier.fold((1, closes), |(depth, closes), it| (depth.max(it.depth + 1), closes.min(it.deadline)));
        for fact in opens(producer) {
            let stage = &mut stages[fact as usize];
            if deadline < NEVER && (stage.deadline == NEVER || stage.deadline < deadline) {
                stage.deadline = deadline;
            }
            if stage.depth == 0 {
                stage.depth = depth;
                for &user in &users[fact] {
                    missing[user as usize] -= 1;
                    ready.extend((missing[user as usize] == 0).then_some(user));
                }
            }
        }
    }
    stages
}
