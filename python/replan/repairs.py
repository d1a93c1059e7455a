"""What a repair answers. Steps count from 0."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._documents import Document, build
from .errors import Flaw, InputError
from .plan import Plan, plan_of
from .results import Result, problem_for, result_of


@dataclass(frozen=True, kw_only=True)
class Shift:
    """A step that both plans have, which now starts later `by` so much, or earlier if that is negative."""

    old_step: int
    new_step: int
    by: float


@dataclass(frozen=True, kw_only=True)
class Reassignment:
    """A goal that another resource now achieves."""

    goal: str
    old_resource: str
    new_resource: str
    old_step: int
    new_step: int


@dataclass(frozen=True, kw_only=True)
class Stability:
    """What the distance leaves out. `reversed_pairs` share a resource, and now start in the other order."""

    shifts: list[Shift]
    total_shift: float
    largest_shift: float
    reversed_pairs: int
    reassigned: list[Reassignment]


@dataclass(frozen=True, kw_only=True)
class Prices:
    """What the balanced objective charged for one change, and for moving one start by one unit of time."""

    change_cost: float
    shift_cost: float


@dataclass(frozen=True, kw_only=True)
class FrontPoint:
    """A valid plan with its distance from the old one. It drops the goals that the repair drops."""

    plan: Plan = field(repr=False)
    cost: float | None
    makespan: float | None = None
    distance: int
    from_scratch: bool


@dataclass(frozen=True, kw_only=True)
class Front:
    """The repairs that no other beats in both cost and distance, the nearest first.

    `complete` says that it is proved that none is missing. `scratch` is the plan from scratch, even if it is beaten.
    """

    points: list[FrontPoint]
    scratch: FrontPoint | None
    complete: bool


@dataclass(frozen=True, kw_only=True)
class Repair(Result):
    """A mended plan. `distance` is the steps removed plus those added, and `minimal` says that it is proved least.

    `broken` is what was wrong with the old plan, and `unmet` how it went against the constraints. `interrupted` are
    the running actions that a bail-out cuts short: the plan is valid once they are passed to `Planner.interrupt`.
    `unkept` are old steps that serve no goal now and that the plan drops or moves, although they may be the user's own.
    """

    distance: int | None
    minimal: bool
    kept: list[str] = field(default_factory=list, repr=False)
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    broken: list[Flaw] = field(repr=False)
    unmet: list[str] = field(default_factory=list, repr=False)
    unkept: list[str] = field(default_factory=list, repr=False)
    interrupted: list[str] = field(default_factory=list, repr=False)
    stability: Stability | None = field(default=None, repr=False)
    prices: Prices | None = field(default=None, repr=False)
    front: Front | None = field(default=None, repr=False)
    cheaper: FrontPoint | None = field(default=None, repr=False)
    _mended: _native.Mended | None = field(default=None, repr=False, compare=False)

    def to_html(self) -> str:
        """The page of `replan repair --format html`, on the original clock."""
        return self._write("html")

    def to_csv(self) -> str:
        """The table of `replan repair --format csv`, on the original clock."""
        return self._write("csv")

    def saved_problem(self) -> str:
        """The file of `replan repair --problem-file`, for which `plan.delayed(now)` is valid."""
        return self._write("pddl")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_mended": None}

    def _write(self, style: str) -> str:
        if self._mended is None:
            raise InputError("this repair has no problem to write from: it is a copy, or was stopped while reading")
        return self._mended.write(style)


@dataclass(frozen=True, kw_only=True)
class Contender(Result):
    """The plan from scratch in a comparison, measured against the old plan."""

    distance: int | None
    commitments_kept: int | None
    links_changed: int | None
    stability: Stability | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """A repair beside a plan from scratch, and which to take."""

    repair: Repair
    scratch: Contender
    recommendation: Literal["repair", "scratch"] | None
    because: str
    document: Document = field(repr=False)


def _stability(document: Document) -> Stability | None:
    if (found := document.get("stability")) is None:
        return None
    goals = [build(Reassignment, it, old_resource=it["from"], new_resource=it["to"]) for it in found["reassigned"]]
    return build(Stability, found, shifts=[build(Shift, it) for it in found["shifts"]], reassigned=goals)


def repair_of(mended: _native.Mended, problem: _native.Snapshot, reused: bool) -> Repair:
    document = json.loads(mended.write("json"))
    solved = problem_for(document, problem)

    def point(found: Document) -> FrontPoint:
        return build(FrontPoint, found, plan=plan_of(found["steps"], solved))

    more: Document = {"broken": [build(Flaw, flaw) for flaw in document["broken"]], "stability": _stability(document)}
    if "prices" in document:
        more["prices"] = build(Prices, document["prices"])
    if "cheaper" in document:
        more["cheaper"] = point(document["cheaper"])
    if "front" in document:
        points, scratch = [point(it) for it in document["front"]], document["front_scratch"]
        more["front"] = Front(points=points, scratch=scratch and point(scratch), complete=document["front_complete"])
    return result_of(Repair, {**document, **(document["diff"] or {})}, problem, reused, _mended=mended, **more)


def comparison_of(repair: Repair, problem: _native.Snapshot) -> Comparison:
    document, reused = repair.document, repair.statistics.reused_grounding
    side = document["scratch"]
    scratch = result_of(Contender, side, problem, reused, optimal=False, stability=_stability(side))
    return build(Comparison, document, repair=repair, scratch=scratch, document=document)
