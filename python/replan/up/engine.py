"""The engines that solve, validate and repair."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import IO, Any

from unified_planning.engines import (
    AnytimeGuarantee,
    Engine,
    FailedValidationReason,
    LogLevel,
    LogMessage,
    OptimalityGuarantee,
    PlanGenerationResult,
    PlanGenerationResultStatus,
    ValidationResult,
    ValidationResultStatus,
)
from unified_planning.engines.mixins import (
    AnytimePlannerMixin,
    OneshotPlannerMixin,
    PlanRepairerMixin,
    PlanValidatorMixin,
)
from unified_planning.model import ProblemKind
from unified_planning.plans import PlanKind, SequentialPlan

from .._native import Canceller
from ..errors import InputError, InternalError
from ..results import Result
from .task import Task, exact, failure, supported_kind


class Base(Engine):
    """`options` are those of `replan.Planner`: `search`, `threads` and `seed`."""

    _name = "replan"
    _optimal = False

    def __init__(self, **options: Any) -> None:
        Engine.__init__(self)
        self.optimality_metric_required = False
        self._options = options

    @property
    def name(self) -> str:
        return self._name

    @classmethod
    def supported_kind(cls) -> ProblemKind:
        return supported_kind(cls._optimal)

    @classmethod
    def supports(cls, problem_kind: ProblemKind) -> bool:
        return bool(problem_kind <= cls.supported_kind())

    @classmethod
    def satisfies(cls, optimality_guarantee: OptimalityGuarantee) -> bool:
        return cls._optimal or bool(optimality_guarantee == OptimalityGuarantee.SATISFICING)


class _Oneshot(Base, OneshotPlannerMixin):
    def _solve(
        self, problem: Any, heuristic: Any = None, timeout: float | None = None, output_stream: IO[str] | None = None
    ) -> PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("replan uses its own heuristics, and ignores the one given", stacklevel=3)

        try:
            task = Task(problem, self._options)
            return task.result(self.name, task.planner.solve(optimal=self._optimal, time_limit=timeout))
        except (InputError, InternalError) as error:
            return failure(self.name, error)


class ReplanOptimalEngine(_Oneshot):
    """A OneshotPlanner whose plans are proved cheapest."""

    _name = "replan-opt"
    _optimal = True


class ReplanEngine(_Oneshot, AnytimePlannerMixin, PlanValidatorMixin, PlanRepairerMixin):
    """A OneshotPlanner, AnytimePlanner, PlanValidator and PlanRepairer."""

    @staticmethod
    def supports_plan(plan_kind: PlanKind) -> bool:
        return plan_kind in (PlanKind.SEQUENTIAL_PLAN, PlanKind.TIME_TRIGGERED_PLAN)

    @staticmethod
    def ensures(anytime_guarantee: AnytimeGuarantee) -> bool:
        return bool(anytime_guarantee == AnytimeGuarantee.INCREASING_QUALITY)

    def _get_solutions(
        self, problem: Any, timeout: float | None = None, output_stream: IO[str] | None = None
    ) -> Iterator[PlanGenerationResult]:
        try:
            yield from self._improve(Task(problem, self._options), timeout)
        except (InputError, InternalError) as error:
            yield failure(self.name, error)

    def _improve(self, task: Task, timeout: float | None) -> Iterator[PlanGenerationResult]:
        canceller = Canceller()
        found: SimpleQueue[Result | None] = SimpleQueue()
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(
                task.planner.solve, anytime=True, time_limit=timeout, canceller=canceller, on_plan=found.put
            )
            running.add_done_callback(lambda _: found.put(None))
            try:
                for result in iter(found.get, None):
                    yield task.result(self.name, result, PlanGenerationResultStatus.INTERMEDIATE)
            finally:
                canceller.cancel()
        yield task.result(self.name, running.result())

    def _repair(self, problem: Any, plan: Any) -> PlanGenerationResult:
        try:
            task = Task(problem, self._options)
            return task.result(self.name, task.planner.repair(task.steps(plan)))
        except (InputError, InternalError) as error:
            return failure(self.name, error)

    def _validate(self, problem: Any, plan: Any) -> ValidationResult:
        try:
            task = Task(problem, self._options)
        except InputError as error:
            return ValidationResult(ValidationResultStatus.UNKNOWN, self.name, [LogMessage(LogLevel.ERROR, str(error))])
        verdict = task.planner.validate(task.steps(plan))
        flaw, cost = verdict.flaw, verdict.cost
        if flaw is None:
            values = {} if cost is None else dict.fromkeys(problem.quality_metrics, exact(cost))
            return ValidationResult(ValidationResultStatus.VALID, self.name, [], values or None)
        reasons = {
            "goal": FailedValidationReason.UNSATISFIED_GOALS,
            "interference": FailedValidationReason.MUTEX_CONFLICT,
        }
        blamed = plan.actions[flaw.step] if flaw.step is not None and isinstance(plan, SequentialPlan) else None
        return ValidationResult(
            # unified-planning allows some simultaneous events that PDDL does not.
            ValidationResultStatus.UNKNOWN if flaw.kind == "interference" else ValidationResultStatus.INVALID,
            self.name,
            [LogMessage(LogLevel.INFO, flaw.message)],
            reason=reasons.get(flaw.kind, FailedValidationReason.INAPPLICABLE_ACTION),
            inapplicable_action=blamed,
        )
