"""The finding codes: how grave each is, what it means and how to fix it."""

from typing import NamedTuple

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


RULES = {
    "ungrouped-split": Rule(
        "error",
        "Clips of one speaker or recording can fall on both sides of a split.",
        "Split by speaker or recording (GroupShuffleSplit, StratifiedGroupKFold), or use the corpus's own folds.",
        "Rows are dealt out at random although several clips share a speaker, a patient or a recording. The "
        "model can then score by recognising the voice or the room, so the score overstates how it does on "
        "new ones.",
    ),
    "preprocess-before-split": Rule(
        "error",
        "A preprocessing step learns from the held-out rows.",
        "Split first and fit it on the training rows alone; under cross-validation, put it in a Pipeline.",
        "A scaler, projection, codebook or choice of features is fitted on rows that are later scored. "
        "Those rows have then shaped the features that the model is given, so they are no longer unseen.",
    ),
    "augment-before-split": Rule(
        "error",
        "Copies of one clip can fall on both sides of a split.",
        "Split first, then augment or oversample the training rows alone.",
        "Oversampled rows or altered copies are added before a random split. The model is then tested on "
        "twins of its training clips, and can score by memory.",
    ),
    "tuned-on-test": Rule(
        "error",
        "The rows that give the reported score also chose the model.",
        "Choose on a validation set cut from the training rows, and score the test rows once, at the end.",
        "The rows behind the reported score also drive early stopping, the best checkpoint, a sweep or a "
        "search. The best of many tries on the same rows overstates the score.",
    ),
    "scored-on-train": Rule(
        "error",
        "The reported score comes from rows that the model was fitted on.",
        "Score rows that the model has not seen, or label the figure as a training score.",
        "The model has been fitted on rows that it is scored on: directly, in an earlier fold, or through a "
        "split that is drawn anew on every pass. Such a score measures memory.",
    ),
    "swapped-arguments": Rule(
        "error",
        "Predictions are passed where the true labels belong.",
        "Name the arguments. scikit-learn takes the true labels first, and torchmetrics the predictions.",
        "A metric that takes the true labels first is given the predictions there. Precision and recall "
        "trade places, and the confusion matrix is transposed.",
    ),
    "auc-from-labels": Rule(
        "error",
        "A ranking metric is computed from hard predictions.",
        "Pass scores: predict_proba, decision_function, or the network's output before argmax or rounding.",
        "A ROC or precision-recall metric is given classes in place of scores. The curve has one point, so "
        "the area is a balanced accuracy and says nothing of ranking.",
    ),
    "batch-averaged-metric": Rule(
        "error",
        "A metric that is no mean over clips is computed per batch and averaged.",
        "Collect the predictions of all batches, then compute the metric once.",
        "F1, precision, recall or AUC is computed on each batch and then averaged. The result depends on "
        "the size and order of the batches, and is not the metric of all clips.",
    ),
    "label-name-order": Rule(
        "error",
        "Class names in one order are laid over classes in another.",
        "Take the names from the encoder (classes_), or pass the same list as labels=.",
        "Names in a written or accidental order are matched by position to classes in sorted order. Figures "
        "and predictions then appear under the wrong class.",
    ),
    "test-set-altered": Rule(
        "error",
        "The rows that are scored have been oversampled, augmented or rebalanced.",
        "Augment and rebalance the training rows alone, and score the held-out rows as they are.",
        "The held-out rows pass through an oversampler, an augmentation or a balancing sampler before they "
        "are scored. The score then describes made-up clips or class shares, and not those that the model "
        "will meet.",
    ),
    "missing-eval-mode": Rule(
        "error",
        "A PyTorch network is scored in training mode.",
        "Call model.eval() before scoring, and model.train() before training goes on.",
        "A network with dropout or batch normalisation is scored without eval(). Dropout then makes the "
        "score random, and batch normalisation takes its statistics from the test batches. torch.no_grad() "
        "does not change this.",
    ),
    "threshold-on-test": Rule(
        "error",
        "The rows that give the reported score also chose the threshold.",
        "Choose the threshold on a validation set, and apply it unchanged to the test rows.",
        "A decision threshold is read from a curve, a sweep or a percentile of the held-out rows, and the "
        "same rows are scored at it. No threshold that is fixed beforehand can be expected to do as well.",
    ),
    "best-run-reported": Rule(
        "error",
        "The best fold or seed is reported as the result.",
        "Report the mean and the spread of all folds or seeds.",
        "Several folds or seeds are run, and the one with the best held-out score stands for the model. The "
        "runs differ by luck, so the best of them overstates the score.",
    ),
    "split-not-judged": Rule(
        "info",
        "A split ignores groups, and the code does not show whether the clips have any.",
        "If clips share a speaker or a recording, split by it; `voxeval leakage` checks the data itself.",
        "Rows are split without regard to groups, but the code does not show that they have any, or that "
        "the split gives a result. If both are so, the score is inflated.",
    ),
    "not-analysed": Rule(
        "warning",
        "Some code could not be analysed, so it is not known to be clean.",
        "Repair or shorten that code, or review it yourself.",
        "A file or cell could not be read or parsed, or the analysis reached a limit. Faults in that code "
        "would not have been found.",
    ),
}
