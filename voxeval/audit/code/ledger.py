"""The record of one program: what was split, chosen and scored, and the faults that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from voxeval.audit.code.catalogue import RULES
from voxeval.audit.code.hints import names_a_ratio, part_named
from voxeval.audit.code.values import UNKNOWN, Facts, Mark, Rows, Side, Step, Value, lineage
from voxeval.findings import Finding

_LONGEST_QUOTE = 160


class Scoring(NamedTuple):
    facts: Facts
    step: Step
    shown_as: frozenset[str]  # the parts that the text around the score speaks of


class Choice(NamedTuple):
    rows: Rows
    step: Step
    trail: tuple[Step, ...]
    scorings_before: int
    reports: bool  # the best score is itself a result


@dataclass
class Ledger:
    faults: dict[tuple[str, object], Finding] = field(default_factory=dict)
    random_splits: list[tuple[Step, Facts]] = field(default_factory=list)
    grouped: set[Rows] = field(default_factory=set)  # the training sides of splits by group
    scorings: list[Scoring] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    parts: list[Rows] = field(default_factory=list)
    named: dict[str, Rows] = field(default_factory=dict)
    selections: dict[object, tuple[Rows, Rows]] = field(default_factory=dict)
    written: dict[str, Value] = field(default_factory=dict)
    read: dict[str, Value] = field(default_factory=dict)
    learned_from: set[Mark] = field(default_factory=set)  # the predictions of training steps
    captions: dict[Mark, frozenset[str]] = field(default_factory=dict)  # what is printed beside their scores
    shown_as_best: list[tuple[Rows, Step]] = field(default_factory=list)
    plotted: Facts | None = None  # the confusion matrix in the current figure

    def report(self, code: str, step: Step, message: str, trail: Iterable[Step] = ()) -> None:
        place = step.place
        if (code, place) not in self.faults:
            rule = RULES[code]
            steps = {each.place: each for each in trail if each.line}
            evidence = {"trail": [_shown(each) for each in steps.values()]}
            self.faults[code, place] = Finding(code, rule.severity, message, rule.remedy, place, evidence)

    def divide(self, facts: Facts, step: Step) -> tuple[Rows, Rows]:
        """Make the two sides of a split. Both halves of held-out rows are held out."""
        first: Side = "held" if facts.held and not facts.held[0].by_name else "train"
        ancestors = lineage(facts.rows)
        sides = Rows(first, ancestors, step), Rows("held", ancestors, step)
        self.parts.extend(sides)
        return sides

    def split(self, facts: Facts, step: Step, *, random: bool, inner: bool = False) -> None:
        """Check the data that enters a split. An ``inner`` split only serves tuning."""
        if random and not facts.marked("distinct"):
            self.random_splits.append((step, facts))
        if random and (copies := facts.marked("augmented")):
            mark = copies[0]
            message = f"Copies are added before the split ({mark.step.note}), so held-out rows have twins in training."
            self.report("augment-before-split", step, message, [mark.step, *facts.trail[1:], step])
        for mark in facts.marked("fitted"):
            whole = all(rows.split is None for rows in mark.rows)
            if whole and not (inner and any(rows.by_name for rows in mark.rows)):
                self.leak(mark, facts, step)
            elif not whole and facts.rows and all(facts.rows <= rows.ancestors for rows in mark.rows):
                self.leak(_before_another_split(mark), facts, step)

    def leak(self, mark: Mark, facts: Facts, step: Step) -> None:
        message = f"{mark.step.note}, including those that are then held out."
        self.report("preprocess-before-split", mark.step, message, [*facts.trail, mark.step, step])

    def train(self, facts: Facts, step: Step) -> None:
        """Check training rows for preprocessing that has also seen the other side of their split."""
        training = frozenset(rows for rows in facts.rows if rows.side == "train")
        if not training or any(rows.side == "held" for rows in facts.rows):
            return
        for mark in facts.marked("fitted"):
            sides = {rows.side for rows in mark.rows}
            whole = sides == {"all"} and any(
                rows.side == "held" and mark.rows <= rows.ancestors for rows in self.parts
            )
            if sides == {"train"} and all(_is_resplit(one, other) for one in mark.rows for other in training):
                self.leak(_before_another_split(mark), facts, step)
            elif {"train", "held"} <= sides or (whole and any(rows.within(mark.rows) for rows in training)):
                self.leak(mark, facts, step)

    def score(self, facts: Facts, step: Step, shown_as: frozenset[str]) -> None:
        self.scorings.append(Scoring(facts, step, shown_as))

    def choose(self, facts: Facts, step: Step, *, reports: bool = False) -> None:
        for rows in facts.held:
            self.choices.append(Choice(rows, step, facts.trail, len(self.scorings), reports))

    def caption(self, facts: Facts, parts: frozenset[str]) -> None:
        for mark in facts.marked("predicted"):
            self.captions[mark] = self.captions.get(mark, frozenset()) | parts

    def accumulate(self, facts: Facts, step: Step, total: str = "") -> None:
        """Check a value that is added to a running total or a list of that name."""
        if facts.unit == "batch" and facts.role and names_a_ratio(total) and not facts.marked("batch-metric"):
            facts = facts.adding(Mark("batch-metric", step.noting(total)))
        for mark in facts.marked("batch-metric"):
            message = (
                f"{mark.step.note} is computed on each batch, and their mean is not its value on all clips."
            )
            trail = [*facts.trail, mark.step.noting("computed on one batch"), step.noting("accumulated")]
            self.report("batch-averaged-metric", mark.step, message, trail)

    def hinted(self, name: str, value: Value) -> Value:
        """Let a name such as ``X_test`` say which rows these are, unless a split has said so."""
        part = part_named(name)
        facts = value.facts
        if not part or facts.role or value.items == [] or (value.constant is not UNKNOWN and not value.text):
            return value
        side: Side = "train" if part == "train" else "held"
        if split := [rows for rows in facts.rows if rows.split]:
            if len(split) == 1 and not split[0].called:
                split[0].called = part
                split[0].side = "held" if side == "held" else split[0].side
            meant = frozenset(rows for rows in split if rows.side == side)
            if meant and len(meant) < len(split):  # a flag that could not be followed picks the side
                return value.changed(lambda old: old._replace(rows=meant))
            return value
        if part not in self.named:
            self.named[part] = Rows(side, called=part)
            self.parts.append(self.named[part])
        named = frozenset({self.named[part]})
        if facts.rows == named:
            return value
        self.named[part].ancestors |= {rows for rows in lineage(facts.rows) if not rows.by_name}
        return value.changed(lambda old: old._replace(rows=named))


def _is_resplit(one: Rows, other: Rows) -> bool:
    """Whether two splits have divided the same rows."""
    is_same_data = bool(one.ancestors) and one.ancestors <= other.ancestors and one not in other.ancestors
    return bool(one.split and other.split) and one.split != other.split and is_same_data


def _before_another_split(mark: Mark) -> Mark:
    note = mark.step.note.replace("all rows", "rows that are split anew")
    return mark._replace(step=mark.step.noting(note))


def _shown(step: Step) -> dict[str, Any]:
    cell = {} if step.block.cell is None else {"cell": step.block.cell}
    code = step.block.text_of(step.line).strip()[:_LONGEST_QUOTE]
    return {"file": step.block.file, **cell, "line": step.line, "note": step.note, "code": code}
