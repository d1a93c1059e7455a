"""What embedding costs and saves. It needs Linux, an optimised build, unified-planning and up-fast-downward."""

import gc
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from unified_planning.io import PDDLReader
from unified_planning.shortcuts import OneshotPlanner, get_environment

import replan
import replan.up

ROOT = Path(__file__).parents[2]
DOMAIN = (ROOT / "domains/courier.pddl").read_text()
SMALL = (ROOT / "problems/courier-small.pddl").read_text()
ROUNDS = 11


def seconds(solve: Callable[[], object]) -> float:
    """Times a call that returns a plan, or a result that is true if it has one."""
    started = perf_counter()
    found = solve()
    elapsed = perf_counter() - started
    if not found:
        raise SystemExit("a solve found no plan")
    return elapsed


def depot(places: int, vans: int, parcels: int) -> str:
    """A ring road with many vans and parcels, of which one must move two places along."""
    objects = [
        " ".join(f"{kind}{i}" for i in range(count)) + f" - {kind}"
        for kind, count in [("place", places), ("van", vans), ("parcel", parcels)]
    ]
    roads = [f"place{i} place{(i + way) % places}" for i in range(places) for way in (1, -1)]
    init = [f"(road {road}) (= (distance {road}) 1)" for road in roads]
    init += [f"(at van{i} place{i})" for i in range(vans)] + [
        f"(at parcel{i} place{i % places})" for i in range(parcels)
    ]
    body = f"(:objects {' '.join(objects)}) (:init {' '.join(init)}) (:goal (at parcel0 place2))"
    return f"(define (problem ring) (:domain courier) {body} (:metric minimize (total-cost)))"


def second_solve() -> None:
    problem, first, second, shares = depot(100, 10, 100), [], [], []
    for _ in range(ROUNDS):
        planner = replan.Planner(DOMAIN, problem)
        started = perf_counter()
        statistics = planner.solve().statistics
        first.append(perf_counter() - started)
        shares.append(statistics.grounding_seconds / first[-1])
        started = perf_counter()
        planner.update(true=["(at parcel0 place5)"], false=["(at parcel0 place0)"])
        second.append(perf_counter() - started + seconds(planner.solve))
    print(f"first solve {median(first) * 1e3:.2f} ms, of which grounding {median(shares):.0%}")
    print(f"edit and second solve {median(second) * 1e3:.2f} ms, ratio {median(second) / median(first):.3f}")


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def memory() -> None:
    kept, places = replan.Planner(DOMAIN, SMALL), ["depot", "market", "bridge", "mill", "school", "harbour"]

    def edit_and_solve(turn: int) -> replan.Result:
        kept.update(true=[f"(at van1 {places[(turn + 1) % 6]})"], false=[f"(at van1 {places[turn % 6]})"])
        return kept.solve()

    for name, solve in [("kept planner", edit_and_solve), ("new planners", lambda _: replan.solve(DOMAIN, SMALL))]:
        readings = []
        for turn in range(10_000):
            seconds(partial(solve, turn))
            if turn + 1 in (100, 1000, 5000, 10_000):
                readings.append(f"{resident_megabytes():.2f} MiB after {turn + 1}")
        print(f"{name}: {', '.join(readings)}")


def small_problem() -> None:
    get_environment().credits_stream = None
    replan.up.register()
    problem = PDDLReader().parse_problem_string(DOMAIN, SMALL)
    # Fast Downward declares no support for undefined values, so the roads that do not exist get a length too.
    for start in problem.objects(problem.user_type("place")):
        for end in problem.objects(problem.user_type("place")):
            if problem.initial_value(distance := problem.fluent("distance")(start, end)) is None:
                problem.set_initial_value(distance, 0)
    with OneshotPlanner(name="fast-downward") as peer, OneshotPlanner(name="replan") as ours:
        calls = {
            "Fast Downward through unified-planning": lambda: peer.solve(problem).plan,
            "replan through unified-planning": lambda: ours.solve(problem).plan,
            "replan.solve, from text": lambda: replan.solve(DOMAIN, SMALL),
        }
        rounds = [[seconds(call) for call in calls.values()] for _ in range(ROUNDS)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, time in zip(calls, medians, strict=True):
        print(f"{name}: {time * 1e3:.2f} ms, ratio {time / medians[0]:.4f}")


if __name__ == "__main__":
    memory()
    second_solve()
    small_problem()
