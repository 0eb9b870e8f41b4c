"""A detector that is trained anew, that loses a class, or whose scores shift."""

import numpy as np
import pandas as pd

from voxeval.columns.standard import OPTIMISTIC_COLUMN, SCORE_PREFIX
from voxeval.metrics.inputs import Array
from voxeval.metrics.scores import Scored
from voxeval.tasks.classification.mutator import ClassMutator
from voxeval.tasks.detection.positive import binary_scores
from voxeval.tasks.faults import ModelFault, just_over, lowered
from voxeval.tasks.thresholds import thresholds_behind


class DetectionMutator(ClassMutator):
    def merits(self) -> Array:
        truth, scores, _ = self._binary(self.outputs)
        return np.where(truth, scores, -scores)

    def faults(self) -> list[ModelFault]:
        shift = ModelFault(
            "scores-shifted", "scores keep their order, but half the targets are missed", self._shifted
        )
        has_threshold = OPTIMISTIC_COLUMN not in self.sheet and len(self.found_labels()) == 2
        return [*super().faults(), *([shift] if has_threshold else [])]

    def _binary(self, outputs: pd.DataFrame) -> Scored:
        rows = outputs.assign(label=self.sheet.rows["label"].array)
        return binary_scores(rows, str(self.scorer.positive), self.sheet.reading.score_kind)

    def _shifted(self, outputs: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        positive, labels = str(self.scorer.positive), self.sheet.rows["label"]
        (truth, scores, _), is_given = (
            self._binary(outputs),
            (outputs["prediction"] == positive).to_numpy(bool),
        )
        found = scores[truth & is_given]
        cut = just_over(float(np.median(found)) if len(found) else scores.max())
        threshold = thresholds_behind(scores[:, None], is_given[:, None], None)
        decisions = outputs["prediction"].where(scores >= cut, labels[labels != positive].iloc[0])
        return pd.DataFrame(
            {"prediction": decisions, SCORE_PREFIX + positive: lowered(scores, np.array([cut]), threshold)}
        )
