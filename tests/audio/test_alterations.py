"""Each alteration is checked by measuring what comes out of it."""

import numpy as np
import pytest
import soundfile
from scipy import signal

from voxeval.audio.alterations import ALTERATIONS
from voxeval.audio.decoding import decode
from voxeval.audio.gathering import NATIVE
from voxeval.errors import InputError

RATE = 16_000


def altered(name, samples, /, own_rate=RATE, draw=12345, **settings):
    return ALTERATIONS[name](**settings)(samples, own_rate, draw)


def hiss(length=4 * RATE, seed=1):
    return np.random.default_rng(seed).normal(0, 0.1, length).astype(np.float32)


def sweep(rate):
    times = np.arange(rate + 37) / rate
    return (0.3 * signal.chirp(times, 200, 1, 3000) * np.hanning(len(times))).astype(np.float32)


def decibels(one, other):
    return 10 * np.log10(np.sum(np.square(one, dtype=float)) / np.sum(np.square(other, dtype=float)))


def response(after, before, hertz, rate=RATE):
    bins, power = signal.welch(np.stack([after, before]), rate, nperseg=rate // 8)
    return np.interp(hertz, bins, 10 * np.log10(power[0] / power[1]))


def slope(samples, rate=RATE):
    """In decibels an octave."""
    bins, power = signal.welch(samples, rate, nperseg=2048)
    heard = (bins > 200) & (bins < 0.45 * rate)
    return np.polyfit(np.log2(bins[heard]), 10 * np.log10(power[heard]), 1)[0]


def lag(after, before):
    return signal.correlate(after, before).argmax() - len(before) + 1


@pytest.fixture
def noise_files(tmp_path):
    """A short hum at another rate, and a long pause before a whistle."""
    soundfile.write(tmp_path / "hum.wav", 0.01 * np.sin(2 * np.pi * 500 * np.arange(4410) / 44_100), 44_100)
    whistle = 0.5 * np.sin(2 * np.pi * 2000 * np.arange(RATE) / RATE)
    soundfile.write(tmp_path / "whistle.wav", np.concatenate([np.zeros(30 * RATE), whistle]), RATE)
    return str(tmp_path / "hum.wav"), str(tmp_path / "whistle.wav")


@pytest.mark.parametrize("db", [-40, -2, 30])
def test_gain_is_exact_and_does_not_clip(db):
    assert decibels(altered("gain", hiss(), db=db), hiss()) == pytest.approx(db, abs=1e-4)


@pytest.mark.parametrize(("at", "before", "after"), [("start", 8, 0), ("end", 0, 8), ("both", 8, 8)])
def test_the_ends_move_and_nothing_else(at, before, after):
    clip = hiss(100)
    assert np.array_equal(altered("cut", clip, samples=8, at=at), clip[before : 100 - after])
    assert np.array_equal(altered("pad", clip, samples=8, at=at), np.pad(clip, (before, after)))
    assert np.array_equal(altered("silence", clip, 8000, seconds=0.001, at=at), np.pad(clip, (before, after)))


@pytest.mark.parametrize("snr", [-5, 10, 40])
@pytest.mark.parametrize("length", [50, RATE, 2_500_000])
@pytest.mark.parametrize("name", ["white-noise", "pink-noise"])
def test_noise_has_its_snr(name, length, snr):
    clip = hiss(length)
    assert decibels(clip, altered(name, clip, snr=snr) - clip) == pytest.approx(snr, abs=0.01)


@pytest.mark.parametrize("rate", [8000, 44_100])
@pytest.mark.parametrize(("name", "expected"), [("white-noise", 0), ("pink-noise", -3.01)])
def test_noise_has_its_colour(name, expected, rate):
    clip = hiss(10 * rate)
    assert slope(altered(name, clip, rate, snr=0) - clip, rate) == pytest.approx(expected, abs=0.1)


def test_recorded_noise_keeps_its_pitch_and_is_never_a_pause(noise_files):
    clip, pitches = hiss(RATE), set()
    for draw in range(1, 10**6, 99_991):
        added = altered("noise", clip, draw=draw, files=noise_files, snr=5) - clip
        assert decibels(clip, added) == pytest.approx(5, abs=0.01)
        pitches.add(round(np.abs(np.fft.rfft(added)).argmax(), -1))
    assert pitches == {500, 2000}


def test_a_silent_or_broken_noise_file_is_named(tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(100), RATE)
    (tmp_path / "empty.wav").touch()
    for name in ("silent", "empty"):
        with pytest.raises(InputError, match=rf"{name}\.wav.* is {name}"):
            altered("noise", hiss(), files=(str(tmp_path / f"{name}.wav"),))


@pytest.mark.parametrize(("rt60", "drr", "rate"), [(0.2, 0, 8000), (0.5, 6, RATE), (1.5, -6, 44_100)])
def test_reverberation_dies_away_in_its_rt60(rt60, drr, rate):
    click = signal.unit_impulse(3 * rate, 1000, np.float32)
    heard = altered("reverb", click, rate, rt60=rt60, drr=drr)
    assert np.abs(heard[:1000]).max() < 1e-5
    assert decibels(heard[1000], heard[1001:]) == pytest.approx(drr, abs=0.01)
    assert decibels(heard, click) == pytest.approx(0, abs=0.01)
    left = np.cumsum(heard[:1000:-1].astype(float) ** 2)[::-1]  # Schroeder's integral
    t30 = np.count_nonzero((left < left[0] * 10**-0.5) & (left > left[0] * 10**-3.5)) / rate
    assert 2 * t30 == pytest.approx(rt60, rel=0.05)


def test_reverberation_is_one_convolution_across_its_blocks():
    clip, room = hiss(), altered("reverb", signal.unit_impulse(RATE, 0, np.float32))
    assert np.corrcoef(altered("reverb", clip), signal.fftconvolve(clip, room)[: len(clip)])[0, 1] > 0.99999


@pytest.mark.parametrize("rate", [8000, RATE, 44_100])
def test_the_telephone_band_has_its_edges(rate):
    clip = hiss(8 * rate)
    heard = altered("telephone", clip, rate)
    assert response(heard, clip, [400, 1000, 3300], rate) == pytest.approx(0, abs=0.2)
    assert response(heard, clip, [300, 3400], rate) == pytest.approx(-6, abs=1)
    assert response(heard, clip, [50, 200, 3500, 3900], rate).max() < -40
    assert lag(heard, clip) == 0


@pytest.mark.parametrize("db_per_octave", [-6, -1, 3])
def test_tilt_has_its_slope_and_keeps_the_level(db_per_octave):
    heard = altered("tilt", hiss(), db_per_octave=db_per_octave)
    assert slope(heard) - slope(hiss()) == pytest.approx(db_per_octave, abs=0.05)
    assert decibels(heard, hiss()) == pytest.approx(0, abs=0.01)
    assert lag(heard, hiss()) == 0


@pytest.mark.parametrize(
    ("rate", "asked", "edge"), [(44_100, 0, 4000), (8000, 0, 2000), (RATE, 12_000, 6000)]
)
def test_resampling_removes_what_the_lower_rate_cannot_hold(rate, asked, edge):
    clip = hiss(2 * rate + 1)
    heard = altered("resample", clip, rate, rate=asked)
    assert response(heard, clip, [100, 0.9 * edge], rate) == pytest.approx(0, abs=0.2)
    assert response(heard, clip, [1.05 * edge, 0.49 * rate], rate).max() < -60
    assert (len(heard), lag(heard, clip)) == (len(clip), 0)


@pytest.mark.parametrize("share", [0.001, 0.2])
def test_clipping_flattens_its_share(share):
    heard = altered("clipping", hiss(), share=share)
    flattened = heard != hiss()
    assert flattened.mean() == pytest.approx(share, rel=0.03)
    assert set(np.abs(heard[flattened])) == {np.abs(heard).max()}
    assert altered("clipping", np.pad(hiss(10), 10**5), share=share).any()


@pytest.mark.parametrize("rate", [8000, RATE, 20_000, 44_100, 96_000])
@pytest.mark.parametrize("name", ["mp3", "opus"])
def test_a_codec_keeps_length_timing_and_level_even_over_full_scale(name, rate):
    clip = 8 * sweep(rate)
    heard = altered(name, clip, rate, kbps=48)
    assert len(heard) == len(clip)
    assert abs(lag(heard, clip)) <= (0 if name == "mp3" else rate / 8000)
    assert decibels(heard, clip) == pytest.approx(0, abs=0.6)
    assert not np.allclose(heard, clip, atol=1e-3)


@pytest.mark.parametrize("rate", [8000, 44_100])
@pytest.mark.parametrize("name", ["mp3", "opus"])
def test_fewer_bits_lose_more(name, rate):
    clip = altered("telephone", hiss(rate), rate)
    kept = [decibels(clip, altered(name, clip, rate, kbps=kbps) - clip) for kbps in (8, 24, 96)]
    assert np.diff(kept).min() > 2


@pytest.mark.parametrize(("rate", "kbps"), [(44_100, 128), (24_000, 8), (48_000, 320)])
def test_mp3_keeps_the_very_end_of_a_long_clip(rate, kbps):
    clip = np.sin(2 * np.pi * 440 * np.arange(5 * rate) / rate).astype(np.float32) / 2
    heard = altered("mp3", clip, rate, kbps=kbps)
    assert decibels(heard[-200:], clip[-200:]) == pytest.approx(0, abs=3)


@pytest.mark.parametrize("length", [1, 7, 3000])
@pytest.mark.parametrize("name", [name for name in ALTERATIONS if name not in ("pitch", "tempo")])
def test_any_clip_gives_finite_samples_and_is_left_as_it_was(name, length, noise_files):
    """Pitch and tempo, which load librosa, have this test in test_vocoder.py."""
    for clip in (hiss(length), np.zeros(length, np.float32)):
        clip.flags.writeable = False
        heard = altered(name, clip, **({"files": noise_files} if name == "noise" else {}))
        assert heard.dtype == np.float32
        assert len(heard)
        assert np.isfinite(heard).all()


@pytest.mark.parametrize("name", ["white-noise", "pink-noise", "reverb"])
def test_chance_follows_from_the_seed_and_the_samples(name, tmp_path):
    for file in ("a.wav", "b.flac"):
        soundfile.write(tmp_path / file, (hiss(4000) * 2**15).astype(np.int16), RATE)
    one, same = (decode(str(tmp_path / file), [NATIVE]) for file in ("a.wav", "b.flac"))
    alteration = ALTERATIONS[name]()
    assert np.array_equal(alteration.of(one, 0), alteration.of(same, 0))
    assert len({alteration.of(one, seed).tobytes() for seed in range(6)}) > 2
    same.digest = "of other samples"
    assert any(not np.array_equal(alteration.of(one, seed), alteration.of(same, seed)) for seed in range(3))
