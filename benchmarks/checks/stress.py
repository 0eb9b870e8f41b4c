"""Time the alterations against audiomentations, and watch memory and disk as the clips grow.

Usage: python -m benchmarks stress speed FOLDER_OF_AUDIO
       python -m benchmarks stress memory
"""

import resource
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_seconds, duration, header, row
from voxeval.audio.alterations import ALTERATIONS
from voxeval.audio.decoding import decode
from voxeval.audio.gathering import NATIVE
from voxeval.probes.stress.conditions import USUAL, conditions_named

N_CLIPS = 200


def pairs(folder, rate):
    """Give each alteration that both have, set to do the same. Their MP3 uses their fastest backend."""
    import audiomentations as peer

    def ours(name, **settings):
        return ALTERATIONS[name](**settings)

    noise, room = str(folder / "noise.wav"), str(folder / "room.wav")
    soundfile.write(noise, np.random.default_rng(0).normal(0, 0.1, 30 * rate), rate)
    soundfile.write(room, ours("reverb")(np.eye(1, rate // 2, dtype=np.float32)[0], rate, 0), rate, "FLOAT")
    down, up = peer.Resample(rate // 2, rate // 2, p=1), peer.Resample(rate, rate, p=1)
    band = [1850, 1850, 3100 / 1850, 3100 / 1850]  # from 300 to 3,400 Hz
    return {
        "gain": (ours("gain"), peer.Gain(-6, -6, p=1)),
        "pad": (ours("pad"), peer.Shift(100, 100, "samples", rollover=False, fade_duration=0, p=1)),
        "white-noise": (ours("white-noise"), peer.AddGaussianSNR(20, 20, p=1)),
        "pink-noise": (ours("pink-noise"), peer.AddColorNoise(20, 20, -3.01, -3.01, p=1)),
        "noise": (ours("noise", files=(noise,)), peer.AddBackgroundNoise(noise, 20, 20, p=1)),
        "reverb": (ours("reverb"), peer.ApplyImpulseResponse(room, p=1)),
        "telephone": (ours("telephone"), peer.BandPassFilter(*band, 24, 24, zero_phase=True, p=1)),
        "clipping": (ours("clipping", share=0.02), peer.ClippingDistortion(2, 2, p=1)),
        "resample": (ours("resample", rate=rate // 2), lambda samples, _: up(down(samples, rate), rate // 2)),
        "mp3": (ours("mp3"), peer.Mp3Compression(32, 32, p=1)),
    }


def speed(corpus):
    files = sorted(str(file) for file in Path(corpus).rglob("*") if file.suffix in (".wav", ".flac", ".ogg"))
    files = files[:: max(1, len(files) // N_CLIPS)][:N_CLIPS]
    clips = [decode(file, [NATIVE]) for file in files]
    rate = clips[0].rate
    print(f"{len(clips)} clips of {np.mean([clip.length for clip in clips]) / rate:.1f} s at {rate:,} Hz\n")
    header("Alteration", "voxeval", "audiomentations", "Times as fast")

    def show(name, times):
        row(name, *map(duration, times), f"{times[1] / times[0]:.1f}")

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        both, total, usual = pairs(Path(folder), rate), np.zeros(2), np.zeros(2)
        n_usual = Counter(each.kind for each in conditions_named(USUAL).values())
        for name, (ours, theirs) in both.items():
            works = [lambda clip, f=ours: f.of(clip, 0), lambda clip, f=theirs: f(clip.at(NATIVE), rate)]
            show(name, times := cpu_seconds(works, clips))
            total += times
            usual += n_usual[name] * np.array(times)
        show("All ten", total)
        show(f"The {sum(n_usual[name] for name in both)} default conditions that both have", usual)

        def prepared_by_us(file):
            audio = decode(file, [NATIVE])
            for ours, _ in both.values():
                ours.of(audio, 0)

        def prepared_by_them(file):
            samples = soundfile.read(file, dtype="float32")[0]
            samples = samples if samples.ndim == 1 else samples.mean(axis=1)
            for _, theirs in both.values():
                theirs(samples, rate)

        show("All ten, and decoding once", cpu_seconds([prepared_by_us, prepared_by_them], files))


def memory():
    header("Clips of 5 s", "Altered audio", "Peak memory", "Peak temporary files")
    for n_clips in (250, 1000, 4000):
        subprocess.run([sys.executable, "-m", "benchmarks", "stress", "one_run", str(n_clips)], check=True)


def one_run(n_clips):
    """Stress a model of paths on segments of one long file."""
    import pandas as pd

    import voxeval

    n_clips, on_disk = int(n_clips), [0]
    conditions = ["gain", "white-noise", "reverb", "telephone"]

    def predict(paths):
        on_disk.append(sum(file.stat().st_size for file in Path(tempfile.tempdir).rglob("*.wav")))
        return ["up" if soundfile.read(path, 100)[0].sum() > 0 else "down" for path in paths]

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as tempfile.tempdir:
        rng, starts = np.random.default_rng(0), 5.0 * np.arange(n_clips)
        with soundfile.SoundFile(f"{folder}/long.wav", "w", 16_000, 1) as file:
            for _ in starts:
                file.write(rng.normal(0, 0.1, 80_000))
        clips = pd.DataFrame({"path": f"{folder}/long.wav", "start": starts, "end": starts + 5})
        clips = clips.assign(label=rng.choice(["up", "down"], n_clips), speaker=np.arange(n_clips) % 20)
        voxeval.stress(clips, predict, conditions=conditions, audio_match=False, jobs=1, cache_dir=folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    sizes = (n_clips * len(conditions) * 320_000, peak, max(on_disk))
    row(f"{n_clips:,}", *(f"{size / 1e6:,.0f} MB" for size in sizes))


if __name__ == "__main__":
    threadpool_limits(1)
    {"speed": speed, "memory": memory, "one_run": one_run}[sys.argv[1]](*sys.argv[2:])
