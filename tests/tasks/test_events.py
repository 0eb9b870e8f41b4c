"""Events as DCASE, Raven, Audacity, BirdNET, Praat and RTTM write them; and scores for each frame."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from praatio import textgrid

import voxeval
from benchmarks.intervals.simulated_events import as_list, detections, frame_scores, true_events
from voxeval import InputError, metrics, stats
from voxeval.gate.asserting import verdicts_of

LABELS = ["bell", "cat", "dog"]
RNG = np.random.default_rng(0)
TRUE = [*[each for each in true_events(60, LABELS, RNG) if len(each) > 1][:11], []]
FOUND = [
    [(round(a, 3), round(b, 3), label) for a, b, label in each] for each in detections(TRUE, [1] * 12, RNG)
]
FOUND[-1] = [(1.0, 2.0, "dog")]
FRAMES = frame_scores(TRUE, LABELS, [2] * 12, RNG)
NAMES = [f"r{row}" for row in range(12)]
DURATIONS = pd.DataFrame({"filename": [f"{name}.wav" for name in NAMES], "duration": 10.0})


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def in_folder(folder, ending, write, tables):
    Path(folder).mkdir()
    for name, own in zip(NAMES, tables, strict=True):
        write(own, Path(folder, name + ending))
    return folder


def as_dcase(events, name):
    as_list(events).to_csv(f"{name}.tsv", sep="\t", index=False)
    return f"{name}.tsv"


def as_audacity(events, name):
    return in_folder(
        name,
        ".txt",
        lambda own, file: file.write_text("".join(f"{a:f}\t{b:f}\t{c}\n" for a, b, c in own)),
        events,
    )


def as_raven(events, name):
    def write(own, file):
        rows = [
            (at, view, 1, *event)
            for at, event in enumerate(own, 1)
            for view in ("Waveform 1", "Spectrogram 1")
        ]
        columns = ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)", "Annotation"]
        pd.DataFrame(rows, columns=columns).to_csv(file, sep="\t", index=False)

    return in_folder(name, ".Table.1.selections.txt", write, events)


def as_praat(events, name):
    def write(own, file):
        grid = textgrid.Textgrid()
        for at, event in enumerate(own or [(0, 1, "")]):
            grid.addTier(textgrid.IntervalTier(f"tier{at}", [event], 0, 11))
        grid.save(str(file), "long_textgrid", True)
        file.write_text(file.read_text(), "utf-16")

    return in_folder(name, ".TextGrid", write, events)


def as_rttm(events, name):
    lines = (
        f"SPEAKER {recording} 1 {a} {b - a:.3f} <NA> <NA> {label} <NA> <NA>\n"
        for recording, own in zip(NAMES, events, strict=True)
        for a, b, label in own
    )
    Path(f"{name}.rttm").write_text("".join(lines))
    return f"{name}.rttm"


def values(result):
    return {name: each.value for name, each in result.best.metrics.items()}


def errors(result):
    return [each.code for each in result.findings if each.severity == "error"]


FORMS = [as_dcase, as_audacity, as_raven, as_praat, as_rttm]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_one_answer_as_the_truth_and_as_the_detections(form):
    expected = {
        "event_f1_macro": metrics.event_f1(TRUE, FOUND),
        "segment_error_rate": metrics.segment_error_rate(TRUE, FOUND),
        "false_alarms_per_hour": metrics.false_alarms_per_hour(TRUE, FOUND, [10] * 12),
    }
    for found, truth in ((form(FOUND, "found"), as_list(TRUE)), (as_list(FOUND), form(TRUE, "truth"))):
        result = voxeval.score(found, clips=truth, durations=DURATIONS)
        assert {name: values(result)[name] for name in expected} == pytest.approx(expected)
        assert (result.n_clips, result.n_groups, errors(result)) == (12, 12, [])


def test_events_are_told_from_segments_that_were_classified():
    truth = as_list(TRUE).dropna()
    assert voxeval.score(as_list(FOUND), clips=as_list(TRUE)).task.name == "events"
    assert (
        voxeval.score(
            truth.rename(columns={"event_label": "prediction"}), clips=truth, group="path"
        ).task.name
        == "classification"
    )


def test_birdnet_is_cut_at_its_confidence_and_read_by_the_names_of_the_truth():
    def write(own, file):
        rows = [(a, b, f"Avis {label}", label, 0.9) for a, b, label in own] + [(0, 3, "Avis cat", "cat", 0.2)]
        pd.DataFrame(
            rows, columns=["Start (s)", "End (s)", "Scientific name", "Common name", "Confidence"]
        ).to_csv(file, index=False)

    folder = in_folder("birds", ".BirdNET.results.csv", write, FOUND)
    cut, uncut = (
        voxeval.score(folder, clips=as_list(TRUE), threshold=each).best.headline.value for each in (0.5, None)
    )
    assert uncut < cut == pytest.approx(metrics.event_f1(TRUE, FOUND))


@pytest.mark.usefixtures("flags")
def test_durations_come_from_the_audio_and_are_needed_only_for_false_alarms():
    options = {"clips": as_dcase(TRUE, "truth"), "metrics": "false_alarms_per_hour"}
    with pytest.raises(InputError, match="--durations"):
        voxeval.score(as_list(FOUND), **options)
    for at, name in enumerate(NAMES):
        soundfile.write(f"{name}.wav", np.full(20 * 800, at / 20), 800)
    expected = metrics.false_alarms_per_hour(TRUE, FOUND, [20] * 12)
    assert values(voxeval.score(as_list(FOUND), **options))["false_alarms_per_hour"] == pytest.approx(
        expected
    )


def test_a_point_label_is_an_event_of_no_length():
    Path("a.txt").write_text("1.0\t1.0\tclick\n3.0\t4.0\tclick\n")
    assert (
        voxeval.score(
            as_list([[(1.1, 1.1, "click")]]).assign(filename="a"), clips="a.txt"
        ).best.headline.value
        == 2 / 3
    )


@pytest.mark.parametrize("side", ["found", "truth"])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"offset": 0.0}, "is before the onset"),
        ({"offset": 12.0}, "after its recording"),
        ({"onset": -1.0}, "is not a time"),
        ({"onset": None}, "is empty"),
        ({"event_label": None}, "is empty"),
        ({"event_label": "cat|dog"}, "no event's label may"),
    ],
)
def test_a_faulty_event_is_named_by_its_file_and_row(side, cells, message):
    tables = {"found": as_list(FOUND).dropna(), "truth": as_list(TRUE).dropna()}
    tables[side].loc[tables[side].index[2], list(cells)] = list(cells.values())
    for name, rows in tables.items():
        rows.to_csv(f"{name}.csv", index=False)
    with pytest.raises(InputError, match=f"(?s){side}.csv, row 4.*{message}"):
        voxeval.score("found.csv", clips="truth.csv", durations=DURATIONS)


def test_detections_in_an_unknown_recording_are_refused_unless_the_durations_list_it():
    truth = as_list(TRUE[:-1])
    with pytest.raises(InputError, match=r"'r11.wav' is not a recording in the table of true events"):
        voxeval.score(as_list(FOUND), clips=truth)
    result = voxeval.score(as_list(FOUND), clips=truth, durations=DURATIONS)
    assert "recordings-without-events" in [each.code for each in result.findings]


def test_a_detector_that_found_nothing_scores_nothing():
    Path("found.csv").write_text("filename,onset,offset,event_label\n")
    card = voxeval.score("found.csv", clips=as_list(TRUE)).best
    assert (card.headline.value, card.beats_null) == (0, False)


def test_labels_that_are_spelt_otherwise_are_an_error_until_they_are_mapped():
    found, truth = as_list(FOUND).replace("dog", "Dog"), as_list(TRUE)
    assert errors(voxeval.score(found, clips=truth)) == ["unknown-class"]
    assert voxeval.score(found, clips=truth, map={"Dog": "dog"}).best.headline.value == metrics.event_f1(
        TRUE, FOUND
    )


def test_groups_and_slices_come_from_the_truth_or_the_durations():
    sites = DURATIONS.assign(site=np.arange(12) // 3)
    result = voxeval.score(as_list(FOUND), clips=as_list(TRUE), durations=sites, group="site", slices="site")
    assert result.best.headline == stats.interval(TRUE, FOUND, metric="event_f1_macro", groups=sites["site"])
    assert result.slices["site"]["1"].score.value == pytest.approx(metrics.event_f1(TRUE[3:6], FOUND[3:6]))


def as_score_files(frames, name="frames"):
    return in_folder(name, ".tsv", lambda own, file: own.to_csv(file, sep="\t", index=False), frames)


def as_one_table(frames):
    rows = pd.concat(own.assign(filename=name) for name, own in zip(NAMES, frames, strict=True))
    return rows.sample(frac=1, random_state=0)


@pytest.mark.parametrize("form", [as_score_files, as_one_table])
def test_frames_give_psds_and_detections_and_are_saved_whole(form):
    result = voxeval.score(form(FRAMES), clips=as_list(TRUE), durations=DURATIONS, out="out")
    options = {"metric": "psds1", "seconds": DURATIONS["duration"].to_numpy()}
    assert result.best.headline.to_dict() == pytest.approx(stats.interval(TRUE, FRAMES, **options).to_dict())
    assert result.best.versus_null.to_dict() == pytest.approx(
        stats.compare_to_null(TRUE, FRAMES, **options).to_dict()
    )
    assert 0 < values(result)["event_f1_macro"] < values(result)["psds2"]
    assert values(voxeval.score(next(Path("out").glob("predictions*")))) == values(result)


def test_a_fault_in_a_score_file_is_named_by_that_file():
    frames = [own.copy() for own in FRAMES]
    frames[7].loc[5, "cat"] = np.nan
    with pytest.raises(InputError, match=r"frames/r7.tsv, row 7, column 'score_cat'"):
        voxeval.score(as_score_files(frames), clips=as_list(TRUE))


def test_a_recording_without_its_file_is_an_error():
    for folder, name in ((as_score_files(FRAMES), "r3.tsv"), (as_audacity(FOUND, "found"), "r3.txt")):
        Path(folder, name).unlink()
        assert errors(voxeval.score(folder, clips=as_list(TRUE))) == ["ids-missing"]


def test_a_gate_of_frames_watches_psds_and_the_decisions():
    def failed(frames, **settings):
        keys = {
            "predictions": as_one_table(frames),
            "clips": as_list(TRUE),
            "baseline": "b.json",
            "leakage": False,
        }
        return {
            name
            for name, each in verdicts_of(keys, ["regression"], **settings).items()
            if each.outcome == "failed"
        }

    assert not failed(FRAMES, update=True) | failed(FRAMES)
    assert "no-regression-psds1" in failed([own.assign(bell=0.0) for own in FRAMES])
    timid = failed([own.assign(**own[LABELS] / 4) for own in FRAMES])
    assert "no-regression-event_f1_macro" in timid
    assert "no-regression-psds1" not in timid


def test_a_recording_that_was_trained_on_fails_the_gate():
    def outcome(train):
        keys = {"predictions": as_list(FOUND), "clips": as_list(TRUE), "train": train, "task": "events"}
        return verdicts_of({**keys, "audio_match": False}, ["leakage"])["leakage"].outcome

    others = as_list(TRUE).assign(filename=lambda rows: "t" + rows["filename"])
    assert (outcome(others), outcome(others.replace("tr3.wav", "r3.wav"))) == ("passed", "failed")


def test_the_report_draws_the_worst_recordings_and_the_psd_roc(cli):
    cli("score", as_score_files(FRAMES), "--clips", as_dcase(TRUE, "truth"), "--report", "page.html")
    page = Path("page.html").read_text()
    assert page.count('<figure class="timeline">') == 6
    assert page.count('aria-label="PSD-ROC of') == 2


@pytest.mark.parametrize(("hop", "hours"), [(0.5, 100.5 / 3600), (1, 200 / 3600)])
def test_windows_that_fire_in_a_row_are_one_alarm_over_the_time_that_they_cover(hop, hours):
    starts = hop * np.arange(200)
    scores = np.isin(np.arange(200), [10, 11, 12, 50, 52]).astype(float)
    windows = pd.DataFrame(
        {"path": "tv.wav", "start": starts, "end": starts + 1, "label": "other", "score": scores}
    )
    wake = pd.DataFrame({"path": ["a.wav"], "start": 0, "end": 1, "label": "wake", "score": 1.0})
    rows = pd.concat([windows, wake]).sample(frac=1, random_state=0)
    result = voxeval.score(rows, positive="wake", threshold=0.5, group="path")
    assert values(result)["false_alarms_per_hour"] == pytest.approx(3 / hours)


@pytest.mark.parametrize("spelt", ["r0", "r0.flac", "audio/r0.flac"])
def test_a_recording_that_was_trained_on_leaks_however_its_name_is_written(spelt):
    train = pd.DataFrame({"filename": [spelt], "onset": [1.0], "offset": [2.0], "event_label": ["dog"]})
    assert voxeval.check_leakage(train, as_dcase(TRUE, "truth"), task="events").leaks


@pytest.mark.parametrize(("seconds", "fits"), [(10.0, True), (3600.0, False)])
def test_time_without_frames_is_not_time_without_false_alarms(seconds, fits):
    frames = in_folder("frames", ".tsv", lambda own, file: own.to_csv(file, sep="\t", index=False), FRAMES)
    result = voxeval.score(
        frames, clips=as_dcase(TRUE, "truth"), durations=DURATIONS.assign(duration=seconds)
    )
    assert ("frames-misfit" not in [each.code for each in result.findings]) == fits


def test_durations_that_the_audio_contradicts_are_refused():
    for name in NAMES:
        soundfile.write(f"{name}.wav", np.zeros(80_000), 8000)
    with pytest.raises(InputError, match=r"gives 10,000 for .*r0\.wav, which lasts 10\.0 s"):
        voxeval.score(
            as_dcase(FOUND, "found"), clips=as_dcase(TRUE, "truth"), durations=DURATIONS.assign(duration=1e4)
        )


def test_a_textgrid_that_is_cut_off_is_refused():
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("sounds", [(1, 2, "dog"), (3, 4, "cat")], 0, 10))
    grid.save("r0.TextGrid", "long_textgrid", True)
    text = Path("r0.TextGrid").read_text()
    Path("r0.TextGrid").write_text(text[: text.index("intervals [4]")])
    with pytest.raises(InputError, match="cut off"):
        voxeval.load("r0.TextGrid", task="events")
