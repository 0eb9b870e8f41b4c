"""Time the pipeline against its peers.

Usage: python -m benchmarks pipeline RAVDESS FSDD [PART...]

The parts are files, mfcc, evaluate and validate. RAVDESS is the 16 kHz FLAC form; 48 kHz WAV is made from it.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pandera.pandas as pa
import soundfile
import soxr
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

import voxeval
from benchmarks.pipeline.plain_script import features as by_librosa
from benchmarks.timing import duration, header, row, seconds
from voxeval.features.frames import magnitudes, windows

RAVDESS, FSDD = map(Path, sys.argv[1:3])


def report(work, ours, theirs, against):
    row(work, duration(ours), f"{duration(theirs)}, {against}", f"{theirs / ours:.2f}x")


def cold_features(folder, jobs):
    with tempfile.TemporaryDirectory() as cache:
        return voxeval.extract_features(
            folder, features="mfcc", audio_match=False, jobs=jobs, cache_dir=cache
        )


def bare_spectra(file):
    """The work that no implementation can leave out: decoding, resampling and the FFT."""
    samples, rate = soundfile.read(file, dtype="int16", always_2d=True)
    samples = samples[:, 0].astype(np.float32)
    samples = samples if rate == 16_000 else soxr.resample(samples, rate, 16_000)
    return magnitudes(windows(samples, 400, 160))


def time_folder(name, folder):
    table = cold_features(folder, None)
    clips = table.files
    np.testing.assert_allclose(
        table.feature_matrix()[::50], [by_librosa(file) for file in clips[::50]], atol=2e-3
    )
    with threadpool_limits(1):
        loop = seconds(lambda: [by_librosa(file) for file in clips], 5)
        floor = seconds(lambda: [bare_spectra(file) for file in clips], 3)
    report(f"{name}, one core", seconds(lambda: cold_features(folder, 1), 3), loop, "a librosa loop")
    report(f"{name}, the floor", floor, loop, "a librosa loop")
    with Parallel(-1) as pool:
        pool(delayed(by_librosa)(file) for file in clips[:200])  # its workers' start is not counted
        loop = seconds(lambda: pool(delayed(by_librosa)(file) for file in clips), 5)
    report(
        f"{name}, all cores", seconds(lambda: cold_features(folder, None), 3), loop, "that loop under joblib"
    )


def files():
    with tempfile.TemporaryDirectory() as wavs:
        for file in RAVDESS.glob("*/*.flac"):
            samples, rate = soundfile.read(file)
            soundfile.write(Path(wavs, f"{file.stem}.wav"), soxr.resample(samples, rate, 48_000), 48_000)
        for name, folder in (("48 kHz WAV", wavs), ("16 kHz FLAC", RAVDESS), ("Half-second clips", FSDD)):
            time_folder(name, folder)


def mfcc():
    import audioflux
    from audioflux.type import SpectralDataType, SpectralFilterBankScaleType

    clips = [
        soundfile.read(file, dtype="float32", always_2d=True)[0][:, 0].copy()
        for file in RAVDESS.glob("Actor_0*/*")
    ]
    ours = voxeval.FeatureSettings(features="mfcc", window_ms=32)  # audioFlux takes only powers of two
    bands = audioflux.BFT(
        num=40, radix2_exp=9, samplate=16_000, slide_length=160,
        scale_type=SpectralFilterBankScaleType.MEL, data_type=SpectralDataType.POWER,
    )  # fmt: skip
    cepstra = audioflux.XXCC(40)

    def by_voxeval(samples):
        return ours.spectrogram.log_mel(samples) @ ours.dct

    def by_audioflux(samples):
        power = bands.bft(samples, result_type=1)
        cepstra.set_time_length(power.shape[-1])
        return cepstra.xxcc(power, 20)

    with threadpool_limits(1):
        times = [
            seconds(lambda each=each: [each(clip) for clip in clips], 2)
            for each in (by_voxeval, by_audioflux)
        ]
    report("MFCCs of decoded audio", *times, "audioFlux")


def evaluate():
    def run(*arguments):
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    def ours(cache, *options):
        run("-m", "voxeval", "evaluate", RAVDESS, "--layout", "ravdess", "--cache-dir", cache, *options)

    def cold(*options):
        with tempfile.TemporaryDirectory() as cache:
            ours(cache, *options)

    script, bare = (
        seconds(lambda: run(Path(__file__).with_name("plain_script.py"), RAVDESS), 15),
        ["--features=mfcc", "--no-inflation"],
    )
    report(
        "`evaluate`, cold, `mfcc`, no matching or inflation",
        seconds(lambda: cold(*bare, "--no-audio-match"), 8),
        script,
        "the plain script",
    )
    report(
        "The same, without the probe for shortcuts",
        seconds(lambda: cold(*bare, "--no-audio-match", "--no-shortcuts"), 8),
        script,
        "the plain script",
    )
    with tempfile.TemporaryDirectory() as cache:
        ours(cache, *bare)
        report(
            "`evaluate`, warm, `mfcc`, with matching",
            seconds(lambda: ours(cache, *bare), 5),
            script,
            "the plain script",
        )
    report("`evaluate`, cold, all defaults", seconds(cold, 15), script, "the plain script")
    imports = seconds(lambda: run("-c", "import pandas, sklearn.svm, sklearn.neighbors"), 5)
    report("Importing pandas and scikit-learn alone", imports, script, "the plain script")


def validate():
    values = np.random.default_rng(0).normal(size=(100_000, 500))
    table = (
        pd.DataFrame(values)
        .add_prefix("f_")
        .assign(label=list("abcd") * 25_000, speaker=list("wxyzv") * 20_000)
    )
    finite = pa.Column(float, pa.Check.in_range(-np.inf, np.inf, include_min=False, include_max=False))
    schema = pa.DataFrameSchema(
        {**dict.fromkeys(table.columns[:500], finite), "label": pa.Column(str), "speaker": pa.Column(str)}
    )
    theirs = seconds(lambda: schema.validate(table, lazy=True), 3)
    report(
        "Validating 100,000 rows by 500 features",
        seconds(lambda: voxeval.load(table), 2),
        theirs,
        "a pandera column each",
    )


if __name__ == "__main__":
    header(f"Work, {os.cpu_count()} cores", "voxeval", "Peer", "Times as fast")
    for part in (files, mfcc, evaluate, validate):
        if part.__name__ in (sys.argv[3:] or [part.__name__]):
            part()
