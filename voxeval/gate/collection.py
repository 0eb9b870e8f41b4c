"""Make a pytest test of each rule."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from xxhash import xxh3_64_hexdigest

from voxeval.errors import InputError, printable
from voxeval.gate.config import read_gates
from voxeval.gate.gate_rule import GateRule
from voxeval.gate.junit import add_to_test
from voxeval.gate.marks import VERDICTS
from voxeval.gate.rules import rules_of
from voxeval.gate.searching import shown_path
from voxeval.gate.subject import Subject
from voxeval.runtime import seldom_collecting
from voxeval.storage import json_text, write_text

_RUN_BY = pytest.StashKey[dict[Path, str]]()


class GateFile(pytest.File):
    def collect(self) -> Iterator["GateNode"]:
        return _gate_nodes(self, self.path.resolve())


class GateTest(pytest.Collector):
    """Stands in a test module for a file of gates."""

    def __init__(self, *, file: Path, **node: Any) -> None:
        super().__init__(**node)
        self.file = file

    def collect(self) -> Iterator["GateNode"]:
        return _gate_nodes(self, self.file)


def _gate_nodes(parent: pytest.Collector, file: Path) -> Iterator["GateNode"]:
    """The first node to reach a file runs it."""
    config = parent.config
    if config.stash.setdefault(_RUN_BY, {}).setdefault(file, parent.nodeid) != parent.nodeid:
        return
    try:
        update, against = config.getoption("voxeval_update"), config.getoption("voxeval_against")
        subjects = {
            name: Subject(gate, file.parent, update=update, against=against)
            for name, gate in read_gates(file).items()
        }
        rules = {name: rules_of(subject) for name, subject in subjects.items()}
    except (InputError, OSError) as error:
        raise parent.CollectError(
            printable(error if str(file) in str(error) else f"{file}: {error}")
        ) from None
    path = shown_path(file, config.rootpath)
    folder = path.removesuffix(file.name)
    origin = {
        "file": path,
        "rule_counts": {folder + printable(name): len(each) for name, each in rules.items()},
    }
    for name, subject in subjects.items():
        told = {"gate": folder + printable(name), **origin}
        yield GateNode.from_parent(
            parent, name=printable(name), subject=subject, rules=rules[name], told=told
        )


class GateNode(pytest.Collector):
    """``told`` goes with each verdict, so that the main process can tell which rules did not run."""

    def __init__(self, *, subject: Subject, rules: list[GateRule], told: dict[str, Any], **node: Any) -> None:
        super().__init__(**node)
        self.subject, self.rules, self.told = subject, rules, told

    def collect(self) -> Iterator["RuleItem"]:
        for position, rule in enumerate(self.rules):
            yield RuleItem.from_parent(
                self, name=printable(rule.name), rule=rule, position=position, gate=self
            )

    def verdict(self, item: "RuleItem") -> dict[str, Any]:
        """Under xdist, the first worker to arrive judges all the gate's chosen rules, and the others read that."""
        scratch = getattr(self.config, "workerinput", {}).get("voxeval_scratch")
        if scratch is None:
            return item.judged()
        from filelock import FileLock

        file = Path(scratch, f"{xxh3_64_hexdigest(self.nodeid.encode())}.json")
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                chosen = [
                    each for each in self.session.items if isinstance(each, RuleItem) and each.gate is self
                ]
                write_text(file, json_text({each.name: each.judged() for each in chosen}))
        verdict: dict[str, Any] = json.loads(file.read_bytes())[item.name]
        return verdict


class RuleItem(pytest.Item):
    def __init__(self, *, rule: GateRule, position: int, gate: GateNode, **node: Any) -> None:
        super().__init__(**node)
        self.rule, self.position, self.gate = rule, position, gate
        self.add_marker("voxeval")
        self.add_marker(f"voxeval_{rule.kind}")

    def judged(self) -> dict[str, Any]:
        with seldom_collecting():
            verdict = self.rule.judge(self.gate.subject)
        return {**self.gate.told, "rule": self.name, "position": self.position, **verdict.to_dict()}

    def runtest(self) -> None:
        verdict = self.gate.verdict(self)
        record(self, verdict)
        if verdict["outcome"] == "failed":
            pytest.fail(printable(verdict["explanation"]), pytrace=False)
        if verdict["outcome"] == "skipped":
            pytest.skip(verdict["summary"])

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.gate.name}: {self.name}"


def record(item: pytest.Item, verdict: dict[str, Any], prefix: str = "voxeval") -> None:
    """Keep a verdict for the summary, and its figures as JUnit properties."""
    item.stash.setdefault(VERDICTS, []).append(verdict := json.loads(json_text(verdict)))
    add_to_test(item, verdict, prefix)
