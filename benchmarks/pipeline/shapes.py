"""Time each command that reads tables on input of every shape.

Usage: python -m benchmarks shapes [SHAPE...]

Each cell is a whole process's CPU time and peak memory. The tables are synthetic.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.timing import duration, header, row

# Rows, classes, and features.
SHAPES = {
    "small": (1000, 4, 20),
    "tall": (200_000, 4, 20),
    "many-class": (10_000, 500, 20),
    "wide": (1000, 4, 6373),
}
COMMANDS = {
    "validate": "voxeval validate held.csv",
    "score": "voxeval score new.csv",
    "score --report": "voxeval score new.csv --report page.html",
    "compare": "voxeval compare new.csv old.csv",
    "leakage": "voxeval leakage train.csv held.csv",
    "split": "voxeval split train.csv --out parts.csv",
    "evaluate": "voxeval evaluate held.csv --model logistic --folds 5",
    "init": "voxeval init new.csv train.csv",
    "pytest": "pytest -q",
}


def write_tables(folder, n_rows, n_classes, n_features):
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.csv

    rng, names = np.random.default_rng(0), np.array([f"c{number}" for number in range(n_classes)])
    centres = rng.normal(size=(n_classes, n_features))

    def write(name, rows, values, columns):
        table = pd.concat([rows, pd.DataFrame(values.round(4), columns=columns)], axis=1)
        pyarrow.csv.write_csv(pa.Table.from_pandas(table), Path(folder, f"{name}.csv"))

    for side in ("train", "held"):
        truth, speakers = rng.permutation(n_rows) % n_classes, np.arange(n_rows) // 50
        rows = pd.DataFrame({"id": [f"{side}{number}" for number in range(n_rows)], "label": names[truth]})
        rows["speaker"] = [f"{side}{number}" for number in speakers]
        features = centres[truth] + rng.normal(size=(n_rows, n_features))
        write(side, rows, features, [f"mfcc_{number}" for number in range(n_features)])
    for model in ("new", "old"):
        scores = rng.normal(size=(n_rows, n_classes)) + 3 * (truth[:, None] == np.arange(n_classes))
        predicted = rows.assign(prediction=names[scores.argmax(axis=1)])
        write(model, predicted, scores, [f"score_{name}" for name in names])


def measured(command, folder):
    run = subprocess.Popen([sys.executable, "-m", *command.split()], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, command
    return f"{duration(usage.ru_utime + usage.ru_stime)}, {usage.ru_maxrss / 1024:,.0f} MB"


def column(shape):
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as pool:  # a process inherits its parent's peak memory
            pool.submit(write_tables, folder, *SHAPES[shape]).result()
        return [measured(command, folder) for command in COMMANDS.values()]


if __name__ == "__main__":
    shapes = sys.argv[1:] or list(SHAPES)
    header("Command", *(shape.capitalize() for shape in shapes))
    for name, *cells in zip(COMMANDS, *map(column, shapes), strict=True):
        row(f"`{name}`", *cells)
