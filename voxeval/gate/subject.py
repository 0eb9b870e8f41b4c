"""What a gate judges. Each part is computed when a rule first needs it, and only once."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from voxeval.data.loading import load
from voxeval.data.table import Table
from voxeval.data.training import all_clips, load_training
from voxeval.errors import InputError
from voxeval.gate.baselines import Stored, read_baseline
from voxeval.gate.config import TRAINING_KEYS, Gate
from voxeval.importing import own_modules
from voxeval.leakage.results import Leakage
from voxeval.leakage.sides import (
    held_out_rows,
    side_columns,
    stacked,
    training_rows,
    two_sides,
    with_all_training_rows,
)
from voxeval.metrics import Metric
from voxeval.metrics.resolving import as_metric
from voxeval.models.adapter import input_of, predicted_by
from voxeval.models.own import load_model, needs_training
from voxeval.models.specs import is_own
from voxeval.runtime import Runtime
from voxeval.scoring.results import Evaluation
from voxeval.scoring.runs import Predictions, load_predictions
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.splits.grouping import stable_groups
from voxeval.workflows.leakage import leakage_in
from voxeval.workflows.preparation import prepare

Part = TypeVar("Part")


def once(compute: Callable[["Subject"], Part]) -> Callable[["Subject"], Part]:
    """Remember a result, or the error that stopped it."""

    def remembered(subject: "Subject") -> Part:
        if remembered not in subject.outcomes:
            try:
                subject.outcomes[remembered] = compute(subject)
            except Exception as error:
                subject.outcomes[remembered] = error
        outcome: Part | Exception = subject.outcomes[remembered]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return remembered


class Subject:
    """``folder`` is where the team's own modules are looked for. ``update`` rewrites the baseline.

    Unless it is to be ``scored``, the table needs neither labels nor predictions.
    """

    def __init__(
        self, gate: Gate, folder: Path = Path(), *, update: bool = False, scored: bool = True
    ) -> None:
        self.gate, self.folder, self.update, self.is_scored = gate, folder, update, scored
        self.outcomes: dict[object, Any] = {}
        self._audio_match = gate.why_off("leakage-audio") is None
        self._shortcuts = scored and gate.why_off("shortcuts") is None

    def reuse_tables_of(self, other: "Subject") -> None:
        """Take over the tables that another gate of predictions has read, if it reads them as this one does."""
        ours, theirs = self.gate, other.gate
        is_same: dict[object, bool] = {
            Subject.predictions: (ours.predictions, ours.reading) == (theirs.predictions, theirs.reading),
            Subject.train: (ours.train, ours.reading_train) == (theirs.train, theirs.reading_train),
        }
        self.outcomes |= {part: outcome for part, outcome in other.outcomes.items() if is_same.get(part)}

    @once
    def table(self) -> Table:
        """The predictions, or the data that the model is run on."""
        gate = self.gate
        if gate.data is not None:
            return load(gate.data, **gate.reading)
        return (
            self.predictions().whole
            if self.is_scored
            else load(gate.predictions, labelled=False, **gate.reading)
        )

    @once
    def predictions(self) -> Predictions:
        if self.gate.data is None:
            return load_predictions(self.gate.predictions, **self.gate.reading)
        outcome = self.outcome()
        return Predictions.of([outcome if isinstance(outcome, Table) else outcome.best.predictions])

    @once
    def train(self) -> Table | None:
        return None if self.gate.train is None else load_training(self.gate.train, **self.gate.reading_train)

    @once
    def outcome(self) -> Evaluation | Table:
        """A cross-validation if the model has to be trained, or else its predictions."""
        spec = self.gate.model
        if spec is None:
            return self.table()
        if not is_own(spec):
            return self._cross_validated(spec)
        with own_modules(self.folder):
            model = load_model(spec)
            if not needs_training(model):
                return self._predicted(spec, model)
            self.gate.refuse(
                {"train"}, f"{spec}, which is not fitted as it stands, and so is cross-validated"
            )
            return self._cross_validated({spec: model})

    def _cross_validated(self, models: str | dict[str, Any]) -> Evaluation:
        from voxeval.workflows.evaluate import evaluate  # a gate of predictions never loads scikit-learn

        keys = {key: getattr(self.gate, key) for key in TRAINING_KEYS}
        keys |= {"shortcuts": self._shortcuts, "cues": self.gate.cues if self._shortcuts else ()}
        with self._features() as features:
            return evaluate(
                self.table(),
                models=models,
                features=features,
                audio_match=self._audio_match,
                inflation=False,
                **keys,
            )

    def _features(self) -> AbstractContextManager[Any]:
        """An encoder's module or folder is looked for beside the gate's file."""
        return nullcontext() if self.gate.features is None else self.gate.features.opened(self.folder)

    def _predicted(self, spec: str, model: Any) -> Table:
        from voxeval.workflows.features import with_features

        gate, table = self.gate, held_out_rows(self.table())
        gate.refuse(TRAINING_KEYS, f"{spec}, which is already trained")
        takes = input_of(model, gate.features is not None or bool(table.features))
        if takes == "features":
            with self._features() as features:
                table = with_features(table, features, Runtime(), self._audio_match).table
            if (train := self.train()) is not None and set(train.features) == set(table.features):
                table = replace(table, features=train.features)  # in the order that the model was trained on
        else:
            gate.refuse({"features", "feature_columns"}, f"{spec}, which takes {takes}")
            if table.skip_unreadable:
                table = prepare(table, Runtime(), self._audio_match).table
        return predicted_by(model, spec, table)

    def has_own_split(self) -> bool:
        """Tell whether the table says itself which rows were trained on."""
        table = self.table()
        return len(held_out_rows(table)) < len(table) or (
            self.gate.data is None and "fold" in side_columns(table)
        )

    @once
    def leakage(self) -> Leakage:
        train, table = self.train(), self.table()
        if self.gate.data is None:
            table = with_all_training_rows(table, all_clips(table))
        if train is None and not self.has_own_split() and len(table) == len(self.table()):
            raise InputError(
                "There is nothing to check the validation clips against. Name the training table or folder with "
                'train = "...", or switch this rule off with leakage = false.'
            )
        source = table if train is None else stacked(*two_sides(train, table))
        # The cues are measured in the same decoding, and the rule on shortcuts finds them in the cache.
        return leakage_in(source, Runtime(), self._audio_match, cues=self._shortcuts, probe=False)

    @once
    def clips(self) -> list[ScoredTable]:
        """One for each training run."""
        outcome = self.outcome()
        if isinstance(outcome, Evaluation):
            return self.predictions().scored(outcome.best.scorer.groups)
        first = next(iter(self.predictions().runs.values()))
        if first.groups or not self.gate.infer_groups:
            return self.predictions().scored()
        from voxeval.workflows.voices import grouped

        prepared = grouped(replace(first, skip_unreadable=False), Runtime(), audio_match=False)
        return self.predictions().scored(stable_groups(prepared.links, first.canonical_order()))

    @once
    def scored(self) -> list[ScoredTable]:
        """The clips, or their votes."""
        return [by_vote(run, self.gate.vote) for run in self.clips()]

    @once
    def trained_classes(self) -> list[str]:
        """Training labels of another kind than the validation set's, such as ids, count as unknown."""
        table, train = self.table(), self.train()
        train = table if train is None else training_rows(train, held_out_rows(table))
        trained = train.label_names
        return trained if set(trained) & set(table.label_names) else []

    @once
    def metrics(self) -> dict[str | Metric, Metric]:
        return {given: as_metric(given, self.folder) for given in self.gate.metrics}

    def metric(self, given: str | Metric) -> Metric:
        """A team's module is imported once, from the gate's folder."""
        return self.metrics().get(given) or as_metric(given, self.folder)

    @once
    def baseline(self) -> Stored:
        assert self.gate.baseline is not None
        return read_baseline(self.gate.baseline.file)
