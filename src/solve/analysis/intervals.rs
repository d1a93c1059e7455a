//! Bounds on the values that numeric variables take in any reachable state.

use crate::base::{Meter, Stop};
use crate::solve::task::{Bounds, COST, Comparison, Effect, Expr, Interval, Task};

pub(crate) struct Intervals<'t> {
    task: &'t Task,
    pub(crate) bounds: Bounds,
}

impl<'t> Intervals<'t> {
    pub(crate) fn find(task: &'t Task, meter: &mut Meter) -> Result<Self, Stop> {
        let mut bounds = Bounds::at(&task.init.values);
        for round in 0.. {
            let before = bounds.clone();
            for (effect, updates) in task.updates.iter() {
                for update in updates.iter().filter(|update| update.var != COST) {
                    meter.spend(8)?;
                    let all = task.effects_of(task.owner(effect)).flat_map(|other| &task.updates[other]);
                    let is_alone = all.filter(|other| other.var == update.var).count() == 1;
                    let after =
                        bounds.after(tests(task, effect), (update, &task.exprs[update.expr as usize]), is_alone);
                    bounds.admit(update, after, round);
                }
            }
            if bounds == before {
                break;
            }
        }
        Ok(Self { task, bounds })
    }

    /// The values of an expression in the states in which an effect fires.
    pub(super) fn under(&self, effect: Effect, expr: &Expr) -> Interval {
        self.bounds.under(tests(self.task, effect), expr)
    }
}

fn tests(task: &Task, effect: Effect) -> impl Iterator<Item = &Comparison> {
    task.pre[effect].iter().chain(&task.pre[task.owner(effect)]).filter_map(|&fact| task.comparison(fact))
}
