"""The kept planner, and functions for one-off calls."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from . import _native
from ._documents import Document, build
from ._editing import Editable
from ._input import Search, Text, source, to_json
from ._native import Canceller
from .errors import InputError, InvalidPlanError
from .plan import PlanLike, Step, plan_source, step_document
from .results import (
    Comparison,
    Explanation,
    Measures,
    Progress,
    Repair,
    Result,
    Verdict,
    explanation_of,
    repair_of,
    result_of,
    verdict_of,
)


class Planner(Editable):
    """A problem that can be changed and solved again. It grounds again only when it must.

    Without a problem it starts empty, to be built by edits. `epsilon` is the time between events that interfere.
    A planner serves one call at a time, and raises `RuntimeError` on a second. Different planners run in parallel.
    """

    def __init__(
        self,
        domain: Text,
        problem: Text | None = None,
        *,
        search: Search = "auto",
        threads: int = 1,
        seed: int = 0,
        epsilon: float = 0.001,
    ) -> None:
        given = None if problem is None else source(problem, "problem")
        self._native = _native.Planner(source(domain, "domain"), given, (search, threads, seed, epsilon))

    def solve(
        self,
        *,
        optimal: bool = False,
        anytime: bool = False,
        on_plan: Callable[[Result], object] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        canceller: Canceller | None = None,
    ) -> Result:
        """Looks for a plan: the first found, one proved best, or the best found before a limit or a cancellation.

        `on_plan` hears of each better plan of an anytime search. Callbacks run on the calling thread, and an exception
        in one ends the search and is raised here. Limits are in seconds and megabytes.
        """
        if optimal and anytime:
            raise InputError("`optimal` and `anytime` exclude each other")
        problem = self._native.snapshot()

        def listen(text: str) -> None:
            news = json.loads(text)
            if "phase" not in news and on_plan:
                on_plan(result_of(Result, news, problem, False))
            elif "phase" in news and on_progress:
                on_progress(build(Progress, news))

        quality = "optimal" if optimal else "anytime" if anytime else "first"
        listener = listen if on_plan or on_progress else None
        answer = self._native.solve(quality, (time_limit, memory_limit, canceller), listener, on_progress is not None)
        return result_of(Result, json.loads(answer), problem, self._native.reused_grounding())

    def validate(self, plan: PlanLike, *, rules: Text | None = None) -> Verdict:
        """Checks a plan, and with `rules` in TOML also whether it is allowed."""
        given = None if rules is None else source(rules, "rules")
        return verdict_of(json.loads(self._native.validate(plan_source(plan), given)))

    def explain(self, plan: PlanLike, *, after: int = 0) -> Explanation:
        """The causal structure of a valid plan, with its footprint once `after` steps have run."""
        text = plan_source(plan)
        answer = self._native.explain(text, after)
        if answer is None:
            raise InvalidPlanError(json.loads(self._native.validate(text, None))["flaw"]["message"])
        return explanation_of(json.loads(answer), self._native.snapshot())

    def repair(
        self,
        old: PlanLike,
        *,
        min_distance: bool = False,
        keep_idle: bool = False,
        keep: Iterable[Step | str] = (),
        forbid: Iterable[Step | str] = (),
        max_distance: int | None = None,
        max_cost: float | None = None,
        bail_outs: Iterable[tuple[Step | str, Step | str]] = (),
        time_limit: float | None = None,
        memory_limit: int | None = None,
        canceller: Canceller | None = None,
    ) -> Repair:
        """Finds a plan for the problem as it is now that differs little from `old`, the steps not yet begun.

        `min_distance` searches until the distance is proved least. `keep_idle` keeps steps that serve no goal.
        Each of `bail_outs` is a running action and the step that may cut it short.
        """
        wishes = _wishes(keep, forbid, bail_outs, min_distance=min_distance, keep_idle=keep_idle)
        wishes.update(max_distance=max_distance, max_cost=max_cost)
        answer = self._native.repair(plan_source(old), to_json(wishes), False, (time_limit, memory_limit, canceller))
        return repair_of(json.loads(answer), self._native.snapshot(), self._native.reused_grounding())

    def compare(
        self,
        old: PlanLike,
        *,
        change_cost: float | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        canceller: Canceller | None = None,
        **constraints: Any,
    ) -> Comparison:
        """Both repairs and plans from scratch, and says which to take. The constraints are those of `repair`.

        `change_cost` is the price of adding or removing a step, by default a quarter of an average step's cost.
        """
        wishes = to_json(_wishes(change_cost=change_cost, **constraints))
        answer = json.loads(self._native.repair(plan_source(old), wishes, True, (time_limit, memory_limit, canceller)))
        problem, reused = self._native.snapshot(), self._native.reused_grounding()
        scratch = result_of(Measures, answer["scratch"], problem, reused, optimal=False)
        return build(Comparison, answer, repair=repair_of(answer, problem, reused), scratch=scratch, document=answer)


def _wishes(
    keep: Iterable[Step | str] = (),
    forbid: Iterable[Step | str] = (),
    bail_outs: Iterable[tuple[Step | str, Step | str]] = (),
    **plain: object,
) -> Document:
    return {
        "keep": [step_document(step) for step in keep],
        "forbid": [step_document(step) for step in forbid],
        "bail_outs": [[step_document(step) for step in pair] for pair in bail_outs],
        **plain,
    }


def solve(
    domain: Text,
    problem: Text,
    *,
    search: Search = "auto",
    threads: int = 1,
    seed: int = 0,
    epsilon: float = 0.001,
    **options: Any,
) -> Result:
    """Solves a problem once. The options are those of `Planner.solve`."""
    return Planner(domain, problem, search=search, threads=threads, seed=seed, epsilon=epsilon).solve(**options)


def validate(
    domain: Text, problem: Text, plan: PlanLike, *, rules: Text | None = None, epsilon: float = 0.001
) -> Verdict:
    """Checks a plan, as `Planner.validate` does."""
    return Planner(domain, problem, epsilon=epsilon).validate(plan, rules=rules)


def explain(domain: Text, problem: Text, plan: PlanLike, *, after: int = 0, epsilon: float = 0.001) -> Explanation:
    """Explains a valid plan, as `Planner.explain` does."""
    return Planner(domain, problem, epsilon=epsilon).explain(plan, after=after)


def repair(domain: Text, problem: Text, old: PlanLike, *, epsilon: float = 0.001, **options: Any) -> Repair:
    """Mends a plan. The options are those of `Planner.repair`."""
    return Planner(domain, problem, epsilon=epsilon).repair(old, **options)
