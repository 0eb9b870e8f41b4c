"""A call to code that is not being audited, and the register of those whose effect is known."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from voxeval.audit.code.ledger import Ledger
from voxeval.audit.code.values import DataFacts, Step, Value, merge


@dataclass
class Call:
    name: str  # the last part of the path, which is the same however it was imported
    path: str
    receiver: Value | None
    arguments: list[Value]
    keywords: dict[str, Value]
    step: Step
    ledger: Ledger
    apply: Callable[[Value, list[Value]], Value]  # calls a value of the audited code
    shown_as: Callable[[], frozenset[str]]
    node: ast.Call

    def argument(self, position: int | None, *names: str) -> Value | None:
        for name in names:
            if name in self.keywords:
                return None if self.keywords[name].constant is None else self.keywords[name]
        return self.arguments[position] if position is not None and position < len(self.arguments) else None

    def option(self, name: str, default: object = None) -> object:
        return self.keywords[name].constant if name in self.keywords else default

    @property
    def operands(self) -> list[Value]:
        """The values in the order that makes ``x.mean(0)`` and ``np.mean(x, 0)`` alike."""
        return [*([self.receiver] if self.receiver else []), *self.arguments, *self.keywords.values()]

    @property
    def is_to_a_trainer(self) -> bool:
        """Whether the receiver is the Trainer of Lightning or of Hugging Face."""
        return bool(
            self.receiver and (self.receiver.kind == "Trainer" or "eval_dataset" in self.receiver.entries)
        )

    def measured(self, facts: DataFacts) -> Value:
        return self.ledger.score(facts, self.step, self.shown_as())

    @property
    def subject(self) -> Value:
        return next(iter(self.operands), None) or Value()

    @property
    def facts(self) -> DataFacts:
        return merge([value.facts for value in self.operands])


Handler = Callable[[Call], Value | None]
HANDLERS: dict[str, list[Handler]] = {}


def handles(names: str, *, first: bool = False) -> Callable[[Handler], Handler]:
    """Register what calls of these names do. A handler returns None for a call that is not its own."""

    def register(handler: Handler) -> Handler:
        for name in names.split():
            known = HANDLERS.setdefault(name, [])
            known.insert(0 if first else len(known), handler)
        return handler

    return register
