"""The codes of ``audit scores``. A claim is one reported figure."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

CODES = {
    "no-matrix-fits": Code(
        ERROR, "No test set of that size gives these figures together.", "Ask for the predictions."
    ),
    "claim-mismatch": Code(
        ERROR, "The recomputed value differs from the claim.", "Correct the figure, or name its definition."
    ),
    "no-better-than-null": Code(
        ERROR, "Always guessing the most frequent class scores as well.", "Report that score too."
    ),
    "auc-from-labels": Code(
        ERROR + WARNING,
        "The AUC equals the balanced accuracy, as it does when computed from predicted labels.",
        "Compute it from scores.",
    ),
    "figure-cut-off": Code(WARNING, "The figure was cut off rather than rounded.", "Round it."),
    "definition-not-stated": Code(
        NOTE, "The figure agrees with some class or average, but does not say which.", "State it."
    ),
    "claim-not-checked": Code(
        WARNING,
        "The evidence cannot test the claim, as with an AUC and no scores.",
        "Ask for the predictions.",
        is_gap=True,
    ),
    "nothing-checked": Code(
        ERROR, "The evidence can test none of the claims.", "Ask for the predictions.", is_gap=True
    ),
}
