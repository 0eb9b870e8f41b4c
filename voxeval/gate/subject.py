"""What a gate judges. Each part is computed when a rule first needs it, and only once."""

from collections.abc import Callable
from typing import Any, TypeVar

from voxeval.data.loading import TableOptions, load
from voxeval.data.table import Table
from voxeval.errors import InputError
from voxeval.gate.config import Gate
from voxeval.leakage.check import Leakage, check_leakage, side_column
from voxeval.leakage.links import recorded_links
from voxeval.models.grouping import require_groups
from voxeval.models.results import Evaluation
from voxeval.models.scoring import Scorer

Part = TypeVar("Part")


def _once(compute: Callable[["Subject"], Part]) -> Callable[["Subject"], Part]:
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
    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.outcomes: dict[object, Any] = {}
        self._options = TableOptions(
            layout=gate.layout, pattern=gate.pattern, label=gate.label, group=gate.group, path=gate.path
        )

    @_once
    def table(self) -> Table:
        """The predictions, or the data that the model is run on."""
        gate = self.gate
        options = self._options | TableOptions(where=gate.where)
        if gate.data is not None:
            return load(gate.data, **options | TableOptions(feature_columns=gate.feature_columns))
        return load(
            gate.predictions or "", "predictions", **options | TableOptions(prediction=gate.prediction)
        )

    @_once
    def train(self) -> Table | None:
        return None if self.gate.train is None else load(self.gate.train, labelled=False, **self._options)

    @_once
    def evaluation(self) -> Evaluation:
        from voxeval.models.evaluation import evaluate  # a gate of predictions never loads scikit-learn

        gate = self.gate
        return evaluate(
            self.table(),
            models=gate.model,
            features=gate.feature_settings(),
            folds=gate.folds,
            balanced=gate.balanced,
            independent=gate.independent,
            audio_match=gate.audio_match,
            inflation=False,
            seed=gate.seed,
        )

    @_once
    def leakage(self) -> Leakage:
        table, train = self.table(), self.train()
        if train is not None:
            return check_leakage(
                train, table, independent=self.gate.independent, audio_match=self.gate.audio_match
            )
        if side_column(table) != "fold":
            raise InputError(
                "There is nothing to check the predictions against. Name the training table or folder with "
                'train = "...", or switch this rule off with leakage = false.'
            )
        return check_leakage(table, independent=self.gate.independent, audio_match=self.gate.audio_match)

    @_once
    def scorer(self) -> Scorer:
        if self.gate.data is not None:
            return next(iter(self.evaluation().models.values())).scorer
        table = self.table()
        require_groups(table, self.gate.independent)
        return Scorer(table, recorded_links(table).groups())
