"""The one table of roles: what people call each column. Case and punctuation are ignored."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

_PEOPLE = "speaker spk spkr talker actor singer reader subject participant patient"
_UNITS = ("", "s", "sec", "secs", "seconds", "ms", "msec", "milliseconds", "sample", "samples")


def _times(words: str) -> list[str]:
    stems = [
        before + word + after
        for word in words.split()
        for before in ("", "segment", "seg", "time", "t")
        for after in ("", "time")
    ]
    return [stem + unit for stem in stems for unit in _UNITS]


# Names that can only mean the truth. The other names of the label may also be a mere description.
TRUTH = (
    "ytrue",
    "truelabel",
    "truelabels",
    "trueclass",
    "true",
    "truth",
    "groundtruth",
    "gt",
    "gold",
    "actual",
    "ytest",
    "truevalue",
    "actualvalue",
    "actualvalues",
)
TAG_COLUMNS = ("tags", "labels", "positivelabels", "eventlabels")  # the names of a label that may be several
# Likeliest first.
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    role: tuple(names.split() if isinstance(names, str) else names)
    for role, names in {
        "path": "path audiofilepath audiopath wavpath filepath relativepath beginpath file filename audiofile "
        "audiofilename wavfile wavfilename beginfile wav audio fname slicefilename clip",
        "id": "id uttid utteranceid utt utterance clipid cutid itemid sampleid trialid uid name",
        "label": [
            *(
                "label",
                *TRUTH,
                "labels",
                "target",
                "reference",
                "class",
                "classname",
                "labelname",
                "category",
                "y",
            ),
            *(
                "emotion",
                "emo",
                "species",
                "speciescode",
                "annotation",
                "eventlabel",
                "eventlabels",
                "scenelabel",
                "command",
            ),
            *("tags", "positivelabels", "labelid", "labelids", "classid"),
        ],
        "prediction": "prediction ypred pred predicted predictedlabel predlabel predictedclass predclass yhat "
        "preds predictions predictedlabels predictedid predid predictedvalues predictedvalue hypothesis infer",
        "speaker": [
            *(
                word + end
                for word in _PEOPLE.split()
                for end in ("", "id", "name", "idx", "no", "num", "number", "code")
            ),
            *("clientid", "userid", "personid", "voiceid"),
        ],
        "recording": "recording recordingid recid srcfile fsid videoid ytid",
        "corpus": "corpus database dataset corpusname datasetname",
        "start": [*_times("start begin onset"), "tmin"],
        "end": [*_times("end stop"), "tmax"],
        "offset": _times("offset"),  # a start beside a duration, and an end beside an onset
        "duration": [word + unit for word in ("duration", "dur", "length") for unit in _UNITS],
        "split": "split subset set partition datasplit splitname phase usage dataset",
        "fold": "fold kfold cvfold foldid",
        "score": "score scores prob probs proba probas probability probabilities posterior posteriors confidence "
        "logit logits logprobs llr yscore yprob yproba outputs",
    }.items()
}
_SIDE_ENDINGS = ("", "id", "path", "file", "wav", "utt", "audio", "segment", "clip")
_NUMBERED_SIDES = ("file", "path", "wav", "utt", "audio", "clip")
# The two clips of a trial. A table must have both, so that "test" alone may still mark a split.
ENROL_WORDS, TEST_WORDS = ("enrolment", "enrollment", "enroll", "enrol", "ref"), ("test", "com")
TRIAL_NAMES = (
    (
        *(word + end for word in ENROL_WORDS for end in _SIDE_ENDINGS),
        "modelid",
        *(f"{each}1" for each in _NUMBERED_SIDES),
    ),
    (
        *(word + end for word in TEST_WORDS for end in _SIDE_ENDINGS),
        "segmentid",
        *(f"{each}2" for each in _NUMBERED_SIDES),
    ),
)
KNOWN_NAMES = frozenset(name for names in USUAL_NAMES.values() for name in names)


@lru_cache(1 << 16)  # a wide table's names are looked through for each role
def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def usual_columns(columns: Iterable[str], role: str) -> list[str]:
    """Find the columns that are named as for a role, likeliest first."""
    by_plain_name = {plain_name(name): name for name in reversed(list(columns))}
    return [by_plain_name[name] for name in dict.fromkeys(USUAL_NAMES[role]) if name in by_plain_name]


def usual_column(columns: Iterable[str], role: str) -> str | None:
    return next(iter(usual_columns(columns, role)), None)


def edge_columns(columns: Collection[str]) -> list[str]:
    """Find the columns that say where a segment starts or ends."""
    return [name for role in ("start", "end", "offset") for name in usual_columns(columns, role)]


def run_columns(columns: Iterable[str]) -> list[str]:
    """Find the columns that may tell training runs apart."""
    return [name for name in columns if name.casefold() in ("run", "seed")]
