"""The kept planner, and functions for one-off calls."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from time import monotonic
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from . import _native
from ._documents import Document, build
from ._editing import Editable
from ._input import (
    Limits,
    Text,
    flag,
    judging,
    limits,
    mistyped,
    optional_number,
    several,
    source,
    to_json,
    tuning,
    tuples,
    whole,
)
from ._native import Canceller
from .errors import InputError, NoAnswerError
from .plan import PlanLike, Step, plan_of, plan_source, step_document
from .results import (
    Comparison,
    Contender,
    Explanation,
    Improvement,
    Progress,
    Repair,
    Result,
    Verdict,
    explanation_of,
    repair_of,
    result_of,
    unread,
    verdict_of,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import Constraints, ExplainOptions, RepairOptions, SolveOptions, ValidateOptions

SEARCHES: Mapping[str, str] = MappingProxyType(dict(_native.searches()))
"""What `search` takes: each name, with one line on what it does."""


class Planner(Editable):
    """A problem that can be changed and solved again. It grounds again only when it must.

    Without a problem it starts empty, to be built by edits. `epsilon` is the time between events that interfere.
    `lenient` accepts type mismatches and repeated initial values. Whatever is irregular gives an `InputWarning`.
    A search or an edit has the planner to itself: any other call then raises `BusyError`. Different planners run in
    parallel, and `copy.copy` makes one that shares nothing.
    """

    def __init__(
        self,
        domain: Text,
        problem: Text | None = None,
        *,
        search: str = "auto",
        threads: int = 1,
        seed: int = 0,
        epsilon: float = 0.001,
        lenient: bool = False,
    ) -> None:
        given = None if problem is None else source(problem, "problem")
        options = tuning(search, threads, seed, epsilon), flag("lenient", lenient), limits(None, None, None)
        self._native = _native.Planner(source(domain, "domain"), given, *options)

    def solve(
        self,
        *,
        optimal: bool = False,
        anytime: bool = False,
        max_cost: float | None = None,
        on_plan: Callable[[Improvement], object] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        canceller: Canceller | None = None,
    ) -> Result:
        """Looks for a plan: the first found, one proved best, or the best found before a limit or a cancellation.

        No plan that is worse than `max_cost` is returned.

        `on_plan` hears of each better plan: without `anytime`, of the only one. Callbacks run on the calling thread
        while the search goes on, and a slow one misses news that has gone stale. An exception in one ends the search
        and is raised here. Limits are in seconds and megabytes.
        """
        if optimal and anytime:
            raise InputError("`optimal` and `anytime` exclude each other")
        for name, callback in [("on_plan", on_plan), ("on_progress", on_progress)]:
            if callback is not None and not callable(callback):
                raise mistyped(name, "callable", callback)
        problem = self._native.snapshot()

        def hear_plan(text: str) -> object:
            news = json.loads(text)
            return on_plan is None or on_plan(build(Improvement, news, plan=plan_of(news["steps"], problem)))

        def hear_progress(text: str) -> object:
            return on_progress is None or on_progress(build(Progress, json.loads(text)))

        quality = "optimal" if optimal else "anytime" if anytime else "first"
        listeners = (None if on_plan is None else hear_plan, None if on_progress is None else hear_progress)
        bound = optional_number("max_cost", max_cost)
        answer, reused = self._native.solve(quality, bound, limits(time_limit, memory_limit, canceller), listeners)
        return result_of(Result, json.loads(answer), problem, reused)

    def validate(
        self,
        plan: PlanLike,
        *,
        rules: Text | None = None,
        duration_tolerance: float | None = None,
        time_limit: float | None = None,
        canceller: Canceller | None = None,
    ) -> Verdict:
        """Checks a plan, and with `rules` in TOML also whether it is allowed.

        A duration may miss its bounds by `duration_tolerance`: by default 1%, up to epsilon. The time limit and the
        canceller raise `NoAnswerError`.
        """
        given = None if rules is None else source(rules, "rules")
        answer = self._native.validate(plan_source(plan), given, judging(duration_tolerance, time_limit, canceller))
        return verdict_of(json.loads(answer))

    def explain(
        self,
        plan: PlanLike,
        *,
        after: int = 0,
        duration_tolerance: float | None = None,
        time_limit: float | None = None,
        canceller: Canceller | None = None,
    ) -> Explanation:
        """The causal structure of a valid plan, with its footprint once `after` steps have run.

        The other options are those of `validate`.
        """
        options = judging(duration_tolerance, time_limit, canceller)
        answer, problem = self._native.explain(plan_source(plan), whole("after", after), options)
        return explanation_of(json.loads(answer), problem)

    def own_steps(
        self, plan: PlanLike, *, time_limit: float | None = None, canceller: Canceller | None = None
    ) -> list[int]:
        """The indices of the steps that supply nothing. Ask before changing the problem, and pass them to `repair`."""
        return self._native.own_steps(plan_source(plan), judging(None, time_limit, canceller))

    def repair(
        self,
        old: PlanLike,
        *,
        min_distance: bool = False,
        keep_idle: bool = False,
        own: Iterable[int] | None = None,
        keep: Step | str | Iterable[Step | str] = (),
        forbid: Step | str | Iterable[Step | str] = (),
        max_distance: int | None = None,
        max_cost: float | None = None,
        bail_outs: Iterable[tuple[Step | str, Step | str]] = (),
        time_limit: float | None = None,
        memory_limit: float | None = None,
        canceller: Canceller | None = None,
    ) -> Repair:
        """Finds a plan for the problem as it is now that differs little from `old`, the steps not yet begun.

        `min_distance` searches until the distance is proved least. `own` are the indices of the steps that must stay in
        their order, from `own_steps`; by default, those that supply nothing. `keep_idle` keeps steps that the change
        has left without a purpose.
        Each of `bail_outs` is a running action and the step that may cut it short.
        """
        wishes = _wishes(keep, forbid, bail_outs, own, min_distance=min_distance, keep_idle=keep_idle)
        wishes.update(max_distance=max_distance, max_cost=max_cost)
        return repair_of(*self._mend(old, wishes, False, limits(time_limit, memory_limit, canceller)))

    def compare(
        self,
        old: PlanLike,
        *,
        change_cost: float | None = None,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        canceller: Canceller | None = None,
        **constraints: Unpack[Constraints],
    ) -> Comparison:
        """Both repairs and plans from scratch, and says which to take. The constraints are those of `repair`.

        `change_cost` is the price of adding or removing a step, by default a quarter of an average step's cost.
        """
        wishes = _wishes(change_cost=change_cost, **constraints)
        answer, problem, reused = self._mend(old, wishes, True, limits(time_limit, memory_limit, canceller))
        scratch = result_of(Contender, answer["scratch"], problem, reused, optimal=False)
        return build(Comparison, answer, repair=repair_of(answer, problem, reused), scratch=scratch, document=answer)

    def _mend(
        self, old: PlanLike, wishes: Document, compare: bool, within: Limits
    ) -> tuple[Document, _native.Snapshot, bool]:
        problem = self._native.snapshot()
        answer, reused = self._native.repair(plan_source(old), to_json(wishes), compare, within)
        return json.loads(answer), problem, reused


def _wishes(
    keep: Step | str | Iterable[Step | str] = (),
    forbid: Step | str | Iterable[Step | str] = (),
    bail_outs: Iterable[tuple[Step | str, Step | str]] = (),
    own: Iterable[int] | None = None,
    **plain: object,
) -> Document:
    pairs = tuples("bail_outs", bail_outs, 2, "a list of (running action, step) pairs")
    return {
        "keep": [step_document(step) for step in several("keep", keep, Step, str)],
        "forbid": [step_document(step) for step in several("forbid", forbid, Step, str)],
        "bail_outs": [[step_document(step) for step in pair] for pair in pairs],
        "own": None if own is None else [whole("own", index) for index in own],
        **plain,
    }


def _planner(
    domain: Text,
    problem: Text,
    options: Any,
    lenient: bool,
    epsilon: float,
    search: str = "auto",
    threads: int = 1,
    seed: int = 0,
) -> Planner:
    """Reads within the limits among the options of a call, and takes the time that this took off them."""
    started, planner = monotonic(), Planner.__new__(Planner)
    within = limits(options.get("time_limit"), options.get("memory_limit"), options.get("canceller"))
    task = source(domain, "domain"), source(problem, "problem")
    planner._native = _native.Planner(*task, tuning(search, threads, seed, epsilon), flag("lenient", lenient), within)
    if within[0] is not None:
        options["time_limit"] = max(within[0] - (monotonic() - started), 0)
    return planner


def solve(
    domain: Text,
    problem: Text,
    *,
    search: str = "auto",
    threads: int = 1,
    seed: int = 0,
    epsilon: float = 0.001,
    lenient: bool = False,
    **options: Unpack[SolveOptions],
) -> Result:
    """Solves a problem once. The options are those of `Planner` and `Planner.solve`."""
    try:
        planner = _planner(domain, problem, options, lenient, epsilon, search, threads, seed)
    except NoAnswerError as stopped:
        return unread(Result, stopped)
    return planner.solve(**options)


def validate(
    domain: Text,
    problem: Text,
    plan: PlanLike,
    *,
    epsilon: float = 0.001,
    lenient: bool = False,
    **options: Unpack[ValidateOptions],
) -> Verdict:
    """Checks a plan. The options are those of `Planner` and `Planner.validate`."""
    return _planner(domain, problem, options, lenient, epsilon).validate(plan, **options)


def explain(
    domain: Text,
    problem: Text,
    plan: PlanLike,
    *,
    epsilon: float = 0.001,
    lenient: bool = False,
    **options: Unpack[ExplainOptions],
) -> Explanation:
    """Explains a valid plan. The options are those of `Planner` and `Planner.explain`."""
    return _planner(domain, problem, options, lenient, epsilon).explain(plan, **options)


def repair(
    domain: Text,
    problem: Text,
    old: PlanLike,
    *,
    search: str = "auto",
    threads: int = 1,
    seed: int = 0,
    epsilon: float = 0.001,
    lenient: bool = False,
    **options: Unpack[RepairOptions],
) -> Repair:
    """Mends a plan. The options are those of `Planner` and `Planner.repair`."""
    try:
        planner = _planner(domain, problem, options, lenient, epsilon, search, threads, seed)
    except NoAnswerError as stopped:
        return unread(Repair, stopped, distance=None, minimal=False, broken=[])
    return planner.repair(old, **options)
