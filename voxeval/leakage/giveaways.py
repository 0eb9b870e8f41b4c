"""Ways to get the label without listening: a feature that gives it away, or the files' format."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers
from voxeval.columns.standard import SETTINGS_COLUMN
from voxeval.data.feature_columns import numbered_names, stored_settings
from voxeval.data.table import Table
from voxeval.errors import how_to_accept, listing, option
from voxeval.findings import Finding
from voxeval.metrics.inputs import Array

_LEAST_ROWS, _COPY_SEPARATION = 20, 15
# For each fact: its name, how distinct a class must be in it (0 to 1), and the remedy.
_FORMAT = {
    "rate": (
        "native sample rate",
        0.4,
        "Record all classes alike, or set the sample rate to the lowest native rate.",
    ),
    "channels": (
        "channel count",
        0.4,
        "Record all classes in the same way, as the number of channels gives the device away.",
    ),
    "seconds": (
        "duration",
        0.7,
        "Cut the clips to one length, unless the duration will also identify the class in real use.",
    ),
}


def giveaway_findings(table: Table) -> Iterator[Finding]:
    """Sorted by such a feature, the rows fall into one run for each class."""
    if not table.features:
        return
    ours = numbered_names(stored_settings(table)["columns"]) if SETTINGS_COLUMN in table else []
    if "label" not in table or set(table.features) <= set(ours):  # these were computed from the audio alone
        return
    labels = pd.factorize(table.strata)[0]
    sizes = np.bincount(labels)
    if len(sizes) < 2 or len(labels) < max(_LEAST_ROWS, 4 * len(sizes)) or len(labels) - sizes.max() < 5:
        return
    rows = np.random.default_rng(0).permutation(len(labels))[:20_000]  # so that equal values favour no class
    labels, features = labels[rows], table.rows[list(table.features)].iloc[rows].to_numpy().T
    ranked = labels[np.ascontiguousarray(features).argsort(axis=1)]
    changes = np.count_nonzero(np.diff(ranked, axis=1), axis=1)
    allowed = len(sizes) - 1 + 0.02 * (len(labels) - np.bincount(labels).max())
    if columns := [name for name, count in zip(table.features, changes, strict=True) if count <= allowed]:
        message = f"A single feature predicts the label almost perfectly: {listing(map(repr, columns))}."
        remedy = (
            f"If it was computed from the label, leave it out with {option('ignore', columns[0])}. If it is a real "
            f"measurement, accept it with {how_to_accept('label-giveaway')}."
        )
        stated = as_numbers(table.rows["label"]).to_numpy()[rows]
        copies = [
            name for name in columns if _all_but_equals(features[table.features.index(name)], labels, stated)
        ]
        place = table.place(column=(copies or columns)[0])
        yield Finding(
            "label-giveaway", "error" if copies else "warning", message, remedy, place, {"columns": columns}
        )


def _all_but_equals(values: Array, labels: Array, stated: Array) -> bool:
    """A measurement, such as pitch, may truly separate the classes; but it neither counts them nor is this sharp."""
    if len(np.unique(stated)) > _LEAST_ROWS and abs(np.corrcoef(values, stated)[0, 1]) > 0.995:
        return True  # a copy of a rating
    by_class = pd.Series(values).groupby(labels)
    spread = np.sqrt(np.mean((values - by_class.transform("mean").to_numpy()) ** 2))
    means = np.sort(by_class.mean())
    counts_them = np.allclose(means, round(means[0]) + np.arange(len(means)), atol=0.1)
    return counts_them or bool(np.median(np.diff(means)) >= _COPY_SEPARATION * spread)


def format_findings(table: Table, facts: Array) -> Iterator[Finding]:
    labels, classes = pd.factorize(table.strata, sort=True)
    if len(classes) < 2:
        return
    for fact, (name, least, remedy) in _FORMAT.items():
        values = facts[fact]
        if fact == "seconds":
            seconds = values.round(2)
            edges = np.quantile(seconds, np.linspace(0, 1, min(2 * len(classes), 20) + 1)[1:-1])
            values = np.searchsorted(edges, seconds) + np.searchsorted(edges, seconds, "right")
        counts = pd.crosstab(labels, values).to_numpy()
        own, rest = counts.sum(axis=1), len(labels) - counts.sum(axis=1)
        # The total variation between a class and the rest, less what chance gives at this size.
        apart = np.abs(counts / own[:, None] - (counts.sum(axis=0) - counts) / rest[:, None]).sum(axis=1) / 2
        chance = np.sqrt((counts.shape[1] - 1) * (1 / own + 1 / rest) / 2)
        if marked := classes[apart - chance >= least].tolist():
            names = listing(map(repr, marked))
            message = f"The {name} alone identifies {names}, so a model may learn that instead."
            evidence = {"property": name, "classes": marked}
            yield Finding("format-predicts-label", "warning", message, remedy, table.place(), evidence)
