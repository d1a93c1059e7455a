"""Copies that share nothing with their originals."""

from typing import Any, TypeVar

T = TypeVar("T", bound="Copyable")


class Copyable:
    """Python's own shallow copy would share the native half, so that a change to one changed both."""

    _native: Any

    def __copy__(self: T) -> T:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy())
        return twin

    def __deepcopy__(self: T, memo: object) -> T:
        return self.__copy__()
