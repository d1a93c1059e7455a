"""Exact times for a plan whose times are rounded. The events that depend on each other keep their order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

from unified_planning.plans import TimeTriggeredPlan

from .model import epsilon_of, margin
from .replay import Event, Invalid, Replay, Span
from .state import Key

Gap = tuple[Event, Event, Fraction]
"""The second event comes at least this long after the first."""
_NONE = Fraction(0)


def exactly_timed(problem: Any, plan: Any) -> Any:
    """The earliest schedule in which every duration is within its exact bounds. Raises `Invalid` if there is none."""
    run, epsilon = Replay(problem, plan, rough=True), epsilon_of(problem)
    users: dict[Key, list[Event]] = defaultdict(list)
    for event in run.events:
        for key in event.reads | event.writes:
            users[key].append(event)
    writers = {key: [it for it in events if key in it.writes] for key, events in users.items()}
    gaps = [gap for key, events in users.items() for gap in _turns(key, events, epsilon)]
    for span in run.spans.values():
        gaps += [*_duration(span, epsilon), *_invariants(span, writers)]
    times = _earliest(run.events, gaps)
    durations = {start: times[span.end] - times[start] for start, span in run.spans.items()}
    steps = [(times[start], start.instance, durations.get(start)) for start in run.starts]
    return TimeTriggeredPlan(sorted(steps, key=lambda step: step[0]), problem.environment)


def _turns(key: Key, events: list[Event], epsilon: Fraction) -> Iterator[Gap]:
    """Readers may coincide, and so may increases. Assignments may not, though PDDL lets two add the same fact."""

    def use(event: Event) -> object:
        is_alone = key in event.assigns or (key in event.reads and key in event.writes)
        return event if is_alone else key in event.writes

    turns: list[list[Event]] = []
    for event in events:
        if turns and use(turns[-1][0]) == use(event):
            turns[-1].append(event)
        else:
            turns.append([event])
    for earlier, later in pairwise(turns):
        for first, second in product(earlier, later):
            if first.fixed is None or second.fixed is None:
                yield first, second, min(second.time - first.time, epsilon) or epsilon


def _duration(span: Span, epsilon: Fraction) -> Iterator[Gap]:
    allowed, (least, most) = span.start.instance.action.duration, span.bounds
    inset = margin(epsilon, least, most)
    yield span.start, span.end, max(least + inset * allowed.is_left_open(), _NONE)
    yield span.end, span.start, inset * allowed.is_right_open() - most


def _invariants(span: Span, writers: dict[Key, list[Event]]) -> Iterator[Gap]:
    """What changes an invariant's inputs stays before the step, after it, or in its place within it."""
    within = []
    for key in span.reads:
        events = writers.get(key, [])
        first = bisect_right(events, span.start.time, key=lambda it: it.time)
        last = bisect_left(events, span.end.time, key=lambda it: it.time)
        yield from ((it, span.start, _NONE) for it in events[:first])
        yield from ((span.end, it, _NONE) for it in events[last:])
        within += events[first:last]
    for earlier, later in pairwise([span.start, *sorted(within, key=lambda it: it.time), span.end]):
        yield earlier, later, _NONE
        if earlier.time == later.time:
            yield later, earlier, _NONE


def _earliest(events: list[Event], gaps: list[Gap]) -> dict[Event, Fraction]:
    """Longest paths by Bellman-Ford. In order of time, a few rounds settle them."""
    times = {event: event.fixed or _NONE for event in events}
    gaps.sort(key=lambda gap: gap[0].time)
    for _ in range(len(events) + 1):
        settled = True
        for first, second, gap in gaps:
            if times[second] < (time := times[first] + gap):
                if second.fixed is not None:
                    raise Invalid("with exact durations it is too late for a timed effect", first.instance)
                times[second], settled = time, False
        if settled:
            return times
    raise Invalid("its steps do not fit together with exact durations")
