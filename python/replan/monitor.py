"""The execution monitor."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._documents import Document, build
from ._input import Text, source, to_json
from .plan import PlanLike, plan_source

Decision = Literal[
    "dispatch",
    "continue",
    "wait",
    "repair",
    "reconstruct",
    "switch",
    "verify",
    "reconcile",
    "escalate",
    "finished",
    "rejected",
]


@dataclass(frozen=True, kw_only=True)
class Reply:
    """A monitor's answer. `step` is the ID that later events quote, and `plan` is the steps not yet finished."""

    decision: Decision
    reason: str
    step: str | None = None
    action: str | None = None
    duration: float | None = None
    until: float | None = None
    verify: list[str] = field(default_factory=list)
    plan: list[str]
    progress: str
    searches: int
    revision: int
    document: Document = field(repr=False)


class Monitor:
    """Keeps a plan alive: it hands out steps, hears what happens, and searches only when it must.

    It reads no clock; `time` arrives with the events. An event that it cannot use gets the decision `rejected`.
    `rules` is TOML, the limits hold for each event, and `settings` are those of `replan monitor`, such as `retries=0`.
    """

    def __init__(
        self,
        domain: Text,
        problem: Text,
        *,
        plan: PlanLike | None = None,
        rules: Text | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        threads: int = 1,
        seed: int = 0,
        epsilon: float = 0.001,
        **settings: Any,
    ) -> None:
        self._limits = (time_limit, memory_limit, None)
        self._native = _native.Monitor(
            (source(domain, "domain"), source(problem, "problem")),
            None if plan is None else plan_source(plan),
            None if rules is None else source(rules, "rules"),
            to_json({name.replace("_", "-"): value for name, value in settings.items()}),
            ("auto", threads, seed, epsilon),
            self._limits,
        )

    @property
    def reply(self) -> Reply:
        """The latest reply: at first the one to the start, and after Ctrl-C the one to the interrupted event."""
        document = json.loads(self._native.reply)
        return build(Reply, document, document=document)

    def handle(self, event: Mapping[str, Any]) -> Reply:
        """Answers any event of `replan monitor`, such as `{"event": "tick", "time": 5}`."""
        self._native.handle(to_json(dict(event)), self._limits)
        return self.reply

    def next(self, *, time: float | None = None) -> Reply:
        """Asks for a step to carry out. Ask again for one that may run beside it."""
        return self.handle({"event": "next", "time": time})

    def done(self, step: Reply | str, *, time: float | None = None) -> Reply:
        """A step, given by its dispatch or its ID, has had its effects."""
        return self._outcome("done", step, time)

    def failed(self, step: Reply | str, *, time: float | None = None) -> Reply:
        """A step has had no effect."""
        return self._outcome("failed", step, time)

    def unknown(self, step: Reply | str, *, time: float | None = None) -> Reply:
        """It is not known whether a step has had its effects."""
        return self._outcome("unknown", step, time)

    def observe(
        self,
        *,
        true: Iterable[str] = (),
        false: Iterable[str] = (),
        values: Mapping[str, float | None] | None = None,
        source: str | None = None,
        confidence: float | None = None,
        time: float | None = None,
    ) -> Reply:
        """Reports facts and values that have been read."""
        readings = {"true": list(true), "false": list(false), "values": dict(values or {})}
        return self.handle({"event": "observe", **readings, "source": source, "confidence": confidence, "time": time})

    def set_goal(self, goal: str, *, time: float | None = None) -> Reply:
        """Replaces the goal."""
        return self.handle({"event": "goal", "goal": goal, "time": time})

    def approve(self, by: str, revision: int, *, time: float | None = None) -> Reply:
        """Approves every step of the plan, provided that it is still this revision."""
        return self.handle({"event": "approve", "by": by, "revision": revision, "time": time})

    def _outcome(self, event: str, step: Reply | str, time: float | None) -> Reply:
        return self.handle({"event": event, "step": step.step if isinstance(step, Reply) else step, "time": time})
