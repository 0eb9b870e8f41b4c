"""The finding codes: how grave each is, what it means and how to fix it."""

from typing import NamedTuple

from voxeval.findings import Severity


class Rule(NamedTuple):
    """What one finding code means. ``RULES`` maps each code to its rule.

    Attributes
    ----------
    severity : {"error", "warning", "info"}
        That of its findings.
    summary : str
        The fault, in a sentence.
    remedy : str
        How to fix it.
    """

    severity: Severity
    summary: str
    remedy: str


RULES = {
    "ungrouped-split": Rule(
        "error",
        "Clips of one speaker or recording can fall on both sides of a split.",
        "Split by speaker or recording (GroupShuffleSplit, StratifiedGroupKFold), or use the corpus's own folds.",
    ),
    "preprocess-before-split": Rule(
        "error",
        "A preprocessing step learns from the held-out rows.",
        "Split first and fit it on the training rows alone; under cross-validation, put it in a Pipeline.",
    ),
    "augment-before-split": Rule(
        "error",
        "Copies of one clip can fall on both sides of a split.",
        "Split first, then augment or oversample the training rows alone.",
    ),
    "tuned-on-test": Rule(
        "error",
        "The rows that give the reported score also chose the model.",
        "Choose on a validation set cut from the training rows, and score the test rows once, at the end.",
    ),
    "scored-on-train": Rule(
        "error",
        "The reported score comes from rows that the model was fitted on.",
        "Score rows that the model has not seen, or label the figure as a training score.",
    ),
    "swapped-arguments": Rule(
        "error",
        "Predictions are passed where the true labels belong.",
        "Pass the true labels first, or name the arguments.",
    ),
    "auc-from-labels": Rule(
        "error",
        "A ranking metric is computed from hard predictions.",
        "Pass scores: predict_proba, decision_function, or the network's output before argmax or rounding.",
    ),
    "batch-averaged-metric": Rule(
        "error",
        "A metric that is no mean over clips is computed per batch and averaged.",
        "Collect the predictions of all batches, then compute the metric once.",
    ),
    "label-name-order": Rule(
        "error",
        "Class names in one order are laid over classes in another.",
        "Take the names from the encoder (classes_), or pass the same list as labels=.",
    ),
    "split-not-judged": Rule(
        "info",
        "A split ignores groups, and the code does not show whether the clips have any.",
        "If clips share a speaker or a recording, split by it; `voxeval leakage` checks the data itself.",
    ),
    "not-analysed": Rule(
        "warning",
        "Some code could not be analysed, so it is not known to be clean.",
        "Repair or shorten that code, or review it yourself.",
    ),
}
