//! Values that might be missing, too small or too large. Each is tried generously, and made smaller afterwards.

use super::{ALL_AT_ONCE, Candidate, Scene, ladder};
use crate::base::arithmetic::{product, sum};
use crate::base::{HashMap, IndexMap, Meter, Stop};
use crate::engine::cause::Suspect;
use crate::engine::diagnosis::edit::{Edit, grain};
use crate::pddl::model::{Action, Condition, Expression, FunctionId, GroundFluent, Objects, Symbol};

/// In the unit of surprise.
const UNDEFINED: f64 = 3.0;
/// For a function without parameters, which cannot have been left out for some objects on purpose.
const LONE: f64 = -2.0;
const RAISED: f64 = 1.0;
const LOWERED: f64 = 3.5;
/// Of each function, and in each direction.
const MAX_CANDIDATES: usize = 40;

impl Scene<'_> {
    /// By function: its values, sorted.
    fn peers(&self) -> Vec<Vec<f64>> {
        let mut all = vec![Vec::new(); self.problem.model.functions.len()];
        self.problem.world.values.iter().for_each(|(fluent, &value)| all[fluent.function.index()].push(value));
        all.iter_mut().for_each(|values| values.sort_by(f64::total_cmp));
        all
    }

    /// The largest number among the values and in the conditions, and at least 1.
    fn scale(&self) -> f64 {
        let mut scale = self.problem.world.values.values().fold(1.0, |most, value| value.abs().max(most));
        for condition in
            self.problem.model.actions.iter().flat_map(Action::all_conditions).chain([&self.problem.goal.condition])
        {
            condition.walk(true, &mut |part, _| {
                let Condition::Compare(it) = part else { return };
                for side in [&it.left, &it.right] {
                    side.walk(&mut |part| {
                        scale = if let Expression::Number(number) = part { scale.max(number.abs()) } else { scale }
                    });
                }
            });
        }
        scale
    }

    pub(super) fn missing_values(&self, meter: &mut Meter) -> Result<Vec<Candidate>, Stop> {
        let (values, peers, scale, mut fluents) =
            (&self.problem.world.values, self.peers(), self.scale(), IndexMap::default());
        for function in (0..peers.len()).map(FunctionId::from).filter(|&it| self.usage.needs(Symbol::Function(it))) {
            let fluent = |args: &Objects| GroundFluent { function, args: args.clone() };
            let missing =
                self.expected(Symbol::Function(function), |args| values.contains_key(&fluent(args)), meter)?;
            fluents.extend(missing.iter().map(|args| (fluent(args), None)));
        }
        for lead in &self.analysis.leads {
            if let Suspect::Undefined(fluent) = &lead.suspect {
                fluents.insert(fluent.clone(), Some(lead.root));
            }
        }
        let candidates = |(fluent, lead): (GroundFluent, Option<Option<usize>>)| {
            let (symbol, peers) = (Symbol::Function(fluent.function), &peers[fluent.function.index()]);
            let mirror = values.get(&GroundFluent { args: fluent.args.iter().rev().copied().collect(), ..fluent });
            let (typical, rises) = (mirror.or(peers.get(peers.len() / 2)), self.usage.helps(symbol, true));
            let best = if rises { peers.last() } else { peers.first() };
            let mut amounts = Vec::new();
            for amount in
                typical.into_iter().chain(best).copied().chain([0.0, 1.0]).chain(rises.then_some(product(scale, 16.0)))
            {
                amounts.extend((!amounts.contains(&amount)).then_some(amount));
            }
            let cost = if fluent.args.is_empty() { LONE } else { UNDEFINED }
                + self.regularities.surprise(symbol, &fluent.args).min(if lead.is_some() {
                    0.0
                } else {
                    f64::INFINITY
                });
            ladder(
                amounts.into_iter().map(move |amount| Edit::Value(fluent.clone(), amount)),
                cost + self.weight(lead),
                lead.flatten(),
            )
        };
        let (mut all, mut together) = (Vec::new(), IndexMap::<_, Candidate>::default());
        for entry in fluents {
            let (function, own) = (entry.0.function, Vec::from_iter(candidates(entry)));
            let group = together.entry(function).or_insert(Candidate {
                edits: Vec::new(),
                cost: UNDEFINED + ALL_AT_ONCE,
                root: None,
            });
            group.edits.extend(own.first().into_iter().flat_map(|first| first.edits.clone()));
            all.extend(own);
        }
        Ok(all.into_iter().chain(together.into_values().filter(|group| group.edits.len() > 1)).collect())
    }

    pub(super) fn other_values(&self) -> Vec<Candidate> {
        let (peers, scale, mut leads, mut all) = (self.peers(), self.scale(), HashMap::default(), Vec::new());
        for lead in &self.analysis.leads {
            if let Suspect::Number(fluent, shortfall, rises) = &lead.suspect {
                let known = leads.entry((fluent, *rises)).or_insert((*shortfall, lead.root));
                *known = if known.1.is_none() && (lead.root.is_some() || shortfall.abs() < known.0.abs()) {
                    (*shortfall, lead.root)
                } else {
                    *known
                };
            }
        }
        for (function, peers) in (0..).map(FunctionId).zip(&peers) {
            let step = grain(peers.iter().copied());
            for rises in [true, false].into_iter().filter(|&it| self.usage.helps(Symbol::Function(function), it)) {
                let own = self.problem.world.values.iter().filter(|it| it.0.function == function);
                let rated = own.map(|(fluent, &value)| {
                    let lead = leads.get(&(fluent, rises));
                    let cost = if rises { RAISED } else { LOWERED } + (peers.len() as f64).ln() / 2.0
                        - oddness(value, peers, rises, step);
                    let amounts = amounts((value, lead.map(|it| it.0)), peers, rises, (step, scale));
                    (cost + self.weight(lead.map(|it| it.1)), lead.and_then(|it| it.1), fluent, amounts)
                });
                let mut rated =
                    Vec::from_iter(rated.filter(|it| self.permissions.allow(Symbol::Function(function), &it.2.args)));
                rated.sort_by(|one, other| one.0.total_cmp(&other.0));
                if rated.len() > 1 {
                    let edits = rated.iter().filter_map(|it| Some(Edit::Value(it.2.clone(), *it.3.last()?))).collect();
                    all.push(Candidate { edits, cost: rated[0].0.max(0.0) + ALL_AT_ONCE, root: None });
                }
                for (cost, root, fluent, amounts) in rated.into_iter().take(MAX_CANDIDATES) {
                    all.extend(ladder(
                        amounts.into_iter().map(|amount| Edit::Value(fluent.clone(), amount)),
                        cost,
                        root,
                    ));
                }
            }
        }
        all
    }
}

/// How far a value stands out among the sorted values of its function, on the side from which it is to move.
fn oddness(value: f64, peers: &[f64], rises: bool, step: f64) -> f64 {
    let ratio = ((peers[peers.len() / 2].abs() + step) / (value.abs() + step)).ln();
    let next = if rises { peers.get(1) } else { peers.iter().rev().nth(1) };
    let is_extreme = next.is_some_and(|&next| next != value && (value < next) == rises);
    if rises { ratio } else { -ratio }.clamp(0.0, 3.0) + if is_extreme { 1.5 } else { 0.0 }
}

/// What to try in the place of a value: a generous one, the one that just meets a condition, and an extreme one.
fn amounts((value, shortfall): (f64, Option<f64>), peers: &[f64], rises: bool, (step, scale): (f64, f64)) -> Vec<f64> {
    let whole =
        |amount: f64| product(if rises { (amount / step - 1e-9).ceil() } else { (amount / step + 1e-9).floor() }, step);
    let (exact, ample) = (shortfall.map(|it| sum(value, it)), value + 2.0 * shortfall.unwrap_or(0.0));
    let (generous, extreme) = match rises {
        true => (ample.max(peers[peers.len() - 1]).max(value + 3.0 * value.abs().max(step)), 16.0 * scale.max(ample)),
        false if value > 0.0 => (ample.min(peers[0]).min(value / 4.0).max(step.min(value - step)), 0.0),
        false => (ample.min(value - step), -16.0 * scale),
    };
    let mut all = Vec::new();
    for amount in [whole(generous)].into_iter().chain(exact).chain([whole(extreme)]) {
        all.extend(
            (amount.is_finite() && amount != value && (amount > value) == rises && !all.contains(&amount))
                .then_some(amount),
        );
    }
    all
}
