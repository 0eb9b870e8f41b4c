"""Kill runs at random points, and check what they leave.

Usage: python -m benchmarks kills [KILLS]
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from voxeval.audio.synthetic import PATTERN, write_corpus
from voxeval.gate.baselines import read_baseline

EVALUATE = [
    "-m",
    "voxeval",
    "evaluate",
    "voices",
    "--pattern",
    PATTERN,
    "--cache-dir",
    "cache",
    "--out",
    "out",
]
UPDATE = ["-m", "pytest", "--voxeval-update", "-p", "no:cacheprovider"]
GATE = '[gates.g]\npredictions = "out/predictions-knn.csv"\nleakage = false\nbaseline = "baseline.json"\n'


def start(command):
    return subprocess.Popen([sys.executable, *command], cwd=folder, stdout=subprocess.DEVNULL)


def outputs():
    return {
        file.name: file.read_bytes() for file in [*folder.glob("out/[!.]*"), *folder.glob("baseline.json")]
    }


def kill(command, first_sign, within):
    """Start-up writes nothing, so the clock starts when the run first touches the disk."""
    run = start(command)
    while run.poll() is None and not any(folder.glob(first_sign)):
        time.sleep(0.0005)
    time.sleep(random.uniform(0, within))
    run.kill()
    return "killed" if run.wait() else "finished first"


with tempfile.TemporaryDirectory() as scratch:
    folder, outcomes = Path(scratch), Counter()
    write_corpus(folder / "voices")
    (folder / "voxeval.toml").write_text(GATE)
    assert start(EVALUATE).wait() == start(UPDATE).wait() == 0
    expected = outputs()
    random.seed(0)
    while outcomes.total() - outcomes["finished first"] < int(sys.argv[1] if sys.argv[1:] else 50):
        moment = random.choice(["the work", "the work", "saving", "the baseline"])
        if moment == "the baseline":
            (folder / "baseline.json").unlink()
            outcome = kill(UPDATE, "*baseline.json*", 0.002)
        else:
            for name in ("cache", "out") if moment == "the work" else ("out",):
                shutil.rmtree(folder / name)
            outcome = kill(EVALUATE, *(("cache/*", 1.5) if moment == "the work" else ("out/*", 0.08)))
        outcomes[f"killed during {moment}" if outcome == "killed" else outcome] += 1
        left = outputs()
        if json.loads(left.pop("result.json", '{"complete": false}'))["complete"]:
            assert left.keys() | {"baseline.json", "result.json"} == expected.keys()
        assert all(content == expected[name] for name, content in left.items())
        assert start(UPDATE if moment == "the baseline" else EVALUATE).wait() == 0
        assert outputs() == expected
        assert len(read_baseline(folder / "baseline.json").runs[0]) == 384
    print(dict(outcomes), "and every next run gave the same files.")
