"""Labels that are one of two classes."""

from voxeval.columns.sheet import Sheet
from voxeval.columns.standard import OPTIMISTIC_COLUMN, score_columns
from voxeval.tasks.classification.decoding import lone_score_column
from voxeval.tasks.classification.target import ClassTarget, spelt_classes
from voxeval.tasks.score_columns import scores_by_class, with_vector_spread
from voxeval.tasks.task import Hints


class DetectionTarget(ClassTarget):
    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        """A threshold is to cut the scores; or there is one score a clip, and no decision."""
        if not hints.has_outputs or "label" not in sheet:
            return False
        if hints.has_threshold or OPTIMISTIC_COLUMN in sheet:
            return True
        if "prediction" in sheet:
            return False
        sheet = with_vector_spread(sheet)
        labels = spelt_classes(sheet.rows["label"])
        if (scores := scores_by_class(sheet, labels, hints.scores)) is not None:
            return len(scores.columns) == 1 and len(labels) == 2
        return bool(hints.scores or lone_score_column(sheet) or len(score_columns(sheet.rows.columns)) == 1)
