"""Pitch and tempo are checked by measuring what comes out. Tests that load librosa's effects are slow."""

import json
import warnings

import numpy as np
import pytest
from listeners import MODULE, QUIET, of_samples, write_tones

import voxeval
from voxeval import InputError
from voxeval.audio.alterations.vocoder import Pitch, Tempo
from voxeval.gate.asserting import verdicts_of
from voxeval.probes.stress.conditions import USUAL, conditions_named

F0 = 150


def note(rate):
    """Five harmonics, which sound through the second of three seconds."""
    phase = 2 * np.pi * F0 * np.arange(rate) / rate
    return np.pad(sum(0.2 * np.sin(k * phase) / k for k in range(1, 6)), rate).astype(np.float32)


def f0(samples, rate):
    """The lowest partial, which after a phase vocoder need not be the strongest."""
    spectrum = np.abs(np.fft.rfft(samples, 16 * rate))
    lowest = np.argmax(spectrum > 0.1 * spectrum.max())
    return spectrum[: round(1.5 * lowest)].argmax() / 16


def onset_and_offset(samples, rate):
    return np.flatnonzero(np.abs(samples) > 0.3 * np.abs(samples).max())[[0, -1]] / rate


@pytest.mark.slow
@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@pytest.mark.parametrize("semitones", [-12, -0.5, 2, 12])
def test_pitch_moves_the_f0_and_keeps_length_timing_and_level(semitones, rate):
    clip = note(rate)
    shifted = Pitch(semitones=semitones)(clip, rate, 0)
    assert 12 * np.log2(f0(shifted, rate) / F0) == pytest.approx(semitones, abs=0.05)
    assert len(shifted) == len(clip)
    assert onset_and_offset(shifted, rate) == pytest.approx([1, 2], abs=0.05)
    assert shifted.std() == pytest.approx(clip.std(), rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@pytest.mark.parametrize("speed", [0.5, 0.9, 1.25, 2])
def test_tempo_changes_the_length_and_keeps_the_f0_and_the_level(speed, rate):
    clip = note(rate)
    stretched = Tempo(rate=speed)(clip, rate, 0)
    assert len(stretched) == round(len(clip) / speed)
    assert onset_and_offset(stretched, rate) == pytest.approx([1 / speed, 2 / speed], abs=0.05)
    assert f0(stretched, rate) == pytest.approx(F0, abs=0.5)
    assert stretched.std() == pytest.approx(clip.std(), rel=1e-3)


@pytest.mark.slow
def test_a_long_clip_is_as_clean_at_its_end_as_at_its_start():
    whistle = np.sin(2 * np.pi * 3000.3 * np.arange(300 * 8000) / 8000).astype(np.float32)
    stretched = Tempo()(whistle, 8000, 0)
    start, end = stretched[8000:16_000], stretched[-16_000:-8000]
    assert f0(end, 8000) == pytest.approx(3000.3, abs=0.1)
    assert end.std() == pytest.approx(start.std(), rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("length", [1, 7, 1023, 3000])
@pytest.mark.parametrize(
    "alteration", [Pitch(semitones=-12), Pitch(semitones=12), Tempo(rate=0.25), Tempo(rate=4)]
)
def test_short_and_silent_clips_give_finite_samples_and_no_warning(alteration, length):
    for level in (0, 0.1):
        clip = np.random.default_rng(0).normal(0, level, length).astype(np.float32)
        clip.flags.writeable = False
        with warnings.catch_warnings(action="error"):
            altered = alteration(clip, 16_000, 0)
        assert altered.dtype == np.float32
        assert len(altered) == max(1, round(length / getattr(alteration, "rate", 1)))
        assert np.sqrt(np.mean(altered**2)) == pytest.approx(np.sqrt(np.mean(clip**2)), rel=1e-3)


@pytest.mark.parametrize("alteration", [Pitch(semitones=0), Tempo(rate=1)])
def test_no_change_leaves_the_samples_so_that_a_stress_test_can_say_so(alteration):
    assert np.array_equal(alteration(note(8000), 8000, 0), note(8000))


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("pitch(semitones=13)", "semitones is 13. Use a number from -12 to 12."),
        ("pitch(semitones=up)", "semitones is 'up'. Use a number"),
        ("pitch(n_steps=2)", "no setting 'n_steps'.*semitones"),
        ("tempo(rate=0)", "rate is 0. Use a number from 0.25 to 4."),
        ("tempo(rate=16000)", "rate is 16000. Use a number from 0.25 to 4."),
    ],
)
def test_bad_settings_are_refused(condition, message):
    with pytest.raises(InputError, match=message):
        conditions_named([condition])


def test_neither_is_among_the_default_conditions():
    assert not {"pitch", "tempo"} & {each.kind for each in conditions_named(USUAL).values()}


@pytest.mark.slow
def test_python_the_command_and_a_gate_agree(pytester, cli):
    """An octave down, the model takes some high tones for low ones. Tempo does not move it."""
    conditions = ["pitch(semitones=-12)", "tempo(rate=0.8)"]
    clips = write_tones(pytester.path / "tones")
    clips.to_csv("clips.csv", index=False)
    (pytester.path / "mine.py").write_text(MODULE)

    result = voxeval.stress(clips, of_samples, conditions=conditions, **QUIET)
    unchanged = [each.unchanged for each in result.conditions.values()]
    assert unchanged[0] < 0.9
    assert unchanged[1] == 1

    flags = [f"--condition={each}" for each in conditions]
    _, out, _ = cli("stress", "clips.csv", "--model=mine:predict", "--no-audio-match", "--json", *flags)
    assert [each["unchanged"] for each in json.loads(out)["conditions"].values()] == unchanged

    limits = {"min_unchanged": 0.9, "conditions": conditions}
    gate = {"data": "clips.csv", "model": "mine:predict", "leakage": False, "stress": limits}
    failed = [name for name, each in verdicts_of(gate, ["stress"]).items() if each.outcome != "passed"]
    assert len(failed) == 1
    assert conditions[0] in failed[0]
