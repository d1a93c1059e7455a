"""A Replanner that passes each change on to one kept planner."""

import warnings
from typing import IO, Any

from unified_planning.engines import PlanGenerationResult
from unified_planning.engines.mixins import ReplannerMixin
from unified_planning.exceptions import UPUsageError

from ..errors import InputError, InternalError
from .engine import Base
from .pddl import bounded_fluents
from .task import Task, failure


class Replanner(Base, ReplannerMixin):
    """Solves a changing problem. The metric `reused_grounding` of each result says whether grounding was spared."""

    _name = "replan-replanner"

    def __init__(self, problem: Any, error_on_failed_checks: bool = True, **options: Any) -> None:
        Base.__init__(self, **options)
        ReplannerMixin.__init__(self, problem, error_on_failed_checks)
        self._task: Task | None = None

    def _resolve(self, timeout: float | None = None, output_stream: IO[str] | None = None) -> PlanGenerationResult:
        try:
            task = self._task = self._task or Task(self._problem, self._options)
            task.planner.set_goal(task.writer.goal())
            return task.result(self.name, task.planner.solve(time_limit=timeout))
        except (InputError, InternalError) as error:
            return failure(self.name, error)

    def _update_initial_value(self, fluent: Any, value: Any) -> None:
        fluent, value = self._problem.environment.expression_manager.auto_promote(fluent, value)
        self._problem.set_initial_value(fluent, value)
        if self._task and value.is_bool_constant():
            self._task.planner.set_fact(self._task.writer.expression(fluent), value.is_true())
        elif self._task:
            self._task.planner.set_value(self._task.writer.expression(fluent), float(value.constant_value()))

    def _add_goal(self, goal: Any) -> None:
        self._problem.add_goal(goal)

    def _remove_goal(self, goal: Any) -> None:
        (goal,) = self._problem.environment.expression_manager.auto_promote(goal)
        goals = list(self._problem.goals)
        if goal not in goals:
            self._complain(f"`{goal}` is not among the goals")
        self._problem.clear_goals()
        for other in goals:
            if other is not goal:
                self._problem.add_goal(other)

    def _add_action(self, action: Any) -> None:
        self._problem.add_action(action)
        task, self._task = self._task, None
        # A lock is a new predicate, and new bounds touch every action. Both call for a new planner.
        if task and not task.writer.needs_lock(action) and task.writer.bounded == bounded_fluents(self._problem):
            task.planner.add_action(task.writer.action(action))
            self._task = task

    def _remove_action(self, name: str) -> None:
        actions = list(self._problem.actions)
        if all(action.name != name for action in actions):
            self._complain(f"there is no action `{name}`")
            return
        self._problem.clear_actions()
        self._problem.add_actions(action for action in actions if action.name != name)
        if self._task:
            self._task.planner.remove_action(self._task.writer.name("action", name))

    def _complain(self, message: str) -> None:
        if self.skip_checks:
            return
        if self.error_on_failed_checks:
            raise UPUsageError(message)
        warnings.warn(message, stacklevel=4)
