"""Write the tasks of a model, each with its dispatcher's plan."""

import random
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

# The objects by type, the initial state and the goal.
Parts = tuple[dict[str, list[str]], list[str], list[str]]
Size = tuple[int, ...]


def problem_text(domain: str, metric: str, name: str, parts: Parts) -> str:
    objects, init, goal = parts
    lines = [f"(define (problem {domain}-{name})", f"  (:domain {domain})", "  (:objects"]
    lines += [f"    {' '.join(names)} - {kind}" for kind, names in objects.items() if names]
    lines += ["  )", "  (:init", *(f"    {fact}" for fact in init), "  )"]
    lines += ["  (:goal (and", *(f"    {fact}" for fact in goal), "  ))", f"  (:metric minimize {metric}))"]
    return "\n".join(lines) + "\n"


def write_tasks(
    domain: str, metric: str, sizes: Iterable[Size], task: Callable[[random.Random, Size], tuple[Parts, str]]
) -> None:
    """They go to the folder on the command line, or else beside the domain."""
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / domain
    folder.mkdir(parents=True, exist_ok=True)
    for number, size in enumerate(sizes, 1):
        parts, plan = task(random.Random(f"{domain}-{number}"), size)
        (folder / f"p{number}.pddl").write_text(problem_text(domain, metric, f"p{number}", parts))
        (folder / f"p{number}.plan").write_text(plan)
