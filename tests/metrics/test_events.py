"""The metrics of events, against sed_eval and against plain definitions."""

import warnings

import event_definitions as definitions
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from voxeval import InputError, metrics, stats
from voxeval.errors import UndefinedMetricWarning
from voxeval.metrics.event_inputs import read_frames
from voxeval.metrics.event_values import value_on
from voxeval.metrics.registry import lookup
from voxeval.stats.events import jackknife_events

with warnings.catch_warnings(action="ignore"):
    import sed_eval

LABELS = ["bell", "cat", "dog"]
AVERAGES = st.sampled_from(["micro", "macro"])


def event_lists(n_recordings, steps_a_second, most=8):
    """Times lie on a grid, so that events overlap, touch, and sit right on the collars."""
    event = st.builds(
        lambda onset, length, label: (onset / steps_a_second, (onset + length) / steps_a_second, label),
        st.integers(0, 16),
        st.integers(1, 14),
        st.sampled_from(LABELS),
    )
    return st.lists(st.lists(event, max_size=most), min_size=n_recordings, max_size=n_recordings)


@st.composite
def truth_and_detections(draw, steps_a_second=10):
    n_recordings = draw(st.integers(1, 3))
    true, found = (draw(event_lists(n_recordings, steps_a_second)) for _ in range(2))
    assume(any(true))
    return true, found


def of_sed_eval(evaluator, true, found):
    for sides in zip(true, found, strict=True):
        evaluator.evaluate(
            *(
                [{"filename": "a", "onset": a, "offset": b, "event_label": label} for a, b, label in side]
                for side in sides
            )
        )
    return evaluator


def f1_of(evaluator, average):
    """From its counts, as sed_eval leaves a label that is never detected out of its macro average."""
    counts = [evaluator.overall] if average == "micro" else evaluator.class_wise.values()
    return np.mean([2 * each["Ntp"] / (each["Nref"] + each["Nsys"]) for each in counts if each["Nref"]])


@given(
    truth_and_detections(), AVERAGES, st.sampled_from([0.2, 0.5, 1]), st.sampled_from([0, 0.2, 0.5, np.inf])
)
def test_event_f1_agrees_with_sed_eval_and_the_definition(lists, average, collar, share):
    found = metrics.event_f1(*lists, average=average, collar=collar, offset_share=share)
    evaluator = sed_eval.sound_event.EventBasedMetrics(
        LABELS, evaluate_offset=share < 1, t_collar=float(collar), percentage_of_length=float(min(share, 1))
    )
    assert found == pytest.approx(f1_of(of_sed_eval(evaluator, *lists), average))
    assert found == pytest.approx(
        definitions.f1(definitions.by_collars, *lists, average, collar=collar, offset_share=share)
    )


def test_the_matching_is_the_largest_and_not_the_first():
    true, found = [[(1.0, 2.0, "dog"), (1.1, 2.3, "dog")]], [[(1.0, 2.15, "dog"), (1.05, 1.9, "dog")]]
    assert metrics.event_f1(true, found) == 1


@given(truth_and_detections(4), AVERAGES, st.sampled_from([0.5, 1.0, 2.0]))
def test_segments_agree_with_sed_eval(lists, average, segment):
    evaluator = of_sed_eval(sed_eval.sound_event.SegmentBasedMetrics(LABELS, segment), *lists)
    assert metrics.segment_f1(*lists, average=average, segment=segment) == pytest.approx(
        f1_of(evaluator, average)
    )
    assert metrics.segment_error_rate(*lists, segment=segment) == pytest.approx(
        evaluator.overall_error_rate()["error_rate"]
    )


@given(truth_and_detections(), AVERAGES, st.sampled_from([0.1, 0.5, 1]), st.sampled_from([0.1, 0.5, 1]))
def test_intersection_f1_agrees_with_the_definition(lists, average, dtc, gtc):
    expected = definitions.f1(definitions.by_intersection, *lists, average, dtc=dtc, gtc=gtc)
    assert metrics.intersection_f1(*lists, average=average, dtc=dtc, gtc=gtc) == pytest.approx(expected)


@st.composite
def truth_and_frames(draw, fewest=1):
    true = draw(event_lists(draw(st.integers(fewest, 3)), 2, most=4))
    assume(any(true))
    rng, frames = np.random.default_rng(draw(st.integers(0, 2**32 - 1))), []
    for events in true:
        edges = np.arange(rng.integers(15, 20) + 1.0)
        scores = {
            label: [any(a <= at + 0.5 < b for a, b in definitions.own(events, label)) for at in edges[:-1]]
            for label in LABELS
        }
        noisy = {label: rng.normal(each, 0.5).round(rng.choice([0, 1, 3])) for label, each in scores.items()}
        frames.append({"onset": edges[:-1], "offset": edges[1:], **noisy})
    return true, frames


@given(
    truth_and_frames(),
    st.sampled_from(["psds1", "psds2"]),
    st.sampled_from([100, 1000]),
    st.sampled_from([0, 1]),
)
def test_psds_agrees_with_the_definition(given_frames, name, most, alpha_st):
    settings = {"max_false_alarms": most, "alpha_st": alpha_st}
    expected = definitions.psds(*given_frames, **lookup(name).formula._asdict() | settings)
    assert getattr(metrics, name)(*given_frames, **settings) == pytest.approx(expected, abs=1e-9)


@given(truth_and_frames(fewest=3))
def test_the_jackknife_of_psds_is_psds_without_each_group(given_frames):
    timeline, formula = read_frames(*given_frames), lookup("psds2(max_false_alarms=2000)").formula
    expected = [value_on(timeline.take(np.delete(np.arange(3), group)), formula) for group in range(3)]
    np.testing.assert_allclose(
        jackknife_events(formula, timeline, np.arange(3)).left_out, expected, atol=1e-9
    )


def test_a_run_of_detections_off_the_events_is_one_false_alarm():
    true, found = (
        {"a": [(5, 6, "go")], "b": []},
        {"a": [(5.9, 7, "go"), (8, 9, "go"), (9, 10, "go")], "b": [(1, 2, "up")]},
    )
    assert metrics.false_alarms_per_hour(true, found, {"b": 1200, "a": 600}) == 4
    assert (
        stats.interval(true, found, metric="false_alarms_per_hour", seconds=[600, 1200], pos_label="go").value
        == 2
    )


def test_an_event_of_no_length_is_an_instant():
    true = [[(2, 2, "click")]]
    assert (
        metrics.event_f1(true, [[(2.1, 2.1, "click")]])
        == metrics.segment_f1(true, [[(2.5, 3, "click")]])
        == 1
    )
    assert metrics.intersection_f1(true, true) == 1


def test_without_true_events_there_is_no_score():
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(metrics.event_f1([[]], [[(1, 2, "dog")]]))


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ({"b": []}, "recordings that y_true lacks: 'b'"),
        ([[], []], "one entry for each of the 1 recordings"),
        ({"a": [(2, 1, "dog")]}, "not before the onset"),
        ({"a": [(np.nan, 1, "dog")]}, "seconds from 0"),
        ({"a": [(1, 2, None)]}, "and a label"),
        ({"a": [(1, 2, 0)]}, "Some labels are text"),
        ({"a": [(1, 2)]}, r"list of \(onset, offset, label\)"),
        ({"a": [(1, 12, "dog")]}, "ends after the recording"),
    ],
)
def test_events_that_could_be_misread_are_refused(found, message):
    with pytest.raises(InputError, match=message):
        stats.interval({"a": [(1, 2, "dog")]}, found, metric="event_f1_macro", seconds=[10])


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ({"onset": [0, 1], "offset": [1, 2], "cat": [0, 1]}, "no column for 'dog'"),
        ({"onset": [0, 0.5], "offset": [1, 1.5], "dog": [0, 1]}, "does not follow"),
        ({"onset": [0, 1], "offset": [1, 2], "dog": [0, np.nan]}, "not a finite number"),
        ([(0, 1, "dog")], "frames with the columns"),
    ],
)
def test_frames_that_could_be_misread_are_refused(frames, message):
    with pytest.raises(InputError, match=message):
        metrics.psds1({"a": [(1, 2, "dog")]}, {"a": frames})


def test_real_detections_get_the_values_of_sed_eval(corpora):
    true, found = (
        pd.read_csv(corpora / "events/truth.tsv", sep="\t"),
        pd.read_csv(corpora / "events/detections.csv"),
    )
    expected = {
        "event_f1_micro": 0.409501,
        "event_f1_macro": 0.398728,
        "segment_f1_micro": 0.754658,
        "segment_f1_macro": 0.693526,
        "segment_error_rate": 0.375196,
    }
    assert {name: lookup(name).function(true, found) for name in expected} == pytest.approx(
        expected, abs=1e-6
    )
