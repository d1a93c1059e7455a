"""The exceptions."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._documents import build


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning, with its place if it has one. `source` is the line that it is about."""

    severity: Literal["error", "warning"]
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    source: str | None = None
    help: str | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        return "\n  ".join(filter(None, [place + self.message, self.source, self.help]))


class ReplanError(Exception):
    """The base of this package's exceptions."""


class InputError(ReplanError, ValueError):
    """Bad input, or a feature that is not supported."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics) or (Diagnostic("error", message),)


class InvalidPlanError(ReplanError, ValueError):
    """A plan that had to be valid is not."""


class UnsolvableError(ReplanError):
    """A plan was asked for, and it is proved that none exists."""


class NoAnswerError(ReplanError):
    """A limit was hit, the call was cancelled, or an incomplete search gave up. This proves nothing."""


class InternalError(ReplanError):
    """A fault in replan itself."""


def _from_document(text: str) -> ReplanError:
    document: dict[str, Any] = json.loads(text)
    diagnostics = [build(Diagnostic, found) for found in document["diagnostics"]]
    message = "\n".join(str(found) for found in diagnostics if found.severity == "error")
    return InputError(message, diagnostics) if document["status"] == "error" else InternalError(message)
