"""What names suggest. Hints count only where following the data has told us nothing."""

import re
from collections.abc import Iterable
from functools import lru_cache

from voxeval.audit.code.source import Source
from voxeval.audit.code.values import Role, Step

_PARTS = {
    "train": re.compile(r"[xy]?(train|training|trn|tr)(x|y|set|data|loader|dataset|gen)?"),
    "validation": re.compile(
        r"[xy]?(val|valid|validation|validate|dev|vld)(x|y|set|data|loader|dataset|gen)?"
    ),
    "test": re.compile(r"[xy]?(test|testing|tst|te)(x|y|set|data|loader|dataset|gen)?"),
}
_CORPORA = (
    r"ravdess|tess|savee|crema|cremad|emo.?db|iemocap|emovo|shemo|subesco|enterface|casia|urban.?sounds?|us8k|"
    r"esc.?[15]0|fsdd|spoken.?digits?|audio.?mnist|speech.?commands?|icbhi|coswara|daic|timit|librispeech|"
    r"common.?voice|voxforge|torgo|mimii|features_3_sec|respiratory.sound.database|slice_file_name|fsid|"
    r"parkinsons?|mdvp|pd_speech_features|emov.?db|bavdess|baved|aesdd|jl.?corpus|msp.?(?:improv|podcast)|irmas|"
    r"circor|vctk|l2.?arctic|donateacry|watkins"
)
_RECORDINGS = (
    r"num_segments?|samples_per_segment|n_segments|make_chunks|(?:recording|session|song|track)_?ids?"
)
_PEOPLE = r"actors?|speakers?|spk|patients?|participants?|subject_?ids?"
_RATIOS = re.compile(r"f1|fbeta|f_?score|f_?measure|precision|recall|sensitivity|specificity", re.IGNORECASE)
_IDENTIFYING = re.compile(r"(speaker|voice).?(recogni|identif|verif|classif)")


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


_CLUES = (_word(_CORPORA), _word(_RECORDINGS), _word(_PEOPLE))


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


def part_named(name: str) -> str:
    """Return "train", "validation" or "test" if the name says one of them and no other."""
    parts = parts_in(name)
    return next(iter(parts)) if len(parts) == 1 else ""


def role_named(name: str) -> Role:
    found = set(words(name))
    if found & {"prob", "probs", "proba", "logits"}:
        return "score"
    return "output" if found & {"pred", "preds", "predicted", "prediction", "predictions", "ypred"} else ""


def names_a_network(name: str) -> bool:
    return bool({"model", "net", "network", "classifier", "cnn"} & set(words(name)[-2:]))


def names_a_ratio(name: str) -> bool:
    """Whether the name is that of a metric that is no mean over clips."""
    return bool(_RATIOS.search(name))


def names_numbers(column: str) -> bool:
    return bool({"id", "idx", "index", "code", "digit"} & set(words(column)))


def group_clue(sources: Iterable[Source]) -> Step | None:
    """Find a sign that several clips share a speaker or a recording."""
    texts = [(block, "\n".join(block.lines).lower()) for source in sources for block in source.blocks]
    prose = "\n".join(source.prose for source in sources).lower()
    # Where the speaker is the class to predict, speakers belong on both sides.
    identifying = any(_IDENTIFYING.search(text) for text in (prose, *(text for _, text in texts)))
    for clue in _CLUES[:2] if identifying else _CLUES:
        for block, text in texts:
            if match := clue.search(text):
                return Step(block, text.count("\n", 0, match.start()) + 1, match[0])
    if texts and (match := _CLUES[0].search(prose)):
        return Step(texts[0][0], 0, match[0])
    return None
