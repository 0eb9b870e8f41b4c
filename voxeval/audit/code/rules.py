"""The audit's rules as SARIF gives them: each code's entry in the catalogue, with a longer description."""

from typing import NamedTuple

from voxeval.catalogue.audit_code import CODES
from voxeval.findings import Severity


class Rule(NamedTuple):
    """What one finding code means. ``RULES`` maps each code to its rule.

    Attributes
    ----------
    severity : {"error", "warning", "info"}
        That of its findings. One whose story is incomplete is a warning instead of an error.
    summary : str
        The fault, in a sentence.
    remedy : str
        How to fix it.
    description : str
        What happens and why it matters, in a few sentences.
    """

    severity: Severity
    summary: str
    remedy: str
    description: str


_DESCRIPTIONS = {
    "ungrouped-split": (
        "Rows are split at random although several clips share a speaker, a patient or a recording. The "
        "model can then score by recognising the voice or the room, so the score overstates how it does on "
        "new ones."
    ),
    "preprocess-before-split": (
        "A scaler, projection, codebook or choice of features is fitted on rows that are later scored. Those "
        "rows have then shaped the features that the model is given, so they are no longer unseen."
    ),
    "augment-before-split": (
        "Oversampled rows or altered copies are added before a random split. The model is then tested on copies of "
        "its training clips, and can score by memory."
    ),
    "tuned-on-test": (
        "The rows behind the reported score also drive early stopping, the best checkpoint, a sweep or a "
        "search. The best of many tries on the same rows overstates the score."
    ),
    "scored-on-train": (
        "The model has been fitted on rows that it is scored on: directly, in an earlier fold, or through a "
        "split that is drawn anew on every pass. Such a score measures memory."
    ),
    "swapped-arguments": (
        "A metric that takes the true labels first is given the predictions there. Precision and recall "
        "trade places, and the confusion matrix is transposed."
    ),
    "auc-from-labels": (
        "A ROC or precision-recall metric is given classes in place of scores. The curve has one point, so "
        "the area is a balanced accuracy and says nothing of ranking."
    ),
    "batch-averaged-metric": (
        "F1, precision, recall or AUC is computed on each batch and then averaged. The result depends on the "
        "size and order of the batches, and is not the metric of all clips."
    ),
    "label-name-order": (
        "Names in a written or accidental order are matched by position to classes in sorted order. Figures "
        "and predictions then appear under the wrong class."
    ),
    "test-set-altered": (
        "The held-out rows pass through an oversampler, an augmentation or a balancing sampler before they "
        "are scored. The score then describes made-up clips or class shares, and not those that the model "
        "will meet."
    ),
    "missing-eval-mode": (
        "A network with dropout or batch normalisation is scored without eval(). Dropout then makes the "
        "score random, and batch normalisation takes its statistics from the test batches. torch.no_grad() "
        "does not change this."
    ),
    "threshold-on-test": (
        "A decision threshold is read from a curve, a sweep or a percentile of the held-out rows, and the "
        "same rows are scored at it. No threshold that is fixed beforehand can be expected to do as well."
    ),
    "best-run-reported": (
        "Several folds or seeds are run, and the one with the best held-out score stands for the model. The "
        "runs differ by luck, so the best of them overstates the score."
    ),
    "split-not-judged": (
        "Rows are split without regard to groups, but the code does not show that they have any, or that the "
        "split gives a result. If both are so, the score is inflated."
    ),
    "not-analysed": (
        "A file or cell could not be read or parsed, or the analysis reached a limit. Faults in that code "
        "would not have been found."
    ),
}

RULES = {
    code: Rule(entry.severities[0], entry.meaning, entry.remedy, _DESCRIPTIONS[code])
    for code, entry in CODES.items()
}
