"""Run the code blocks of the README, the tutorial and the how-to guides, on synthetic voices."""

import json
import os
import re
import runpy
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from benchmarks.intervals.simulated_events import as_list, detections, frame_scores, true_events
from voxeval.example.train import train

ROOT = Path(__file__).parents[2]
VOWELS = np.array(["ah", "eh", "ih", "oh"])


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", (ROOT / page).read_text(encoding="utf-8"))


@pytest.fixture
def follow(pytester, cli):
    """Do what a page says, in its order, in the test's folder. Return what each command printed."""

    def command(line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            os.chdir(*arguments)
            return ""
        if program == "python":
            runpy.run_path(str(Path(arguments[0]).resolve()), run_name="__main__")
            return ""
        if program == "pytest":
            run = pytester.runpytest(*arguments)
            status, output = run.ret, run.stdout.str()
        else:
            assert program == "voxeval"
            status, *streams = cli(*arguments)
            output = "".join(streams)
        assert status == int("# fails" in line), f"{line}\n{output}"
        return output

    def run(page, names=None, leave_out=()):
        printed = []
        for language, text in blocks(page):
            if language == "python":
                exec(text, dict(names or {}))
            elif language == "toml":
                earlier = Path("voxeval.toml").read_text() if Path("voxeval.toml").exists() else ""
                if text.splitlines()[0] in earlier.splitlines():  # the page shows what init wrote
                    assert set(text.splitlines()) <= set(earlier.splitlines())
                else:
                    Path("voxeval.toml").write_text(f"{earlier}\n{text}")
            elif language == "sh":
                printed += [command(line) for line in text.splitlines() if not line.startswith(leave_out)]
        return printed

    return run


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """The example project after its training: the audio, and the two tables."""
    folder = tmp_path_factory.mktemp("team")
    train(folder / "out")
    return folder / "out"


@pytest.fixture
def validation(team, pytester):
    """The validation clips and the model's probabilities, with the audio and train.csv in the test's folder."""
    Path("voices").symlink_to(team / "voices")
    shutil.copy(team / "train.csv", ".")
    rows = pd.read_csv(team / "validation.csv")
    return rows[["path", "speaker", "label"]], rows.filter(like="score_").to_numpy()


def test_the_example_project_overwrites_nothing(cli, tmp_path):
    folder = tmp_path / "my vowels"
    status, out, _ = cli("example", folder, "--json")
    assert status == 0
    assert sorted(json.loads(out)["written"]) == sorted(map(str, folder.iterdir()))
    (folder / "train.py").write_text("mine")
    assert cli("example", folder)[0] == cli("example", folder / "train.py")[0] == 2
    assert (folder / "train.py").read_text() == "mine"


@pytest.mark.slow
def test_the_tutorial(follow):
    printed = "\n".join(follow("docs/tutorial.md"))
    shown = [text for language, text in blocks("docs/tutorial.md") if language == "text"]
    assert shown[0] in Path("out/train.csv").read_text()
    assert Path("out/validation.csv").read_text().startswith(shown[1].splitlines()[0])
    assert re.findall(r"\d\.\d+", shown[2]) == ["0.650", "0.000", "0.239"]
    assert all(figure in printed for figure in ("0.800", "0.659", "0.890", "0.650", "0.239"))
    assert Path("gate.md").exists()


@pytest.mark.slow
def test_the_guide_to_tasks(follow, validation):
    clips, scores = validation
    tags = {"ah": "open", "eh": "front;open", "ih": "front", "oh": ""}
    heights = {"ah": 4.0, "eh": 3.0, "ih": 1.0, "oh": 2.0}
    tables = {
        "classes.csv": clips.assign(prediction=VOWELS[scores.argmax(axis=1)]),
        "trials.csv": clips.assign(label=np.where(clips.label == "ah", "wake", "other"), score=scores[:, 0]),
        "tags.csv": clips.assign(
            label=clips.label.map(tags), score_front=scores @ [0, 1, 1, 0], score_open=scores @ [1, 1, 0, 0]
        ),
        "ratings.csv": clips.assign(label=clips.label.map(heights), prediction=scores @ [*heights.values()]),
    }
    headers = [text.splitlines()[0] for kind, text in blocks("docs/how-to-tasks.md") if kind == "text"]
    assert headers == [",".join(rows) for rows in tables.values()]
    for name, rows in tables.items():
        rows.to_csv(name, index=False)
    pd.read_csv("train.csv").drop(columns="label").to_csv("train.csv", index=False)
    follow("docs/how-to-tasks.md")


@pytest.mark.slow
def test_the_guide_to_frameworks(follow, validation):
    """The frameworks are not installed. Their outputs and files are made here, in the forms that they have."""
    clips, scores = validation
    clips.to_csv("clips.csv", index=False)
    Path("config.json").write_text(json.dumps({"id2label": dict(enumerate(VOWELS))}))
    clips.rename(columns={"path": "audio_filepath"}).to_json("manifest.jsonl", orient="records", lines=True)
    ids = clips.path.str.replace(r"\W", "_", regex=True)
    manifest = clips.assign(path="{data_root}/" + clips.path).rename(
        columns={"path": "wav", "speaker": "spk_id"}
    )
    manifest.set_index(ids).to_json("valid.json", orient="index")
    encoder = [f"'{name}' => {number}" for number, name in enumerate(VOWELS)]
    Path("label_encoder.txt").write_text("\n".join([*encoder, "=" * 16, "'starting_index' => 0\n"]))
    trials = clips.assign(
        id=ids, score=scores[:, 0], label=np.where(clips.label == "ah", "bonafide", "spoof")
    )
    trials[["id", "score"]][::-1].to_csv("scores.txt", sep=" ", header=False, index=False)
    trials[["speaker", "id", "label"]].to_csv("key.txt", sep=" ", header=False, index=False)
    logits = np.log(scores) + 3
    names = {
        "clips": clips,
        "features": None,
        "model": SimpleNamespace(classes_=VOWELS, predict_proba=lambda _features: scores),
        "outputs": logits,
        "class_names": VOWELS,
        "result": SimpleNamespace(predictions=logits, label_ids=VOWELS.searchsorted(clips.label)),
    }
    *of_classes, _of_trials, of_gate = follow("docs/how-to-frameworks.md", names)
    accuracy = np.mean(VOWELS[scores.argmax(axis=1)] == clips.label)
    assert all(f"{accuracy:.3f}" in output for output in [*of_classes, of_gate])


@pytest.mark.slow
def test_the_readme(follow, team):
    """.ci/run runs the commands that install. Synthetic voices, under RAVDESS's names, stand in for the download."""
    Path("ravdess").mkdir()
    for file in (team / "voices").glob("*/voice0*.wav"):
        speaker, take = map(int, re.findall(r"\d+", file.stem))
        emotion, (statement, repetition) = VOWELS.searchsorted(file.parent.name) + 2, divmod(take - 1, 2)
        shutil.copy(
            file, f"ravdess/03-01-{emotion:02}-01-{statement + 1:02}-{repetition + 1:02}-{speaker:02}.wav"
        )
    shutil.copytree(team, "out")
    Path("their-repo").mkdir()
    shutil.copy(ROOT / "fixtures" / "code" / "clean" / "grouped_pipeline.py", "their-repo")
    Path("their-repo/utils.py").write_text("from sklearn.metrics import f1_score\n\nf1 = f1_score\n")
    follow("README.md", leave_out=("python3 -m venv", "voxeval fetch"))
    assert Path("report.html").exists()


@pytest.mark.slow
def test_the_guide_to_events(follow):
    rng, labels = np.random.default_rng(0), ["bell", "cat", "dog"]
    true = true_events(80, labels, rng)
    tables = {
        "truth": as_list(true),
        "found": as_list(detections(true, [1.5] * 80, rng)),
        "train": as_list(true).assign(filename=lambda rows: "t" + rows["filename"]),
        "durations": as_list(true)[["filename"]].assign(duration=10),
    }
    Path("frames").mkdir()
    tables |= {f"frames/r{at}": each for at, each in enumerate(frame_scores(true, labels, [1] * 80, rng))}
    for name, rows in tables.items():
        rows.to_csv(f"{name}.tsv", sep="\t", index=False)
    headers = [text.splitlines()[0].split() for kind, text in blocks("docs/events.md") if kind == "text"]
    assert headers == [list(tables[name]) for name in ("truth", "frames/r0")]
    follow("docs/events.md")


@pytest.mark.slow
def test_the_guide_to_verification(follow, voices):
    paths = []
    for file in sorted(voices.rglob("*.wav"))[::2]:
        paths.append(f"{file.stem.partition('_')[0]}/{file.parent.name}/{file.name}")
        Path(paths[-1]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, paths[-1])
    codes, speakers = pd.factorize(pd.Series(paths).str.partition("/")[0])
    vectors = np.eye(len(speakers))[codes] + np.random.default_rng(0).normal(
        0, 0.15, (len(paths), len(speakers))
    )
    pairs = [
        (a, b) for a in range(len(paths)) for b in range(len(paths)) if a != b and min(codes[[a, b]]) > 0
    ]
    Path("trials.txt").write_text(
        "".join(f"{int(codes[a] == codes[b])} {paths[a]} {paths[b]}\n" for a, b in pairs)
    )
    Path("scores.txt").write_text(
        "".join(f"{paths[a]} {paths[b]} {vectors[a] @ vectors[b]}\n" for a, b in pairs)
    )
    np.savez("embeddings.npz", ids=paths, embedding=vectors)
    pd.DataFrame({"path": np.array(paths)[codes == 0]}).to_csv("train.csv", index=False)
    follow("docs/verification.md")


@pytest.mark.slow
def test_the_guide_to_checking_a_corpus(follow, voices, pytester):
    Path("voices").symlink_to(voices)
    follow("docs/check.md")
    pytester.runpytest().assert_outcomes(passed=3)
