"""What the engines answer."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from unified_planning.engines import PlanGenerationResult


@dataclass(frozen=True)
class Alternative:
    """A point of a repair's front. `cost` is the exact value of the problem's metric, if it has one."""

    plan: Any
    cost: Fraction | None
    distance: int
    from_scratch: bool


@dataclass
class ReplanResult(PlanGenerationResult):
    """A plan that misses `dropped_goals` does not solve the problem, so it is in `partial_plan` and not in `plan`."""

    partial_plan: Any = None
    dropped_goals: list[Any] = field(default_factory=list)
    front: list[Alternative] = field(default_factory=list)
