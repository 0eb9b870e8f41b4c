"""Decide which columns of a table are features, so that no id or label is trained on."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from voxeval.columns.cells import as_numbers, is_measured
from voxeval.columns.standard import (
    AUDIO_GROUP_COLUMN,
    AUDIO_ID_COLUMN,
    CHANNEL_COLUMN,
    FILE_COLUMN,
    SETTINGS_COLUMN,
    SOURCE_TIMES,
    SPLIT_GROUP_COLUMN,
)
from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.errors import InputError, listing, option, unknown
from voxeval.findings import Finding

FEATURE_TABLE_FORMAT = 1

_STANDARD = {
    *("path", "label", "speaker", "recording", "start", "end", "split", "fold"),
    *(AUDIO_ID_COLUMN, AUDIO_GROUP_COLUMN, SPLIT_GROUP_COLUMN, FILE_COLUMN, CHANNEL_COLUMN, *SOURCE_TIMES),
}
_DESCRIBES_CLIP = re.compile(
    r"(?i:unnamed: \d+|__index_level_\d+__|(.*[ _.-])?(id|idx|index|label|class|target|fold|split)|.*_original"
    r"|age|sex|gender|take|actor|subject|participant|session|speaker|spk|file|filename|name"
    r"|duration|length|sample_?rate|sr|channels|frame_?(time|index))|.*[a-z](ID|Id)"
)
_NAMES_A_LABEL = re.compile(r"(?i)^y$|emotion|category|code")
_COPY = "it follows from the label"
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")
_FEW_MEASUREMENTS = 4


def find_features(table: Table, asked: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """Return the feature columns that the table should have (none for clips), and what was left out."""
    rows = table.rows
    free = [name for name in rows.columns if name not in {*_STANDARD, *table.groups, *table.non_features}]
    if asked:
        for pattern in asked:
            if not any(name == pattern or fnmatchcase(name, pattern) for name in free):
                raise InputError(f"{table.name}: {unknown('feature column', pattern, free)}")
        return [name for name in free if any(name == each or fnmatchcase(name, each) for each in asked)], []
    if SETTINGS_COLUMN in table and len(table):
        return numbered_names(stored_settings(table)["columns"]), []
    kinds = dict(zip(rows.columns, (dtype.kind for dtype in rows.dtypes), strict=True))
    numeric = [name for name in free if kinds[name] in "biuf" or _mostly_numbers(rows[name])]
    descriptive = [name for name in numeric if _DESCRIBES_CLIP.fullmatch(name)]
    reasons = dict.fromkeys(descriptive, "its name says that it describes the clip")
    suspects = _coarse_columns(rows, [name for name in numeric if name not in reasons], kinds)
    reasons |= {name: reason for name in suspects if (reason := _why_not_a_feature(name, rows))}
    features = [name for name in numeric if name not in reasons]
    if _lists_audio(table, features):
        return [], []
    reasons |= dict.fromkeys(sorted(set(free) - set(numeric), key=free.index), "it is text")
    findings = []
    if copies := [
        name for name in suspects if reasons.get(name) == _COPY and not _NAMES_A_LABEL.search(name)
    ]:
        message = (
            f"The label can be derived from {listing(map(repr, copies))}, which voxeval does not train on."
        )
        remedy = "Make sure that your own model does not either, and drop the column."
        findings.append(Finding("label-copy", "warning", message, remedy, table.place(column=copies[0])))
    if reasons:
        explained = (f"{name!r} ({why})" for name, why in reasons.items())
        message = f"Not used as features: {listing(explained, 12)}."
        remedy = f"To choose the features yourself, use {option('feature_columns')}."
        severity: Any = "warning" if set(reasons) & set(numeric) else "info"
        evidence = {"columns": reasons}
        findings.append(Finding("columns-set-aside", severity, message, remedy, table.place(), evidence))
    return features + _gaps(free, features), findings


def stored_settings(table: Table) -> dict[str, Any]:
    """Return the settings that made a feature table, which every row carries."""
    place = table.place(column=SETTINGS_COLUMN)
    values = table.rows[SETTINGS_COLUMN].unique()
    if len(values) > 1:
        raise InputError(
            f"{place}: the rows were made with different settings. Make all features in one run."
        )
    try:
        settings = dict(json.loads(values[0]))
        version = int(settings["format"])
        if version <= FEATURE_TABLE_FORMAT and not 0 < sum(dict(settings["columns"]).values()) < 10**5:
            raise ValueError(settings)
    except (ValueError, TypeError, KeyError):
        raise InputError(
            f"{place}: the settings are damaged. Make the table again, or drop this column."
        ) from None
    if version > FEATURE_TABLE_FORMAT:
        raise InputError(f"{place}: format {version} comes from a newer voxeval. Upgrade to read it.")
    return settings


def numbered_names(columns: Mapping[str, int]) -> list[str]:
    return [f"{prefix}_{number}" for prefix, count in columns.items() for number in range(count)]


def _mostly_numbers(column: "pd.Series[Any]") -> bool:
    sample = column.iloc[:: max(1, len(column) // 200)]
    filled = sample[sample.notna() & (sample.astype(str).str.strip() != "")]
    return len(filled) == 0 or bool(as_numbers(filled).notna().mean() >= 0.5)


def _coarse_columns(rows: pd.DataFrame, names: list[str], kinds: dict[str, str]) -> list[str]:
    """Return those whose first rows are whole numbers or repeat as the labels do. Only they can be ids or copies."""
    if "label" not in rows or not names or rows.empty:
        return []
    head = rows.iloc[:50][names]
    are_numbers = all(kinds[name] in "biuf" for name in names)
    values = (head if are_numbers else head.apply(as_numbers)).to_numpy(np.float64)
    distinct = 1 + np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0), axis=0)
    is_coarse = (values == values.round()).all(axis=0) | (distinct <= rows["label"].iloc[:50].nunique())
    return [name for name, coarse in zip(names, is_coarse, strict=True) if coarse]


def _why_not_a_feature(name: str, rows: pd.DataFrame) -> str:
    values = as_numbers(rows[name])
    distinct, classes = values.nunique(), rows["label"].nunique()
    is_coarse = 1 < distinct <= classes <= len(rows) / 2
    if is_coarse and classes == len(set(zip(values, rows["label"], strict=True))):
        return _COPY
    is_dense = values.max() - values.min() < 2 * len(rows)
    if (values % 1 == 0).all() and distinct == len(rows) > 3 and (is_dense or values.is_monotonic_increasing):
        return "it numbers the rows"
    return ""


def _lists_audio(table: Table, features: list[str]) -> bool:
    """Tell a clips table with a few measurements beside it from a feature table."""
    if "path" not in table:  # beside the times of segments, a few whole numbers are annotations
        are_counts = len(features) <= 3 * _FEW_MEASUREMENTS and not any(
            is_measured(table.rows[name]) for name in features
        )
        return not features or (table.has_times and are_counts)
    if len(features) > 3 * _FEW_MEASUREMENTS:
        return False
    if has_audio(table):  # annotations, such as ratings, are trained on only if that is asked for
        return True
    fractional = [
        name for name in features if (as_numbers(table.rows[name].iloc[:200]).dropna() % 1 != 0).any()
    ]
    numbered = [name for name in fractional if _NUMBERED.fullmatch(name)]
    return len(fractional) <= _FEW_MEASUREMENTS and len(numbered) < 2


def _gaps(columns: list[str], features: list[str]) -> list[str]:
    """Find holes in runs such as mfcc_0 to mfcc_19. Sparse numbers, such as percentiles, are no run."""
    runs: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for name in columns:
        if match := _NUMBERED.fullmatch(name):
            runs[match[1], match[3]][int(match[2])] = name
    gaps: list[str] = []
    for (before, after), run in runs.items():
        span = max(run) - min(run) + 1
        has_few_holes = len(run) >= 4 and len(run) < span <= 4 * len(run) / 3
        if has_few_holes and np.isin(list(run.values()), features).any():
            gaps += [f"{before}{number}{after}" for number in range(min(run), max(run)) if number not in run]
    return gaps
