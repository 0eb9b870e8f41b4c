"""Run a gate's rules from Python, and raise their failures as one assertion."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from voxeval.data.loading import Source
from voxeval.errors import InputError, printable
from voxeval.findings import FindingsError
from voxeval.gate.config import Gate, problems
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict

if TYPE_CHECKING:
    import pytest


def gate_for(request: "pytest.FixtureRequest") -> Callable[..., None]:
    """Make the ``voxeval_gate`` fixture."""
    from voxeval.gate.collection import record

    def gate(predictions: Source | None = None, **keys: Any) -> None:
        __tracebackhide__ = True
        update, against = map(request.config.getoption, ("voxeval_update", "voxeval_against"))
        verdicts = verdicts_of({"predictions": predictions, **keys}, update=update, against=against)
        for position, (rule, verdict) in enumerate(verdicts.items()):
            told = {"gate": request.node.nodeid, "rule": rule, "position": position, **verdict.to_dict()}
            record(request.node, told, f"voxeval.{rule}")
        raise_failures(verdicts)

    return gate


def verdicts_of(
    keys: dict[str, Any],
    kinds: Collection[str] = (),
    *,
    update: bool = False,
    against: str | None = None,
    scored: bool = True,
) -> dict[str, Verdict]:
    try:
        gate = Gate.model_validate(keys)
    except ValidationError as error:
        raise FindingsError(problems(error, "the gate's keywords")) from None
    subject = Subject(gate, Path(), update=update, against=against, scored=scored)
    verdicts = {
        rule.name: rule.judge(subject) for rule in rules_of(subject) if not kinds or rule.kind in kinds
    }
    if not verdicts:
        raise InputError("There is nothing to check. Give a limit, such as min={'f1_macro': 0.6}.")
    return verdicts


def raise_failures(verdicts: dict[str, Verdict]) -> None:
    __tracebackhide__ = True
    failed: dict[str, str] = {}
    for rule, verdict in verdicts.items():
        if verdict.outcome == "failed":
            failed.setdefault(verdict.explanation, rule)  # a table that cannot be read fails every rule alike
    if failed:
        raise AssertionError(printable("\n\n".join(f"{rule}: {why}" for why, rule in failed.items())))
