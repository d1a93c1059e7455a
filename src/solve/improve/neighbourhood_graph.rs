//! Plan neighbourhood graph search (Nakhost and Müller 2010). Ours expands around all the plan's states at once.

use super::improver::{Attempt, Best, Method};
use crate::base::{Meter, Stop};
use crate::solve::analysis::{Context, TaskView};
use crate::solve::search::{NodeId, Space};
use crate::solve::task::{Lists, NONE, Op};
use crate::solve::tuning;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// By node: a successor, the operator that leads there, and its cost.
type Edges = Lists<(NodeId, Op, f32)>;

/// A small neighbourhood is tried again for as long as it helps, and then one that takes the rest of the period.
/// Once that no longer fits in memory, stretches of the plan take turns, since each can then be searched deeper.
#[derive(Default)]
pub(crate) struct Shortcuts {
    has_failed: bool,
    is_full: bool,
}

impl<'t> Method<'t> for Shortcuts {
    fn attempt(&mut self, best: &mut Best<'t>) -> Attempt<'t> {
        let is_large = self.is_full || self.has_failed && best.left < best.period;
        let work = if is_large { best.left } else { (best.period / tuning::SMALL_NEIGHBOURHOODS).clamp(1, best.left) };
        let steps = best.plan.ops.len();
        let length =
            if self.is_full { (steps >> best.random.u32(..=steps.max(4).ilog2() - 1)).max(2) } else { steps + 1 };
        let first = if self.is_full { best.random.usize(..=steps.saturating_sub(length)) } else { 0 };
        let mut extent = Extent { steps: first..first + length, work, room: best.room() };
        // A limit that cuts in is the scheduler's to notice.
        let plan = shortcut(best.context, &best.plan.ops, &mut extent, &mut best.meter).ok().flatten();
        self.is_full |= extent.work < work;
        best.spend(extent.work.max(1));
        self.has_failed = !plan.is_some_and(|ops| best.offer(ops));
        Attempt::Done
    }
}

/// How far a neighbourhood reaches.
struct Extent {
    /// It grows from the states before these steps.
    steps: Range<usize>,
    /// If the room runs out first, this is lowered to the work that was done.
    work: u64,
    room: usize,
}

/// Expands breadth first from many of the plan's states at once, and returns the cheapest plan among what it has seen.
/// Time is ignored, and costs below zero count as zero.
fn shortcut(context: Context, plan: &[Op], extent: &mut Extent, meter: &mut Meter) -> Result<Option<Vec<Op>>, Stop> {
    if plan.len() as u64 * context.packing.work() > extent.work.max(tuning::LOOP_REMOVAL_WORK) {
        return Ok(None);
    }
    let mut space = Space::new(Context { view: TaskView { timing: None, ..context.view }, ..context });
    let (mut along, mut goals, mut at) = (Vec::new(), Vec::new(), 0);
    for &op in plan {
        meter.spend(8)?;
        meter.afford(space.bytes())?;
        space.visit(at);
        let Some(cost) = space.step(op) else { return Ok(None) };
        let next = space.register().unwrap_or_else(|known| known);
        along.push((at, (next, op, cost as f32)));
        at = next;
    }
    goals.push(at);
    let (along, own) = (Edges::grouped(space.registry.len(), along.iter().copied()), space.registry.len());
    let (mut edges, mut applicable, mut found) = (Edges::default(), Vec::new(), Vec::new());
    let room = extent.room + space.bytes();
    while edges.len() < space.registry.len() && space.work() * 2 < extent.work {
        let node = edges.len() as NodeId;
        applicable.clear();
        if edges.len() >= own || extent.steps.contains(&edges.len()) {
            space.visit(node);
            space.applicable(&mut applicable);
        }
        for &op in &applicable {
            if let Some(cost) = space.step(op) {
                let next = space.register();
                goals.extend(next.ok().filter(|_| space.cursor.at_goal()));
                found.push((next.unwrap_or_else(|known| known), op, cost as f32));
                space.step_back();
            }
        }
        edges.push(found.drain(..));
        meter.spend(8 + 8 * applicable.len() as u64)?;
        let bytes = space.bytes() + edges.bytes() + space.registry.len() * 24;
        meter.afford(bytes)?;
        if bytes > room {
            extent.work = extent.work.min(2 * space.work());
        }
    }
    goals.sort_unstable();
    cheapest(&[along, edges], space.registry.len(), &goals, meter)
}

fn cheapest(edges: &[Edges], nodes: usize, goals: &[NodeId], meter: &mut Meter) -> Result<Option<Vec<Op>>, Stop> {
    // The bits of a float that is not negative sort as the float does. Steps break ties.
    let mut best = vec![((u64::MAX, 0), NONE, NONE); nodes];
    best[0].0 = (0, 0);
    let mut open = BinaryHeap::from([Reverse(((0, 0_u32), 0))]);
    let known = |node: NodeId| edges.iter().filter(move |edges| (node as usize) < edges.len());
    while let Some(Reverse((key, node))) = open.pop() {
        meter.spend(8)?;
        if goals.binary_search(&node).is_ok() {
            let back = std::iter::successors(Some(best[node as usize]), |way| best.get(way.1 as usize).copied());
            let mut plan: Vec<Op> = back.map(|way| way.2).filter(|&op| op != NONE).collect();
            plan.reverse();
            return Ok(Some(plan));
        }
        for &(next, op, cost) in
            known(node).flat_map(|edges| &edges[node]).filter(|_| key == best[node as usize].0).collect::<Vec<_>>()
        {
            let reached = ((f64::from_bits(key.0) + f64::from(cost.max(0.0))).to_bits(), key.1 + 1);
            if reached < best[next as usize].0 && (known(next).next().is_some() || goals.binary_search(&next).is_ok()) {
                best[next as usize] = (reached, node, op);
                open.push(Reverse((reached, next)));
            }
        }
    }
    Ok(None)
}
