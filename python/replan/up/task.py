"""A unified-planning problem beside the planner that holds it, and the plans that pass between them."""

from fractions import Fraction
from typing import Any

from unified_planning.engines import LogLevel, LogMessage, PlanGenerationResult
from unified_planning.engines import PlanGenerationResultStatus as Status
from unified_planning.model import DurativeAction, ProblemKind
from unified_planning.plans import ActionInstance, SequentialPlan, TimeTriggeredPlan

from ..errors import InputError, InternalError
from ..plan import Plan, Step
from ..planner import Planner
from ..results import Result
from .pddl import Writer

_FEATURES = """
    ACTION_BASED SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING FLAT_TYPING HIERARCHICAL_TYPING
    INT_FLUENTS REAL_FLUENTS BOUNDED_TYPES UNDEFINED_INITIAL_NUMERIC
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS
    CONDITIONAL_EFFECTS FORALL_EFFECTS INCREASE_EFFECTS DECREASE_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    ACTIONS_COST PLAN_LENGTH STATIC_FLUENTS_IN_ACTIONS_COST INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST
"""
_FEATURES_WITHOUT_OPTIMALITY = """
    FINAL_VALUE FLUENTS_IN_ACTIONS_COST MAKESPAN CONTINUOUS_TIME TIMED_EFFECTS DURATION_INEQUALITIES SELF_OVERLAPPING
    STATIC_FLUENTS_IN_DURATIONS FLUENTS_IN_DURATIONS INT_TYPE_DURATIONS REAL_TYPE_DURATIONS
"""


def supported_kind(optimal: bool = False) -> ProblemKind:
    return ProblemKind((_FEATURES if optimal else _FEATURES + _FEATURES_WITHOUT_OPTIMALITY).split(), version=2)


def exact(number: float) -> Fraction:
    """The simple fraction that a float stands for, since unified-planning compares times exactly."""
    simple = Fraction(number).limit_denominator(10**6)
    return simple if abs(simple - number) < 1e-9 else Fraction(repr(number))


def failure(engine: str, error: InputError | InternalError) -> PlanGenerationResult:
    """Reports an error by the status that unified-planning has for it."""
    status = Status.UNSUPPORTED_PROBLEM if isinstance(error, InputError) else Status.INTERNAL_ERROR
    return PlanGenerationResult(status, None, engine, log_messages=[LogMessage(LogLevel.ERROR, str(error))])


class Task:
    def __init__(self, problem: Any, options: dict[str, Any]) -> None:
        epsilon = float(problem.epsilon or 0.001)
        self.problem, self.writer = problem, Writer(problem, epsilon)
        self.planner = Planner(self.writer.domain(), self.writer.task(), epsilon=epsilon, **options)

    def steps(self, plan: Any) -> list[Step]:
        if not isinstance(plan, TimeTriggeredPlan):
            return [self._step(instance, None, None) for instance in plan.actions]
        ordered = sorted(plan.timed_actions, key=lambda timed: timed[0])
        return [self._step(instance, float(start), float(duration or 0)) for start, instance, duration in ordered]

    def plan(self, plan: Plan) -> Any:
        problem, instances = self.problem, [self._instance(step) for step in plan]
        if not self._is_temporal():
            return SequentialPlan(instances, problem.environment)
        timed = [
            (exact(step.time or 0), it, exact(step.duration or 0) if isinstance(it.action, DurativeAction) else None)
            for step, it in zip(plan, instances, strict=True)
        ]
        return TimeTriggeredPlan(timed, problem.environment)

    def result(self, engine: str, result: Result, status: Any = None) -> PlanGenerationResult:
        effort = result.statistics
        metrics = {
            "engine_internal_time": str(effort.grounding_seconds + effort.search_seconds),
            "expanded_states": str(effort.expanded),
            "reused_grounding": str(effort.reused_grounding),
        }
        log = [LogMessage(LogLevel.INFO, result.reason)] if result.reason else []
        plan = self.plan(result.plan) if result else None
        return PlanGenerationResult(status or self._status(result), plan, engine, metrics, log)

    def _is_temporal(self) -> bool:
        return bool(self.problem.timed_effects) or any(isinstance(it, DurativeAction) for it in self.problem.actions)

    def _status(self, result: Result) -> Any:
        """unified-planning allows some simultaneous events that PDDL does not, so no temporal proof carries over."""
        if result:
            proved = result.optimal and self.problem.quality_metrics and not self._is_temporal()
            return Status.SOLVED_OPTIMALLY if proved else Status.SOLVED_SATISFICING
        if result.status == "stopped":
            return Status.MEMOUT if result.reason == "memory" else Status.TIMEOUT
        proved = result.status == "unsolvable" and not self._is_temporal()
        return Status.UNSOLVABLE_PROVEN if proved else Status.UNSOLVABLE_INCOMPLETELY

    def _step(self, instance: Any, time: float | None, duration: float | None) -> Step:
        args = tuple(map(self.writer.expression, instance.actual_parameters))
        return Step(self.writer.name("action", instance.action.name), args, time, duration)

    def _instance(self, step: Step) -> Any:
        original = self.writer.originals
        args = [self.problem.object(original[arg]) for arg in step.args]
        return ActionInstance(self.problem.action(original[step.action]), args)
