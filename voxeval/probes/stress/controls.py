"""Controls on a few clips, without which a model that never hears the altered audio would look the most robust."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.findings import Finding, Severity
from voxeval.importing import failing_as
from voxeval.metrics.inputs import Array
from voxeval.models.adapter import as_files, outputs_for_paths
from voxeval.probes.stress.batches import CLEAN, Item, Workload, predict_altered
from voxeval.probes.stress.predictors import FilePredictor, Predictor
from voxeval.runtime import Runtime

_N_CLIPS = 40
_MOST_BY_CHANCE = 0.25  # the share of clips that may miss a control; without chance in the model, none does


class Control(NamedTuple):
    """A few clips, and the model's outputs for them where it can be given their own files."""

    predictor: Predictor
    items: list[Item]
    on_originals: pd.DataFrame | None


def control_for(workload: Workload, table: Table) -> Control:
    """Find the kind of WAV on which a model of paths answers as it does on the user's own files.

    Code that divides by 32,768 would else hear floats 90 dB down, and ``wave`` cannot open them at all.
    """
    predictor, items = workload.predictor, workload.items[:: -(-len(workload.items) // _N_CLIPS)]
    if not isinstance(predictor, FilePredictor):
        return Control(predictor, items, None)
    rows, integers = [item.row for item in items], replace(predictor, subtype="PCM_16")
    try:
        with failing_as(predictor.name), as_files(table.take(np.array(rows))) as paths:
            expected = outputs_for_paths(predictor.model, predictor.name, paths).set_axis(rows)
    except InputError:
        if all(item.file == item.clip.file for item in items):
            raise
        return Control(
            integers, items, None
        )  # segments have no files of their own, and were cut out as floats
    agreement, failure = {}, None
    for candidate in (predictor, integers):
        try:
            agreement[candidate.subtype] = _agreement(_outputs(candidate, items), expected)
        except InputError as error:
            failure = error
        if 1 in agreement.values():
            break
    if not agreement:
        raise InputError(
            f"{failure}\nIt ran on your own files, but not on copies of them as mono WAV files in a temporary "
            "folder. Make it read the audio at the paths that it is given."
        )
    return Control(
        replace(predictor, subtype=max(agreement, key=lambda each: agreement[each])), items, expected
    )


def _outputs(predictor: Predictor, items: list[Item]) -> pd.DataFrame:
    return predict_altered([Workload(predictor, items)], {}, 0, Runtime(jobs=1))[CLEAN].outputs


def _agreement(one: pd.DataFrame, other: pd.DataFrame) -> float:
    """Return the share of the cells that are equal, but for rounding."""
    one = one.drop(columns="path", errors="ignore")
    other = other.reindex(index=one.index, columns=one.columns)
    numbers = one.select_dtypes(float).columns.intersection(other.select_dtypes(float).columns)
    equal = one.astype(str) == other.astype(str)
    equal[numbers] = np.isclose(one[numbers].to_numpy(), other[numbers].to_numpy(), 1e-3, 1e-6)
    return float(equal.to_numpy(bool).mean())


def control_findings(
    control: Control, workload: Workload, clean: Table, unchanged_by: Callable[[pd.DataFrame], Array]
) -> Iterator[Finding]:
    """``unchanged_by`` marks which of some rows' outputs leave their clean prediction as it was."""
    predictor, items, on_originals = control
    same = unchanged_by(_outputs(predictor, items) if on_originals is None else on_originals)
    if not same.all():
        message = (
            f"{predictor.name} gave a different prediction for {(~same).sum()} of {len(same)} clips when it got the "
            "same audio again, so not every change is due to an alteration."
        )
        remedy = (
            "Switch off dropout and random crops, and let no prediction depend on the other clips of a batch."
        )
        if on_originals is not None:
            remedy += " It must also predict the same for a file and for its copy as a mono WAV."
        evidence = {"n_clips": len(same), "n_changed": int((~same).sum())}
        severity: Severity = "error" if (~same).mean() > _MOST_BY_CHANCE else "warning"
        yield Finding("answers-unsteady", severity, message, remedy, clean.place(), evidence)
    if swapped := _swapped(items, workload.items, clean):
        kept = unchanged_by(_outputs(predictor, swapped))
        if kept.mean() > _MOST_BY_CHANCE:
            message = (
                f"{predictor.name} kept its prediction for {kept.sum()} of {len(kept)} clips whose audio was "
                "swapped for that of a clip with another prediction. It ignores the audio that it is given, so "
                "these figures mean nothing."
            )
            remedy = "Make it compute from the audio that it is given, and not from names, a cache or stored features."
            evidence = {"n_clips": len(kept), "n_kept": int(kept.sum())}
            yield Finding("audio-ignored", "error", message, remedy, clean.place(), evidence)


def _swapped(items: list[Item], donors: list[Item], clean: Table) -> list[Item]:
    """Put under each clip's name the sound of a clip with another prediction."""
    rows, swapped = clean.rows[["label", "prediction"]], []
    rng = np.random.default_rng(0)
    for item in items:
        differs = ~clean.task.outputs.unchanged(rows, rows.iloc[np.full(len(rows), item.row)])
        if others := [donor for donor in donors if differs[donor.row]]:
            swapped.append(item._replace(clip=others[rng.integers(len(others))].clip))
    return swapped
