"""Plans and their steps."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from decimal import Decimal
from math import isfinite
from typing import Any, overload

from . import _native
from ._documents import Document
from ._input import Text, mistyped, number, several, source, string, to_json
from .errors import InputError


@dataclass(frozen=True)
class Step:
    """An action with its arguments. In a temporal plan it has a start time and a duration, 0 if instantaneous."""

    action: str
    args: tuple[str, ...] = ()
    time: float | None = None
    duration: float | None = None

    def __post_init__(self) -> None:
        string("action", self.action)
        if not isinstance(self.args, tuple) or not all(isinstance(arg, str) for arg in self.args):
            object.__setattr__(self, "args", tuple(several("args", self.args, str)))
        for name, given in (("time", self.time), ("duration", self.duration)):
            if given is not None:
                if not isfinite(value := number(name, given)):
                    raise InputError(f"`{name}` must be finite, not {given}")
                object.__setattr__(self, name, value)

    def __str__(self) -> str:
        return f"({' '.join((self.action, *self.args))})"


class Plan(Sequence[Step]):
    """A sequence of steps. One that a planner has made draws itself in a notebook."""

    def __init__(self, steps: Iterable[Step | str] = ()) -> None:
        if not _is_ordered(steps):
            raise TypeError(f"`Plan` takes a list of steps, not {type(steps).__name__}; `Plan.parse` reads text")
        self._steps = tuple(map(step_of, steps))
        self._problem: _native.Snapshot | None = None

    @staticmethod
    def parse(text: Text) -> Plan:
        """Reads a plan file, a planner's log or a JSON plan."""
        return plan_of(json.loads(_native.parse_plan(source(text, "plan"))))

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Plan: ...
    def __getitem__(self, index: int | slice) -> Step | Plan:
        return Plan(self._steps[index]) if isinstance(index, slice) else self._steps[index]

    def __len__(self) -> int:
        return len(self._steps)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self._steps == other._steps

    def __hash__(self) -> int:
        return hash(self._steps)

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self._steps,)

    def __repr__(self) -> str:
        return f"Plan({list(self._steps)!r})"

    def __str__(self) -> str:
        """The text of a plan file."""
        return "".join(_line(step) for step in self._steps)

    def delayed(self, by: float) -> Plan:
        """The same steps, starting so much later. With a planner's `now`, that puts them on the original clock."""
        delay = Decimal(repr(number("by", by)))
        return Plan(it if it.time is None else replace(it, time=float(Decimal(repr(it.time)) + delay)) for it in self)

    def to_csv(self) -> str:
        """The table of `replan solve --format csv`, on the original clock, for a plan that a planner has made."""
        if self._problem is None:
            raise InputError("only a plan as a planner has returned it knows the problem that its table needs")
        return self._problem.csv(plan_source(self))

    def _repr_html_(self) -> str | None:
        return self._draw("fragment")

    def _draw(self, style: str, after: int = 0) -> str | None:
        return self._problem.draw(plan_source(self), style, after) if self._problem else None


PlanLike = Text | Iterable[Step | str]


def _is_ordered(steps: object) -> bool:
    return isinstance(steps, Iterable) and not isinstance(steps, str | bytes | Mapping | Set)


def _line(step: Step) -> str:
    def decimal(number: float) -> str:
        whole, _, decimals = f"{Decimal(repr(number + 0.0)):f}".partition(".")
        return f"{whole}.{decimals.rstrip('0'):0<3}"

    start = "" if step.time is None else f"{decimal(step.time)}: "
    # A durative step may last 0, and is then invalid without its duration.
    return f"{start}{step}\n" if step.duration is None else f"{start}{step} [{decimal(step.duration)}]\n"


def plan_of(steps: Iterable[Document], problem: _native.Snapshot | None = None) -> Plan:
    plan = Plan(Step(step["action"], tuple(step["args"]), step.get("time"), step.get("duration")) for step in steps)
    plan._problem = problem
    return plan


def step_of(step: Step | str) -> Step:
    if isinstance(step, Step):
        return step
    if not isinstance(step, str):
        raise mistyped("a step", "a Step or a str", step)
    steps = Plan.parse(step)
    if len(steps) != 1:
        raise InputError(f"expected one step such as `(move a b)`, not `{step}`", kind="syntax")
    return steps[0]


def step_document(step: Step | str) -> Document:
    return vars(step_of(step))


def plan_source(plan: PlanLike) -> tuple[str, bytes]:
    if isinstance(plan, str | bytes | os.PathLike):
        return source(plan, "plan")
    if not _is_ordered(plan):
        raise mistyped("plan", "a Plan, a list of steps, a str, bytes or a path", plan)
    return source(to_json({"steps": [step_document(step) for step in plan]}), "plan")
