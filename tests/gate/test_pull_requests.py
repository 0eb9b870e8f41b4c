"""--voxeval-against, the summary of a pull request, and the workflow."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from repositories import BASELINE, Repository, git

import voxeval
from voxeval.gate.starter import workflow
from voxeval.tasks import TASKS

AGAINST = ("--voxeval-against", "main")
WORKFLOW = Path(".github/workflows/model-gate.yml")


@pytest.fixture
def team(pytester):
    team = Repository(pytester, TASKS["classification"], 30)
    git("switch", "-c", "change")
    return team


def test_a_missing_ref_fails_with_a_remedy_that_works(team, pytester, monkeypatch):
    git("clone", "--depth=1", "--branch=change", pytester.path.as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    assert team.gate("--voxeval-against", "origin/main") == {"unusable-input"}
    assert "'git fetch origin main:refs/remotes/origin/main'" in team.printed
    git("fetch", "origin", "main:refs/remotes/origin/main")
    assert not team.gate("--voxeval-against", "origin/main")


@pytest.mark.parametrize("ref", ["", "--help", "main:voxeval.toml"])
def test_what_is_no_commit_is_not_taken_for_a_ref(team, ref):
    assert team.gate(f"--voxeval-against={ref}") == {"unusable-input"}


def test_an_update_cannot_be_asked_for_with_a_ref(team, pytester):
    assert pytester.runpytest(*AGAINST, "--voxeval-update").ret == pytest.ExitCode.USAGE_ERROR


def test_a_renamed_baseline_is_still_compared_and_a_new_one_warns(team):
    gates, old = Path("voxeval.toml"), BASELINE.read_bytes()
    gates.write_text(gates.read_text().replace(BASELINE.name, "kept/new.json"))
    BASELINE.unlink()
    team.train(1.0)
    team.update()
    assert team.gate(*AGAINST) == {"regression"}
    subprocess.run(re.search(r"'(git show .*?)'", team.printed)[1], shell=True, check=True)
    assert Path("kept/new.json").read_bytes() == old
    team.update()
    assert not team.gate(*AGAINST)
    BASELINE.write_bytes(old)
    team.commit()
    assert not team.gate(*AGAINST)
    assert "main has no baseline of this gate" in team.summary


def test_an_accepted_change_of_clips_excuses_no_fall(team):
    team.clips = team.clips[5:]
    team.save()
    team.update()
    assert not team.gate(*AGAINST)
    assert "5 clips were dropped" in team.summary.split("\n\n")[1]
    history = team.history
    BASELINE.unlink()
    team.train(1.0)
    team.update()
    BASELINE.write_text(json.dumps(json.loads(BASELINE.read_text()) | {"history": history}))
    assert team.gate(*AGAINST) == {"regression"}


def test_a_fall_that_main_accepted_excuses_no_later_one(team):
    team.train(1.3)
    team.update()
    git("branch", "-f", "main")
    history = team.history
    BASELINE.unlink()
    team.train(0.6)
    team.update()
    BASELINE.write_text(json.dumps(json.loads(BASELINE.read_text()) | {"history": history}))
    assert team.gate(*AGAINST) == {"regression"}


def test_a_fall_that_one_rule_accepted_excuses_no_other_rule(team):
    team.train(1.0)
    team.update()
    content = json.loads(BASELINE.read_text())
    del content["history"][-1]["accepted"]["regression"]["no-regression-accuracy"]
    BASELINE.write_text(json.dumps(content))
    assert team.gate(*AGAINST) == {"regression"}


def test_another_gates_baseline_is_not_taken_for_a_renamed_one(team):
    gates = Path("voxeval.toml")
    gates.write_text(gates.read_text().replace(BASELINE.name, "other.json"))
    BASELINE.unlink()
    team.clips["path"] += ".flac"
    team.save()
    team.update()
    assert not team.gate(*AGAINST)
    assert "main has no baseline" in team.summary
    gates.write_text(gates.read_text().replace("baseline =", "#"))
    assert not team.gate(*AGAINST)
    assert "not compared with main" in team.summary


def test_ratings_that_passed_through_float32_are_unchanged(pytester):
    team = Repository(pytester, TASKS["rating"], 30)
    team.clips["label"] += 0.01
    team.save()
    team.update()
    team.clips["label"] = team.clips["label"].astype("float32").astype(float)
    team.save()
    assert not team.gate()


def test_decisions_that_vanish_are_not_replaced_by_the_best_ones(pytester):
    team = Repository(pytester, TASKS["detection"], 30)
    team.outputs = team.outputs.drop(columns="prediction")
    team.save()
    assert team.gate() == {"optimistic-threshold"}


def test_a_gain_moves_the_reference_and_must_then_be_kept(team):
    team.train(3.5)
    team.update()
    assert team.history[-1]["reference"]
    team.train()
    assert team.gate(*AGAINST) == {"regression"}


def test_the_summary_opens_with_the_scores_and_keeps_text_as_text(team):
    team.clips["path"] = team.clips["path"].str.replace("s0/", "s0/<img src=x>|[a](b)@")
    team.save()
    team.update()
    team.outputs[:8] = team.outputs[:8][::-1].to_numpy()
    team.save()
    assert not team.gate()
    title, scores, *rest = team.summary.split("\n\n")
    before, now = (team.report["rules"][5]["figures"][name] for name in ("baseline", "value"))
    assert "Model gate passed" in title
    assert scores.splitlines()[2].startswith(f"| accuracy | {before:.3f} | {now:.3f} | -0.0")
    headings = [block for block in rest if block.startswith(("#", "<details>"))]
    assert headings[:2] == ["### What moved most", "### Clips that got worse"]
    assert headings[-1].endswith("rules passed</summary>")
    assert r"| s0/\<img src=x\>\|\[a\](b)\@s0\_" in team.summary


@pytest.mark.parametrize(
    ("record", "source", "is_reachable"),
    [
        (None, f"voxeval=={voxeval.__version__}", True),
        ({"url": "https://me:secret@example.org/v.whl"}, "voxeval @ https://example.org/v.whl", True),
        (
            {"url": "ssh://git@example.org/v.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "voxeval @ git+ssh://git@example.org/v.git@abc",
            True,
        ),
        ({"url": "file:///team/my%20wheels/v.whl"}, "./my wheels/v.whl", True),
        ({"url": "file:///elsewhere/voxeval"}, "/elsewhere/voxeval", False),
    ],
)
def test_the_workflow_installs_from_where_this_copy_came(monkeypatch, record, source, is_reachable):
    installed = SimpleNamespace(read_text=lambda _: record and json.dumps(record))
    monkeypatch.setattr(workflow, "distribution", lambda _: installed)
    assert workflow._installed_from(Path("/team")) == (source, is_reachable)


def test_a_workflow_is_never_overwritten_and_warns_of_ignored_predictions(team):
    Path(".gitignore").write_text("validation.csv\n")
    git("rm", "--cached", "validation.csv")
    starter = voxeval.init(ci="github")
    assert starter.written == (WORKFLOW,)
    assert any("git ignores validation.csv" in each.message for each in starter.findings)
    with pytest.raises(voxeval.InputError, match="already exists"):
        voxeval.init(ci="github")


@pytest.mark.slow
def test_the_workflows_steps_run_in_a_clone(team, pytester):
    team.train(1.0)
    Path("validation.csv").rename("new: out.csv")
    voxeval.init(ci="github", ci_command="cp 'new: out.csv' validation.csv")
    team.commit()
    git("clone", ".", "clone")
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["gate"]["steps"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"BASE": "main", "GITHUB_STEP_SUMMARY": "summary.md", "PATH": path}
    statuses = [
        subprocess.run(
            ["bash", "-ec", step["run"]], cwd="clone", env=environment, capture_output=True
        ).returncode
        for step in steps
        if "run" in step and step["name"] != "Install"
    ]
    assert statuses == [0, 1, 0]
    assert "| failed |" in Path("clone/summary.md").read_text()
    assert Path("clone", steps[-1]["with"]["path"]).exists()
