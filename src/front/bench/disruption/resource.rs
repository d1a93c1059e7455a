//! A resource that the plan uses is lost, runs low or slows down.

use super::scene::{Change, Scene, fresh_name, tidy, try_each};
use crate::base::{Decimal, HashMap, Span};
use crate::check::causal::resources;
use crate::pddl::model::{Arithmetic, Expression, Fluent, GroundFluent, Term, TypeId, Variable};
use fastrand::Rng;
use std::sync::Arc;

#[derive(Clone)]
enum Loss<'a> {
    Resource(&'a str),
    /// A fluent, and what is left of it.
    Supply(String, f64),
}

pub(super) fn lose(scene: &mut Scene, before: &Scene, rng: &mut Rng) -> Change {
    let losses = before.resources().into_iter().map(Loss::Resource).chain(supplies(before)).collect();
    let suffer = |scene: &mut Scene, loss: &Loss| match loss {
        Loss::Resource(name) => remove(scene, name),
        Loss::Supply(fluent, left) => drain(scene, fluent, *left),
    };
    try_each(scene, losses, rng, suffer).ok_or("the plan uses no supply, and no resource that has a peer")
}

/// Another of its type must be left. The goals that name it go, such as its return, but they must be the lesser part.
fn remove(scene: &mut Scene, name: &str) -> Option<String> {
    let (model, goals) = (&scene.problem.model, scene.problem.goals().len());
    let object = &model.objects[*model.names.objects.get(name)?];
    if object.constant || model.objects.iter().filter(|other| other.types == object.types).count() < 2 {
        return None;
    }
    scene.problem.remove_objects_with_goals(&[name]).ok()?;
    let left = scene.goals();
    (2 * left.len() >= goals && left.iter().any(|(_, holds)| !holds)).then(|| format!("{name} is gone"))
}

/// The fluents that the plan draws down, each with half of what it takes from them.
fn supplies(scene: &Scene) -> Vec<Loss<'static>> {
    let end = scene.after(scene.plan.steps().len()).problem.world.values;
    let drawn = |(fluent, &now): (&GroundFluent, &f64)| {
        let left = end.get(fluent).copied().filter(|left| (0.0..now).contains(left))?;
        let half = if now.fract() == 0.0 { ((now - left) / 2.0).floor() } else { tidy((now - left) / 2.0) };
        Some(Loss::Supply(scene.problem.model.spell_fluent(fluent), half))
    };
    scene.problem.world.values.iter().filter_map(drawn).collect()
}

fn drain(scene: &mut Scene, fluent: &str, left: f64) -> Option<String> {
    let now = scene.problem.value(fluent).ok()?.filter(|&now| now > left)?;
    scene.problem.set_value(fluent, left).ok()?;
    Some(format!("{fluent} fell from {} to {}", Decimal(now), Decimal(left)))
}

/// The steps of one resource take longer. Durations get a factor `(slowness ?resource)`, which is 1 for the others.
pub(super) fn slow_down(before: &mut Scene, after: &mut Scene, percent: u32, rng: &mut Rng) -> Change {
    let [by_step] = resources(&after.problem, [&after.plan]);
    let lasting = after.plan.steps().iter().zip(by_step).filter(|(step, _)| step.duration.is_some());
    let (mut places, mut names) = (HashMap::default(), Vec::new());
    for (step, name) in lasting.filter_map(|(step, name)| Some((step, name?))) {
        places.extend(step.args.iter().position(|arg| arg == name).map(|place| (step.action.as_str(), place)));
        names.push(name);
    }
    let slowed = rng.choice(names).ok_or("no resource does anything that takes time")?;
    let model = Arc::make_mut(&mut before.problem.model);
    let object = model.names.objects[slowed];
    let name = fresh_name("slowness", |it| model.names.functions.contains_key(it));
    let function = model.declare_function(name, vec![Variable { name: "?resource".into(), kind: TypeId::OBJECT }]);
    let fluent = |object| GroundFluent { function, args: [object].into_iter().collect() };
    for action in &mut model.actions {
        // An action that the plan does not use has it where the type says so.
        let fits = |it: &Variable| it.kind != TypeId::OBJECT && model.types[it.kind].members.contains(&object);
        let place = places.get(action.name.as_str()).copied();
        let place = place.or_else(|| action.variables[..action.arity].iter().position(fits));
        let Some((place, durative)) = place.zip(action.durative.as_mut()) else { continue };
        let members = &model.types[action.variables[place].kind].members;
        if members.contains(&object) {
            before.problem.world.values.extend(members.iter().map(|&member| (fluent(member), 1.0)));
            let args = [Term::Variable(place.into())].into_iter().collect();
            let factor = Expression::Fluent(Fluent { function, args, span: Span::default() });
            for bound in &mut durative.duration {
                bound.value = Expression::Apply(Arithmetic::Multiply, vec![factor.clone(), bound.value.clone()]);
            }
        }
    }
    let change = format!("the steps of {slowed} take {percent}% longer");
    after.problem = before.problem.clone();
    after.problem.world.values.insert(fluent(object), tidy(1.0 + f64::from(percent) / 100.0));
    Ok(change)
}
