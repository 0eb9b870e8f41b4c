"""Time the cutting of one long file into 2 s segments.

Usage: python -m benchmarks segments [MINUTES]...

Each cell is the seconds that one step takes, on one core, with the rows in random order.
"""

import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import pandas as pd
import soundfile

from voxeval import InputError, load
from voxeval.audio.synthetic import RATE, Voice
from voxeval.features.scan import scan
from voxeval.leakage.matching.copies import matching_pairs
from voxeval.leakage.matching.fingerprints import Fingerprints
from voxeval.models.adapter import predicted_by
from voxeval.runtime import Runtime

SECONDS = 2
FORMATS = {
    "wav": None,
    "flac": None,
    "mp3": "libmp3lame",
    "opus": "libopus",
    "m4a": "aac",
    "aac": "aac",
    "webm": "libopus",
}


def speech(minutes: int) -> np.ndarray:
    """The second half is a softer copy of the first, so that matching has pairs to confirm."""
    rng = np.random.default_rng(0)
    said = [
        np.resize(np.concatenate([voice.say(word, rng) for word in ("ah", "ih", "oh", "eh")]), SECONDS * RATE)
        for voice in (Voice.draw(rng) for _ in range(minutes * 30 // SECONDS))
    ]
    return np.concatenate([*said, *(each / 2 for each in said)]).astype(np.float32)


def write(file: Path, samples: np.ndarray, codec: str | None) -> None:
    if codec is None:
        soundfile.write(file, samples, RATE)
        return
    with av.open(str(file), "w") as container:
        stream = container.add_stream(codec, rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        for packet in (*stream.encode(frame), *stream.encode(None)):
            container.mux(packet)


def model(samples: np.ndarray, sample_rate: int) -> str:
    return "a"


def measure(file: Path, minutes: int) -> list[float]:
    starts = np.random.default_rng(0).permutation(np.arange(0, 60 * minutes, SECONDS))
    table = load(pd.DataFrame({"path": str(file), "start": starts, "end": starts + SECONDS, "label": "a"}))
    runtime, times = Runtime(1, file.with_suffix(".cache" + file.suffix[1:])), [time.process_time()]
    found = scan(table, {"prints": Fingerprints()}, runtime)
    if found.unreadable:
        raise InputError(found.unreadable[str(file)])
    times.append(time.process_time())
    with tempfile.TemporaryDirectory() as folder:
        matching_pairs(table, found.facts, found.values["prints"], folder, runtime)
    times.append(time.process_time())
    predicted_by(model, "model", table)
    return np.diff([*times, time.process_time()]).tolist()


def main(lengths: list[int]) -> None:
    print("| Format | Minutes | Scan | Matching | Own model |\n|---|---|---|---|---|")
    for minutes in lengths:
        samples = speech(minutes)
        with tempfile.TemporaryDirectory() as folder:
            for ending, codec in FORMATS.items():
                write(file := Path(folder, f"long.{ending}"), samples, codec)
                cells = " | ".join(f"{seconds:.2f}" for seconds in measure(file, minutes))
                print(f"| {ending} | {minutes} | {cells} |", flush=True)


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [4, 16])
