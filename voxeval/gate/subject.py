"""What a gate judges. Each part is computed when a rule first needs it, and only once."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from voxeval.data.loading import load, load_training
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.gate.config import TRAINING_KEYS, Gate
from voxeval.leakage.results import Leakage
from voxeval.leakage.sides import side_columns
from voxeval.models.adapter import input_of, predicted_by
from voxeval.models.importing import own_modules
from voxeval.models.own import load_model, needs_training
from voxeval.models.specs import is_own
from voxeval.runtime import Runtime
from voxeval.scoring.results import Evaluation
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.workflows.leakage import check_leakage
from voxeval.workflows.preparation import prepare

Part = TypeVar("Part")


def once(compute: Callable[["Subject"], Part]) -> Callable[["Subject"], Part]:
    """Remember a result, or the error that stopped it."""

    def remembered(subject: "Subject") -> Part:
        if compute not in subject.outcomes:
            try:
                subject.outcomes[compute] = compute(subject)
            except (InputError, OSError) as error:
                subject.outcomes[compute] = error
        outcome: Part | Exception = subject.outcomes[compute]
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
        self.gate, self.folder, self.update, self._scored = gate, folder, update, scored
        self.outcomes: dict[object, Any] = {}
        self._audio_match = gate.audio_match is not False

    @once
    def table(self) -> Table:
        """The predictions, or the data that the model is run on."""
        gate = self.gate
        if gate.data is not None:
            return load(gate.data, **gate.reading)
        return load(
            gate.predictions, "predictions" if self._scored else None, labelled=self._scored, **gate.reading
        )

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

        keys = {key: getattr(self.gate, key) for key in ("features", *TRAINING_KEYS)}
        return evaluate(self.table(), models=models, audio_match=self._audio_match, inflation=False, **keys)

    def _predicted(self, spec: str, model: Any) -> Table:
        from voxeval.workflows.features import with_features

        gate, table = self.gate, self.table()
        gate.refuse(TRAINING_KEYS, f"{spec}, which is already trained")
        takes = input_of(model, gate.features is not None or bool(table.features))
        if takes == "features":
            table = with_features(table, gate.features, Runtime(), self._audio_match).table
            if (train := self.train()) is not None and set(train.features) == set(table.features):
                table = replace(table, features=train.features)  # in the order that the model was trained on
        else:
            gate.refuse({"features", "feature_columns"}, f"{spec}, which takes {takes}")
            if table.skip_unreadable:
                table = prepare(table, Runtime(), self._audio_match).table
        return predicted_by(model, spec, table)

    @once
    def leakage(self) -> Leakage:
        train, held_out = self.train(), self.table()
        if train is not None:
            return check_leakage(train, held_out, audio_match=self._audio_match)
        if self.gate.data is not None or "fold" not in side_columns(held_out):
            raise InputError(
                "There is nothing to check the validation clips against. Name the training table or folder with "
                'train = "...", or switch this rule off with leakage = false.'
            )
        return check_leakage(held_out, audio_match=self._audio_match)

    @once
    def clips(self) -> ScoredTable:
        outcome = self.outcome()
        if isinstance(outcome, Table):
            return ScoredTable.of(outcome, positive=self.gate.positive)
        return ScoredTable.of(outcome.best.predictions, outcome.best.scorer.groups, self.gate.positive)

    @once
    def scored(self) -> ScoredTable:
        """The clips, or their votes."""
        return by_vote(self.clips(), self.gate.vote)
