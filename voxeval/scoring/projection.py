"""Flat pictures of a feature table. They see all rows at once, so no score ever comes from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from voxeval.columns.cells import as_text
from voxeval.columns.ordering import natural_key
from voxeval.data.columns import column_named
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.metrics.inputs import Array
from voxeval.models.svc import ExponentialSVC

MAP_CLIPS, BOUNDARY_CLIPS, BOUNDARY_CLASSES, GRID = 800, 300, 8, 120
_FEWEST_CLIPS, _MAP_INPUTS, _C, _MARGIN = 5, 30, 10.0, 0.04


class NoProjectionError(InputError):
    """The result has no features that could be drawn."""


class Categories(NamedTuple):
    """Each point's position in ``names``."""

    names: list[str]
    codes: Array


class Map(NamedTuple):
    """A point in the unit square for each row of ``sample``."""

    sample: Table
    points: Array

    def by(self, column: str, limit: int) -> Categories:
        """Sort the points by a column. Past the limit, the rarest values share one name."""
        values = (
            self.sample.strata if column == "label" else self.sample.rows[column_named(self.sample, column)]
        )
        cells = as_text(values).replace("", "(missing)")
        names = _most_frequent(cells, limit if cells.nunique() <= limit else limit - 1)
        codes = pd.Index(names).get_indexer(pd.Index(cells))
        if codes.min() >= 0:
            return Categories(names, codes)
        return Categories([*names, "(others)"], np.where(codes < 0, len(names), codes))


class Boundaries(NamedTuple):
    """``regions`` has, for each kernel, the class code in each cell of the unit square; row 0 is the bottom."""

    points: Array
    classes: Categories
    regions: dict[str, Array]
    variance_kept: float
    n_classes: int


@dataclass(frozen=True)
class Projections:
    """Each picture is made once. One that cannot be made is an error that says why."""

    features: Table | None
    seed: int

    @cached_property
    def map(self) -> Map:
        """A seeded sample of the clips, embedded by t-SNE."""
        sample, inputs = _standardised_sample(self._table, MAP_CLIPS, self.seed)
        embedding = TSNE(perplexity=min(30, (len(sample) - 1) / 3), max_iter=500, random_state=self.seed)
        with threadpool_limits(1):  # sums then round alike, and the map is the same on any number of cores
            reduced = PCA(min(_MAP_INPUTS, *inputs.shape), random_state=self.seed).fit_transform(inputs)
            return Map(sample, _in_unit_square(embedding.fit_transform(reduced)))

    @cached_property
    def boundaries(self) -> Boundaries:
        """An SVC with each kernel, on the first two principal components of the most frequent strata."""
        table = self._table
        frequent = table.strata.isin(_most_frequent(table.strata, BOUNDARY_CLASSES))
        sample, inputs = _standardised_sample(table.take(np.flatnonzero(frequent)), BOUNDARY_CLIPS, self.seed)
        codes, names = pd.factorize(sample.strata, sort=True)
        if len(names) < 2:
            raise NoProjectionError("The sample holds one class only, so there is no boundary to draw.")
        kernels = {"linear": SVC(kernel="linear"), "RBF": SVC(C=_C), "exponential RBF": ExponentialSVC(C=_C)}
        centres = (np.arange(GRID) + 0.5) / GRID
        cells = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
        with threadpool_limits(1):
            components = PCA(2, random_state=self.seed).fit(inputs)
            points = _in_unit_square(components.transform(inputs))
            scaled = StandardScaler().fit(points).transform
            regions = {
                name: model.fit(scaled(points), codes).predict(scaled(cells)).reshape(GRID, GRID)
                for name, model in kernels.items()
            }
        kept = float(components.explained_variance_ratio_.sum())
        return Boundaries(points, Categories(names.tolist(), codes), regions, kept, table.strata.nunique())

    def why_not(self, picture: str) -> str:
        """Say why ``map`` or ``boundaries`` cannot be made; nothing if it can."""
        try:
            getattr(self, picture)
        except NoProjectionError as reason:
            return str(reason)
        return ""

    @property
    def _table(self) -> Table:
        if self.features is None:
            raise NoProjectionError(
                "This result has no feature table to draw. That takes 'evaluate', with features that are "
                "not learnt inside the folds."
            )
        return self.features


def _most_frequent(cells: "pd.Series[str]", limit: int) -> list[str]:
    sizes = cells.astype(str).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return sorted(sizes.index[:limit], key=natural_key)


def _standardised_sample(table: Table, size: int, seed: int) -> tuple[Table, Array]:
    sample = table.take(np.random.default_rng(seed).permutation(table.canonical_order())[:size])
    inputs = sample.feature_matrix()
    varying = inputs[:, np.ptp(inputs, axis=0) > 0]
    if len(sample) < _FEWEST_CLIPS or varying.shape[1] < 2:
        raise NoProjectionError(f"A map takes at least {_FEWEST_CLIPS} clips and two features that vary.")
    return sample, StandardScaler().fit_transform(varying)


def _in_unit_square(points: Array) -> Array:
    spans = np.ptp(points, axis=0)
    centred = (points - points.min(axis=0) - spans / 2) / np.where(spans > 0, spans, 1)
    placed: Array = 0.5 + centred * (1 - 2 * _MARGIN)
    return placed
