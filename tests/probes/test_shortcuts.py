import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import voxeval
from benchmarks.checks import planted
from voxeval import InputError, testing
from voxeval.audio import decoding
from voxeval.audio.gathering import ENDS
from voxeval.audio.synthetic import RATE, Voice
from voxeval.probes.shortcuts.columns import column_cues

QUICK = {"models": "logistic", "features": "mfcc", "audio_match": False, "inflation": False}


def corpus(folder, plant=None, strength=None, *, share=1.0, n_clips=80, seed=0):
    """Each clip has a vowel, which can be heard, and a coin flip, which cannot unless a cue is planted."""
    rng, rows = np.random.default_rng(seed), []
    voices = [Voice.draw(rng) for _ in range(8)]
    for number in range(n_clips):
        vowel, flip = rng.choice(["ah", "ih"]), rng.choice(["heads", "tails"])
        sound = np.pad(voices[number % 8].say(vowel, rng, 0.3), rng.integers(800, 1600, 2))
        sound = sound + rng.normal(0, 0.001, len(sound))
        is_marked = plant is not None and (flip == "heads") == (rng.random() < share)
        path = folder / f"{number}.wav"
        soundfile.write(path, plant(sound, RATE, strength, rng) if is_marked else sound, RATE)
        rows.append({"path": str(path), "speaker": f"s{number % 8}", "label": flip, "_": (vowel, is_marked)})
    rows = pd.DataFrame(rows)
    return rows.drop(columns="_"), *map(np.array, zip(*rows["_"], strict=True))


def planted_on(rows, label, plant, strength):
    rng = np.random.default_rng(0)
    for path in rows.path[rows.label == label]:
        soundfile.write(path, plant(soundfile.read(path)[0], RATE, strength, rng), RATE)
    return rows


@pytest.fixture(scope="module")
def hummed(tmp_path_factory):
    return corpus(tmp_path_factory.mktemp("hummed"), planted.hum, -25)[0]


@pytest.fixture(scope="module")
def mostly_hummed(tmp_path_factory):
    return corpus(tmp_path_factory.mktemp("mostly"), planted.hum, -20, share=0.9, n_clips=240)


def alarms(result, severity="error"):
    return {
        each.evidence["cue"]
        for each in result.findings
        if (each.code, each.severity) == ("shortcut", severity)
    }


@pytest.mark.parametrize(
    ("plant", "strength", "cue"),
    [
        (planted.hum, -30, "background"),
        (planted.whine, -30, "background"),
        (planted.hiss, -25, "background"),
        (planted.leading_silence, 0.3, "silence"),
        (planted.trailing_silence, 0.3, "silence"),
        (planted.level, -12, "level"),
        (planted.length, 0.6, "length"),
        (planted.low_pass, 0.7, "bandwidth"),
        (planted.mp3, 0.9, "bandwidth"),
        (planted.clipping, 0.2, "clipping"),
        (planted.dc_offset, 0.01, "dc-offset"),
    ],
)
@pytest.mark.slow
def test_a_planted_cue_is_an_error_by_its_name(tmp_path, plant, strength, cue):
    assert cue in alarms(voxeval.evaluate(corpus(tmp_path, plant, strength)[0], **QUICK))


def test_a_real_label_raises_no_alarm_and_shows_each_cue(tmp_path):
    rows, vowels, _ = corpus(tmp_path)
    result = voxeval.evaluate(rows.assign(label=vowels), **QUICK)
    assert not result.findings
    assert len(result.shortcuts.cues) == 7
    assert result.shortcuts.model.value == pytest.approx(
        result.best.metrics["unweighted_average_recall"].value
    )
    assert [check.outcome for check in result.checklist if check.name == "No shortcut"] == ["passed"]


def test_a_cue_that_comes_with_an_audible_label_only_warns(tmp_path):
    rows, vowels, _ = corpus(tmp_path)
    result = voxeval.evaluate(planted_on(rows.assign(label=vowels), "ah", planted.level, -15), **QUICK)
    assert not alarms(result)
    assert "level" in alarms(result, "warning")
    assert result.shortcuts.sound.value > 0.9


@pytest.mark.parametrize(
    ("plant", "strength", "cue"), [(planted.hum, -25, "background"), (planted.dc_offset, 0.02, "dc-offset")]
)
def test_what_no_sound_could_cause_is_an_error_on_an_audible_label_too(tmp_path, plant, strength, cue):
    rows, vowels, _ = corpus(tmp_path)
    result = voxeval.evaluate(planted_on(rows.assign(label=vowels), "ah", plant, strength), **QUICK)
    assert cue in alarms(result)
    assert result.shortcuts.cues[cue].is_artefact


@pytest.mark.parametrize("goes_by", ["level", "name"])
def test_a_swap_convicts_a_model_that_follows_the_cue_and_clears_none_that_reads_names(tmp_path, goes_by):
    rows, vowels, _ = corpus(tmp_path)
    rows = planted_on(rows.assign(label=vowels), "ah", planted.level, -30)
    known = {Path(path).name: label for path, label in zip(rows.path, rows.label, strict=True)}
    between = np.sqrt(
        rows.path.map(lambda path: soundfile.read(path)[0].std()).groupby(rows.label).median().prod()
    )

    def model(paths):
        if goes_by == "name":
            return [known[Path(path).name] for path in paths]
        return ["ah" if soundfile.read(path)[0].std() < between else "ih" for path in paths]

    result = voxeval.evaluate(rows, models={"m": model}, audio_match=False)
    swap = result.shortcuts.cues["level"].swapped
    if goes_by == "name":
        assert swap is None
    else:
        assert swap.by_donors > 0.9 > swap.after
        assert "level" in alarms(result)


@pytest.mark.parametrize("fades", [False, True])
def test_the_pitch_of_a_note_is_no_background(tmp_path, fades):
    rng, time, rows = np.random.default_rng(0), np.arange(RATE // 2) / RATE, []
    for number in range(60):
        pitch = [440, 660][number % 2] * rng.uniform(0.99, 1.01)
        note = (
            rng.uniform(0.2, 0.5)
            * np.sin(2 * np.pi * (pitch * time + rng.random()))
            * np.exp(-10 * time * fades)
        )
        soundfile.write(tmp_path / f"{number}.wav", note + rng.normal(0, 0.001, len(note)), RATE)
        rows.append(
            {"path": str(tmp_path / f"{number}.wav"), "label": "ae"[number % 2], "speaker": number // 10}
        )
    assert not voxeval.evaluate(pd.DataFrame(rows), **QUICK).findings


@pytest.mark.slow
def test_the_clips_where_cue_and_label_disagree_tell_whether_it_is_used(mostly_hummed):
    rows, _, is_marked = mostly_hummed
    leaning = dict(zip(rows.path, np.where(is_marked, "heads", "tails"), strict=True))
    sound = dict(zip(rows.path, rows.label, strict=True))
    results = [
        voxeval.evaluate(
            rows, models={"m": lambda paths, own=own: [own[str(each)] for each in paths]}, audio_match=False
        )
        for own in (leaning, sound)
    ]
    assert [result.shortcuts.cues["background"].used for result in results] == [True, False]
    assert results[0].shortcuts.cues["background"].against.value < 0.2
    assert alarms(results[0]) == {"background"}
    assert not alarms(results[1])


@pytest.mark.parametrize(
    ("task", "labels"),
    [
        ("detection", {"heads": "1", "tails": "0"}),
        ("tagging", {"heads": "dog|rain", "tails": "cat"}),
        ("rating", {"heads": 4.5, "tails": 1.5}),
    ],
)
def test_every_task_is_probed(hummed, task, labels):
    options = QUICK | {"models": "ridge" if task == "rating" else "logistic", "task": task}
    rows = hummed.assign(label=hummed.label.map(labels))
    assert "background" in alarms(voxeval.evaluate(rows, **options))
    assert not alarms(voxeval.evaluate(rows.assign(label=rows.label.to_numpy()[::-1]), **options))


@pytest.mark.slow
def test_a_rare_class_is_probed(tmp_path):
    rows = corpus(tmp_path, planted.hum, -20, n_clips=300)[0]
    rows = rows[(rows.label == "tails") | (rows.index < 32)]
    assert "background" in alarms(voxeval.evaluate(rows, balanced=True, **QUICK))


def test_a_cue_of_one_class_among_several_is_named(tmp_path):
    rows, vowels, _ = corpus(tmp_path, planted.dc_offset, 0.02, n_clips=120)
    result = voxeval.evaluate(rows.assign(label=rows.label.where(rows.label == "heads", vowels)), **QUICK)
    assert result.shortcuts.cues["dc-offset"].marks == ("heads",)
    assert "dc-offset" in alarms(result, "warning")


def test_one_cue_or_all_can_be_accepted_and_the_probe_switched_off(hummed):
    assert alarms(voxeval.evaluate(hummed, accept={"shortcut:level": "why"}, **QUICK)) == {"background"}
    for name in ("shortcut", "shortcut:background"):
        result = voxeval.evaluate(hummed, accept={name: "the hum is the fault"}, **QUICK)
        assert not alarms(result)
        assert result.checklist[2].outcome == "accepted"
    off = voxeval.evaluate(hummed, shortcuts=False, **QUICK)
    assert (off.shortcuts, off.checklist[2].outcome) == (None, "not checked")
    with pytest.raises(InputError, match="no effect"):
        voxeval.evaluate(hummed, shortcuts=False, cues="speaker", **QUICK)


def test_neither_row_order_nor_class_names_matter(hummed):
    def scores(rows):
        return {name: cue.score.value for name, cue in voxeval.evaluate(rows, **QUICK).shortcuts.cues.items()}

    assert scores(hummed) == pytest.approx(scores(hummed[::-1].replace({"label": {"heads": "z"}})))


def test_each_clip_is_decoded_once(hummed, tmp_path, monkeypatch):
    decoded = []

    def counting(clips, rates, **how):
        decoded.extend(clips)
        return decoding.decode_all(clips, rates, **how)

    monkeypatch.setattr("voxeval.features.scan.decode_all", counting)
    voxeval.evaluate(hummed, cache_dir=tmp_path, **QUICK)
    assert len(decoded) == len(hummed)


def test_of_a_long_clip_both_ends_are_kept(tmp_path):
    samples = np.linspace(0, 1, 100 * 8000, dtype=np.float32)
    soundfile.write(tmp_path / "long.wav", samples, 8000, "FLOAT")
    kept = decoding.decode(str(tmp_path / "long.wav"), [ENDS]).at(ENDS)
    assert np.array_equal(kept, np.append(samples[: 30 * 8000], samples[-30 * 8000 :]))


def test_a_feature_table_is_probed_while_its_audio_is_there(hummed):
    table = voxeval.extract_features(hummed, features="mfcc")
    assert alarms(voxeval.evaluate(table, models="logistic")) == {"background"}


def by_site(column):
    rng = np.random.default_rng(0)
    speakers = np.repeat(np.arange(20), 10)
    site = np.array(["north", "south", "east", "west"])[speakers % 4]
    label = np.where(speakers % 2, "ill", "well")
    return pd.DataFrame(
        {"speaker": speakers, column: site, "label": label, "f": speakers % 2 + rng.normal(0, 0.4, 200)}
    )


@pytest.mark.parametrize("column", ["site", "Hospital", "recording_device", "micId", "corpus_name"])
def test_a_column_that_tells_of_the_recording_is_a_cue(column):
    assert alarms(voxeval.evaluate(by_site(column), models="logistic")) == {column}


def test_another_column_only_warns_unless_it_is_named():
    assert alarms(voxeval.evaluate(by_site("ward"), models="logistic"), "warning") == {"ward"}
    assert alarms(voxeval.evaluate(by_site("ward"), models="logistic", cues="ward")) == {"ward"}


def test_the_label_under_another_name_is_no_cue():
    rows = by_site("x").assign(x=lambda rows: rows.label.str.upper(), heart_rate=lambda rows: rows.x)
    assert not column_cues(voxeval.load(rows), ())


def test_leakage_warns_without_a_model(hummed):
    result = voxeval.check_leakage(hummed)
    assert (alarms(result, "warning"), result.leaks) == ({"background"}, False)
    assert voxeval.check_leakage(hummed.drop(columns="label")).shortcuts is None


@pytest.mark.parametrize("has_train", [False, True])
def test_a_gate_of_predictions_fails_on_a_shortcut(hummed, has_train):
    is_held_out = hummed.speaker < "s4"
    rows = hummed[is_held_out].assign(prediction=hummed.label)
    keys = {"train": hummed[~is_held_out]} if has_train else {"leakage": False}
    with pytest.raises(AssertionError, match=r"shortcuts: .*background"):
        testing.assert_gate(rows, **keys)
    testing.assert_gate(rows, accept={"shortcut:background": "the hum is the fault"}, **keys)
    testing.assert_gate(rows, off={"shortcuts": "not now"}, **keys)


def test_a_gate_with_half_of_its_audio_is_not_called_clean(tmp_path):
    rows, vowels, _ = corpus(tmp_path)
    rows = rows.assign(
        label=vowels, prediction=vowels, path=rows.path.where(rows.index < 40, rows.path + "x")
    )
    with pytest.raises(AssertionError, match="40 clips could not be checked"):
        testing.assert_gate(rows, leakage=False)


def test_the_command_fails_and_leads_with_the_checklist(hummed, cli, tmp_path):
    hummed.to_csv(tmp_path / "clips.csv", index=False)
    command = ["evaluate", tmp_path / "clips.csv", "--model", "logistic", "--features", "mfcc"]
    status, out, _ = cli(*command, "--report", tmp_path / "report.html")
    assert status == 1
    assert out.index("No shortcut") < out.index("logistic")
    assert "from each cue alone" in (tmp_path / "report.html").read_text()
    told = json.loads(cli(*command, "--json")[1])
    assert told["shortcuts"]["cues"]["background"]["score"]["value"] > 0.95
    assert told["checklist"][2]["outcome"] == "failed"
    assert cli(*command, "--no-shortcuts")[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "layout", "label"),
    [
        ("ravdess", "ravdess", "emotion"),
        ("ravdess", "ravdess", "sex"),
        ("fsdd", "fsdd", None),
        ("esc10", "esc", None),
    ],
)
def test_the_public_corpora_have_no_error_even_for_a_weak_model(corpora, name, layout, label):
    assert not alarms(
        voxeval.evaluate(corpora / name, layout=layout, label=label, **QUICK | {"models": "knn"})
    )
