"""The record of one program: what was split, fitted, chosen and scored. The verdicts are drawn from it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from voxeval.audit.code import hints
from voxeval.audit.code.rules import RULES
from voxeval.audit.code.values import (
    NOTHING,
    UNKNOWN,
    DataFacts,
    Mark,
    Rows,
    Side,
    Step,
    Value,
    collected,
    lineage,
    now,
)
from voxeval.findings import SEVERITIES, Finding

_LONGEST_QUOTE = 160

# "folds" scores its held-out rows by itself, "inner" is made inside a fit, and "guess" is written by hand.
SplitKind = Literal["call", "folds", "inner", "guess"]


class Loop(NamedTuple):
    step: Step
    started: int
    over: Literal["", "folds", "seeds"] = ""


class SplitEvent(NamedTuple):
    step: Step
    facts: DataFacts  # of the data that enters it
    sides: Sequence[Rows]  # the training side first; none if they cannot be followed
    random: bool
    kind: SplitKind
    is_optional: bool


class ScoreCall(NamedTuple):
    facts: DataFacts
    step: Step
    shown_as: frozenset[str]  # the parts that the text around the score speaks of
    is_loss: bool
    loops: tuple[Loop, ...]
    has_caller: bool


class Choice(NamedTuple):
    """The best of several scores is kept."""

    facts: DataFacts
    step: Step
    scorings_before: int
    loop: Loop | None = None  # that goes on choosing
    code: str = "tuned-on-test"
    has_caller: bool = True


class Shown(NamedTuple):
    """A score that is printed as the best one."""

    facts: DataFacts
    choices_before: int
    loops: tuple[Loop, ...]


@dataclass
class Ledger:
    faults: dict[tuple[str, object], Finding] = field(default_factory=dict)
    splits: list[SplitEvent] = field(default_factory=list)
    fits: list[tuple[DataFacts, Step]] = field(default_factory=list)
    scorings: list[ScoreCall] = field(default_factory=list)
    monitored: list[DataFacts] = field(default_factory=list)  # rows that a framework scores during a fit
    choices: list[Choice] = field(default_factory=list)
    shown_as_best: list[Shown] = field(default_factory=list)
    averaged: set[Step] = field(default_factory=set)  # loops whose runs are given a mean
    carried: dict[Value, Step] = field(default_factory=dict)  # models that train on from fold to fold
    learned_from: set[Mark] = field(default_factory=set)  # the predictions of training steps
    captions: dict[Mark, frozenset[str]] = field(default_factory=dict)  # what is printed beside their scores
    uses: dict[Value, dict[str, Step]] = field(default_factory=dict)  # the kinds of metric given a prediction
    parts: list[Rows] = field(default_factory=list)
    named: dict[str, Rows] = field(default_factory=dict)
    selections: dict[object, tuple[Rows, Rows]] = field(default_factory=dict)
    written: dict[str, Value] = field(default_factory=dict)  # by the name of a file, or of a folder and "/"
    cuts_on_disk: list[Mark] = field(default_factory=list)  # of recordings whose segments were saved
    read: dict[str, Value] = field(default_factory=dict)
    # What is true at the statement that is being followed:
    loops: list[Loop] = field(default_factory=list)
    in_train_mode: frozenset[Value] = frozenset()
    reset_at: int = 0  # when any model may last have been made anew, by code that was not followed
    altered_at: int = 0  # when a clip was last altered
    is_optional: bool = False  # under a switch, such as ``if augment:``, whose value is not known
    has_caller: bool = True  # false in a function that was started with unknown arguments
    ranking: tuple[Mark, ...] = ()  # of features, which the enclosing conditions test
    drawn: DataFacts = NOTHING  # the picture that was drawn last
    plotted: DataFacts | None = None  # the confusion matrix in the current figure

    @property
    def length(self) -> int:
        """The number of things that have been recorded."""
        return len(self.choices) + len(self.splits) + len(self.fits) + len(self.scorings) + len(self.written)

    def report(
        self,
        code: str,
        step: Step,
        message: str,
        trail: Iterable[Step] = (),
        *,
        question: str = "",
        cause: object = None,
    ) -> None:
        """Keep one finding for each cause. A ``question`` names what is missing, and makes it a warning."""
        rule = RULES[code]
        severity = "warning" if question else rule.severity
        key = code, cause or step.place
        if key not in self.faults or SEVERITIES.index(severity) < SEVERITIES.index(self.faults[key].severity):
            steps = {each.place: each for each in trail if each.line}
            evidence = {"trail": [_shown(each) for each in steps.values()]}
            message = f"{message} {question}".strip()
            self.faults[key] = Finding(code, severity, message, rule.remedy, step.place, evidence)

    def divide(self, facts: DataFacts, step: Step) -> tuple[Rows, Rows]:
        """Make the two sides of a split. Both halves of held-out rows are held out."""
        first: Side = "held" if facts.held and not facts.held[0].by_name else "train"
        ancestors = lineage(facts.rows)
        sides = Rows(first, ancestors, step), Rows("held", ancestors, step)
        self.parts.extend(sides)
        return sides

    def split(
        self,
        facts: DataFacts,
        step: Step,
        kind: SplitKind,
        sides: Sequence[Rows] = (),
        *,
        random: bool = True,
    ) -> None:
        if random and kind != "inner" and self.loops and not re.search("random_state|seed", step.text):
            # Each pass draws another split, and so is one run of the same experiment.
            self.loops[-1] = self.loops[-1]._replace(over=self.loops[-1].over or "seeds")
        self.splits.append(
            SplitEvent(step, facts, sides, random and not facts.marked("distinct"), kind, self.is_optional)
        )

    def train(self, model: Value, data: Value, step: Step, *, resumes: bool) -> None:
        """Record a fit. One that ``resumes`` starts from the weights that the model has, as a network's does."""
        self.fits.append((data.facts, step))
        folds = [loop for loop in self.loops if loop.over == "folds"]
        if resumes and folds and max(model.born, self.reset_at) < folds[-1].started < data.born:
            self.carried.setdefault(model, step)

    def score(
        self, facts: DataFacts, step: Step, shown_as: frozenset[str], *, is_loss: bool = False
    ) -> Value:
        """Record a number that is derived from predictions and labels, and return it."""
        self.scorings.append(
            ScoreCall(facts, step.with_note("scored"), shown_as, is_loss, tuple(self.loops), self.has_caller)
        )
        runs = {Mark("run", loop.step) for loop in self.loops if loop.over}
        return Value(facts._replace(role="metric", marks=facts.marks | runs))

    def choose(self, facts: DataFacts, step: Step, record: Value | None = None, code: str = "") -> None:
        """Record a choice among scores. ``record`` is the best so far, where a loop keeps one."""
        loop = self.loops[-1] if record and self.loops else None
        runs = {mark.step for mark in facts.marked("run")}
        if record:
            is_among_runs = bool(loop and loop.step in runs and record.born < loop.started)
        else:
            is_among_runs = bool(runs - {each.step for each in self.loops})
        if code or facts.marked("swept"):
            code = code or "threshold-on-test"
        elif is_among_runs:
            code = "best-run-reported"
        self.choices.append(
            Choice(facts, step, len(self.scorings), loop, code or "tuned-on-test", self.has_caller)
        )

    def show(self, facts: DataFacts, step: Step, parts: frozenset[str]) -> None:
        """Record that a score is printed."""
        for mark in facts.marked("predicted"):
            self.captions[mark] = self.captions.get(mark, frozenset()) | parts
        if hints.speaks_of_the_best(step.text):
            self.shown_as_best.append(Shown(facts, len(self.choices), tuple(self.loops)))

    def altered(self, facts: DataFacts, step: Step) -> DataFacts:
        """Return the facts of an altered copy."""
        self.altered_at = now()
        facts = self.changed(facts.without("random").adding(Mark("altered", step)), step)
        return collected(facts) if facts.unit == "table" else facts

    def changed(self, facts: DataFacts, step: Step) -> DataFacts:
        return facts if self.is_optional else facts.adding(Mark("changed", step, facts.rows))

    def accumulate(self, facts: DataFacts, step: Step, total: str = "") -> None:
        """Check a value that is added to a running total or a list of that name."""
        if (
            facts.unit == "batch"
            and facts.role
            and hints.names_a_ratio(total)
            and not facts.marked("batch-metric")
        ):
            facts = facts.adding(Mark("batch-metric", step.with_note(total)))
        if any(rows.side == "train" for rows in facts.rows) or self.learned_from & facts.marks:
            return  # a running figure of the training is no result
        for mark in facts.marked("batch-metric"):
            message = (
                f"{mark.step.note} is computed on each batch, and their mean is not its value on all clips."
            )
            trail = [
                *facts.trail,
                mark.step.with_note("computed on one batch"),
                step.with_note("accumulated"),
            ]
            cause = tuple(each.step for each in facts.marked("predicted"))
            self.report("batch-averaged-metric", mark.step, message, trail, cause=cause)

    def hinted(self, name: str, value: Value) -> Value:
        """Let a name such as ``X_test`` say which rows these are, unless a split has said so."""
        part = hints.rows_named(name)
        if not part:
            return value
        facts = value.facts
        if facts.role or value.items == [] or (value.constant is not UNKNOWN and not value.text):
            return value
        if facts.unit == "table" and hints.names_a_history(name):
            return value
        side: Side = "train" if part == "train" else "held"
        if split := [rows for rows in facts.rows if rows.split]:
            if len(split) == 1 and not split[0].called:
                split[0].called = part
                if side == "held" or not any(rows.side == "held" for rows in split[0].ancestors):
                    split[0].side = side  # a slice may well take the test rows first
            meant = frozenset(rows for rows in split if rows.side == side)
            if meant and len(meant) < len(split):  # a flag that could not be followed picks the side
                return value.changed(lambda old: old._replace(rows=meant))
            return value
        if side == "held" and facts.held and ("dataset" in value.entries or part == "evaluation"):
            return value  # a ``val_loader`` of ``test_set`` holds test rows
        if part not in self.named:
            self.named[part] = Rows(side, called=part)
            self.parts.append(self.named[part])
        named = frozenset({self.named[part]})
        if facts.rows == named:
            return value
        self.named[part].ancestors |= {rows for rows in lineage(facts.rows) if not rows.by_name}
        return value.changed(lambda old: old._replace(rows=named))


def _shown(step: Step) -> dict[str, Any]:
    cell = {} if step.block.cell is None else {"cell": step.block.cell}
    code = step.text.strip()[:_LONGEST_QUOTE]
    return {"file": step.block.file, **cell, "line": step.line, "note": step.note, "code": code}
