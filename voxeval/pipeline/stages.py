"""Work that is done when it is first needed, and only once."""

from collections.abc import Callable, Collection
from copy import copy
from typing import Any, Generic, Self, TypeVar, cast


class Staged:
    def __init__(self) -> None:
        self.outcomes: dict[Any, Any] = {}

    def supposing(self, kept: Collection[str], **outcomes: Any) -> Self:
        """Make a copy in which these stages had these outcomes. Of the others, only those ``kept`` stay done."""
        other = copy(self)
        other.outcomes = {
            compute: each
            for compute, each in self.outcomes.items()
            if getattr(compute, "__name__", "") in kept
        }
        other.outcomes |= {getattr(type(self), name).compute: outcome for name, outcome in outcomes.items()}
        return other


Owner = TypeVar("Owner", bound=Staged)
Value = TypeVar("Value")


def once(compute: Callable[[Owner], Value]) -> Callable[[Owner], Value]:
    """Remember the result for each owner, or the error that stopped it, which every rule of a gate then reports."""

    def remembered(owner: Owner) -> Value:
        if compute not in owner.outcomes:
            try:
                owner.outcomes[compute] = compute(owner)
            except Exception as error:
                owner.outcomes[compute] = error
        outcome: Value | Exception = owner.outcomes[compute]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return remembered


class stage(Generic[Owner, Value]):  # noqa: N801
    """A property that is computed ``once``."""

    def __init__(self, compute: Callable[[Owner], Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Owner | None, _: type) -> Value:
        return cast(Value, self) if owner is None else once(self.compute)(owner)
