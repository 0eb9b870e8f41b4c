"""What is refused, and the whole of each message: it names the argument, the place and the remedy."""

import numpy as np
import pandas as pd
import pytest

from voxeval import InputError
from voxeval import metrics as m

T, WIDE = [0, 1], [[1, 0], [0, 1]]
ONE_HOT = "{0} looks like one-hot rows, but one label a row is needed here. Pass labels, such as classes[{0}.argmax(axis=1)]."
MISSING = "{} has a missing value in row {} (counting from 0). Fill or drop that row."
LENGTH = "y_true has 2 rows but {} has 1. Pass one value a row in each."
KINDS = "y_true holds int labels such as 0 but {} holds str labels such as 'a'. Convert both to one type."
NOT_FINITE = "{} is missing or infinite in row 1 (counting from 0). Fix or drop that row."
NOT_PROBABILITY = (
    "Row 1 of y_score (counting from 0) is not a probability, or its probabilities do not add up to 1. "
    "If these are logits, apply a sigmoid or a softmax first."
)
SCORES_AS_LABELS = (
    "y_pred holds 0.5 in row 1 (counting from 0), and looks like probabilities or scores, not labels. "
    "Apply a threshold first, or use a metric of scores such as roc_auc."
)
BINARY = (
    "There are {}, but a binary metric was asked for. Choose an average: 'macro', 'micro', 'weighted', "
    "or None for each class."
)
ONE_CLASS = "y_true holds only one class, so the curve is undefined. Pass rows of both."
NOT_SQUARE = "counts must be 2 by 2, one for each label, and never negative."
ABSENT = "pos_label 2 is not among the labels. Use one of 0, 1."

REFUSALS = [
    *((lambda e=empty: m.accuracy(e, e), "y_true is empty. Pass at least one row.")
      for empty in ([], np.array([], int), np.array([], str), pd.Series([], dtype=object))),
    (lambda: m.accuracy("ab", T), "y_true has shape (). Pass a list or an array with one entry a row."),
    (lambda: m.accuracy(T, np.ones((2, 2, 2), int)), "y_pred has shape (2, 2, 2). Pass a list or an array with one entry a row."),
    (lambda: m.accuracy(T, [0]), LENGTH.format("y_pred")),
    (lambda: m.accuracy(["a", "b"], ["a"]), LENGTH.format("y_pred")),
    (lambda: m.accuracy(np.array(["a", "b"]), np.array(["a"])), LENGTH.format("y_pred")),
    (lambda: m.accuracy(np.array(T), np.array([0])), LENGTH.format("y_pred")),
    (lambda: m.accuracy(T, T, sample_weight=[1]), LENGTH.format("sample_weight")),
    (lambda: m.roc_auc(T, [1]), LENGTH.format("y_score")),
    (lambda: m.accuracy(T, ["a", "b"]), KINDS.format("y_pred")),
    (lambda: m.accuracy(np.array(T), np.array(["a", "b"])), KINDS.format("y_pred")),
    (lambda: m.f1(T, T, labels=["a"], average=None), KINDS.format("labels")),
    (lambda: m.confusion_matrix(T, T, labels=["a"]), KINDS.format("labels")),
    (lambda: m.roc_auc(T, T, labels=["a"]), KINDS.format("labels")),
    (lambda: m.roc_auc(T, T, pos_label="a"), KINDS.format("pos_label")),
    (lambda: m.confusion_matrix(T, T) + m.confusion_matrix(["a"], ["a"]), KINDS.format("the other matrix")),
    (lambda: m.accuracy([b"a"], [1]), "y_true holds bytes labels such as b'a' but y_pred holds int labels such as 1. Convert both to one type."),
    (lambda: m.accuracy([0, 0, "a"], T), "y_true mixes int labels such as 0 with str labels such as 'a' in row 2 (counting from 0). Convert all labels to one type."),
    (lambda: m.accuracy(T, [0, [1]]), "y_pred holds lists or other containers. Pass one label a row."),
    (lambda: m.accuracy(T, [0, 1j]), "y_pred holds 1j in row 1 (counting from 0). Use text or whole numbers."),
    (lambda: m.accuracy(T, np.array([0, 0.5])), SCORES_AS_LABELS),
    (lambda: m.accuracy(T, pd.Series([0, 0.5], dtype=object)), SCORES_AS_LABELS),
    *((lambda p=p: m.accuracy(T, p), MISSING.format("y_pred", 1))
      for p in (np.array([0, np.nan]), [0, pd.NaT], [["a"], [np.nan]], np.ma.array(T, mask=T), pd.Series(["a", None]))),
    (lambda: m.f1(T, T, labels=[None], average=None), MISSING.format("labels", 0)),
    (lambda: m.support([None]), MISSING.format("y_true", 0)),
    (lambda: m.null_accuracy([None]), MISSING.format("y_true", 0)),
    (lambda: m.accuracy(T, np.eye(2, 3) / 2), "y_pred has 3 columns and looks like probabilities or scores, not labels. Pass the predicted labels, such as classes[y_pred.argmax(axis=1)]."),
    (lambda: m.accuracy(T, WIDE), ONE_HOT.format("y_pred")),
    (lambda: m.accuracy(WIDE, T), ONE_HOT.format("y_true")),
    (lambda: m.confusion_matrix(WIDE, WIDE), ONE_HOT.format("y_true")),
    (lambda: m.roc_auc(WIDE, T), ONE_HOT.format("y_true")),
    (lambda: m.accuracy(np.eye(2, 4), np.eye(2, 3)), "y_true has 4 label columns but y_pred has 3. Pass one column a class in each."),
    (lambda: m.accuracy(pd.Series(T), pd.Series(T)[::-1]), "y_true and y_pred have the same index keys in another order. To pair them by key, pass y_pred.loc[y_true.index]; to pair them by position, pass y_pred.to_numpy()."),
    (lambda: m.accuracy(T, T, sample_weight=[0, -0.5]), "sample_weight is negative in row 1 (counting from 0). Use weights of 0 or more."),
    (lambda: m.accuracy(T, T, sample_weight=[0, 0]), "sample_weight is zero in every row. Give at least one row some weight."),
    (lambda: m.accuracy(T, T, sample_weight=WIDE), "sample_weight has shape (2, 2). Pass one weight a row."),
    (lambda: m.accuracy(T, T, sample_weight=[1, None]), NOT_FINITE.format("sample_weight")),
    (lambda: m.roc_auc(T, [[1, 1], [np.inf, 1]]), NOT_FINITE.format("y_score")),
    (lambda: m.roc_auc(T, []), "y_score is empty. Pass at least one row."),
    (lambda: m.roc_auc(T, np.array(["0", "1"], object)), "y_score must hold numbers, but starts with '0'. Convert it first."),
    (lambda: m.roc_auc(T, [[1, 2], [1]]), "y_score is not a rectangular array. Give every row the same length."),
    (lambda: m.f1(T, [0, 2]), BINARY.format("3 classes")),
    (lambda: m.f1(WIDE, WIDE), BINARY.format("2 classes in indicator rows")),
    (lambda: m.f1([0, 2], [0, 2]), "The positive class 1 is not among the labels (0, 2). Name it with pos_label."),
    (lambda: m.f1(["a"], ["a"]), "The positive class 1 is not among the labels ('a'). Name it with pos_label."),
    (lambda: m.f1(T, T, average="mean"), "There is no average 'mean'. Choose from: binary, micro, macro, weighted, None."),
    (lambda: m.f1(T, T, average="samples"), "average='samples' needs indicator rows. For one label a row, use 'micro'."),
    (lambda: m.f1(T, T, average="macro", pos_label=0), "pos_label=0 has no effect with average='macro'. To score that one class, pass labels=[0]."),
    (lambda: m.f1(T, T, labels=[1, 1], average=None), "labels names a class twice: 1, 1. List each class once."),
    (lambda: m.f1(WIDE, WIDE, labels=[2], average=None), "For indicator rows, labels are column numbers from 0 to 1."),
    *((lambda f=f: f(T, T, zero_division=2), "zero_division is 2. Use 'warn', 0, 1 or nan.")
      for f in (m.f1, m.fbeta_harmonic_macro, m.classification_report)),
    (lambda: m.fbeta(T, T, beta=-1), "beta is -1. Use 0 or more: 1 for F1, 2 to favour recall."),
    (lambda: m.cohen_kappa(T, T, weights="x"), "There is no kappa weighting 'x'. Choose from: linear, quadratic, None."),
    (lambda: m.cohen_kappa(WIDE, WIDE), "Cohen's kappa needs one label a row, not indicator rows. Score each column by itself."),
    (lambda: m.matthews_correlation(WIDE, WIDE), "Matthews correlation needs one label a row, not indicator rows. Score each column by itself."),
    (lambda: m.roc_auc([0, 1, 2], [0, 1, 2]), "y_true has 3 classes but y_score has one column. Pass one column a class, or make y_true binary."),
    (lambda: m.roc_auc(["a", "b"], T), "It is not clear which of 'a', 'b' the scores are for. Name it with pos_label."),
    (lambda: m.roc_auc(T, T, pos_label=2), ABSENT),
    (lambda: m.roc_auc(T, WIDE, pos_label=2), ABSENT),
    (lambda: m.roc_auc(T, np.eye(2, 3)), "y_score has 3 columns for 2 classes (0, 1). Pass labels= with the class of each column."),
    (lambda: m.roc_auc(T, WIDE, labels=[0, 2]), "y_true holds 1, which labels lacks. Add them."),
    (lambda: m.roc_auc(T, T, average="x"), "There is no average 'x'. Choose from: macro, weighted, micro, None."),
    (lambda: m.roc_auc(T, T, multi_class="ovo"), "multi_class is 'ovo', but only one against the rest is offered. Use 'ovr'."),
    *((lambda s=s: m.log_loss(T, s), NOT_PROBABILITY)
      for s in ([0, 1.5], [1, -0.5], [[1, 0], [0.5, 0.51]], [[1, 0], [1.5, -0.5]])),
    (lambda: m.roc_curve(T, WIDE), "y_score has a column for each class, but a curve is of one class. Name it with pos_label."),
    (lambda: m.roc_curve([1, 1], T), ONE_CLASS),
    (lambda: m.det_curve([1, 1], T), ONE_CLASS),
    (lambda: m.precision_recall_curve([0, 0], T), ONE_CLASS),
    (lambda: m.confusion_matrix(T, T, rows="x"), "There is no orientation 'x'. Choose from: true, predicted."),
    (lambda: m.confusion_matrix(T, T).cell(true=0, predicted=7), "There is no class 7. Choose from: 0, 1."),
    (lambda: m.confusion_matrix(range(10_001), range(10_001)).tolist(), "A full table of 10,001 classes is past the limit of 10,000. Choose some with labels=, or use cell(), class_counts() or score()."),
    (lambda: m.ConfusionMatrix.from_array(np.ones((2, 3))), NOT_SQUARE),
    (lambda: m.ConfusionMatrix.from_counts(tp=1, fp=-1, tn=1, fn=1), NOT_SQUARE),
    (lambda: m.ConfusionMatrix.from_array([[1, 1], [np.nan, 1]]), NOT_FINITE.format("counts")),
    (lambda: m.ConfusionMatrix.from_array(WIDE, labels=[0, None]), MISSING.format("labels", 1)),
]  # fmt: skip


@pytest.mark.parametrize(("call", "message"), REFUSALS, ids=range(len(REFUSALS)))
def test_refusal(call, message):
    with pytest.raises(InputError) as raised:
        call()
    assert str(raised.value) == message


def test_a_misspelt_metric_or_one_of_scores():
    with pytest.raises(InputError, match=r"'roc_auc'.* needs scores or labels row by row, use the rows"):
        m.confusion_matrix(T, T).score("roc_auc")
    with pytest.raises(InputError, match=r"no metric of counts 'f1macro'\. Did you mean 'f1_macro'"):
        m.confusion_matrix(T, T).score("f1macro")


def test_indexes_that_only_overlap_pair_by_position():
    for first, second in (([0, 1], [1, 1]), ([1, 1], [0, 1])):
        assert m.accuracy(pd.Series(T, first), pd.Series(T, second)) == 1
