"""A tour on synthetic voices: an honest score, a leak, a shortcut and wrong labels that are caught, and a gate."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import RenderableType

from voxeval.audio.synthetic import PATTERN, write_corpus, write_hummed_corpus, write_untidy_copy
from voxeval.data.loading import load
from voxeval.findings import Finding, Result, errors_in
from voxeval.gate.config import read_gates
from voxeval.gate.marks import FILE_NAME
from voxeval.gate.rules import rules_of
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.leakage.results import Leakage
from voxeval.probes.corpus.results import CorpusCheck
from voxeval.report import terminal
from voxeval.report.corpus import corpus_view
from voxeval.report.text import grid, plain, prose
from voxeval.scoring.results import Evaluation
from voxeval.storage import check_output
from voxeval.workflows.check import check
from voxeval.workflows.evaluate import evaluate
from voxeval.workflows.leakage import check_leakage

_GATE = """\
[gates.vowels]
predictions = "results/predictions-svc-rbf.csv"
group = ["speaker"]
min = { accuracy = 0.55, recall_macro = 0.55 }
"""


@dataclass(frozen=True)
class Demo(Result):
    evaluation: Evaluation
    leaky_split: Leakage
    shortcut: Evaluation
    corpus: CorpusCheck
    verdicts: dict[str, Verdict]
    kept_in: Path | None
    findings: tuple[Finding, ...]  # what went wrong; the planted faults are meant to be there

    def to_dict(self) -> dict[str, Any]:
        return {
            "evaluation": self.evaluation.to_dict(),
            "leaky_split": self.leaky_split.to_dict(),
            "shortcut": self.shortcut.to_dict(),
            "corpus": self.corpus.to_dict(),
            "gate": {name: verdict.outcome for name, verdict in self.verdicts.items()},
            "findings": [finding.to_dict() for finding in self.findings],
        }

    def story(self) -> Iterator[RenderableType]:
        yield prose(
            "1. Which vowel is it? Synthetic voices, scored on speakers that the model never heard.",
            "bold cyan",
        )
        yield plain(f"$ voxeval evaluate voices --pattern '{PATTERN}' --out results\n", "dim")
        yield from terminal.evaluation(self.evaluation)
        yield plain("\n2. A split made by shuffling the clips is caught.", "bold cyan")
        yield plain("$ voxeval leakage train.csv validation.csv\n", "dim")
        yield from terminal.leakage(self.leaky_split)
        yield prose(
            "\n3. Coin-flip labels, with a faint hum on one class. The shortcut is caught.", "bold cyan"
        )
        yield plain(f"$ voxeval evaluate clinic --pattern '{PATTERN}' --model svc-linear\n", "dim")
        yield from terminal.evaluation(self.shortcut)
        yield plain(
            "\n4. A copy of the corpus, with two wrong labels and a clipped file. "
            "Those are found, and a few odd voices are pointed out.",
            "bold cyan",
        )
        yield plain(f"$ voxeval check untidy --pattern '{PATTERN}'\n", "dim")
        yield from corpus_view(self.corpus)
        yield plain(f"\n5. With this {FILE_NAME}, plain pytest gates the model.", "bold cyan")
        yield plain(_GATE, "dim")
        rows = [(name, each.outcome, each.summary) for name, each in self.verdicts.items()]
        yield grid(["test", "verdict", "why"], rows, left=3)
        if self.kept_in is None:
            yield plain("To keep these files and try the commands yourself: voxeval demo --out tour")
        else:
            yield plain(f"Try the commands yourself: cd {shlex.quote(str(self.kept_in))} && pytest")


def run_demo(*, out: Path | None = None, jobs: int | None = None, cache_dir: Path | None = None) -> Demo:
    if out is not None:
        check_output(out)
    with tempfile.TemporaryDirectory() as scratch:
        cache, folder = Path(cache_dir or Path(scratch, "cache")).resolve(), out or Path(scratch)
        write_corpus(folder / "voices")
        write_hummed_corpus(folder / "clinic", seed=1)
        with chdir(folder):
            result = evaluate("voices", pattern=PATTERN, out="results", jobs=jobs, cache_dir=cache)
            clips = load("voices", pattern=PATTERN)
            shuffled = np.random.default_rng(0).permutation(len(clips))
            clips.take(shuffled[len(clips) // 4 :]).save("train.csv")
            clips.take(shuffled[: len(clips) // 4]).save("validation.csv")
            leaky_split = check_leakage("train.csv", "validation.csv", jobs=jobs, cache_dir=cache)
            shortcut = evaluate("clinic", pattern=PATTERN, models="svc-linear", jobs=jobs, cache_dir=cache)
            write_untidy_copy(Path("voices"), Path("untidy"))
            corpus = check("untidy", pattern=PATTERN, jobs=jobs, cache_dir=cache)
            Path(FILE_NAME).write_text(_GATE, encoding="utf-8")
            gate = read_gates(Path(FILE_NAME))["vowels"]
            subject = Subject(gate)
            verdicts = {rule.name: rule.judge(subject) for rule in rules_of(subject)}
    failures = tuple(each for verdict in verdicts.values() for each in errors_in(verdict.findings))
    return Demo(result, leaky_split, shortcut, corpus, verdicts, out, failures)
