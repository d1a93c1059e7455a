"""The goals of a unified-planning problem, beside the single goals that the planner weighs and drops."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import Any

from ..errors import InputError
from ..planner import Planner
from .pddl import Writer


def _conjuncts(goals: Iterable[Any]) -> Iterator[Any]:
    for goal in goals:
        yield from _conjuncts(goal.args) if goal.is_and() else [goal]


class Goals:
    def __init__(self, planner: Planner, writer: Writer) -> None:
        self._problem, self._all, scratch = writer.problem, planner.goals, copy(planner)
        self._singles: dict[Any, list[str]] = {}
        for goal in _conjuncts(self._problem.goals):
            scratch.set_goal(writer.condition(goal))
            self._singles[goal] = scratch.goals

    def weights(self, priorities: Mapping[Any, float]) -> dict[str, float]:
        weights = {single: 1.0 for singles in self._singles.values() for single in singles}
        for given, weight in priorities.items():
            for goal in _conjuncts(self._problem.environment.expression_manager.auto_promote(given)):
                if goal not in self._singles:
                    raise InputError(f"cannot give `{goal}` a priority: it is not among the goals", kind="unknown-name")
                weights.update(dict.fromkeys(self._singles[goal], float(weight)))
        # The other goals keep numbers within their types, and must outweigh all of the user's.
        return {**dict.fromkeys(self._all, sum(weights.values()) + 1), **weights}

    def unmet(self, dropped: Iterable[str]) -> list[Any]:
        """The goals that lose some part."""
        lost = set(dropped)
        return [goal for goal, singles in self._singles.items() if not lost.isdisjoint(singles)]

    def problem_without(self, unmet: list[Any]) -> Any:
        problem, lost = self._problem.clone(), set(unmet)
        problem.clear_goals()
        for goal in self._singles:
            if goal not in lost:
                problem.add_goal(goal)
        return problem
