"""Engines for unified-planning. They need the extra `up`: unified-planning 1.3 or later."""

from typing import Any

from . import _requirement  # noqa: F401

# isort: split
from unified_planning.environment import get_environment

from .engine import ReplanEngine, ReplanOptimalEngine
from .replanner import Replanner
from .result import Alternative, ReplanResult

__all__ = ["Alternative", "ReplanEngine", "ReplanOptimalEngine", "ReplanResult", "Replanner", "register"]


def register(environment: Any = None) -> None:
    """Makes the engines known as `replan`, `replan-opt` and `replan-replanner`."""
    factory = get_environment(environment).factory
    for name, engine in [
        ("replan", ReplanEngine),
        ("replan-opt", ReplanOptimalEngine),
        ("replan-replanner", Replanner),
    ]:
        if name not in factory.engines:
            factory.add_engine(name, __name__, engine.__name__)
