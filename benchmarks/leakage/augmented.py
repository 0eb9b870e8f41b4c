"""Match the copies that augmentation libraries make by default.

Usage: python -m benchmarks augmented CORPUS [--seed N] [--rate N] [--clips N] [--per-kind N] [--out FOLDER]

A library is left out unless it can be imported, or for SoX found on the path. With --out, the clips are only
written, as train/, validation/ and truth.json.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.timing import duration, header, row


def semitones(rng):
    return rng.uniform(0.5, 4) * rng.choice([-1, 1])


def factor(rng):
    return rng.uniform(1.05, 1.25) ** rng.choice([-1, 1])


def by_audiomentations(name):
    def alter(samples, rate, rng):
        import random

        import audiomentations

        random.seed(int(rng.integers(2**32)))
        return getattr(audiomentations, name)(p=1)(samples, rate)

    return alter


def by_torchaudio(effect):
    def alter(samples, rate, rng):
        import torch
        from torchaudio import functional, transforms

        wave = torch.from_numpy(samples)
        if effect == "speed":
            return functional.speed(wave, rate, float(rng.choice([0.8, 0.9, 1.1, 1.2])))[0].numpy()
        if effect == "pitch":
            # These are pitch_shift's steps. Its own resampler needs gigabytes for most ratios.
            ratio = 2 ** (rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]) / 12)
            longer = functional.functional._stretch_waveform(wave, 12 * np.log2(ratio))
            return soxr.resample(longer.numpy()[0], rate * ratio, rate)[: len(samples)]
        spectra = transforms.TimeStretch()(transforms.Spectrogram(power=None)(wave), factor(rng))
        return transforms.InverseSpectrogram()(spectra).numpy()

    return alter


def by_sox(effect):
    def alter(samples, rate, rng):
        raw = ["-t", "f32", "-r", str(rate), "-c", "1", "-"]
        amount = 100 * semitones(rng) if effect == "pitch" else factor(rng)
        command = ["sox", "-V1", *raw, *raw, effect, str(amount)]
        done = subprocess.run(command, input=samples.tobytes(), capture_output=True, check=True)
        return np.frombuffer(done.stdout, np.float32)

    return alter


def alterations():
    found = {}
    if find_spec("audiomentations"):
        found |= {
            f"audiomentations {name}": by_audiomentations(name) for name in ("PitchShift", "TimeStretch")
        }
    if find_spec("torchaudio"):
        found |= {f"torchaudio {effect}": by_torchaudio(effect) for effect in ("pitch", "tempo", "speed")}
    if shutil.which("sox"):
        found |= {f"SoX {effect}": by_sox(effect) for effect in ("pitch", "tempo", "speed")}
    return found


def plant(options, out):
    rng, kinds = np.random.default_rng(options.seed), alterations()
    files = sorted(path for path in options.corpus.rglob("*") if path.suffix in {".wav", ".flac", ".ogg"})
    wanted, planted, origin = [*kinds] * options.per_kind, [], {}
    for side in ("train", "validation"):
        (out / side).mkdir(parents=True)
    for number, index in enumerate(rng.permutation(len(files))[: options.clips]):
        samples, native = soundfile.read(files[index], dtype="float32", always_2d=True)
        rate, name = options.rate or native, f"{number}.wav"
        samples = soxr.resample(samples.mean(axis=1), native, rate)
        soundfile.write(out / "train" / name, samples.clip(-1, 1), rate)
        origin[name] = files[index].name
        if number < len(wanted):
            copy = f"{number}-copy.wav"
            soundfile.write(
                out / "validation" / copy, kinds[wanted[number]](samples, rate, rng).clip(-1, 1), rate
            )
            planted.append({"kind": wanted[number], "a": name, "b": copy})
            origin[copy] = origin[name]
    (out / "truth.json").write_text(json.dumps({"planted": planted, "origin": origin}))


def measure(out):
    import voxeval

    truth, start = json.loads((out / "truth.json").read_text()), time.process_time()
    result = voxeval.check_leakage(out / "train", out / "validation", jobs=1, cache_dir=out / "cache")
    spent = time.process_time() - start
    pairs = {frozenset(Path(pair[side]).name for side in "ab") for pair in result.pairs if pair["crosses"]}
    found = defaultdict(list)
    for each in truth["planted"]:
        pair = frozenset((each["a"], each["b"]))
        found[each["kind"]].append(pair in pairs)
        pairs.discard(pair)
    header("Copies", "Recall")
    for kind, hits in found.items():
        row(kind, f"{np.mean(hits):.2f}")
    print(f"\n{duration(spent)}; not planted:", [[truth["origin"][name] for name in pair] for pair in pairs])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path)
    for option, default in (("--seed", 0), ("--rate", None), ("--clips", None), ("--per-kind", 30)):
        parser.add_argument(option, type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        plant(options, options.out or Path(folder))
        if not options.out:
            measure(Path(folder))
