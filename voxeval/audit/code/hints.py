"""What names suggest. Hints count only where following the data has told us nothing."""

import re
from functools import lru_cache

from voxeval.audit.code.values import Role

_PARTS = {
    "train": re.compile(r"[xy]?(train|training|trn|tr)(x|y|set|data|loader|dataset|gen)?"),
    "validation": re.compile(
        r"[xy]?(val|valid|validation|validate|dev|vld)(x|y|set|data|loader|dataset|gen)?"
    ),
    "test": re.compile(r"[xy]?(test|testing|tst|te)(x|y|set|data|loader|dataset|gen)?"),
}
_EVALUATION_ROWS = re.compile(r"^eval_(data|set|loader|ds|df|files)|^[xy]_eval", re.IGNORECASE)
_GROUP = re.compile(
    r"(actor|speaker|spk|patient|participant|subj|subject|person|people|session|group|singer)s?"
)
_SCORE_WORDS = {
    "acc",
    "accuracy",
    "loss",
    "losses",
    "f",
    "auc",
    "uar",
    "score",
    "error",
    "err",
    "recall",
    "eer",
}
_DATA_WORDS = {
    "x",
    "y",
    "data",
    "dataset",
    "set",
    "loader",
    "dataloader",
    "dl",
    "ds",
    "df",
    "features",
    "labels",
}
_RATIOS = re.compile(
    r"f1|fbeta|f_?score|f_?measure|precision|recall|sensitivity|specificity|auroc|rmse", re.I
)
_BEST = {"best", "highest", "lowest", "maximum", "optimal", "optimum", "peak", "top", "winner"}
_BEST_SCORE = re.compile(
    r"\bmax[_ ]?(val\w*?|test)?[_ ]?(acc|f1|auc|uar|score)|print.*\bmax\(", re.IGNORECASE
)
_ALTERS = {
    "aug", "augment", "augmentation", "distort", "echo", "flip", "jitter", "mask", "masking", "mixup", "noise",
    "noisy", "perturb", "reverb", "shift", "shifting", "speed", "stretch", "warp", "warping",
}  # fmt: skip
_COPIES = re.compile(r"\b(aug\b|augment|oversampl|pitch ?shift|time ?(stretch|shift))")
_EVALUATES = {"eval", "evaluate", "evaluation", "test", "testing", "val", "valid", "validate", "validation"}


def words(text: str) -> list[str]:
    """Cut a name or a message into words.

    >>> words("XTrain_scaled2")
    ['x', 'train', 'scaled']
    """
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)]


@lru_cache(maxsize=4096)
def parts_in(text: str) -> frozenset[str]:
    found = words(text[:500])
    return frozenset(part for part, pattern in _PARTS.items() if any(map(pattern.fullmatch, found)))


@lru_cache(maxsize=4096)
def part_named(name: str) -> str:
    """Return "train", "validation" or "test" if the name says one of them and no other."""
    parts = parts_in(name)
    return next(iter(parts)) if len(parts) == 1 else ""


@lru_cache(maxsize=4096)
def rows_named(name: str) -> str:
    """As ``part_named``, and "evaluation" for ``eval_loader``, which some use for validation and some for tests."""
    return part_named(name) or ("evaluation" if _EVALUATION_ROWS.search(name) else "")


@lru_cache(maxsize=4096)
def role_named(name: str) -> Role:
    found = set(words(name))
    if found & {"prob", "probs", "proba", "logits"}:
        return "score"
    return "output" if found & {"pred", "preds", "predicted", "prediction", "predictions", "ypred"} else ""


@lru_cache(maxsize=4096)
def names_a_network(name: str) -> bool:
    return bool({"model", "net", "network", "classifier", "cnn"} & set(words(name)[-2:]))


def names_the_truth(name: str) -> bool:
    return not role_named(name) and bool(
        {"true", "trues", "truth", "truths", "labels", "targets"} & set(words(name))
    )


def names_a_ratio(name: str) -> bool:
    """Whether the name is that of a metric that is no mean over clips."""
    return bool(_RATIOS.search(name))


@lru_cache(maxsize=4096)
def names_numbers(column: str) -> bool:
    return bool({"id", "idx", "index", "code", "digit"} & set(words(column)))


def names_groups(name: str) -> bool:
    """Whether the name is that of speakers or the like, as ``test_speaker_ids`` is and ``speaker_files`` is not."""
    said = [word for word in words(name) if word not in ("id", "ids", "list", "names") and not parts_in(word)]
    return bool(said and _GROUP.fullmatch(said[-1]))


def names_files(name: str) -> bool:
    return not {"file", "files", "filenames", "recordings", "songs", "tracks"}.isdisjoint(words(name))


def names_a_score(name: str) -> bool:
    return not _SCORE_WORDS.isdisjoint(words(name))


def names_a_history(name: str) -> bool:
    """Whether a table of this name lists scores, as ``test_losses`` does, and not clips."""
    return names_a_score(name) and _DATA_WORDS.isdisjoint(words(name))


def names_rows(name: str) -> bool:
    """Whether the name is that of one part's data, as ``X_test`` is and ``test_model`` is not."""
    return (
        bool(part_named(name))
        and all(word in _DATA_WORDS or parts_in(word) for word in words(name))
        and "_" in name
    )


def names_an_evaluation(function: str) -> bool:
    said = set(words(function))
    return bool(said & _EVALUATES) and not said & {"data", "dataset", "loader", "dataloader", "split", "load"}


def speaks_of_the_best(line: str) -> bool:
    return not _BEST.isdisjoint(words(line)) or bool(_BEST_SCORE.search(line))


def names_an_alteration(name: str) -> bool:
    return not _ALTERS.isdisjoint(words(name))


def names_copies(path: str) -> bool:
    """Whether the path is that of altered copies."""
    said = set(words(path))
    denies = said & {"no", "non", "not", "without", "before", "wo", "original"}
    return not denies and bool(_COPIES.search(" ".join(words(path))))
