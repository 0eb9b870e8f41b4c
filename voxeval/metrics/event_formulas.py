"""Build the formulas of events from their settings. The defaults are DCASE's."""

from collections.abc import Callable
from functools import partial

from voxeval.metrics import event_counts, tagwise
from voxeval.metrics.event_matching import COLLAR, OFFSET_SHARE
from voxeval.metrics.kinds import EventFormula, PsdsFormula
from voxeval.metrics.settings import check_settings


def event_f1(is_pooled: bool, /, collar: float = COLLAR, offset_share: float = OFFSET_SHARE) -> EventFormula:
    check_settings(collar=collar, offset_share=offset_share)
    tallies = partial(event_counts.within_collars, collar=collar, offset_share=offset_share)
    return EventFormula(tallies, tagwise.f1, is_pooled)


def segment_f1(is_pooled: bool, /, segment: float = 1) -> EventFormula:
    check_settings(segment=segment)
    return EventFormula(partial(event_counts.in_segments, segment=segment), tagwise.f1, is_pooled)


def segment_error_rate(segment: float = 1) -> EventFormula:
    check_settings(segment=segment)
    tallies = partial(event_counts.in_segments_across_labels, segment=segment)
    return EventFormula(tallies, event_counts.error_rate, is_pooled=True)


def intersection_f1(is_pooled: bool, /, dtc: float = 0.5, gtc: float = 0.5) -> EventFormula:
    check_settings(dtc=dtc, gtc=gtc)
    return EventFormula(partial(event_counts.by_intersection, dtc=dtc, gtc=gtc), tagwise.f1, is_pooled)


def psds(
    dtc: float = 0.7,
    gtc: float = 0.7,
    cttc: float = 0.3,
    alpha_ct: float = 0,
    alpha_st: float = 1,
    max_false_alarms: float = 100,
) -> PsdsFormula:
    formula = PsdsFormula(dtc, gtc, cttc, alpha_ct, alpha_st, max_false_alarms)
    check_settings(**formula._asdict())
    return formula


EVENT_BUILDERS: dict[str, Callable[..., EventFormula | PsdsFormula]] = {
    "event_f1_macro": partial(event_f1, False),
    "event_f1_micro": partial(event_f1, True),
    "segment_f1_macro": partial(segment_f1, False),
    "segment_f1_micro": partial(segment_f1, True),
    "segment_error_rate": segment_error_rate,
    "intersection_f1_macro": partial(intersection_f1, False),
    "psds1": psds,
    "psds2": partial(psds, dtc=0.1, gtc=0.1, alpha_ct=0.5),
}
