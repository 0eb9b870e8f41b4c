"""The codes of ``audit metric``. In a meaning, 'it' is the audited function."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

QUANTITY = {
    "swapped-arguments": Code(
        ERROR,
        "It swaps truth and predictions, or FP and FN.",
        "Recall divides by TP + FN, and precision by TP + FP. If the names mislead, set `--order`.",
    ),
    "transposed-matrix": Code(
        ERROR,
        "It builds or reads a matrix with predicted classes in rows.",
        "Put true classes in rows. If its input has predicted rows, pass `--order prediction-first`.",
    ),
    "wrong-positive-class": Code(
        ERROR,
        "It scores class 0, ignores `pos_label`, or ranks scores in reverse.",
        "Score class 1, or the class that the caller names, and rank high scores first. If it takes the "
        "scores of class 0, pass `--scores-of 0`.",
    ),
    "inverted": Code(
        ERROR,
        "It returns 1 minus the metric, or its negative.",
        "Return the metric itself, or name the other one with `--as`.",
    ),
    "other-metric": Code(
        ERROR, "It computes another known metric.", "Correct the formula, or report it under its own name."
    ),
    "other-costs": Code(
        ERROR,
        "It uses another prior or other costs than those named.",
        "Use the prior and the costs that are reported, or name these, as in `--as 'min_dcf(p_target=0.01)'`.",
    ),
    "ignored-parameter": Code(
        ERROR,
        "It is wrong when given another beta or other costs.",
        "Use the parameter wherever its usual value is now written.",
    ),
}

AVERAGE = {
    "micro-for-macro": Code(
        ERROR,
        "It adds up the counts of all classes.",
        "Score each class, then take the plain mean. Pooled counts let the largest class decide.",
    ),
    "weighted-for-macro": Code(
        ERROR,
        "It weights classes by their size.",
        "Take the plain mean over the classes, without their sizes.",
    ),
    "wrong-average": Code(
        ERROR,
        "It confuses binary, macro, micro and weighted in another way.",
        "Use the average that is reported, or name this one with `--as`.",
    ),
    "harmonic-macro-f": Code(
        ERROR,
        "It computes F from the mean precision and the mean recall.",
        "Compute F for each class and average those, or report it as `f1_harmonic_macro`.",
    ),
    "skipped-class": Code(
        ERROR,
        "It leaves out the first or the last class.",
        "Include every class. If classes are numbered from 1, pass `--labels from-one`.",
    ),
    "absent-classes": Code(
        ERROR + WARNING,
        "It goes wrong when a class is never true or never predicted.",
        "Take the classes from truth and predictions together, or from a fixed list that you report.",
    ),
    "batch-averaged-metric": Code(
        ERROR,
        "It averages over batches, so batch size and shuffling matter.",
        "Add up counts over all batches, and compute the metric once.",
    ),
}

FORMULA = {
    "beta-not-squared": Code(
        ERROR, "It squares beta in the wrong places.", "Use `(1 + beta**2) * P * R / (beta**2 * P + R)`."
    ),
    "missing-factor-2": Code(
        ERROR,
        "It lacks a 2, and gives half of F1 or the Jaccard index.",
        "Put the factor 2 back. F1 is `2 * P * R / (P + R)`, which is `2 TP / (2 TP + FP + FN)`.",
    ),
    "wrong-mean": Code(
        ERROR,
        "It takes the arithmetic or geometric mean of P and R.",
        "Use the harmonic mean, `2 * P * R / (P + R)`.",
    ),
    "wrong-denominator": Code(
        ERROR,
        "It divides the right count by the wrong one.",
        "Check the denominator against the metric's definition.",
    ),
    "missing-division": Code(
        ERROR,
        "It returns a sum, which grows with the rows or classes.",
        "Divide the sum by the number of its terms.",
    ),
    "integer-division": Code(
        ERROR,
        "It cuts off the fraction, so any imperfect score is 0.",
        "Divide with `/`, and keep the result in floats.",
    ),
    "off-by-one": Code(
        ERROR,
        "It skips a row, or its denominator is off by 1.",
        "Count each row once, and divide by exactly the rows counted.",
    ),
    "cellwise-accuracy": Code(
        ERROR,
        "It counts the matching cells of one-hot rows.",
        "Compare one class a row: take the argmax of each side first.",
    ),
    "not-normalised": Code(
        ERROR,
        "It does not normalise a detection cost.",
        "Divide by `min(c_miss * p_target, c_fa * (1 - p_target))`, so that a useless system costs 1.",
    ),
    "mixed-divisors": Code(
        ERROR,
        "It divides some moments of a concordance by n - 1.",
        "Divide all moments by n: `np.cov` needs `bias=True`, and `torch.var` needs `correction=0`.",
    ),
}

RANKING = {
    "auc-ties": Code(
        ERROR,
        "It counts ties as wins, as losses or in row order.",
        "Treat equal scores as one threshold. In the ROC AUC a tied pair counts one half.",
    ),
    "auc-from-labels": Code(
        ERROR,
        "It turns scores into decisions before ranking them.",
        "Rank the scores themselves, with no threshold, rounding or argmax.",
    ),
    "coarse-thresholds": Code(
        ERROR,
        "It rounds scores, or tries a fixed grid of thresholds.",
        "Use each distinct score as a threshold.",
    ),
}

PROGRAMMING = {
    "broadcasting": Code(
        ERROR + WARNING,
        "It mixes shapes (n, 1) and (n,), and silently compares all pairs of rows.",
        "Flatten both sides with `ravel()`, or refuse shapes that differ.",
    ),
    "row-order": Code(
        ERROR,
        "It depends on the order of the rows in some other way.",
        "Use every row once, and order classes by name, not by first appearance.",
    ),
    "keeps-state": Code(
        ERROR,
        "It gives another value for the same input.",
        "Start each call afresh: look for a mutable default, a global or a random draw.",
    ),
    "overflow": Code(
        ERROR + WARNING,
        "It is right on few rows and wrong on many.",
        "Count in int64, and convert to float64 before multiplying counts.",
    ),
    "zero-division-crash": Code(
        ERROR,
        "It raises when a class is never true, predicted or correct.",
        "Test the denominator, and return a stated value such as 0.",
    ),
    "changes-inputs": Code(
        ERROR, "It alters an argument.", "Work on a copy, since the caller's next metric will see the change."
    ),
    "crash": Code(ERROR, "It raises another exception on valid input.", "Handle this input, which is valid."),
}

UNNAMED = {
    "wrong-value": Code(
        ERROR,
        "It gives a wrong value that no known mistake explains.",
        "Work the example by hand. If the function was called wrongly, set `--takes` or `--order`.",
    ),
    "unidentified": Code(
        ERROR,
        "It matches no known metric, and `--as` was not given.",
        "Say with `--as` what it should compute, to get a counterexample.",
    ),
    "timeout": Code(
        ERROR, "It does not finish in time.", "Look for a loop that never ends, or raise `--timeout`."
    ),
}

MISUSE = {
    "class-count": Code(
        WARNING,
        "It is right for one number of classes, and silently wrong for another.",
        "Use it only with the number of classes that it was written for, and have it refuse others.",
    ),
    "input-form": Code(
        WARNING,
        "It is silently wrong on lists, arrays, probabilities or plain labels.",
        "Convert the input, as with `np.asarray`, or refuse what it cannot handle.",
    ),
    "order-assumed": Code(
        WARNING,
        "It needs the predictions first, and its names do not say so.",
        "Name the parameters `y_true` and `y_pred`, or confirm with `--order prediction-first`.",
    ),
    "misleading-name": Code(
        WARNING,
        "It, or an item that it returns, is named for another metric.",
        "Rename it, or say with `--as` what it should compute.",
    ),
}

CONVENTIONS = {
    "convention-percent": Code(NOTE, "It returns 0 to 100. Thresholds must use the same scale.", ""),
    "convention-rounding": Code(NOTE, "It rounds. Close models tie.", ""),
    "convention-epsilon": Code(
        NOTE + WARNING,
        "It is slightly off, as from an epsilon or float32. A perfect model scores just under 1.",
        "",
    ),
    "convention-shape": Code(
        NOTE,
        "It returns a value for each class, or a normalised or reordered matrix. The caller's averaging was "
        "not tested.",
        "",
    ),
    "convention-zero-division": Code(
        NOTE + WARNING,
        "It has its own answer for 0/0 or a single class. Scores differ between libraries on small folds.",
        "Say so beside the score: libraries differ when this happens.",
    ),
}

CODES = QUANTITY | AVERAGE | FORMULA | RANKING | PROGRAMMING | UNNAMED | MISUSE | CONVENTIONS

# As findings give them, in plain text.
REMEDIES = {code: entry.plain_remedy for code, entry in CODES.items()}
