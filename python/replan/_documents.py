"""From JSON documents to dataclasses."""

from collections.abc import Mapping
from typing import Any, TypeVar

T = TypeVar("T")
Document = dict[str, Any]


def build(kind: type[T], fields: Mapping[str, Any], /, **given: Any) -> T:
    """Fills a dataclass from the fields that it knows, and then from `given`."""
    known = kind.__dataclass_fields__  # type: ignore[attr-defined]
    return kind(**{**{name: value for name, value in fields.items() if name in known}, **given})
