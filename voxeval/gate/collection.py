"""Make a pytest test of each rule."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from voxeval.errors import InputError
from voxeval.gate.config import read_gates
from voxeval.gate.rules import Rule, rules_of
from voxeval.gate.subject import Subject
from voxeval.report.text import printable


class GateFile(pytest.File):
    def collect(self) -> Iterator["RuleItem"]:
        try:
            gates = read_gates(self.path)
        except (InputError, OSError) as error:
            raise self.CollectError(printable(error)) from None
        for name, gate in gates.items():
            subject = Subject(gate)
            for rule in rules_of(gate):
                yield RuleItem.from_parent(self, name=f"{name}::{rule.name}", rule=rule, subject=subject)


class RuleItem(pytest.Item):
    def __init__(self, *, rule: Rule, subject: Subject, **node: Any) -> None:
        super().__init__(**node)
        self.rule, self.subject = rule, subject
        self.add_marker("voxeval")

    def runtest(self) -> None:
        verdict = self.rule.judge(self.subject)
        if not verdict.passed:
            pytest.fail(printable("\n".join(map(str, verdict.findings))), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
