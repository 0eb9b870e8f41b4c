"""Inputs to try, apart from the form in which a function takes them. Classes are numbered from 0."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from voxeval.metrics.counts import Counts, from_sides
from voxeval.metrics.inputs import Array


@dataclass(frozen=True, eq=False)
class Case:
    """``output`` holds predicted classes or probabilities: one a row for two classes, else one a class."""

    truth: Array
    output: Array
    classes: int

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def scored(self) -> bool:
        return bool(self.output.dtype.kind == "f")

    @property
    def matrix(self) -> Array:
        size = self.classes
        return np.bincount(self.truth * size + self.output, minlength=size * size).reshape(size, size)

    @property
    def counts(self) -> Counts:
        matrix = self.matrix
        return from_sides(range(self.classes), matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0))

    @property
    def has_every_class(self) -> bool:
        return len(np.unique(self.truth)) == self.classes

    @property
    def is_ordinary(self) -> bool:
        """Whether no formula, however it is arranged, meets 0/0 here."""
        return self.has_every_class if self.scored else bool(self.counts.tp.all())

    def rows(self, index: Any) -> "Case":
        return replace(self, truth=self.truth[index], output=self.output[index])

    def undefined_parts(self) -> Iterator["Case"]:
        """Yield a few of the rows, on which a metric of scores may have no value."""
        return (self.rows(np.flatnonzero(self.truth == label)[:2]) for label in (0, 1))

    def swapped(self) -> "Case":
        return Case(self.output, self.truth, self.classes)

    def flipped(self) -> "Case":
        """Reverse the order of the classes."""
        last = self.classes - 1
        output = self.output[:, ::-1] if self.output.ndim == 2 else last - self.output
        return Case(last - self.truth, output, self.classes)

    def without_unused(self) -> "Case":
        used, codes = np.unique([self.truth, self.output], return_inverse=True)
        truth, output = codes.reshape(2, -1)
        return Case(truth, output, len(used))

    def up_to_highest(self) -> "Case":
        return Case(self.truth, self.output, int(max(self.truth.max(), self.output.max())) + 1)


class Tagged(Case):
    """Each bit of ``truth`` is a tag, and ``output`` has a probability for each."""

    @property
    def tags(self) -> Array:
        return np.asarray(self.truth[:, None] >> np.arange(self.classes) & 1)

    @property
    def has_every_class(self) -> bool:
        return bool((self.tags.any(axis=0) & ~self.tags.all(axis=0)).all())

    def undefined_parts(self) -> Iterator[Case]:
        yield self.rows(self.tags[:, 0] == 0)


class Rated(Case):
    """Both sides are ratings, and ``classes`` means nothing."""

    @property
    def has_every_class(self) -> bool:
        return bool(np.ptp(self.truth) and np.ptp(self.output))

    def swapped(self) -> Case:
        return Rated(self.output, self.truth, self.classes)

    def undefined_parts(self) -> Iterator[Case]:
        yield self.rows([0, 0])


def from_rows(rows: Iterable[tuple[Any, ...]], classes: int) -> Case:
    truth, output = zip(*rows, strict=True)
    return Case(np.array(truth), np.array(output), classes)


def from_matrix(matrix: Array) -> Case:
    """Rows come sorted, so batches of them differ as much as they can."""
    truth, output = np.divmod(np.repeat(np.arange(matrix.size), matrix.ravel()), len(matrix))
    return Case(truth, output, len(matrix))


# Unbalanced and lopsided, so that no two metrics or mistakes agree on all of one size.
_PROBE_MATRICES = {
    2: ([[7, 4], [1, 5]], [[3, 2], [5, 9]], [[11, 3], [7, 2]], [[2, 6], [1, 4]]),
    3: (
        [[5, 2, 0], [1, 2, 1], [3, 1, 2]],
        [[1, 0, 2], [3, 7, 1], [0, 1, 4]],
        [[2, 1, 4], [0, 3, 0], [2, 5, 6]],
        [[4, 3, 1], [0, 1, 1], [0, 2, 1]],
    ),
}


@cache
def probes(classes: int, scored: bool, repeat: int = 1) -> tuple[Case, ...]:
    """Four ordinary cases, without tied scores, that tell metrics apart."""
    random = np.random.default_rng(classes)
    shape = (4, classes, classes)
    drawn = random.integers(1, 4, shape) * (random.random(shape) < 2 / classes) + np.eye(classes, dtype=int)
    cases = (from_matrix(np.array(matrix) * repeat) for matrix in _PROBE_MATRICES.get(classes, drawn))
    shuffled = (case.rows(random.permutation(len(case))) for case in cases)
    return tuple(_with_scores(case, random) if scored else case for case in shuffled)


@cache
def tagged_probes(n_tags: int) -> tuple[Case, ...]:
    """Clips with one tag or several, of which the first is the commonest."""
    random, found = np.random.default_rng(n_tags), []
    for size in (5, 9, 14, 22):
        tags = random.random((size + n_tags, n_tags)) < np.linspace(0.6, 0.2, n_tags)
        tags[:n_tags] = np.eye(n_tags)
        tags = random.permutation(tags[tags.any(axis=1)])
        scores = 1 / (1 + np.exp(random.normal(0.5, 1, tags.shape) - tags))
        found.append(Tagged(tags @ 2 ** np.arange(n_tags), scores, n_tags))
    return tuple(found)


@cache
def cost_probes() -> tuple[Case, ...]:
    """Many non-targets, well apart but for a few, so that each prior and cost has its own best threshold."""
    random, found = np.random.default_rng(0), []
    for apart, n_outliers in ((3.0, 0), (4.0, 1), (2.5, 0), (4.5, 2)):
        truth = random.permutation(np.arange(460) < 60).astype(int)
        ratios = apart * random.normal(apart * (truth - 0.5)) / 1.5
        ratios[np.flatnonzero(truth == 0)[:n_outliers]] = ratios.max() + 1 + np.arange(n_outliers)
        found.append(Case(truth, 1 / (1 + np.exp(-ratios)), 2))
    return tuple(found)


@cache
def rated_probes() -> tuple[Case, ...]:
    """The predictions are off in mean and in spread, which tells concordance from correlation."""
    random, found = np.random.default_rng(0), []
    for size, slope, shift in ((7, 0.5, 2.0), (11, 1.4, -0.5), (16, 0.7, 0.3), (23, -0.4, 4.0)):
        truth = random.uniform(1, 5, size)
        found.append(Rated(truth.round(3), (slope * truth + random.normal(shift, 0.6, size)).round(3), 2))
    return (
        *found,
        Rated((found[3].truth - 3).round(3), (found[3].output - 3).round(3), 2),
    )  # as valence is signed


def _with_scores(case: Case, random: np.random.Generator) -> Case:
    if case.classes == 2:
        ranks = (case.output + random.normal(size=len(case))).argsort().argsort()
        return Case(case.truth, (0.03 + 0.93 * ranks / (len(case) - 1)).round(4), 2)
    weights = random.uniform(0.1, 1.3, (len(case), case.classes)) + np.eye(case.classes)[case.output]
    return Case(case.truth, weights / weights.sum(axis=1, keepdims=True), case.classes)


def enlarged(case: Case, size: int) -> Case:
    """Repeat a case to about this size, as long runs of equal rows."""
    case = case.rows(np.lexsort((case.output.reshape(len(case), -1)[:, 0], case.truth)))
    return case.rows(np.arange(len(case)).repeat(size // len(case) + 1))


def edges(classes: int) -> Iterator[Case]:
    """Small cases in which a class is never true, never predicted or never hit; smallest first."""
    cells = list(product(range(classes), repeat=2))
    if classes <= 3:
        for size in range(1, 7 - classes):
            small = (from_rows(rows, classes) for rows in combinations_with_replacement(cells, size))
            yield from (case for case in small if not case.is_ordinary)
    case = probes(classes, False)[0]
    for absent in sorted({0, classes // 2, classes - 1}):
        never_true, never_predicted = case.truth != absent, case.output != absent
        for keep in (never_true, never_predicted, never_true & never_predicted, never_true | never_predicted):
            yield case.rows(keep)


def with_scores_from(values: tuple[float, ...]) -> Iterator[Case]:
    """Two-class cases of up to three rows whose scores are among these, in each order."""
    for size in (2, 3):
        cases = (from_rows(rows, 2) for rows in product(product((0, 1), values), repeat=size))
        yield from (case for case in cases if case.has_every_class)
