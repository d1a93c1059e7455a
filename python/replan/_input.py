"""Arguments on their way to the native half. A wrong type is a `TypeError`, and a wrong value an `InputError`."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from math import inf
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from ._documents import Document
from ._native import Canceller
from .errors import InputError

Text = str | bytes | os.PathLike[str]
Limits = tuple[float | None, int | None, Canceller | None]


def mistyped(name: str, wanted: str, given: object) -> TypeError:
    return TypeError(f"`{name}` must be {wanted}, not {type(given).__name__}")


def source(given: Text, role: str) -> tuple[str, bytes]:
    """The name that diagnostics use, and the contents."""
    if isinstance(given, os.PathLike):
        return str(given), Path(given).read_bytes()
    if isinstance(given, bytes):
        return f"<{role}>", given
    if not isinstance(given, str):
        raise mistyped(role, "a str, bytes or a path", given)
    if given.endswith((".pddl", ".plan", ".toml", ".json", ".map", ".csv", ".txt")) and "\n" not in given:
        raise InputError(f"a str is read as the {role} itself; to read a file, pass pathlib.Path({given!r})")
    return f"<{role}>", given.encode()


def string(name: str, given: object) -> str:
    if not isinstance(given, str):
        raise mistyped(name, "a str", given)
    return given


def flag(name: str, given: object) -> bool:
    if not isinstance(given, bool):
        raise mistyped(name, "True or False", given)
    return given


def whole(name: str, given: object, least: int = 0, most: int = 2**63 - 1) -> int:
    if isinstance(given, bool) or not isinstance(given, Integral):
        raise mistyped(name, "a whole number", given)
    if not least <= int(given) <= most:
        raise InputError(f"`{name}` must be from {least} to {most}, not {given}")
    return int(given)


def number(name: str, given: object, least: float = -inf, most: float = inf) -> float:
    if isinstance(given, bool) or not isinstance(given, Real | Decimal):
        raise mistyped(name, "a number", given)
    try:
        value = float(given)
    except OverflowError:
        raise InputError(f"`{name}` is too large for a float") from None
    if not least <= value <= most:
        span = f" from {least:g} to {most:g}" if most < inf else f" from {least:g} up" if least > -inf else ""
        raise InputError(f"`{name}` must be a number{span}, not {given}")
    return value


def optional_number(name: str, given: object, least: float = -inf) -> float | None:
    return None if given is None else number(name, given, least)


def several(name: str, given: Any, *kinds: type) -> list[Any]:
    """A list of items of these kinds. One item alone counts as a list of one, so a str is never split."""
    # A mapping is refused, lest `{fact: False}` be taken for its keys.
    is_list = isinstance(given, Iterable) and not isinstance(given, (str, bytes, Mapping, *kinds))
    items: list[Any] = list(given) if is_list else [given]
    for item in items:
        if not isinstance(item, kinds):
            raise mistyped(name, f"one or a list of {' or '.join(kind.__name__ for kind in kinds)}", item)
    return items


def tuples(name: str, given: Iterable[Any], size: int, shape: str) -> list[tuple[Any, ...]]:
    """A list of tuples of one size, which `shape` describes."""

    def items(value: object) -> tuple[Any, ...]:
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise TypeError(f"`{name}` takes {shape}, not {value!r}")
        return tuple(value)

    found = [items(item) for item in items(given)]
    for item in found:
        if len(item) != size:
            raise TypeError(f"`{name}` takes {shape}, not {item!r}")
    return found


def numbers_by_name(name: str, given: Mapping[str, float] | None) -> dict[str, float]:
    if not isinstance(given, Mapping | None):
        raise mistyped(name, "a mapping from str to numbers", given)
    return {string(f"a key of {name}", key): number(key, value) for key, value in (given or {}).items()}


def readings(true: str | Iterable[str], false: str | Iterable[str], values: Mapping[str, Any] | None) -> Document:
    if not isinstance(values, Mapping | None):
        raise mistyped("values", "a mapping from fluents to numbers", values)
    numbers = {string("a key of values", key): optional_number(key, it) for key, it in (values or {}).items()}
    return {"true": several("true", true, str), "false": several("false", false, str), "values": numbers}


def tuning(search: str, threads: int, seed: int, epsilon: float) -> tuple[str, int, int, float]:
    counts = whole("threads", threads, 1, 1024), whole("seed", seed, 0, 2**64 - 1)
    if not 0 < (gap := number("epsilon", epsilon)) < inf:
        raise InputError(f"`epsilon` must be a number above 0, not {epsilon}")
    return string("search", search), *counts, gap


def limits(time_limit: float | None, memory_limit: float | None, canceller: Canceller | None) -> Limits:
    """Seconds, bytes and a canceller."""
    if not isinstance(canceller, Canceller | None):
        raise mistyped("canceller", "a replan.Canceller", canceller)
    megabytes = optional_number("memory_limit", memory_limit)
    if megabytes is not None and megabytes <= 0:
        raise InputError(f"`memory_limit` must be a number of megabytes above 0, not {memory_limit}")
    memory = None if megabytes is None else int(min(megabytes * 2**20, sys.maxsize))
    return optional_number("time_limit", time_limit, 0), memory, canceller


def judging(
    tolerance: float | None, time_limit: float | None, canceller: Canceller | None
) -> tuple[float | None, Limits]:
    return optional_number("duration_tolerance", tolerance, 0), limits(time_limit, None, canceller)


def _plain(value: Any) -> object:
    """Fractions, decimals, and the scalars and arrays of NumPy."""
    if hasattr(value, "tolist") and not isinstance(value, Real):
        return value.tolist()
    if isinstance(value, Real | Decimal):
        return int(value) if isinstance(value, Integral) else float(value)
    raise TypeError(f"expected a number, a str, a list or a dict, not {value!r}")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False, default=_plain)
    except ValueError as cause:
        raise InputError(f"numbers must be finite in {value}") from cause
