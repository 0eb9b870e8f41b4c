"""A month of a team's work in a real git repository, for each task."""

import re
from pathlib import Path

import numpy as np
import pytest
from repositories import BASELINE, Repository, git

from voxeval.tasks import TASKS

AGAINST = ("--voxeval-against", "main")


def new_seeds(team):
    for _ in range(3):
        team.train()
        assert not team.gate()
        team.update()
        assert re.search(r"The old baseline had \w+ 0\.\d+ on 1,200 clips. The new one has", team.printed)
    assert [entry["reference"] for entry in team.history] == [True, False, False, False]


def new_clips(team):
    team.add_clips([20], 120)
    team.train(1.0)
    assert team.gate() == {"regression"}
    team.train()
    assert not team.gate()
    assert "120 clips were added" in team.printed
    team.update()


def mended_labels(team):
    labels = team.clips["label"]
    team.clips.loc[labels.index[labels != labels[0]][:3], "label"] = labels[0]
    team.save()
    assert not team.gate()
    assert "3 labels were changed" in team.printed
    team.update()


def moved_folder(team):
    team.clips["path"] = "corpus/v2/" + team.clips["path"]
    team.save()
    assert not team.gate()
    assert "as in the baseline" in team.printed
    team.update()
    assert not team.history[-1]["reference"]


def two_branches(team):
    for branch in ("first", "second"):
        git("switch", "-c", branch, "main")
        team.train()
        team.update()
    git("switch", "main")
    git("merge", "first")
    git("switch", "second")
    assert git("merge", "main", check=False).returncode
    team.save()
    for arguments in ((), ("--voxeval-update",)):
        assert team.gate(*arguments) == {"unusable-input"}
        assert "conflict markers" in team.printed
    git(*re.search(r"'git (checkout .*?)'", team.printed)[1].split())
    assert not team.gate()
    team.update()
    assert not team.gate(*AGAINST)
    git("switch", "main")
    git("merge", "second")


def slow_decay(team):
    for skill in np.arange(1.97, 1.3, -0.03):
        team.train(skill)
        if team.gate():
            break
        team.update()
    assert "since the reference" in team.printed
    assert 1.5 < skill < 1.97


def real_regression(team):
    git("switch", "-c", "smaller-model")
    team.train(1.0)
    assert team.gate(*AGAINST) == {"regression"}
    BASELINE.unlink()  # so that the update has nothing to accept
    team.update()
    assert not team.gate()
    assert team.gate(*AGAINST) == {"regression"}
    git(*re.search(r"'git (checkout .*?)'", team.printed)[1].split())
    team.update()
    assert "regression" in team.history[-1]["accepted"]
    assert not team.gate(*AGAINST, "--voxeval-report=report.html")
    assert re.match(r"> .*accepts a drop: .* went from 0\.\d+ to 0\.\d+", team.summary.split("\n\n")[1])
    assert 'fill="var(--red)"' in Path("report.html").read_text()
    team.train(0.4)  # what was accepted is no licence for more
    assert "regression" in team.gate(*AGAINST)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_a_month(pytester, task):
    team = Repository(pytester, TASKS[task])
    for week in (
        new_seeds,
        new_clips,
        mended_labels,
        moved_folder,
        two_branches,
        slow_decay,
        real_regression,
    ):
        week(team)
