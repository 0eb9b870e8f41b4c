"""The input gate for false alarms over time."""

import numpy as np

from voxeval.errors import InputError, listing
from voxeval.metrics.inputs import Array, Column, Floats, check_rows, read_numbers
from voxeval.metrics.labels import Label, Labels, compact, one_hot_error, read_pair
from voxeval.metrics.scores import positive_code


def read_alarms(
    y_true: Column, y_pred: Column, seconds: Column, pos_label: Label | None
) -> tuple[Array, Floats]:
    """Return whether each clip is a false alarm, and its seconds if it is a negative and else 0."""
    true, predicted = read_pair(y_true, y_pred)
    if true.values.ndim != 1:
        raise one_hot_error("y_true")
    names = sorted({*compact(true)[1], *compact(predicted)[1]})
    if len(names) > 2:
        raise InputError(
            f"False alarms are of two classes, but there are {listing(map(repr, names))}. Merge some."
        )
    code = positive_code(names, pos_label)
    durations = read_numbers(seconds, "seconds").astype(np.float64)
    check_rows(y_true, seconds, "seconds")
    if durations.ndim != 1 or durations.min() < 0:
        raise InputError("seconds must hold one duration of 0 or more a row. Fix or drop the other rows.")

    def is_positive(column: Labels) -> Array:
        codes, own = compact(column)
        return np.array([names.index(name) == code for name in own]).take(codes)

    negative = ~is_positive(true)
    return negative & is_positive(predicted), durations * negative
