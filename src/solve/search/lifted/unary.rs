//! h-add under the unary relaxation, which needs no grounding (Lauer et al. 2021, "Polynomial-Time in PDDL Input Size").
//!
//! A fact falls into one part for each argument, so the graph grows with the objects and not with their tuples. Static
//! relations still link pairs of parameters. Ours keeps the goals whole, and gives the cost of the nearest unmet one.

use crate::base::{HashMap, Meter, Stop};
use crate::pddl::model::required_literals;
use crate::pddl::model::{Action, Atom, Change, GroundAtom, ObjectId, Problem, Term, VariableId};
use crate::solve::task::{Lists, NONE};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

type Node = u32;
/// A predicate, a position and the object there. A fact without arguments has one part, with `NONE`.
type Part = (usize, usize, u32);

#[derive(Default)]
pub(super) struct UnaryRelaxation {
    parts: HashMap<Part, Node>,
    /// The goals are the first nodes.
    goals: u32,
    nodes: u32,
    /// By rule: its conditions, and its head with its own cost.
    bodies: Lists<Node>,
    heads: Vec<(Node, u32)>,
    users: Lists<u32>,
    /// By rule: the conditions that it waits for, and its cost so far.
    progress: Vec<(u32, u32)>,
    is_reached: Vec<bool>,
    queue: BinaryHeap<Reverse<(u32, Node)>>,
}

/// The nodes of one action.
struct Schema {
    /// The parts that its conditions name outright.
    fixed: Vec<Node>,
    /// By variable: that some object will do, that each one will with the objects linked to it, and the linked variables.
    any: Vec<Node>,
    each: Vec<HashMap<ObjectId, Node>>,
    linked: Vec<Vec<usize>>,
}

fn variable(term: &Term) -> Option<usize> {
    if let Term::Variable(it) = term { Some(VariableId::index(*it)) } else { None }
}

fn parts_of(predicate: usize, args: impl ExactSizeIterator<Item = u32>) -> impl Iterator<Item = Part> {
    let bare = (args.len() == 0).then_some(NONE);
    args.chain(bare).enumerate().map(move |(position, object)| (predicate, position, object))
}

impl UnaryRelaxation {
    /// `is_static` is by predicate.
    pub(super) fn new(
        problem: &Problem,
        goals: &[GroundAtom],
        is_static: &[bool],
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let count = goals.len() as u32;
        let (mut graph, mut statics) =
            (Self { goals: count, nodes: count, ..Self::default() }, vec![Vec::new(); is_static.len()]);
        for fact in problem.world.facts.iter().filter(|fact| is_static[fact.predicate.index()]) {
            statics[fact.predicate.index()].push(&fact.args[..]);
            for part in parts_of(fact.predicate.index(), fact.args.iter().map(|it| it.0)) {
                if !graph.parts.contains_key(&part) {
                    let node = graph.part(part);
                    graph.rule([], node, 0);
                }
            }
        }
        for action in &problem.model.actions {
            let schema = graph.add_conditions(problem, action, &statics, meter)?;
            for change in action.all_changes() {
                let Change::Add(atom) = change else { continue };
                meter.spend((problem.model.objects.len() * atom.args.len() + goals.len()) as u64)?;
                graph.add_effect(&schema, atom, goals);
            }
            meter.afford(graph.bytes())?;
        }
        graph.users = graph.bodies.inverse(graph.nodes as usize);
        Ok(graph)
    }

    fn node(&mut self) -> Node {
        self.nodes += 1;
        self.nodes - 1
    }

    fn part(&mut self, part: Part) -> Node {
        let node = *self.parts.entry(part).or_insert(self.nodes);
        self.nodes = self.nodes.max(node + 1);
        node
    }

    fn rule(&mut self, body: impl IntoIterator<Item = Node>, head: Node, cost: u32) -> Node {
        self.bodies.push(body);
        self.heads.push((head, cost));
        head
    }

    fn add_conditions(
        &mut self,
        problem: &Problem,
        action: &Action,
        statics: &[Vec<&[ObjectId]>],
        meter: &mut Meter,
    ) -> Result<Schema, Stop> {
        let atoms = Vec::from_iter(
            required_literals(&action.start.condition, true).into_iter().filter(|it| it.1).map(|it| it.0),
        );
        let places = atoms
            .iter()
            .flat_map(|atom| atom.args.iter().enumerate().map(|(at, term)| (atom.predicate.index(), at, term)));
        let named = places.clone().filter_map(|(predicate, at, term)| Some((predicate, at, term.named_object()?.0)));
        let bare = atoms.iter().filter(|atom| atom.args.is_empty()).map(|atom| (atom.predicate.index(), 0, NONE));
        let fixed = named.chain(bare).map(|part| self.part(part)).collect();
        let (mut any, mut alone) = (Vec::new(), Vec::new());
        for (index, declared) in action.variables.iter().enumerate() {
            let (some, own) = (self.node(), Vec::from_iter(places.clone().filter(|it| variable(it.2) == Some(index))));
            let mut nodes = HashMap::default();
            for &object in &problem.model.types[declared.kind].members {
                meter.spend(4 + 2 * own.len() as u64)?;
                let (body, node) =
                    (Vec::from_iter(own.iter().map(|it| self.part((it.0, it.1, object.0)))), self.node());
                nodes.insert(object, self.rule(body, node, 0));
                self.rule([node], some, 0);
            }
            any.push(some);
            alone.push(nodes);
        }
        let (mut each, mut linked) = (alone.clone(), vec![Vec::new(); alone.len()]);
        for atom in atoms.iter().filter(|atom| !statics[atom.predicate.index()].is_empty()) {
            let variables = || atom.args.iter().enumerate().filter_map(|(at, term)| Some((at, variable(term)?)));
            for ((at, own), (other_at, other)) in variables().flat_map(|one| variables().map(move |it| (one, it))) {
                if own == other || linked[own].contains(&other) {
                    continue;
                }
                let mut links = HashMap::default();
                for args in &statics[atom.predicate.index()] {
                    meter.spend(4)?;
                    let Some(&from) = alone[other].get(&args[other_at]) else { continue };
                    let link = *links.entry(args[at]).or_insert_with(|| self.node());
                    self.rule([from], link, 0);
                }
                each[own].retain(|object, node| {
                    let both = self.node();
                    links.get(object).map(|&link| *node = self.rule([*node, link], both, 0)).is_some()
                });
                linked[own].push(other);
            }
        }
        Ok(Schema { fixed, any, each, linked })
    }

    fn add_effect(&mut self, schema: &Schema, atom: &Atom, goals: &[GroundAtom]) {
        let predicate = atom.predicate.index();
        for (position, term) in atom.args.iter().enumerate() {
            let objects = match variable(term) {
                Some(own) => schema.each[own].keys().copied().collect(),
                None => Vec::from_iter(term.named_object()),
            };
            for object in objects {
                let head = self.part((predicate, position, object.0));
                self.add_step(schema, &[*term], &[object], head);
            }
        }
        if atom.args.is_empty() {
            let head = self.part((predicate, 0, NONE));
            self.add_step(schema, &[], &[], head);
        }
        for (head, goal) in (0..).zip(goals).filter(|(_, goal)| goal.predicate == atom.predicate) {
            self.add_step(schema, &atom.args, &goal.args, head);
        }
    }

    /// The action, with these objects for these terms.
    fn add_step(&mut self, schema: &Schema, terms: &[Term], objects: &[ObjectId], head: Node) -> Option<Node> {
        let (mut body, mut is_free) = (schema.fixed.clone(), vec![true; schema.any.len()]);
        for (term, object) in terms.iter().zip(objects) {
            let Some(own) = variable(term) else {
                term.named_object().filter(|named| named == object)?;
                continue;
            };
            body.push(*schema.each[own].get(object)?);
            schema.linked[own].iter().chain([&own]).for_each(|&it| is_free[it] = false);
        }
        body.extend(schema.any.iter().zip(is_free).filter(|it| it.1).map(|it| it.0));
        Some(self.rule(body, head, 1))
    }

    /// `facts` are the changeable ones that hold. `None` if no goal that `is_unmet` can be reached.
    pub(super) fn evaluate<'f>(
        &mut self,
        facts: impl Iterator<Item = (usize, &'f [u32])>,
        is_unmet: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Option<u32>, Stop> {
        let Self { parts, bodies, heads, users, progress, is_reached, queue, .. } = self;
        is_reached.clear();
        is_reached.resize(self.nodes as usize, false);
        progress.clear();
        progress.extend(bodies.iter().zip(&*heads).map(|((_, body), head)| (body.len() as u32, head.1)));
        queue.clear();
        queue.extend(progress.iter().zip(&*heads).filter(|it| it.0.0 == 0).map(|(_, head)| Reverse((head.1, head.0))));
        let held = facts.flat_map(|(predicate, args)| parts_of(predicate, args.iter().copied()));
        queue.extend(held.filter_map(|part| Some(Reverse((0, *parts.get(&part)?)))));
        meter.spend((heads.len() / 8 + queue.len()) as u64)?;
        while let Some(Reverse((cost, node))) = queue.pop() {
            if node < self.goals && is_unmet(node as usize) {
                return Ok(Some(cost));
            } else if !std::mem::replace(&mut is_reached[node as usize], true) {
                meter.spend(3 + users[node].len() as u64)?;
                for &rule in &users[node] {
                    let ((waits, sum), head) = (&mut progress[rule as usize], heads[rule as usize].0);
                    (*waits, *sum) = (*waits - 1, sum.saturating_add(cost));
                    queue.extend((*waits == 0 && !is_reached[head as usize]).then_some(Reverse((*sum, head))));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn bytes(&self) -> usize {
        2 * self.bodies.bytes() + 24 * self.heads.len() + 40 * self.parts.len()
    }
}
