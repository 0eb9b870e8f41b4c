"""The codes of ``audit code``. Its findings and its SARIF show these texts as they stand."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

CODES = {
    "ungrouped-split": Code(
        ERROR + WARNING,
        "Clips of one speaker or recording can fall on both sides of a split.",
        "Split by speaker or recording (GroupShuffleSplit, StratifiedGroupKFold), or use the corpus's own folds.",
        rule="audit-code",
    ),
    "preprocess-before-split": Code(
        ERROR + WARNING,
        "A preprocessing step learns from the held-out rows.",
        "Split first and fit it on the training rows alone; under cross-validation, put it in a Pipeline.",
        rule="audit-code",
    ),
    "augment-before-split": Code(
        ERROR + WARNING,
        "Copies of one clip can fall on both sides of a split.",
        "Split first, then augment or oversample the training rows alone.",
        rule="audit-code",
    ),
    "tuned-on-test": Code(
        ERROR + WARNING,
        "The rows that give the reported score also chose the model.",
        "Choose on a validation set cut from the training rows, and score the test rows once, at the end.",
        rule="audit-code",
    ),
    "scored-on-train": Code(
        ERROR + WARNING,
        "The reported score comes from rows that the model was fitted on.",
        "Score rows that the model has not seen, or label the figure as a training score.",
        rule="audit-code",
    ),
    "swapped-arguments": Code(
        ERROR + WARNING,
        "Predictions are passed where the true labels belong.",
        "Name the arguments. scikit-learn takes the true labels first, and torchmetrics the predictions.",
        rule="audit-code",
    ),
    "auc-from-labels": Code(
        ERROR + WARNING,
        "A ranking metric is computed from hard predictions.",
        "Pass scores: predict_proba, decision_function, or the network's output before argmax or rounding.",
        rule="audit-code",
    ),
    "batch-averaged-metric": Code(
        ERROR + WARNING,
        "A metric that is not a mean over clips is computed per batch and averaged.",
        "Collect the predictions of all batches, then compute the metric once.",
        rule="audit-code",
    ),
    "label-name-order": Code(
        ERROR + WARNING,
        "Class names are listed in a different order from the classes that they label.",
        "Take the names from the encoder (classes_), or pass the same list as labels=.",
        rule="audit-code",
    ),
    "test-set-altered": Code(
        ERROR + WARNING,
        "The rows that are scored have been oversampled, augmented or rebalanced.",
        "Augment and rebalance the training rows alone, and score the held-out rows as they are.",
        rule="audit-code",
    ),
    "missing-eval-mode": Code(
        ERROR + WARNING,
        "A PyTorch network is scored in training mode.",
        "Call model.eval() before scoring, and model.train() before training goes on.",
        rule="audit-code",
    ),
    "threshold-on-test": Code(
        ERROR + WARNING,
        "The rows that give the reported score also chose the threshold.",
        "Choose the threshold on a validation set, and apply it unchanged to the test rows.",
        rule="audit-code",
    ),
    "best-run-reported": Code(
        ERROR + WARNING,
        "The best fold or seed is reported as the result.",
        "Report the mean and the spread of all folds or seeds.",
        rule="audit-code",
    ),
    "split-not-judged": Code(
        NOTE,
        "A split ignores groups, and the code does not show whether the clips have any.",
        "If clips share a speaker or a recording, split by it; `voxeval leakage` checks the data itself.",
        rule="audit-code",
        is_gap=True,
    ),
    "not-analysed": Code(
        WARNING + NOTE,
        "Some code could not be analysed, so it is not known to be clean.",
        "Repair or shorten that code, or review it yourself.",
        rule="audit-code",
        fails_gate=True,
        is_gap=True,
    ),
}
