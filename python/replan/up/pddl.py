"""Writes a unified-planning problem as PDDL.

That library's own writer drops the bounds of numeric types, spells out every false fact before skipping it, and cannot
write one action alone, which a kept planner needs.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from unified_planning.model import DurativeAction, OperatorKind
from unified_planning.model.fluent import get_all_fluent_exp

from ..errors import InputError

_OPERATORS = {
    OperatorKind.AND: "and",
    OperatorKind.OR: "or",
    OperatorKind.NOT: "not",
    OperatorKind.IMPLIES: "imply",
    OperatorKind.PLUS: "+",
    OperatorKind.MINUS: "-",
    OperatorKind.TIMES: "*",
    OperatorKind.DIV: "/",
    OperatorKind.LE: "<=",
    OperatorKind.LT: "<",
    OperatorKind.EQUALS: "=",
}


def form(*parts: str) -> str:
    return f"({' '.join(parts)})"


def bounded_fluents(problem: Any) -> list[Any]:
    """The fluents that can change, and whose type has a bound."""
    static = problem.get_static_fluents()
    numeric = (it for it in problem.fluents if (it.type.is_int_type() or it.type.is_real_type()) and it not in static)
    return [it for it in numeric if it.type.lower_bound is not None or it.type.upper_bound is not None]


class Writer:
    """Spells one problem. Every name gets a number, so that it is neither a keyword nor another name in lower case."""

    def __init__(self, problem: Any, epsilon: float) -> None:
        self.problem, self.epsilon = problem, epsilon
        self.originals: dict[str, str] = {}
        self.bounded = bounded_fluents(problem)
        self._names: dict[tuple[str, str], str] = {}
        if len(problem.quality_metrics) > 1:
            raise InputError("a problem may have only one quality metric")
        self._metric = next(iter(problem.quality_metrics), None)
        self._bounds = [self._within_bounds(fluent) for fluent in self.bounded]

    def name(self, role: str, original: str) -> str:
        if (role, original) not in self._names:
            stem = re.sub(r"[^a-z0-9_]", "_", original.lower()).lstrip("0123456789_") or role
            name = self._names[role, original] = f"{stem}-{len(self._names)}"
            self.originals[name] = original
        return self._names[role, original]

    def domain(self) -> str:
        types = [f"{self._type(it)} - {self._type(it.father)}" for it in self.problem.user_types]
        objects = [f"{self.name('object', it.name)} - {self._type(it.type)}" for it in self.problem.all_objects]
        predicates: list[str] = []
        functions = ["(total-cost)"] if self._counts_cost() else []
        for fluent in self.problem.fluents:
            declared = form(self.name("fluent", fluent.name), *self._typed("parameter", fluent.signature))
            (predicates if fluent.type.is_bool_type() else functions).append(declared)
        for action in filter(self.needs_lock, self.problem.actions):
            predicates.append(form(self.name("running", action.name), *self._typed("parameter", action.parameters)))
        sections = {":types": types, ":constants": objects, ":predicates": predicates, ":functions": functions}
        declarations = (form(keyword, *items) for keyword, items in sections.items() if items)
        return "\n".join(["(define (domain up)", *declarations, *map(self.action, self.problem.actions), ")"])

    def task(self) -> str:
        init = form(":init", *self._initial_state(), *self._timed_changes())
        return "\n".join(
            ["(define (problem up) (:domain up)", init, form(":goal", self.goal()), self._objective(), ")"]
        )

    def goal(self) -> str:
        return form("and", *map(self.expression, self.problem.goals), *self._bounds)

    def needs_lock(self, action: Any) -> bool:
        """PDDL lets an action overlap itself, and unified-planning by default does not."""
        return isinstance(action, DurativeAction) and not self.problem.self_overlapping

    def action(self, action: Any) -> str:
        head = (self.name("action", action.name), ":parameters", form(*self._typed("parameter", action.parameters)))
        if isinstance(action, DurativeAction):
            return form(":durative-action", *head, *self._durative_body(action))
        condition = form("and", *map(self.expression, action.preconditions), *self._bounds)
        effect = form("and", *map(self._effect, action.effects), *self._cost(action))
        return form(":action", *head, ":precondition", condition, ":effect", effect)

    def expression(self, node: Any) -> str:
        if node.is_object_exp():
            return self.name("object", node.object().name)
        if node.is_parameter_exp():
            return "?" + self.name("parameter", node.parameter().name)
        if node.is_variable_exp():
            return "?" + self.name("variable", node.variable().name)
        if node.is_bool_constant():
            return "(and)" if node.is_true() else "(or)"
        if node.is_int_constant() or node.is_real_constant():
            return repr(float(node.constant_value()))
        args = [self.expression(arg) for arg in node.args]
        if node.is_fluent_exp():
            return form(self.name("fluent", node.fluent().name), *args)
        if node.is_exists() or node.is_forall():
            variables = form(*self._typed("variable", node.variables()))
            return form("exists" if node.is_exists() else "forall", variables, *args)
        if node.is_iff():
            return form("and", form("imply", *args), form("imply", *reversed(args)))
        if node.node_type not in _OPERATORS:
            raise InputError(f"the expression `{node}` is not supported")
        return form(_OPERATORS[node.node_type], *args)

    def _type(self, kind: Any) -> str:
        if kind is not None and not kind.is_user_type():
            raise InputError(f"parameters of type `{kind}` are not supported")
        return "object" if kind is None else self.name("type", kind.name)

    def _typed(self, role: str, items: Iterable[Any]) -> list[str]:
        return [f"?{self.name(role, item.name)} - {self._type(item.type)}" for item in items]

    def _applied(self, name: str, parameters: Iterable[Any]) -> str:
        return form(name, *("?" + self.name("variable", it.name) for it in parameters))

    def _within_bounds(self, fluent: Any) -> str:
        """Every action and the goal ask for this, so no state of a plan escapes it."""
        if any(self.problem.initial_value(it) is None for it in get_all_fluent_exp(self.problem, fluent)):
            raise InputError(f"`{fluent.name}` has bounds and can change, so it needs initial values")
        value = self._applied(self.name("fluent", fluent.name), fluent.signature)
        sides = [(">=", fluent.type.lower_bound), ("<=", fluent.type.upper_bound)]
        within = form("and", *(form(sign, value, repr(float(bound))) for sign, bound in sides if bound is not None))
        return form("forall", form(*self._typed("variable", fluent.signature)), within) if fluent.signature else within

    def _effect(self, effect: Any, moment: str = "") -> str:
        def at(text: str) -> str:
            return form("at", moment, text) if moment else text

        target, value = self.expression(effect.fluent), self.expression(effect.value)
        guards = [self.expression(effect.condition)] if effect.is_conditional() else []
        if not effect.fluent.type.is_bool_type():
            verb = "increase" if effect.is_increase() else "decrease" if effect.is_decrease() else "assign"
            cases = [(guards, form(verb, target, value))]
        elif effect.value.is_bool_constant():
            cases = [(guards, target if effect.value.is_true() else form("not", target))]
        else:
            cases = [([*guards, value], target), ([*guards, form("not", value)], form("not", target))]
        text = form(
            "and", *(form("when", at(form("and", *given)), at(then)) if given else at(then) for given, then in cases)
        )
        return form("forall", form(*self._typed("variable", effect.forall)), text) if effect.is_forall() else text

    def _durative_body(self, action: Any) -> list[str]:
        conditions = [form("at", moment, bound) for moment in ("start", "end") for bound in self._bounds]
        for interval, nodes in action.conditions.items():
            conditions += [form(moment, self.expression(node)) for moment in _moments(interval) for node in nodes]
        effects = [form("at end", cost) for cost in self._cost(action)]
        for timing, changes in action.effects.items():
            effects += [self._effect(change, _moment(timing)) for change in changes]
        if self.needs_lock(action):
            parameters = ("?" + self.name("parameter", it.name) for it in action.parameters)
            lock = form(self.name("running", action.name), *parameters)
            conditions.append(f"(at start (not {lock}))")
            effects += [f"(at start {lock})", f"(at end (not {lock}))"]
        duration = self._duration(action.duration)
        return [":duration", duration, ":condition", form("and", *conditions), ":effect", form("and", *effects)]

    def _duration(self, interval: Any) -> str:
        least, most = self.expression(interval.lower), self.expression(interval.upper)
        # Durations are judged with a tolerance of epsilon, so a margin of two excludes the bound itself.
        if interval.is_left_open():
            least = f"(+ {least} {2 * self.epsilon})"
        if interval.is_right_open():
            most = f"(- {most} {2 * self.epsilon})"
        return f"(= ?duration {least})" if least == most else f"(and (>= ?duration {least}) (<= ?duration {most}))"

    def _counts_cost(self) -> bool:
        metric = self._metric
        return metric is not None and (metric.is_minimize_action_costs() or metric.is_minimize_sequential_plan_length())

    def _cost(self, action: Any) -> list[str]:
        if self._metric is None or not self._counts_cost():
            return []
        if not self._metric.is_minimize_action_costs():
            return ["(increase (total-cost) 1)"]
        cost = self._metric.get_action_cost(action)
        if cost is None:
            raise InputError(f"the metric gives no cost for `{action.name}`, and no default")
        return [f"(increase (total-cost) {self.expression(cost)})"]

    def _objective(self) -> str:
        metric = self._metric
        if metric is None:
            return ""
        if self._counts_cost() or metric.is_minimize_makespan():
            return f"(:metric minimize {'(total-cost)' if self._counts_cost() else '(total-time)'})"
        if metric.is_minimize_expression_on_final_state() or metric.is_maximize_expression_on_final_state():
            verb = "minimize" if metric.is_minimize_expression_on_final_state() else "maximize"
            return form(":metric", verb, self.expression(metric.expression))
        raise InputError(f"the metric `{metric}` is not supported")

    def _setting(self, fluent: Any, value: Any) -> str:
        target = self.expression(fluent)
        if value.is_bool_constant():
            return target if value.is_true() else form("not", target)
        return form("=", target, self.expression(value))

    def _initial_state(self) -> Iterator[str]:
        values = {}
        for fluent, default in self.problem.fluents_defaults.items():
            if not default.is_false():
                values.update(dict.fromkeys(get_all_fluent_exp(self.problem, fluent), default))
        values.update(self.problem.explicit_initial_values)
        return (self._setting(fluent, value) for fluent, value in values.items() if not value.is_false())

    def _timed_changes(self) -> Iterator[str]:
        for timing, effects in self.problem.timed_effects.items():
            for effect in effects:
                plain = effect.is_assignment() and effect.value.is_constant() and not effect.is_conditional()
                if not plain or effect.is_forall() or not timing.is_from_start():
                    raise InputError(f"a timed effect must assign a constant at a fixed time, unlike `{effect}`")
                yield form("at", repr(float(timing.delay)), self._setting(effect.fluent, effect.value))


def _moment(timing: Any) -> str:
    if timing.delay != 0:
        raise InputError(f"conditions and effects at `{timing}` are not supported")
    return "start" if timing.is_from_start() else "end"


def _moments(interval: Any) -> list[str]:
    first, last = _moment(interval.lower), _moment(interval.upper)
    if first == last:
        return [f"at {first}"]
    return ["over all"] + ["at start"] * (not interval.is_left_open()) + ["at end"] * (not interval.is_right_open())
