import shutil

import numpy as np
import pandas as pd
import pytest

import voxeval
from voxeval.audio.synthetic import PATTERN

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture(scope="session")
def awkward_labels():
    return ["<b>x</b>", "[red]x", "$x_1$", "=1+1", "_x", "</script>"]


@pytest.fixture(scope="session")
def evaluation(awkward_labels):
    """Two models on a feature table whose labels look like markup."""
    rng = np.random.default_rng(0)
    codes, speakers = np.arange(144) % 6, np.arange(144) // 24
    values = rng.normal(size=(6, 4))[codes] + rng.normal(size=(144, 4)) * 0.7
    table = pd.DataFrame(values, columns=["band_1", "band_2", "frame_1", "frame_2"]).assign(
        label=np.array(awkward_labels)[codes], speaker=[f"<i>{speaker}" for speaker in speakers]
    )
    return voxeval.evaluate(table, models=["svc-rbf", "knn"], folds=3, importance=True)


@pytest.fixture(scope="session")
def worked():
    """70 TP, 32 FP, 455 TN and 19 FN for the class 'yes', without scores."""
    cells = [("yes", "yes")] * 70 + [("no", "yes")] * 32 + [("no", "no")] * 455 + [("yes", "no")] * 19
    table = pd.DataFrame(cells, columns=["label", "prediction"]).assign(speaker=np.arange(576) % 8)
    return voxeval.score(table, positive="yes")


@pytest.fixture(scope="session")
def scored():
    """Score some number of classes, each of 12 clips."""

    def score(n_classes):
        rng, names = np.random.default_rng(0), np.array([f"class {code:03}" for code in range(n_classes)])
        codes = np.arange(12 * n_classes) % n_classes
        scores = rng.normal(size=(len(codes), n_classes)) + 2.5 * np.eye(n_classes)[codes]
        table = pd.DataFrame(scores, columns=[f"score_{name}" for name in names]).copy()
        speakers = np.arange(len(codes)) // n_classes
        return voxeval.score(
            table.assign(label=names[codes], prediction=names[scores.argmax(1)], speaker=speakers)
        )

    return score


@pytest.fixture(scope="session")
def leakage(voices):
    """A split of synthetic voices in which one file stands on both sides."""
    clips = voxeval.load(voices, pattern=PATTERN)
    return voxeval.check_leakage(clips.take(np.arange(4)), clips.take(np.arange(3, 7)), audio_match=False)
