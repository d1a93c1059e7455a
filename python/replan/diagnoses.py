"""Why there is no plan, and what a plan with or without some step would cost."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._documents import Document, build
from .errors import InputError
from .plan import Plan, plan_of
from .results import Status


@dataclass(frozen=True, kw_only=True)
class Cause:
    """Why a goal is out of reach. `chain` has each step on the way down, or `None`, with what it needs."""

    goal: str
    chain: list[tuple[str | None, str]]
    root: str
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Goals that no plan meets together. `minimal` says that there is a plan without any one of them."""

    goals: list[str]
    minimal: bool


@dataclass(frozen=True, kw_only=True)
class Fix:
    """Changes to the world that permit `plan`. `Planner.apply_fix` makes them, and `changes` is their changes file."""

    text: str
    minimal: bool
    cost: float | None
    changes: Document = field(repr=False)
    plan: Plan = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, kw_only=True)
class _Report:
    document: Document = field(repr=False)
    _text: str = field(repr=False)
    _page: str = field(repr=False)

    def render(self, format: Literal["text", "html"] = "text") -> str:
        """As `replan explain` prints it."""
        if format not in ("text", "html"):
            raise InputError(f"`format` is text or html, not `{format}`")
        return self._text if format == "text" else self._page

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True, kw_only=True)
class Diagnosis(_Report):
    """What is known of a problem that may have no plan. If it has one, that is `plan`, and the lists are empty."""

    status: Status
    reason: str | None
    plan: Plan | None
    causes: list[Cause]
    conflicts: list[Conflict]
    all_conflicts: bool
    fixes: list[Fix]
    ran_out: bool


@dataclass(frozen=True, kw_only=True)
class Contrast(_Report):
    """The best `plan` found with and without some steps, beside the `best` of all. Either may be `None`."""

    status: Status
    reason: str | None
    plan: Plan | None
    cost: float | None
    optimal: bool
    best: Plan | None
    extra_cost: float | None


def _plan(answer: Document, problem: _native.Snapshot) -> Plan | None:
    return None if answer["steps"] is None else plan_of(answer["steps"], problem)


def diagnosis_of(document: Document, text: str, page: str, problem: _native.Snapshot) -> Diagnosis:
    causes = [
        build(Cause, it, chain=[(link["step"], link["needs"]) for link in it["chain"]]) for it in document["causes"]
    ]
    conflicts = zip(document["conflicts"], document["minimal_conflicts"], strict=True)
    fixes = zip(document["fixes"], document["fix_details"], strict=True)
    return build(
        Diagnosis,
        document,
        plan=_plan(document, problem),
        causes=causes,
        conflicts=[Conflict(goals=goals, minimal=minimal) for goals, minimal in conflicts],
        fixes=[build(Fix, it, changes=changes, plan=plan_of(it["steps"])) for changes, it in fixes],
        document=document,
        _text=text,
        _page=page,
    )


def contrast_of(document: Document, text: str, page: str, problem: _native.Snapshot) -> Contrast:
    plans = {"plan": _plan(document, problem), "best": _plan(document["best"], problem)}
    return build(Contrast, document, **plans, document=document, _text=text, _page=page)
