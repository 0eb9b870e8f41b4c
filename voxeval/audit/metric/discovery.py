"""Work out how a function is called, which of its figures is the metric, and what that figure is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from voxeval.audit.metric import candidates
from voxeval.audit.metric.agreement import Agreement, agreement
from voxeval.audit.metric.conventions import Convention
from voxeval.audit.metric.mistakes import mistakes, other_metrics
from voxeval.audit.metric.references import (
    REFERENCES,
    KnownMistake,
    Reference,
    Wrong,
    average_in,
    families_in,
    words,
)
from voxeval.audit.metric.request import AuditRequest
from voxeval.audit.metric.subject import Answer, AuditedFunction
from voxeval.errors import InputError, option, unknown
from voxeval.metrics.inputs import Array

_FIXED_CLASS_COUNTS = range(4, 13)
Attempt = tuple[Convention, int]
"""A convention and a number of classes."""


@dataclass(frozen=True)
class Interpretation:
    """How the function is understood. ``path`` picks the figure out of what it returns."""

    metric: Reference
    convention: Convention
    classes: int
    path: str
    agreement: Agreement
    is_right: bool = True
    mistake: KnownMistake | None = None


class Discovery:
    def __init__(self, subject: AuditedFunction, request: AuditRequest) -> None:
        self.subject, self.request = subject, request
        self._answers: dict[str, list[Answer]] = {}
        self._expected = cache(_expected)

    def read(self, metric: Reference) -> Interpretation:
        """Prefer a right reading to a known mistake, and a known mistake to a far-fetched reading."""
        usual = list(self._attempts(candidates.usual, metric, self._class_counts(metric)))
        rare = list(self._rare_attempts(metric))
        readings = chain(
            self._stateful(metric, usual),
            self._lookalikes(metric, usual),
            self._right(metric, usual),
            self._mistaken(metric, usual),
            self._right(metric, rare),
            self._mistaken(metric, [each for each in rare if each[0].labels in ("from-zero", "floats")]),
        )
        return next(readings, None) or self._nearest(metric, usual + rare)

    def identify(self) -> list[Interpretation]:
        """Return each metric that the function computes under the first convention that gives one."""
        # Scores go first, since the AUC of hard labels is the UAR.
        samples = (REFERENCES["roc_auc"], REFERENCES["null_accuracy"])
        usual = [
            (sample, attempt)
            for sample in samples
            for attempt in self._attempts(candidates.usual, sample, self._class_counts(sample))
        ]
        # Plain labels go before one-hot rows, on which a two-class recall would pass for accuracy.
        usual.sort(key=lambda each: (not each[0].scored, each[1][0].takes != "labels"))
        rare = ((sample, attempt) for sample in samples[::-1] for attempt in self._rare_attempts(sample))
        # Ratings go first, since the concordance of two classes is Cohen's kappa.
        ratings, tags = (
            [(sample, each) for each in self._attempts(candidates.usual, sample, self._class_counts(sample))]
            for sample in (REFERENCES["concordance"], REFERENCES["mean_average_precision"])
        )
        for sample, attempt in chain(ratings, usual, tags, rare):
            if not self._ask(sample, attempt)[-1].figures:
                continue
            found: dict[str, Interpretation] = {}
            for metric in REFERENCES.values():
                if metric.kind == sample.kind and (attempt[1] == 2 or not metric.has_two_classes):
                    if metric.is_interpolated and not self._may_be_eer(attempt):
                        continue
                    for reading in self._matches(metric, attempt, metric, by_name=False):
                        found.setdefault(reading.path, reading)
            if found:
                wholes = [each for path, each in found.items() if not _is_part(path, found)]
                return [each for each in wholes if not self._weighs_errors(each)]
        return []

    def _weighs_errors(self, reading: Interpretation) -> bool:
        """On labels of 0 and 1, an error that grows with the distance equals the error rate. On three it exceeds it."""
        error_rate = REFERENCES["error_rate"]
        if reading.classes != 2 or reading.metric.scored:
            return False
        of_two = (self._expected(each, error_rate, 2) for each in (reading.metric, error_rate))
        if not all(map(np.allclose, *of_two)):
            return False
        values = self._figures(error_rate, (reading.convention, 3), by_name=False).get(reading.path, [])
        rates = np.array(self._expected(error_rate, error_rate, 3)) * reading.agreement.scale
        return bool(values) and all(np.all(value > rate) for value, rate in zip(values, rates, strict=True))

    def _may_be_eer(self, attempt: Attempt) -> bool:
        """Spare the large cases that the equal error rate needs, unless small ones come near it."""
        cases = REFERENCES["roc_auc"].probe_cases(2)
        expected = np.array([REFERENCES["equal_error_rate"](case) for case in cases])
        return any(
            np.allclose(np.array(values) / scale, expected, atol=0.2) and np.ptp(values) > 0
            for values in self._figures(REFERENCES["roc_auc"], attempt, by_name=False).values()
            if not any(value.ndim for value in values)
            for scale in (1, 100)
        )

    def other_name(self, reading: Interpretation) -> str | None:
        """Return the name of the figure that was read, if it is another metric's."""
        name = self._ask(reading.metric, (reading.convention, reading.classes))[0].figures[reading.path].name
        return name if _name_fit(name, reading.metric) < 0 and "accuracy" not in families_in(name) else None

    def explain(self, reading: Interpretation) -> KnownMistake | None:
        """Return the known mistake that a reading's figures amount to."""
        found = self._mistaken(reading.metric, [(reading.convention, reading.classes)])
        return next((each.mistake for each in found if each.path == reading.path), None)

    def _class_counts(self, metric: Reference) -> Sequence[int]:
        if metric.kind == "ratings":
            return [2]
        if metric.has_two_classes:
            if self.request.classes not in (None, 2):
                raise InputError(
                    f"{metric.name} has two classes. Leave {option('classes')} out, "
                    "or name an average such as f1_macro."
                )
            return [2]
        if self.request.classes:
            return [self.request.classes]
        if metric.is_own:  # on two classes, too many formulas come to the same
            return [3]
        if self.request.labels in ("signs", "booleans"):
            return [2]
        return (2, 3) if metric.kind == "scores" and metric.family != "roc_auc_weighted" else (3, 2)

    def _attempts(
        self, conventions: Callable[..., Iterator[Convention]], metric: Reference, counts: Iterable[int]
    ) -> Iterator[Attempt]:
        for classes in counts:
            yield from ((each, classes) for each in conventions(self.subject, self.request, metric, classes))

    def _rare_attempts(self, metric: Reference) -> Iterator[Attempt]:
        yield from self._attempts(candidates.unusual, metric, self._class_counts(metric))
        if not (metric.has_two_classes or self.request.classes):
            fixed = self._attempts(candidates.usual, metric, _FIXED_CLASS_COUNTS)
            for convention, classes in fixed:
                if convention.container != "pandas" and convention.takes not in ("logit-rows", "batches"):
                    yield convention, classes
                    if convention.takes == convention.truth == "labels" and not self.request.labels:
                        yield replace(convention, labels="from-one"), classes

    def _ask(self, metric: Reference, attempt: Attempt) -> list[Answer]:
        key = repr((attempt, metric.kind, metric.has_costs, metric.is_interpolated))
        if key not in self._answers:
            answers = self._answers[key] = []
            for case in metric.probe_cases(attempt[1]):
                try:
                    answers.append(self.subject.ask(attempt[0], case))
                except TypeError as error:  # a tensor cannot hold text
                    answers.append(Answer({}, error))
                if not answers[-1].figures:
                    break
        return self._answers[key]

    def _figures(self, metric: Reference, attempt: Attempt, by_name: bool = True) -> dict[str, list[Array]]:
        """Return the figures that may be the metric. One named for it is the only one that may."""
        answers = self._ask(metric, attempt)
        names = {
            path: figure.name
            for path, figure in answers[0].figures.items()
            if all(path in answer.figures for answer in answers)
        }
        if (wanted := self.request.output) is not None:
            paths = [p for p, name in names.items() if wanted in (p, name, p.strip("[]'."))]
        elif by_name:
            fits = {path: _name_fit(name, metric) for path, name in names.items()}
            best = max(fits.values(), default=0)
            paths = sorted((path for path in fits if best <= 0 or fits[path] == best), key=lambda p: -fits[p])
        else:
            paths = list(names)
        return {path: [answer.figures[path].value for answer in answers] for path in paths}

    def _matches(
        self, metric: Reference, attempt: Attempt, formula: Wrong, by_name: bool = True
    ) -> Iterator[Interpretation]:
        for path, values in self._figures(metric, attempt, by_name).items():
            expected = self._expected(formula, metric, attempt[1])
            if expected and (agreed := agreement(values, expected, metric.is_interpolated)):
                yield Interpretation(metric, *attempt, path, agreed)

    def _right(self, metric: Reference, attempts: Iterable[Attempt]) -> Iterator[Interpretation]:
        shapes = list(metric.equivalents())
        for attempt in attempts:
            found = [each for shape in shapes for each in self._matches(shape, attempt, shape)]
            paths = [each.path for each in found]
            # Values for each class excuse no wrong mean that is returned beside them.
            has_mean = metric.average == "macro" and any(
                not values[0].ndim and not _is_part(path, paths) and self._is_named(metric, attempt, path)
                for path, values in self._figures(metric, attempt).items()
            )
            for each in found:
                if not _is_part(each.path, paths) and (each.metric is metric or not has_mean):
                    yield each

    def _is_named(self, metric: Reference, attempt: Attempt, path: str) -> bool:
        """Whether a figure is named for the metric as a whole, and not for one class."""
        name = self._ask(metric, attempt)[0].figures[path].name
        return _name_fit(name, metric) > 0 and not any(word.isdigit() for word in words(name))

    def _mistaken(
        self, metric: Reference, attempts: Iterable[Attempt], only: Sequence[KnownMistake] | None = None
    ) -> Iterator[Interpretation]:
        shapes = list(metric.equivalents())[: 1 if only or metric.family == "confusion_matrix" else 2]
        known = {
            is_matrix: [(shape, each) for shape in shapes for each in only or mistakes(shape, is_matrix)]
            for is_matrix in (False, True)
        }
        vague = []
        for attempt in attempts:
            figures = self._figures(metric, attempt)
            if not any(np.isfinite(values[0]).all() for values in figures.values()):
                continue
            found = [
                replace(reading, is_right=False, mistake=mistake)
                for shape, mistake in known[attempt[0].takes == "matrix"]
                for reading in self._matches(shape, attempt, mistake.formula)
                if self._is_informative(mistake, reading)
            ]
            for reading in found:
                if _is_part(reading.path, [each.path for each in found]):
                    continue
                if reading.mistake and reading.mistake.code == "integer-division":
                    vague.append(reading)  # any function may answer 0 to input that it does not expect
                else:
                    yield reading
        yield from (each for each in vague if "//" in self.subject.source or "int" in self.subject.source)

    def _is_informative(self, mistake: KnownMistake, reading: Interpretation) -> bool:
        """Figures near 0 are near those of any mistake that gives little, which shows nothing."""
        expected = self._expected(mistake.formula, reading.metric, reading.classes)
        largest = max(np.abs(each).max() for each in expected)
        return mistake.code == "integer-division" or bool(largest > 1e-9 + 10 * reading.agreement.gap)

    def _stateful(self, metric: Reference, attempts: Sequence[Attempt]) -> Iterator[Interpretation]:
        """Ask again at once, before other ways of calling have spoilt whatever the function keeps."""
        for attempt in attempts:
            if figures := self._figures(metric, attempt):
                again = self.subject.ask(attempt[0], metric.probe_cases(attempt[1])[0]).figures
                same = (p in again and Agreement().holds(again[p].value, v[0]) for p, v in figures.items())
                if not any(same):
                    what = "the same input gives another value the next time"
                    mistake = KnownMistake("keeps-state", what, metric)
                    yield Interpretation(metric, *attempt, next(iter(figures)), Agreement(), False, mistake)
                return

    def _lookalikes(self, metric: Reference, attempts: Sequence[Attempt]) -> Iterator[Interpretation]:
        """On one-hot rows a two-class recall, precision or F1 equals accuracy, which does not make it that."""
        if metric.family == "accuracy":
            binary = [convention for convention, classes in attempts if classes == 2]
            plain = [(each, 2) for each in binary if each.takes == each.truth == "labels"][:1]
            if not any(self._right(metric, plain)):
                found = self._mistaken(metric, plain, list(other_metrics(metric)))
                yield from (each for each in found if each.path == "")

    def _nearest(self, metric: Reference, attempts: Sequence[Attempt]) -> Interpretation:
        """Nothing explains the figures: take the first convention that gives plausible ones."""
        ranked = []
        for attempt in attempts:
            for shape in list(metric.equivalents())[:2]:
                expected = self._expected(shape, shape, attempt[1])
                for path, values in self._figures(metric, attempt).items():
                    fits = values[0].shape == expected[0].shape
                    is_percent = fits and all(np.all((each > 5) & (each <= 100)) for each in values)
                    agreed = Agreement(100.0 if is_percent else 1.0)
                    reading = Interpretation(shape, *attempt, path, agreed, is_right=False)
                    hits = sum(map(agreed.holds, values, expected))
                    is_constant = all(np.array_equal(values[0], each) for each in values)
                    is_blank = is_constant or not np.isfinite(values[0]).any()
                    ranked.append(((not fits, is_blank, -hits if hits > 1 else 0), reading))
        if not ranked:
            raise InputError(self._why_not(metric, attempts))
        best = min(ranked, key=lambda each: each[0])[1]
        figures = self._figures(metric, (best.convention, best.classes))
        if all(np.isnan(each[0]).all() for each in figures.values()):
            raise InputError(
                f"{self.subject.target} returns nothing, or NaN, for ordinary input. Have it return the score."
            )
        return best

    def _why_not(self, metric: Reference, attempts: Sequence[Attempt]) -> str:
        target = self.subject.target
        if not attempts:
            form = " in that form" if self.request.takes else ""
            return (
                f"{target} takes {', '.join(self.subject.parameters.data)}, which cannot carry the input of "
                f"{metric.name}{form}. Check {option('as_metric')} and {option('takes')}."
            )
        answers = [self._ask(metric, attempt)[-1] for attempt in attempts]
        found = next((answer.figures for answer in answers if answer.figures), None)
        if self.request.output is not None and found:
            choices = [figure.name or path.strip("[]") for path, figure in found.items() if path]
            reason = unknown(
                "output", self.request.output, choices or [f"none: leave {option('output')} out"]
            )
            return f"{target}: {reason}"
        problems = " ".join([f"The first try: {answers[0].problem}.", *self.subject.problems[:3]])
        return (
            f"{target} gave no figure in any of {len(attempts)} ways of calling it. {problems} "
            f"Install what it needs, give other parameters with {option('arguments', 'NAME=VALUE')}, "
            "or wrap it in a function of the truth and the predictions."
        )


def _expected(formula: Wrong, metric: Reference, classes: int) -> list[Array]:
    try:
        with np.errstate(all="ignore"):
            return [np.asarray(formula(case), float) for case in metric.probe_cases(classes)]
    except ValueError:  # a two-class formula, and more classes
        return []


def _is_part(path: str, paths: Iterable[str]) -> bool:
    return any(path != other and path.startswith(other) and path[len(other)] in "[." for other in paths)


def _name_fit(name: str, metric: Reference) -> int:
    """Above 0 if a figure is named for the metric, and below 0 if for another."""
    families, average = families_in(name), average_in(name)
    if metric.family == "unweighted_average_recall" and "recall" in families:
        return 1
    is_f_score = metric.beta is not None and bool({"f1", "fbeta"} & set(families))
    if metric.family.partition(" ")[0] not in families and not is_f_score:
        if families or average not in (None, metric.average):
            return -1
        return 0 if average is None else 1
    return 2 if average is None else 3 if average == metric.average else 1
