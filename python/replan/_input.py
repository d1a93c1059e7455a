"""Arguments on their way to the native half."""

import json
import os
from pathlib import Path
from typing import Literal

from .errors import InputError

Text = str | bytes | os.PathLike[str]
Search = Literal["auto", "greedy", "lookahead", "width", "dstar-lite"]


def source(given: Text, role: str) -> tuple[str, bytes]:
    """The name that diagnostics use, and the contents."""
    if isinstance(given, os.PathLike):
        return str(given), Path(given).read_bytes()
    if isinstance(given, bytes):
        return f"<{role}>", given
    if not isinstance(given, str):
        raise TypeError(f"the {role} must be a str, bytes or a path, not {type(given).__name__}")
    if given.endswith((".pddl", ".plan", ".toml", ".json", ".map", ".csv", ".txt")) and "\n" not in given:
        raise InputError(f"a str is read as the {role} itself; to read a file, pass pathlib.Path({given!r})")
    return f"<{role}>", given.encode()


def to_json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError as cause:
        raise InputError(f"numbers must be finite in {value}") from cause
