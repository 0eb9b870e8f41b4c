"""What a gate judges. Each part is computed when a rule first needs it, and only once."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from voxeval.data.loading import TableOptions, load, load_training
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.gate.config import Gate
from voxeval.leakage.check import Leakage, check_leakage, side_columns
from voxeval.models.predictions import scorer_of
from voxeval.models.results import Evaluation
from voxeval.models.scoring import Scorer
from voxeval.models.voting import by_vote
from voxeval.runtime import Runtime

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
        self._options = TableOptions(
            layout=gate.layout,
            pattern=gate.pattern,
            label=gate.label,
            group=gate.group,
            path=gate.path,
            audio_dir=gate.audio_dir,
            skip_unreadable=gate.skip_unreadable,
        )

    @once
    def table(self) -> Table:
        """The predictions, or the data that the model is run on."""
        gate = self.gate
        options = self._options | TableOptions(where=gate.where, join=gate.join, join_on=gate.join_on)
        if not self._scored:
            return load(gate.predictions, labelled=False, **options)
        if gate.data is not None:
            return load(gate.data, **options | TableOptions(feature_columns=gate.feature_columns))
        return load(gate.predictions, "predictions", **options | TableOptions(prediction=gate.prediction))

    @once
    def train(self) -> Table | None:
        if self.gate.train is None:
            return None
        return load_training(
            self.gate.train,
            **self._options
            | TableOptions(rename=self.gate.train_columns, feature_columns=self.gate.feature_columns),
        )

    @once
    def outcome(self) -> Evaluation | Table:
        """A cross-validation if the model has to be trained, or else its predictions."""
        gate, table = self.gate, self.table()
        if gate.model is None:
            return table
        # A gate of predictions never loads scikit-learn.
        from voxeval.models import importing, plugged
        from voxeval.models.preparation import with_features

        if not gate.has_own_model:
            return self._cross_validated(gate.model)
        with importing.running(gate.model, self.folder):
            model = importing.find_model(gate.model)
            if plugged.needs_training(model):
                if gate.train is not None:
                    raise InputError(
                        f"{gate.model} is not fitted, so it is cross-validated on data. Remove train."
                    )
                return self._cross_validated({gate.model: model})
            if hasattr(model, "classes_") or gate.features is not None:
                table = with_features(table, gate.feature_settings(), self._audio_match, Runtime()).table
            if (train := self.train()) is not None and set(train.features) == set(table.features):
                table = replace(table, features=train.features)  # in the order that the model was trained on
            return plugged.predicted_by(model, table, gate.model)

    def _cross_validated(self, models: str | dict[str, Any]) -> Evaluation:
        from voxeval.models.evaluation import evaluate

        gate = self.gate
        return evaluate(
            self.table(),
            models=models,
            features=gate.feature_settings(),
            folds=gate.folds,
            reduce=gate.reduce,
            balanced=gate.balanced,
            tune=gate.tune,
            independent=gate.independent,
            audio_match=self._audio_match,
            inflation=False,
            seed=gate.seed,
        )

    @once
    def leakage(self) -> Leakage:
        gate, train = self.gate, self.train()
        held_out = self.table()
        if train is not None:
            return check_leakage(train, held_out, independent=gate.independent, audio_match=self._audio_match)
        if gate.data is not None or "fold" not in side_columns(held_out):
            raise InputError(
                "There is nothing to check the validation clips against. Name the training table or folder with "
                'train = "...", or switch this rule off with leakage = false.'
            )
        return check_leakage(held_out, independent=gate.independent, audio_match=self._audio_match)

    @once
    def clip_scorer(self) -> Scorer:
        outcome = self.outcome()
        if isinstance(outcome, Table):
            return scorer_of(outcome, self.gate.independent, self.gate.positive)
        (card,) = outcome.models.values()
        return Scorer(card.predictions, card.scorer.groups, self.gate.positive)

    @once
    def scorer(self) -> Scorer:
        return by_vote(self.clip_scorer(), self.gate.vote)
