"""An engine's `params`, and what they become for the planner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .._input import limits, mistyped, number
from ..errors import InputError
from ..planner import Planner
from .goals import Goals
from .model import counts_cost, metric_of, reads_final_state
from .pddl import Writer


@dataclass(frozen=True, kw_only=True)
class Options:
    """They are checked at once, so that a bad one is not taken for a fault of the problem."""

    search: str = "auto"
    threads: int = 1
    seed: int = 0
    memory_limit: float | None = None
    partial: bool = False
    priorities: Mapping[Any, float] = field(default_factory=dict)
    margin: float = 0
    window_margin: float = 0
    objective: Literal["distance", "balanced"] = "distance"
    change_cost: float | None = None
    shift_cost: float | None = None
    freeze: float = 0
    promises: Mapping[Any, float] = field(default_factory=dict)
    anytime: bool = False
    front: bool = False
    repair_timeout: float | None = None

    def __post_init__(self) -> None:
        limits(self.repair_timeout, self.memory_limit, None)
        for name, given in [("priorities", self.priorities), ("promises", self.promises)]:
            if not isinstance(given, Mapping) or any(isinstance(goal, str) for goal in given):
                raise mistyped(name, "a mapping from unified-planning's expressions to numbers", given)
            for value in given.values():
                number(name, value, 0)
        if self.priorities and not self.partial:
            raise InputError("`priorities` need `partial=True`")
        if self.anytime and self.repair_timeout is None:
            raise InputError("`anytime` needs a `repair_timeout`")
        planner = self.planner("(define (domain empty))", None, 1)
        prices: dict[str, Any] = {"change_cost": self.change_cost, "shift_cost": self.shift_cost}
        planner.repair([], time_limit=0, **prices, **self._for_any(), **self._for_repair())

    def planner(self, domain: str, problem: str | None, epsilon: float) -> Planner:
        return Planner(domain, problem, search=self.search, threads=self.threads, seed=self.seed, epsilon=epsilon)

    @property
    def accepts_any_valid_plan(self) -> bool:
        asks_more = self.promises or self.margin or self.window_margin or self.front
        return self.objective == "distance" and not asks_more

    def for_solve(self, planner: Planner, writer: Writer) -> dict[str, Any]:
        priorities = Goals(planner, writer).weights(self.priorities) if self.partial else None
        return {**self._for_any(), "priorities": priorities}

    def for_repair(self, planner: Planner, writer: Writer) -> dict[str, Any]:
        metric, promote = metric_of(writer.problem), writer.problem.environment.expression_manager.auto_promote
        scale = (writer.scaling.cost_scale or 1) if counts_cost(metric) or reads_final_state(metric) else 1
        prices = {"change_cost": self.change_cost, "shift_cost": self.shift_cost}
        scaled = {name: price * scale for name, price in prices.items() if price is not None}
        promises = {writer.expression(promote(goal)[0]): time for goal, time in self.promises.items()}
        return {**self.for_solve(planner, writer), **self._for_repair(), **scaled, "promises": promises}

    def _for_any(self) -> dict[str, Any]:
        return {"partial": self.partial, "margin": self.margin, "window_margin": self.window_margin}

    def _for_repair(self) -> dict[str, Any]:
        return {"objective": self.objective, "freeze": self.freeze, "anytime": self.anytime, "front": self.front}
