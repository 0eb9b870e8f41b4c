"""Time every command on small and large input, in Python, on the command line and in pytest.

Run: python -m benchmarks commands [small | large]

The input is synthetic. Python's times leave out the imports, and all audio is analysed from a cold cache.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import voxeval
from benchmarks.timing import duration, header, row
from voxeval.audio.synthetic import PATTERN, write_corpus
from voxeval.errors import flag

SIZES = {"small": (1_000, 6), "large": (200_000, 100)}  # rows of predictions, and speakers of 24 clips
VOICES = {"pattern": PATTERN}
GATE = """\
[gates.model]
predictions = "a.csv"
train = "train.csv"
audio_match = false
min = { accuracy = 0.5 }
baseline = "baseline.json"
"""
CHECK_GATE = f'[gates.corpus]\npattern = "{PATTERN}"\ncheck = {{ corpus = "../voices" }}\n'


def write_inputs(n_rows, n_speakers):
    rng = np.random.default_rng(1)
    write_corpus(Path("voices"), speakers=n_speakers)
    labels, speakers = rng.integers(0, 10, n_rows), rng.integers(0, 20 + n_rows // 200, n_rows)
    clips = pd.DataFrame(
        {"path": [f"c{at}.wav" for at in range(n_rows)], "label": labels, "speaker": speakers}
    )
    clips = clips.assign(sex=speakers % 2, age=20 + speakers % 50)
    for name, skill in {"a": 0.8, "b": 0.79, "c": 0.7, "d": 0.6}.items():
        guesses = np.where(rng.random(n_rows) < skill, labels, rng.integers(0, 10, n_rows))
        clips.assign(prediction=guesses).to_csv(f"{name}.csv", index=False)
    clips.assign(path="t" + clips["path"], speaker=speakers + 10**6).to_csv("train.csv", index=False)
    votes = pd.concat([pd.read_csv(f"{name}.csv").assign(who=name) for name in "bcd"])
    votes.assign(label=votes["prediction"], prediction=pd.read_csv("a.csv")["prediction"]).to_csv(
        "votes.csv", index=False
    )
    Path("voxeval.toml").write_text(GATE)
    Path("corpus").mkdir()
    Path("corpus/voxeval.toml").write_text(CHECK_GATE)
    run("pytest", "voxeval.toml", "--voxeval-update")


def run(*arguments):
    done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr


def cold_seconds(work):
    with tempfile.TemporaryDirectory() as cache:
        os.environ["VOXEVAL_CACHE_DIR"] = cache
        start = time.perf_counter()
        work()
        return time.perf_counter() - start


def with_report(*arguments, **options):
    voxeval.write_report(voxeval.score(*arguments, **options), "report.html")


# The command, its function, its arguments and options, and the gate that does its work in pytest.
COMMANDS = [
    ("validate", voxeval.validate, ["a.csv"], {}, None),
    ("score", voxeval.score, ["a.csv"], {}, "voxeval.toml"),
    ("score", voxeval.score, ["a.csv"], {"slices": "sex+age", "bands": "age=35,55"}, None),
    ("score", voxeval.score, ["votes.csv"], {"rater": "who", "task": "classification"}, None),
    ("score --report report.html", with_report, ["a.csv"], {}, None),
    ("compare", voxeval.compare, ["a.csv", "b.csv", "c.csv", "d.csv"], {}, None),
    ("leakage", voxeval.check_leakage, ["train.csv", "a.csv"], {}, None),
    ("split --out split.csv", voxeval.split, ["train.csv"], {}, None),
    ("drill", voxeval.drill, [], {}, None),
    ("features --out features.parquet", voxeval.extract_features, ["voices"], VOICES, None),
    ("check", voxeval.check, ["voices"], VOICES, "corpus/voxeval.toml"),
    ("evaluate", voxeval.evaluate, ["voices"], VOICES, None),
    ("stress", voxeval.stress, ["voices"], VOICES | {"model": "knn", "conditions": "telephone"}, None),
]


def measure(size):
    header(f"Command, {size}", "Python", "Command line", "pytest")
    for command, function, arguments, options, gate in COMMANDS:
        flags = [word for name, value in options.items() for word in (flag(name), value)]
        call = partial(function, *arguments, **options)
        if size == "small":
            cold_seconds(call)  # its imports
        routes = [call, partial(run, "voxeval", *command.split(), *arguments, *flags)]
        routes += [partial(run, "pytest", gate)] if gate else []
        times = [duration(cold_seconds(route)) for route in routes]
        row(" ".join([command, *flags[::2]]), *times, *[""] * (3 - len(times)))


if __name__ == "__main__":
    for size in sys.argv[1:] or SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(*SIZES[size])
            measure(size)
