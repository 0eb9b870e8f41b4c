"""Metrics of events in time."""

import warnings
from typing import Literal

import numpy as np

from voxeval.errors import UndefinedMetricWarning, refuse_unknown
from voxeval.metrics import event_formulas
from voxeval.metrics.event_inputs import EventLists, FrameScores, read_events, read_frames
from voxeval.metrics.event_matching import COLLAR, OFFSET_SHARE
from voxeval.metrics.event_values import value_on
from voxeval.metrics.inputs import Column
from voxeval.metrics.kinds import EventFormula, PsdsFormula
from voxeval.metrics.timelines import Timeline


def event_f1(
    y_true: EventLists,
    y_pred: EventLists,
    *,
    average: Literal["macro", "micro"] = "macro",
    collar: float = COLLAR,
    offset_share: float = OFFSET_SHARE,
) -> float:
    """F1 of whole events. Each detection finds one event at most, and as many are paired as can be.

    Parameters
    ----------
    y_true, y_pred : dict, list or data frame
        The true and the detected events: each recording's list of ``(onset, offset, label)`` in seconds, or DCASE's
        columns ``filename``, ``onset``, ``offset`` and ``event_label``.
    average : {"macro", "micro"}
        The mean over the labels that have true events, or one score of all events together.
    collar : float
        The seconds by which an onset or an offset may be off.
    offset_share : float
        An offset may also be off by this share of the true event's length. With ``inf``, only onsets count.

    Returns
    -------
    float

    Examples
    --------
    >>> event_f1({"a.wav": [(1, 2, "dog"), (5, 6, "dog"), (7, 8, "dog")]}, {"a.wav": [(1.1, 2.1, "dog")]})
    0.5
    """
    formula = event_formulas.event_f1(_is_pooled(average), collar, offset_share)
    return _value(formula, read_events(y_true, y_pred))


def segment_f1(
    y_true: EventLists,
    y_pred: EventLists,
    *,
    average: Literal["macro", "micro"] = "macro",
    segment: float = 1,
) -> float:
    """F1 of fixed segments. A label is active in each segment that one of its events reaches into.

    Parameters
    ----------
    y_true, y_pred : dict, list or data frame
        The true and the detected events: each recording's list of ``(onset, offset, label)`` in seconds, or DCASE's
        columns ``filename``, ``onset``, ``offset`` and ``event_label``.
    average : {"macro", "micro"}
        The mean over the labels that have true events, or one score of all events together.
    segment : float
        The segments' length in seconds.

    Returns
    -------
    float

    Examples
    --------
    >>> segment_f1([[(0, 3, "dog")]], [[(2.5, 3, "dog")]])
    0.5
    """
    return _value(event_formulas.segment_f1(_is_pooled(average), segment), read_events(y_true, y_pred))


def segment_error_rate(y_true: EventLists, y_pred: EventLists, *, segment: float = 1) -> float:
    """The substituted, missed and inserted labels of all segments, over the true ones.

    Parameters
    ----------
    y_true, y_pred : dict, list or data frame
        The true and the detected events: each recording's list of ``(onset, offset, label)`` in seconds, or DCASE's
        columns ``filename``, ``onset``, ``offset`` and ``event_label``.
    segment : float
        The segments' length in seconds.

    Returns
    -------
    float
        0 or more; lower is better.

    Examples
    --------
    >>> segment_error_rate([[(0, 4, "dog")]], [[(0, 3, "dog"), (3, 4, "cat")]])
    0.25
    """
    return _value(event_formulas.segment_error_rate(segment), read_events(y_true, y_pred))


def intersection_f1(
    y_true: EventLists,
    y_pred: EventLists,
    *,
    average: Literal["macro", "micro"] = "macro",
    dtc: float = 0.5,
    gtc: float = 0.5,
) -> float:
    """F1 by overlap, which forgives an event that was detected in pieces.

    Parameters
    ----------
    y_true, y_pred : dict, list or data frame
        The true and the detected events: each recording's list of ``(onset, offset, label)`` in seconds, or DCASE's
        columns ``filename``, ``onset``, ``offset`` and ``event_label``.
    average : {"macro", "micro"}
        The mean over the labels that have true events, or one score of all events together.
    dtc : float
        A detection is false unless this share of it lies on true events of its label.
    gtc : float
        An event is found if detections that are not false cover this share of it.

    Returns
    -------
    float

    Examples
    --------
    >>> intersection_f1([[(0, 4, "dog")]], [[(0, 1, "dog"), (2, 3.5, "dog")]])
    1.0
    """
    return _value(event_formulas.intersection_f1(_is_pooled(average), dtc, gtc), read_events(y_true, y_pred))


def psds1(
    y_true: EventLists, y_score: FrameScores, seconds: Column | None = None, **settings: float
) -> float:
    """The polyphonic sound detection score over all thresholds, in DCASE's first setting, which rewards good timing.

    Parameters
    ----------
    y_true : dict, list or data frame
        The true events, as for :func:`event_f1`.
    y_score : dict or list
        Each recording's frames: a data frame or a dict with ``onset``, ``offset`` and a column of scores a label.
    seconds : dict or array-like, optional
        Each recording's duration. By default it is the end of its last frame.
    **settings
        Changes to ``dtc=0.7``, ``gtc=0.7``, ``cttc=0.3``, ``alpha_ct=0``, ``alpha_st=1`` and ``max_false_alarms=100``.

    Returns
    -------
    float

    Examples
    --------
    >>> frames = {"onset": [0, 1, 2], "offset": [1, 2, 3], "dog": [0.1, 0.8, 0.3]}
    >>> psds1({"a.wav": [(1, 2, "dog")]}, {"a.wav": frames})
    1.0
    """
    return _value(_psds("psds1", settings), read_frames(y_true, y_score, seconds))


def psds2(
    y_true: EventLists, y_score: FrameScores, seconds: Column | None = None, **settings: float
) -> float:
    """The same in DCASE's second setting, which is lenient on timing, and punishes taking one label for another.

    Parameters
    ----------
    y_true, y_score, seconds
        As for :func:`psds1`.
    **settings
        The same too, but that the defaults are ``dtc=0.1``, ``gtc=0.1`` and ``alpha_ct=0.5``.

    Returns
    -------
    float

    Examples
    --------
    >>> frames = {"onset": [0, 1, 2], "offset": [1, 2, 3], "dog": [0.1, 0.8, 0.3]}
    >>> psds2({"a.wav": [(1.8, 2.2, "dog")]}, {"a.wav": frames})
    1.0
    """
    return _value(_psds("psds2", settings), read_frames(y_true, y_score, seconds))


def _is_pooled(average: str) -> bool:
    refuse_unknown("average", [average], ["macro", "micro"])
    return average == "micro"


def _psds(name: str, settings: dict[str, float]) -> EventFormula | PsdsFormula:
    refuse_unknown("setting", settings, PsdsFormula._fields, name)
    return event_formulas.EVENT_BUILDERS[name](**settings)


def _value(formula: EventFormula | PsdsFormula, timeline: Timeline) -> float:
    if np.isnan(value := value_on(timeline, formula)):
        message = "There is no true event, so the result is undefined (NaN)."
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)
    return value
