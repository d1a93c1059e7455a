//! Variables, and the arguments of atoms and fluents.

use super::Report;
use super::typed_list::{self, MAX_VARIABLES};
use crate::base::{ErrorKind, HashMap};
use crate::model::{Atom, Fluent, Model, PredicateId, Term, Terms, TypeId, Variable, VariableId};
use crate::syntax::{Items, Node};

/// Proving that two types do not overlap looks at every type. Past this many such errors, no more are sought.
const MAX_MISMATCHES: usize = 25;

/// What is being read, which decides the special names that may appear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Problem,
    Metric,
    /// An instantaneous action or an axiom.
    Schema,
    DurativeAction,
}

/// Reads formulas against a model whose declarations are complete.
pub(super) struct Reader<'a> {
    pub(super) model: &'a Model,
    pub(super) report: &'a mut Report,
    pub(super) place: Place,
    /// Every variable of the current action, axiom or goal.
    pub(super) variables: Vec<Variable>,
    /// The name of the current action, for messages.
    pub(super) action_name: String,
    /// The variables in scope, innermost last.
    visible: Vec<VariableId>,
    compatible: HashMap<(TypeId, TypeId), bool>,
    mismatches: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(model: &'a Model, report: &'a mut Report) -> Self {
        Self {
            model,
            report,
            place: Place::Problem,
            variables: Vec::new(),
            action_name: String::new(),
            visible: Vec::new(),
            compatible: HashMap::default(),
            mismatches: 0,
        }
    }

    /// Starts a new action, axiom or goal.
    pub(super) fn begin(&mut self, place: Place) {
        self.place = place;
        self.variables.clear();
        self.visible.clear();
    }

    /// Brings fresh variables into scope.
    pub(super) fn bind(&mut self, items: Items) -> Vec<VariableId> {
        let outer = self.visible.len();
        for (node, variable) in typed_list::variables(items, self.model, self.report) {
            if self.visible[outer..].iter().any(|&other| self.variables[other].name == variable.name) {
                self.report.error(
                    ErrorKind::Duplicate,
                    node,
                    format!("the variable {} is declared twice", node.quoted()),
                );
            } else if self.place == Place::DurativeAction && variable.name == "?duration" {
                self.report.error(
                    ErrorKind::Duplicate,
                    node,
                    "`?duration` is the duration of the action and cannot be declared",
                );
            } else if self.visible.len() >= MAX_VARIABLES {
                self.report.error(
                    ErrorKind::TooLarge,
                    node,
                    format!("there are more variables than the limit of {MAX_VARIABLES}"),
                );
                break;
            }
            self.visible.push(self.variables.len().into());
            self.variables.push(variable);
        }
        self.visible[outer..].to_vec()
    }

    /// Reads `(forall (VARIABLES) BODY)` or the same with `exists`.
    pub(super) fn quantified<'t, T>(
        &mut self,
        node: Node<'t>,
        read_body: impl FnOnce(&mut Self, Vec<VariableId>, Node<'t>) -> Option<T>,
    ) -> Option<T> {
        let [list, body] = self.operands(node, "a list of variables and one formula")?;
        if !list.is_list() {
            return self.report.expected(list, "a list of variables");
        }
        let outer = self.visible.len();
        let bound = self.bind(list.items());
        let read = read_body(self, bound, body);
        self.visible.truncate(outer);
        read
    }

    pub(super) fn operands<'t, const N: usize>(&mut self, node: Node<'t>, what: &str) -> Option<[Node<'t>; N]> {
        node.operands().exactly().or_else(|| {
            let given = node.operands().count();
            let parts = if given == 1 { "part" } else { "parts" };
            self.report.fail_as(
                ErrorKind::Arity,
                node,
                format!("`{}` takes {what}, but has {given} {parts}", node.head()),
            )
        })
    }

    /// Predicates may share a name with a keyword such as `at` or `assign`, whose operands include a list.
    #[inline]
    pub(super) fn plain_predicate(&self, node: Node) -> Option<PredicateId> {
        let flat = node.operands().all(|operand| !operand.is_list());
        flat.then(|| self.model.names.predicates.get(node.head()).copied()).flatten()
    }

    pub(super) fn atom(&mut self, node: Node) -> Option<Atom> {
        let (model, name) = (self.model, node.head());
        match model.names.predicates.get(name) {
            Some(&predicate) => self.atom_of(predicate, node),
            None if name.is_empty() => self.report.expected(node, "an atom such as `(predicate …)`"),
            None if model.names.functions.contains_key(name) => self.report.fail_as(
                ErrorKind::TypeMismatch,
                node,
                format!("`{name}` is a function, but a predicate is expected here"),
            ),
            None => {
                let known = model.predicates.iter().map(|predicate| predicate.name.as_str());
                self.report.unknown(node.items().next()?, "predicate", name, known)
            }
        }
    }

    #[inline]
    pub(super) fn atom_of(&mut self, predicate: PredicateId, node: Node) -> Option<Atom> {
        let declared = &self.model.predicates[predicate];
        Some(Atom { predicate, args: self.arguments(node, &declared.name, &declared.parameters)?, span: node.span() })
    }

    /// An atom that is made true or false.
    pub(super) fn basic_atom(&mut self, node: Node) -> Option<Atom> {
        let atom = self.atom(node)?;
        self.refuse_derived(atom, node)
    }

    #[inline]
    pub(super) fn refuse_derived(&mut self, atom: Atom, node: Node) -> Option<Atom> {
        if self.model.predicates[atom.predicate].stratum.is_none() {
            return Some(atom);
        }
        self.report.fail_as(
            ErrorKind::TypeMismatch,
            node,
            format!("`{}` is a derived predicate, so only its rules can set it", node.head()),
        )
    }

    /// A function without arguments needs no parentheses.
    pub(super) fn fluent(&mut self, node: Node) -> Option<Fluent> {
        let (model, head) = (self.model, node.items().next().unwrap_or(node));
        let name = head.text();
        let Some(&function) = model.names.functions.get(name) else {
            return if !typed_list::is_name(name) || head.number().is_some() {
                self.report.expected(node, "a fluent such as `(function …)`")
            } else if model.names.predicates.contains_key(name) {
                self.report.fail_as(
                    ErrorKind::TypeMismatch,
                    node,
                    format!("`{name}` is a predicate, but a function is expected here"),
                )
            } else {
                self.report.unknown(head, "function", name, model.functions.iter().map(|known| known.name.as_str()))
            };
        };
        Some(Fluent {
            function,
            args: self.arguments(node, name, &model.functions[function].parameters)?,
            span: node.span(),
        })
    }

    fn arguments(&mut self, node: Node, name: &str, parameters: &[Variable]) -> Option<Terms> {
        let given = node.operands().count();
        if given != parameters.len() {
            let plural = if parameters.len() == 1 { "" } else { "s" };
            let message = format!("`{name}` takes {} argument{plural}, but is given {given}", parameters.len());
            return self.report.fail_with_help_as(ErrorKind::Arity, node, message, &self.declaration(name, parameters));
        }
        let mut terms = Terms::new();
        for (position, (operand, parameter)) in node.operands().zip(parameters).enumerate() {
            let Some(term) = self.term(operand) else { continue };
            if !self.report.types_are_broken && !self.fits(term, parameter.kind) {
                self.mismatches += 1;
                return self.wrong_type(operand, term, (name, parameters), position);
            }
            terms.push(term);
        }
        (terms.len() == given).then_some(terms)
    }

    /// A variable of a wider type fits: the atom is false of the objects that do not.
    #[inline]
    fn fits(&mut self, term: Term, wanted: TypeId) -> bool {
        let model = self.model;
        match term {
            _ if wanted == TypeId::OBJECT => true,
            Term::Object(object) => model.objects[object].types.first() == Some(&wanted) || model.is_a(object, wanted),
            Term::Variable(variable) => {
                let kind = self.variables[variable].kind;
                let compare = || self.mismatches >= MAX_MISMATCHES || model.overlap(kind, wanted);
                kind == wanted || *self.compatible.entry((kind, wanted)).or_insert_with(compare)
            }
        }
    }

    #[cold]
    fn wrong_type<T>(&mut self, node: Node, term: Term, owner: (&str, &[Variable]), position: usize) -> Option<T> {
        let (name, parameters) = owner;
        let actual = match term {
            Term::Object(object) => self.model.objects[object].types.first().copied().unwrap_or(TypeId::OBJECT),
            Term::Variable(variable) => self.variables[variable].kind,
        };
        let (actual, wanted) = (&self.model.types[actual].name, &self.model.types[parameters[position].kind].name);
        let (number, found) = (position + 1, node.quoted());
        let message =
            format!("argument {number} of `{name}` must be of type `{wanted}`, but {found} is of type `{actual}`");
        self.report.fail_with_help_as(ErrorKind::TypeMismatch, node, message, &self.declaration(name, parameters))
    }

    fn declaration(&self, name: &str, parameters: &[Variable]) -> String {
        let spell = |variable: &Variable| format!(" {} - {}", variable.name, self.model.types[variable.kind].name);
        format!("it is declared as `({name}{})`", parameters.iter().take(20).map(spell).collect::<String>())
    }

    #[inline]
    pub(super) fn term(&mut self, node: Node) -> Option<Term> {
        let (model, name) = (self.model, node.text());
        if name.starts_with('?') {
            let found = self.visible.iter().rfind(|&&variable| self.variables[variable].name == name);
            return found.map(|&variable| Term::Variable(variable)).or_else(|| {
                let known = self.visible.iter().map(|&variable| self.variables[variable].name.as_str());
                self.report.unknown(node, "variable", name, known)
            });
        }
        let Some(&object) = model.names.objects.get(name) else { return self.unknown_object(node) };
        if matches!(self.place, Place::Schema | Place::DurativeAction) && !model.objects[object].constant {
            self.report.warn(node, format!("`{name}` is not a constant of the domain, but an object of the problem"));
        }
        Some(Term::Object(object))
    }

    #[cold]
    fn unknown_object<T>(&mut self, node: Node) -> Option<T> {
        if self.model.names.functions.contains_key(node.head()) {
            return self.report.unsupported(node, "object fluents (functions as arguments)");
        } else if node.is_list() {
            return self.report.expected(node, "an object or a variable");
        }
        let variables = self.visible.iter().map(|&variable| self.variables[variable].name.as_str());
        let known = variables.chain(self.model.objects.iter().map(|object| object.name.as_str()));
        self.report.unknown(node, "object", node.text(), known)
    }
}
