"""Labels that are one of two classes."""

from voxeval.columns.cells import as_text, canonical
from voxeval.columns.reading import are_few
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import OPTIMISTIC_COLUMN, score_columns
from voxeval.errors import refuse_unknown
from voxeval.tasks.classification.decoding import lone_score_column
from voxeval.tasks.classification.target import ClassTarget, spelt_classes
from voxeval.tasks.label_names import with_new_names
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
            return len(scores.columns) == 1
        return bool(hints.scores or lone_score_column(sheet) or len(score_columns(sheet.own_columns)) == 1)

    def harmonised(self, sheet: AnySheet) -> AnySheet:
        """Of more than two classes, the positive one stands against the rest. A few stray labels are no class."""
        sheet = super().harmonised(sheet)
        if sheet.positive is None or "label" not in sheet:
            return sheet
        sizes = as_text(sheet.rows["label"]).value_counts()
        if len(sizes) < 3 or are_few(int(sizes.iloc[2:].sum()), len(sheet)):
            return sheet
        refuse_unknown("class", [sheet.positive], spelt_classes(sheet.rows["label"]), sheet.name)
        kept = {canonical(sheet.positive), "", *self.markers}  # these are checked as they stand
        rest = {name: f"not {sheet.positive}" for name in sizes.index if canonical(name) not in kept}
        earlier = {old: rest.get(new, new) for old, new in sheet.reading.new_names.items()}
        return with_new_names(sheet.read_with(new_names=earlier | rest))
