from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from scipy.cluster.hierarchy import DisjointSet
from scipy.signal import lfilter

import voxeval
from voxeval import check_leakage, split
from voxeval.audio.synthetic import RATE, Voice
from voxeval.leakage.matching import confirming, passages


def speech(rng, words=2):
    voice = Voice.draw(rng)
    return np.concatenate([voice.say(word, rng) for word in rng.choice(["ah", "eh", "ih", "oh"], words)])


def chime(notes=(660, 880, 1320)):
    times = np.arange(RATE // 4) / RATE
    partials = np.array([1, 2.01, 2.76])[:, None]
    return 0.25 * np.concatenate(
        [np.sin(2 * np.pi * note * partials * times).sum(axis=0) * np.exp(-12 * times) for note in notes]
    )


def sets_of(linked):
    joined = DisjointSet(name for pair in linked for name in pair)
    for pair in linked:
        joined.merge(*pair)
    return sorted(map(sorted, joined.subsets()))


def checked_in(folder, clips):
    """Return the pairs by their names, and the findings."""
    for name, samples in clips.items():
        soundfile.write(folder / f"{name}.wav", samples, RATE)
    result = check_leakage(folder)
    return {tuple(Path(pair[side]).stem for side in "ab"): pair for pair in result.pairs}, result.findings


def checked(folder, clips):
    """Return the linked names and the findings about passages."""
    pairs, findings = checked_in(folder, clips)
    return set(pairs), [finding for finding in findings if finding.code == "common-passage"]


@pytest.mark.parametrize("kind", ["chime", "announcement", "both ends", "anywhere"])
@pytest.mark.slow
def test_a_common_passage_is_reported_once_and_the_rest_is_matched(tmp_path, kind):
    rng = np.random.default_rng(0)
    passage = chime() if kind == "chime" else speech(rng, 4 if kind == "announcement" else 2)

    def framed(samples):
        before = speech(rng, 1) if kind == "anywhere" else []
        return np.concatenate([before, passage, samples, passage if kind == "both ends" else []])

    said = [speech(rng, 4) for _ in range(14)]
    clips = {f"{number:02}": framed(samples) for number, samples in enumerate(said)}
    clips["copy"] = clips["03"] / 2 + rng.normal(0, 0.002, len(clips["03"]))
    clips["cut"] = said[5][RATE // 2 :]
    linked, (finding,) = checked(tmp_path, clips)
    assert linked == {("03", "copy"), ("05", "cut")}
    assert (finding.severity, finding.evidence["n_clips"]) == ("warning", 15)
    begin, end = finding.evidence["places"][0]["seconds"]
    assert end - begin == pytest.approx(len(passage) / RATE, abs=0.15)


def test_a_passage_chains_the_clips_unless_it_is_recognised(tmp_path, monkeypatch):
    rng = np.random.default_rng(1)
    passage = speech(rng, 3)
    monkeypatch.setattr(passages, "suspects", lambda *_: [])
    linked, found = checked(tmp_path, {number: np.append(passage, speech(rng)) for number in range(10)})
    assert max(map(len, sets_of(linked))) > 5
    assert not found


def test_clips_with_an_announcement_can_be_split(tmp_path):
    rng = np.random.default_rng(2)
    passage = speech(rng, 3)
    for number in range(12):
        (folder := tmp_path / "ab"[number % 2]).mkdir(exist_ok=True)
        soundfile.write(folder / f"s{number}.wav", np.append(passage, speech(rng)), RATE)
    result = split(tmp_path, pattern="{label}/{speaker}", folds=3)
    assert [finding.code for finding in result.findings].count("common-passage") == 1
    assert result.table.rows["split_group"].nunique() == 12


def test_a_passage_in_few_clips_still_links_them(tmp_path):
    rng = np.random.default_rng(3)
    passage = speech(rng, 4)
    clips = {str(number): np.append(passage if number < 3 else [], speech(rng)) for number in range(9)}
    linked, found = checked(tmp_path, clips)
    assert {name for pair in linked for name in pair} == {"0", "1", "2"}
    assert not found


@pytest.mark.parametrize("with_chime", [False, True])
def test_overlapping_windows_stay_linked(tmp_path, with_chime):
    rng = np.random.default_rng(4)
    recordings = {name: speech(rng, 9) for name in "abcdef"[: 6 if with_chime else 1]}
    clips = {
        f"{name}{number}": np.append(chime() if with_chime else [], samples[number * RATE // 4 :][: 2 * RATE])
        for name, samples in recordings.items()
        for number in range(0, 12, 4 if with_chime else 1)
    }
    linked, found = checked(tmp_path, clips)
    assert sets_of(linked) == [sorted(clip for clip in clips if clip[0] == name) for name in recordings]
    assert len(found) == with_chime


@pytest.mark.parametrize("bursts", [False, True])
def test_many_noisy_copies_are_one_set_linked_by_few_pairs(tmp_path, bursts):
    rng = np.random.default_rng(5)
    original, clips = np.pad(speech(rng, 4), RATE // 2), {}
    for number in range(30):
        clips[f"{number:02}"] = noisy = original + rng.normal(0, original.std() / 4, len(original))
        if bursts:
            start = rng.integers(len(noisy) - 4000)
            noisy[start : start + 4000] += rng.normal(0, 0.2, 4000)
    linked, found = checked(tmp_path, clips)
    assert sets_of(linked) == [sorted(clips)]
    assert len(linked) < 2 * len(clips)
    assert not found


@pytest.mark.parametrize("n_copies", [1, 6])
@pytest.mark.slow
def test_a_copy_that_was_sped_up_with_its_carrier_phrase_is_found(tmp_path, n_copies):
    rng = np.random.default_rng(6)
    carrier = speech(rng, 4)
    clips = {f"{number:02}": np.append(carrier, speech(rng, 1)) for number in range(12)}
    copies = {f"{name}-fast": soxr.resample(clips[name], RATE * 1.1, RATE) for name in list(clips)[:n_copies]}
    strangers = {"stranger": soxr.resample(np.append(carrier, speech(rng, 1)), RATE * 0.9, RATE)}
    linked, found = checked(tmp_path, clips | copies | strangers)
    assert {tuple(sorted(pair)) for pair in linked} == {(name[:2], name) for name in copies}
    assert found


def test_a_clip_that_is_spliced_into_several_others_stays_linked(tmp_path):
    rng = np.random.default_rng(7)
    spliced = speech(rng, 4)
    clips = {f"{number:02}": np.append(spliced if number < 6 else [], speech(rng, 3)) for number in range(16)}
    linked, found = checked(tmp_path, {**clips, "bare": spliced})
    assert linked == {(f"{number:02}", "bare") for number in range(6)}
    assert not found


def test_a_file_of_the_bare_chime_links_nothing_and_is_not_called_checked(tmp_path):
    rng = np.random.default_rng(8)
    clips = {str(number): np.append(chime(), speech(rng, 3)) for number in range(12)}
    pairs, found = checked_in(tmp_path, {**clips, "bare": chime()})
    findings = {finding.code: finding for finding in found}
    assert not pairs
    assert "common-passage" in findings
    assert findings["copies-not-checked"].is_gap
    assert [Path(name).stem for name in findings["copies-not-checked"].evidence["clips"]] == ["bare"]
    rows = pd.DataFrame({"path": sorted(map(str, tmp_path.rglob("*.wav")))}).assign(
        speaker=lambda rows: rows.index // 2
    )
    with pytest.raises(AssertionError, match="leakage-audio"):
        voxeval.testing.assert_no_leakage(rows[:6], rows[6:])


def test_a_passage_is_recognised_though_no_pair_is_confirmed(tmp_path, monkeypatch):
    rng = np.random.default_rng(9)
    monkeypatch.setattr(confirming, "same_waveform", lambda *_: None)  # as with a jingle of plain tones
    linked, found = checked(tmp_path, {number: np.append(chime(), speech(rng, 3)) for number in range(10)})
    assert not linked
    assert [finding.evidence["n_clips"] for finding in found] == [10]


def test_a_pair_has_only_the_seconds_that_it_shares(tmp_path):
    rng = np.random.default_rng(10)
    shared = speech(rng, 4)
    pairs, _ = checked_in(tmp_path, {name: np.append(shared, speech(rng, 4)) for name in "ab"})
    assert pairs["a", "b"]["a_seconds"] == pytest.approx([0, len(shared) / RATE], abs=0.15)
    assert pairs["a", "b"]["strength"] < 0.7


def test_another_word_within_one_phrase_is_no_warped_copy(tmp_path):
    rng = np.random.default_rng(11)
    before, after = speech(rng, 5), speech(rng, 5)
    one, other = (np.concatenate([before, speech(rng, 2)[: RATE // 2], after]) for _ in range(2))
    assert not checked(tmp_path, {"a": one, "b": soxr.resample(other, RATE * 1.1, RATE)})[0]


def test_clips_that_are_linked_only_through_a_third_are_no_pair(tmp_path):
    rng = np.random.default_rng(12)
    for one in range(3):  # whichever row comes first
        first, second = speech(rng, 4), speech(rng, 4)
        names = np.roll(list("abc"), one).tolist()
        (folder := tmp_path / str(one)).mkdir()
        pairs, _ = checked_in(
            folder, dict(zip(names, [first, second, np.append(first, second)], strict=True))
        )
        assert set(map(frozenset, pairs)) == {frozenset([name, names[2]]) for name in names[:2]}


def test_a_hum_is_no_common_passage(tmp_path):
    rng, clips = np.random.default_rng(13), {}
    for number in range(8):
        said = np.pad(speech(rng, 1), RATE) / 3
        hum = 0.02 * np.sin(2 * np.pi * 50 * np.outer(range(1, 9), np.arange(len(said)) / RATE)).sum(axis=0)
        clips |= {f"{number}": said + hum, f"hum{number}": hum + rng.normal(0, 1e-3, len(hum))}
    assert checked(tmp_path, clips) == (set(), [])


@pytest.mark.parametrize("has_chime", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_noise_beneath_different_clips_links_only_the_copies(tmp_path, has_chime):
    rng = np.random.default_rng(0)
    rain = rng.normal(size=3 * RATE) * (lfilter([1], [1, -0.995], rng.random(3 * RATE) < 0.0008) + 0.1)
    noise = rain * 0.01 / rain.std()
    sounds = {str(number): np.pad(speech(rng), rng.integers(RATE // 2, RATE, 2)) for number in range(20)}
    sounds["copy"] = 0.7 * sounds["0"]
    if has_chime:
        sounds = {name: np.append(chime(), sound) for name, sound in sounds.items()}
    clips = {
        name: sound + np.resize(np.roll(noise, rng.integers(RATE // 2)), len(sound))
        for name, sound in sounds.items()
    }
    pairs, findings = checked_in(tmp_path, clips)
    assert set(pairs) == {("0", "copy")}
    assert ("common-passage" if has_chime else "common-background") in {each.code for each in findings}


def test_windows_that_overlap_only_in_a_pause_stay_linked(tmp_path):
    rng = np.random.default_rng(0)
    whole = np.concatenate([speech(rng), np.zeros(RATE), speech(rng)])
    whole += rng.normal(0, 0.01, len(whole))
    middle = len(whole) // 2
    pairs, _ = checked_in(tmp_path, {"a": whole[: middle + RATE // 3], "b": whole[middle - RATE // 3 :]})
    assert set(pairs) == {("a", "b")}
