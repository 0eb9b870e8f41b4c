"""Labels that say whether a trial is of one speaker."""

from dataclasses import replace

from voxeval.columns.cells import canonical, distinct_text
from voxeval.columns.sheet import AnySheet, Sheet
from voxeval.columns.standard import TEST_COLUMN, TEST_PREFIX, score_columns
from voxeval.tasks.detection.target import DetectionTarget
from voxeval.tasks.task import Hints

TARGET_WORDS = frozenset({"1", "true", "target", "tgt", "same", "genuine"})
IMPOSTOR_WORDS = frozenset(
    {"0", "-1", "false", "nontarget", "non-target", "imp", "impostor", "imposter", "different"}
)


class VerificationTarget(DetectionTarget):
    def fits(self, sheet: Sheet, hints: Hints) -> bool:
        return all(name in sheet for name in ("path", TEST_COLUMN, f"{TEST_PREFIX}speaker"))

    def harmonised(self, sheet: AnySheet) -> AnySheet:
        """The scores are of the target trials, if those have a usual name."""
        if sheet.positive is None and "label" in sheet and not score_columns(sheet.rows.columns):
            targets = [
                name for name in distinct_text(sheet.rows["label"], 10) if canonical(name) in TARGET_WORDS
            ]
            sheet = replace(sheet, positive=targets[0]) if len(targets) == 1 else sheet
        return super().harmonised(sheet)
