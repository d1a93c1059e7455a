//! Finds the ground actions that steps name.

use super::Grounding;
use crate::base::HashMap;
use crate::plan::Step;
use crate::task::{Bits, NONE, bits};
use smallvec::SmallVec;

impl Grounding {
    /// By step: its ground action, or `NONE`. Several schemas may share a name, if they share no instance.
    pub(crate) fn actions_named(&self, steps: &[&Step]) -> Vec<u32> {
        let (model, list) = (&self.data.model, &self.actions.list);
        let mut found = vec![NONE; steps.len()];
        for (schema, action) in model.actions.iter().enumerate() {
            let object = |name: &String| model.names.objects.get(name).map_or(NONE, |object| object.0);
            let named = steps.iter().enumerate().filter(|(_, step)| step.action == action.name);
            let wanted: HashMap<SmallVec<[u32; 6]>, usize> =
                named.map(|(index, step)| (step.args.iter().map(object).collect(), index)).collect();
            if wanted.is_empty() {
                continue;
            }
            // Most instances fail this test, which is much cheaper than a look into the table.
            let sieve =
                |tuple: &[u32]| tuple.iter().fold(0, |sum: u32, &it| sum.wrapping_mul(61).wrapping_add(it)) % 4096;
            let passes = bits::from_members(4096, wanted.keys().map(|tuple| sieve(tuple)));
            let relation = &self.data.relations[model.predicates.len() + schema];
            let first = list.partition_point(|action| action.schema.index() < schema);
            for (id, action) in (first as u32..).zip(&list[first..]).take_while(|(_, it)| it.schema.index() == schema) {
                let tuple = relation.tuple(action.tuple);
                if passes.has(sieve(tuple))
                    && let Some(&index) = wanted.get(tuple)
                {
                    found[index] = id;
                }
            }
        }
        found
    }

    pub(crate) fn action_count(&self) -> usize {
        self.actions.list.len()
    }
}
