"""The rules of a gate, each of which becomes one test. A rule that cannot be checked fails."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from voxeval.data.table import Table
from voxeval.errors import InputError, counted, listing, options_as_keys, refuse_unknown
from voxeval.findings import Finding, FindingsError
from voxeval.gate.baselines import read_baseline, write_baseline
from voxeval.gate.config import Baseline, Gate, Limits
from voxeval.gate.leaks import judge_audio, judge_tables
from voxeval.gate.limits import Limit, Part, evidence, judge_gap, judge_limit, judge_support
from voxeval.gate.regression import judge_regression
from voxeval.gate.subject import Subject, once
from voxeval.gate.verdicts import Verdict
from voxeval.scoring.scorecard import null_findings
from voxeval.scoring.scored import repeat_findings
from voxeval.scoring.slices import slices_of

Parts: TypeAlias = Callable[[Subject], dict[str, Part]]


class Rule(NamedTuple):
    """``kind`` gives the test's marker, ``voxeval_KIND``."""

    name: str
    kind: str
    check: Callable[[Subject], Verdict]

    def judge(self, subject: Subject) -> Verdict:
        try:
            with options_as_keys():
                return self.check(subject)
        except FindingsError as error:
            return Verdict("could not be checked", error.findings)
        except (InputError, OSError) as error:
            return Verdict("could not be checked", (Finding("unusable-input", "error", str(error)),))


def rules_of(gate: Gate) -> Iterator[Rule]:
    yield Rule("schema", "schema", _schema)
    if gate.leakage:
        yield Rule("leakage", "leakage", judge_tables)
    if gate.leakage and gate.audio_match is not False:
        yield Rule("leakage-audio", "leakage", judge_audio)
    yield Rule("better-than-null", "null", _better_than_null)
    yield from _limit_rules("", "limit", gate, _whole, partial(_classes, "*"))
    for label, limits in gate.classes.items():
        prefix = "each-class-" if label == "*" else f"class-{label}-"
        yield from _limit_rules(prefix, "class", limits, partial(_classes, label))
    for column, by_slice in gate.slices.items():
        parts = once(partial(_slices, column, by_slice.bands))
        yield from _limit_rules(
            f"slice-{column}-", "slice", by_slice, parts, partial(_slices, column, by_slice.bands, empty=True)
        )
        for metric, gap in by_slice.max_gap.items():
            yield Rule(
                f"slice-{column}-max_gap-{metric}", "slice", _on(parts, partial(judge_gap, metric, gap))
            )
    if gate.baseline is not None:
        stored = once(partial(_baseline, gate.baseline))
        for metric in gate.watched:
            yield Rule(
                f"no-regression-{metric}", "regression", partial(_regression, metric, gate.baseline, stored)
            )


def _limit_rules(
    prefix: str, kind: str, limits: Limits, parts: Parts, supported: Parts | None = None
) -> Iterator[Rule]:
    for limit in map(Limit._make, limits.each()):
        yield Rule(f"{prefix}{limit.kind}-{limit.metric}", kind, _on(parts, partial(judge_limit, limit)))
    if limits.min_support is not None:
        yield Rule(
            f"{prefix}min_support",
            "support",
            _on(supported or parts, partial(judge_support, limits.min_support)),
        )


def _on(parts: Parts, judge: Callable[[dict[str, Part]], Verdict]) -> Callable[[Subject], Verdict]:
    return lambda subject: judge(parts(subject))


def _whole(subject: Subject) -> dict[str, Part]:
    return {"": Part(subject.scored().scorer)}


def _classes(chosen: str, subject: Subject) -> dict[str, Part]:
    scorer = subject.scored().scorer
    if chosen != "*":
        refuse_unknown("class", [chosen], scorer.support(), scorer.source)
    return {
        f"of class {label!r}": Part(scorer, label) for label in scorer.support() if chosen in ("*", label)
    }


def _slices(column: str, bands: list[float], subject: Subject, empty: bool = False) -> dict[str, Part]:
    return {
        f"for {column} {name!r}": Part(part)
        for name, part in slices_of(subject.scored(), column, bands, empty=empty).items()
    }


def _schema(subject: Subject) -> Verdict:
    tables = [table for table in (subject.table(), subject.train()) if table is not None]
    if repeats := tuple(repeat_findings(tables[0]) if tables[0].kind == "predictions" else ()):
        return Verdict(repeats[0].message.rstrip("."), repeats)
    return Verdict(
        listing(f"{counted(len(table), 'valid row')} in {Path(table.name).name}" for table in tables)
    )


def _better_than_null(subject: Subject) -> Verdict:
    table, scorer = subject.scored()
    task, test = table.task, scorer.versus_null()
    summary = f"{task.headline} is {test.a:.3f} against {test.b:.3f} for {task.null_model}: {test}"
    figures = {"value": test.a, "limit": test.b, "low": test.low, "high": test.high, "p_value": test.p_value}
    if finding := next(null_findings("The model", test, task), None):
        return Verdict.failing(finding.code, summary, evidence(Part(scorer)), finding.remedy, figures)
    return Verdict(summary, figures=figures)


def _baseline(settings: Baseline, subject: Subject) -> Table | Verdict:
    if not subject.update:
        return read_baseline(settings.file)
    changed = write_baseline(settings.file, subject.clips(), subject.gate.watched, subject.gate.vote)
    return Verdict(f"the baseline {settings.file.name} {'was written' if changed else 'is up to date'}")


def _regression(
    metric: str, settings: Baseline, stored: Callable[[Subject], Table | Verdict], subject: Subject
) -> Verdict:
    baseline = stored(subject)
    return (
        baseline
        if isinstance(baseline, Verdict)
        else judge_regression(metric, settings, subject.clips(), baseline, subject.gate.vote)
    )
