import numpy as np
import pytest
import soundfile
from scipy.cluster.hierarchy import DisjointSet

from voxeval import check_leakage, split
from voxeval.audio.synthetic import RATE, Voice
from voxeval.leakage.matching import passages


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


def checked(folder, clips):
    """Return the linked names and the findings about passages."""
    for name, samples in clips.items():
        soundfile.write(folder / f"{name}.wav", samples, RATE)
    result = check_leakage(folder)
    linked = {tuple(pair[side].split("/")[-1][:-4] for side in "ab") for pair in result.pairs}
    return linked, [finding for finding in result.findings if finding.code == "common-passage"]


@pytest.mark.parametrize("kind", ["chime", "announcement", "both ends", "anywhere"])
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
    assert len(linked) >= 9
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
