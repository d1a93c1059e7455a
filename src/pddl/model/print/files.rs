//! Whole domains and problems.

use super::formula::Printer;
use super::{action, block, list};
use crate::pddl::model::{Model, Object, Problem, TypeId, Variable};

impl Problem {
    /// The domain as plain PDDL, with the requirement flags that the problem really needs.
    ///
    /// Comments and layout are not kept. An object that an action names is written as a constant.
    pub fn domain_pddl(&self) -> String {
        let model = &*self.model;
        let signature = |name: &str, parameters: &[Variable]| {
            list(name, Printer::new(model, parameters, &[]).parameters(parameters.len()))
        };
        let constants = model.objects.iter().zip(are_constants(model)).filter(|&(_, is_constant)| is_constant);
        let declarations = [
            section(":types", types(model)),
            section(":constants", objects(model, constants.map(|(object, _)| (&*object.name, object)))),
            section(":predicates", model.predicates.iter().map(|it| signature(&it.name, &it.parameters)).collect()),
            section(":functions", model.functions.iter().map(|it| signature(&it.name, &it.parameters)).collect()),
        ];
        let sections = std::iter::once(list(":requirements", self.requirement_flags()))
            .chain(declarations.into_iter().flatten())
            .chain(model.axioms.iter().map(|axiom| action::axiom(model, axiom)))
            .chain(model.actions.iter().map(|schema| action::action(model, schema)));
        block(&format!("define (domain {})", model.domain_name), 1, sections) + "\n"
    }

    /// The objects, state, goal and metric as plain PDDL, to go with [`domain_pddl`](Self::domain_pddl).
    ///
    /// Numbers have no exponent and read back exactly. PDDL cannot say that an action is running, as it may be after
    /// [`advance_to`](Self::advance_to). The facts that its end is sure to change become timed literals. Its conditions
    /// and its other effects are lost to a reader, and a comment says so.
    pub fn problem_pddl(&self) -> String {
        let others = self.model.objects.iter().zip(are_constants(&self.model)).filter(|(_, is_constant)| !is_constant);
        self.problem_with(None, objects(&self.model, others.map(|(object, _)| (&*object.name, object))))
    }

    /// The same, to go with the domain as the user wrote it. Objects are declared in the user's spelling.
    pub(crate) fn problem_pddl_for_source(&self) -> String {
        let own = self.model.objects.iter().filter(|object| !object.constant);
        // Timed changes and a new goal may need flags that the domain does not list.
        let flags = list(":requirements", self.requirement_flags().filter(|&flag| flag != ":action-costs"));
        self.problem_with(Some(flags), objects(&self.model, own.map(|object| (object.spelling(), object))))
    }

    fn problem_with(&self, requirements: Option<String>, objects: Vec<String>) -> String {
        let (model, goal) = (&*self.model, &self.goal);
        let metric = self.metric.as_ref().map(|metric| {
            let direction = if metric.maximize { "maximize" } else { "minimize" };
            list(":metric", [direction, &model.spell_expression(&metric.expression, &[], &[])])
        });
        let sections = [
            Some(list(":domain", [&model.domain_name])),
            requirements,
            section(":objects", objects),
            Some(block(":init", 2, self.initial_entries())),
            Some(list(
                ":goal",
                [block("and", 2, Printer::new(model, &goal.variables, &[]).conjuncts(&goal.condition))],
            )),
            metric,
        ];
        let running = self.world.running.iter().map(|running| running.comment(model));
        let definition = block(&format!("define (problem {})", self.name), 1, sections.into_iter().flatten());
        running.chain([definition, "\n".to_owned()]).collect()
    }

    fn initial_entries(&self) -> impl Iterator<Item = String> {
        let model = &*self.model;
        let values = self.world.values.iter().map(|(fluent, &value)| model.spell_assignment(fluent, value));
        let ends = self.world.running.iter().flat_map(|running| running.certain_changes(model));
        let timed = self.world.timed.iter().cloned().chain(ends).map(|timed| model.spell_timed(&timed));
        self.facts().chain(values).chain(timed)
    }

    pub(crate) fn requirement_flags(&self) -> impl Iterator<Item = &'static str> {
        let features = self.features();
        let has_functions = !self.model.functions.is_empty();
        let flags = [
            (":strips", true),
            (":typing", features.typing),
            (":negative-preconditions", features.negation),
            (":disjunctive-preconditions", features.disjunction),
            (":equality", features.equality),
            (":quantified-preconditions", features.quantifiers),
            (":conditional-effects", features.conditional_effects),
            (":derived-predicates", features.derived_predicates),
            (":action-costs", has_functions && !features.numeric_fluents && !self.is_temporal()),
            (":fluents", features.numeric_fluents || (has_functions && self.is_temporal())),
            (":durative-actions", features.durative_actions),
            (":duration-inequalities", features.duration_inequalities),
            (":timed-initial-literals", features.timed_changes || !self.world.running.is_empty()),
        ];
        flags.into_iter().filter_map(|(flag, needed)| needed.then_some(flag))
    }
}

/// Several planners refuse an empty section.
fn section(keyword: &str, lines: Vec<String>) -> Option<String> {
    (!lines.is_empty()).then(|| block(keyword, 2, lines))
}

/// Parents before their children, which some planners insist on.
fn types(model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    for kind in model.types.iter().filter(|kind| kind.alternatives.is_empty()) {
        let is_declared = |parent: &TypeId| model.types[*parent].alternatives.is_empty();
        let depth = model.supertypes(&kind.parents).filter(is_declared).count();
        let parents = kind.parents.iter().copied().filter(is_declared);
        lines.extend(parents.map(|parent| (depth, format!("{} - {}", kind.name, model.types[parent].name))));
    }
    lines.sort();
    lines.into_iter().map(|(_, line)| line).collect()
}

/// By object: whether the domain declares or names it.
fn are_constants(model: &Model) -> Vec<bool> {
    let mut is_constant: Vec<_> = model.objects.iter().map(|object| object.constant).collect();
    model.each_schema_object(&mut |_, object| is_constant[object.index()] = true);
    is_constant
}

/// Objects under the given names, with a line for each run of one type.
fn objects<'m>(model: &Model, chosen: impl Iterator<Item = (&'m str, &'m Object)>) -> Vec<String> {
    let typed: Vec<_> = chosen.flat_map(|(name, object)| object.types.iter().map(move |&kind| (name, kind))).collect();
    let line = |run: &[(&str, TypeId)]| {
        let names = run.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(" ");
        if model.types.len() > 1 { names + " - " + &model.types[run[0].1].name } else { names }
    };
    typed.chunk_by(|first, second| first.1 == second.1).map(line).collect()
}
