"""Judge each recording's measures: faults by themselves, and all else against the corpus."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.errors import counted
from voxeval.features.facts import FAULTS
from voxeval.metrics.inputs import Array
from voxeval.probes.corpus.issues import Issue, deviations

_CLIPPED = 0.001  # of the samples
_OFFSET, _OFFSET_TO_LEVEL = 0.01, 0.25
_SILENT_PEAK = 2**-13
_DEAD, _STEADY, _LIVELY = -50, 3, 8  # decibels
_SHORT_SECONDS = 0.1
_FAR = 4  # robust standard deviations
_ODD_DECIBELS, _ODD_LENGTH, _ODD_BANDWIDTH = 15, 2.5, 1.4  # the last two are ratios


def recording_issues(table: Table, facts: Array, measures: Array) -> Iterator[Issue]:
    issue = partial(Issue.among, table)
    is_silent = facts["silent"] | (measures["peak"] < _SILENT_PEAK) & ~facts["channels_cancel"]
    seconds, level, offset = facts["seconds"], measures["level"], np.abs(measures["offset"])
    for flag, (code, fault, _) in FAULTS.items():
        is_hit = is_silent if flag == "silent" else facts[flag]
        yield issue(code, f"are {fault}", is_hit, 0, lambda at: f"{seconds[at]:.2f} s")
    clipped, dropouts = measures["clipped"], measures["dropouts"]
    is_short = seconds < min(_SHORT_SECONDS, np.median(seconds) / 2)
    yield issue("very-short", "are very short", is_short, -seconds, lambda at: f"{seconds[at]:.3f} s")
    yield issue(
        "clipped-audio",
        "are clipped",
        (clipped >= _CLIPPED) & ~is_silent,
        clipped,
        lambda at: f"{clipped[at]:.1%} of its samples",
    )
    yield issue(
        "dropouts",
        "have gaps of digital silence within the sound",
        dropouts > 0,
        dropouts,
        lambda at: f"{counted(int(dropouts[at]), 'gap')}, from {measures['first_dropout'][at]:.2f} s",
    )
    yield issue(
        "dc-offset",
        "have a DC offset",
        (offset > np.maximum(_OFFSET, _OFFSET_TO_LEVEL * 10 ** (level / 20))) & ~is_silent,
        offset,
        lambda at: f"{measures['offset'][at]:+.3f} of full scale",
    )
    weakest, dynamics = measures["weakest_channel"], measures["dynamics"]
    yield issue(
        "dead-channel",
        "have a channel without sound",
        weakest < _DEAD,
        -weakest,
        lambda at: f"one of {facts['channels'][at]} channels",
    )
    strata = table.rows["label"].fillna("").to_numpy() if table.label_names else np.zeros(len(table))
    usual_dynamics = pd.Series(dynamics).groupby(strata).transform("median").to_numpy()
    yield issue(
        "steady-sound",
        "contain only a steady noise or tone, unlike others of their label",
        (dynamics < _STEADY) & (usual_dynamics > _LIVELY) & ~is_silent,
        -dynamics,
        lambda at: f"its level moves by {dynamics[at]:.1f} dB, and {usual_dynamics[at]:.0f} dB is usual",
    )
    yield _of_format(table, "odd-rate", "sample rate", facts["rate"], "{:,} Hz")
    yield _of_format(table, "odd-channels", "number of channels", facts["channels"], "{}")
    is_judged = ~is_silent & ~is_short
    is_usual_rate = facts["rate"] == _commonest(facts["rate"])
    for code, name, values, margin, unit, among in (
        ("odd-bandwidth", "bandwidth", measures["bandwidth"], _ODD_BANDWIDTH, "{:,.0f} Hz", is_usual_rate),
        ("odd-length", "length", seconds, _ODD_LENGTH, "{:,.2f} s", True),
    ):
        ratios = np.log(values)
        yield _of_measure(table, code, name, ratios, np.log(margin), is_judged & among, _as_ratio(unit))
    yield _of_measure(table, "odd-level", "level", level, _ODD_DECIBELS, is_judged, "{:.0f} dBFS".format)


def _commonest(values: Array) -> int:
    return int(np.bincount(values).argmax())


def _as_ratio(unit: str) -> Callable[[float], str]:
    return lambda logarithm: unit.format(np.exp(logarithm))


def _of_format(table: Table, code: str, name: str, values: Array, unit: str) -> Issue:
    usual = _commonest(values)
    fault = f"differ from the usual {name} of {unit.format(usual)}"
    return Issue.among(table, code, fault, values != usual, -values, lambda at: unit.format(values[at]))


def _of_measure(
    table: Table,
    code: str,
    name: str,
    values: Array,
    margin: float,
    is_judged: Array,
    shown: Callable[[float], str],
) -> Issue:
    """A value is odd if it is far from the median, both for this corpus's spread and by a ``margin`` of its own."""
    if not is_judged.any():
        return Issue(code, "", {})
    usual, far = deviations(values[is_judged])
    is_odd, distance = is_judged.copy(), np.abs(values - usual)
    is_odd[is_judged] = (np.abs(far) > _FAR) & (distance[is_judged] > margin)
    fault = f"are far from the usual {name} of {shown(usual)}"
    return Issue.among(table, code, fault, is_odd, distance, lambda at: shown(values[at]))
