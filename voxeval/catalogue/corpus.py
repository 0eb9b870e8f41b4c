"""The codes of the corpus check, and of tables with several raters."""

from voxeval.catalogue.entry import NOTE, WARNING, Code


def _doubt(meaning: str, remedy: str) -> Code:
    return Code(WARNING, meaning, remedy, acceptable=True)


def _fault(meaning: str, remedy: str) -> Code:
    """It is a note where most clips have it, as that is how the corpus was made."""
    return Code(WARNING + NOTE, meaning, remedy, acceptable=True)


CODES = {
    "very-short": _doubt("A clip lasts under 0.1 s.", "Cut those clips again, or remove them."),
    "clipped-audio": _fault(
        "At least 0.1% of a clip's samples pile up at its peak.",
        "Export them again with less gain, or leave out the worst.",
    ),
    "dropouts": _fault(
        "The sound stops dead for 5 ms or more, and starts again as abruptly.",
        "Listen, and go back to the original recordings if the gaps are not meant.",
    ),
    "dc-offset": _fault(
        "A clip's mean is over 1% of full scale, and over a quarter of its level.",
        "Subtract each clip's mean, or apply a high-pass filter.",
    ),
    "dead-channel": _fault(
        "One channel peaks 50 dB or more under another.", "Keep only the channel that has the sound."
    ),
    "steady-sound": _doubt(
        "A clip's level hardly moves, as with noise alone, while that of its label's other clips does.",
        "Listen, and remove those that hold nothing else.",
    ),
    "odd-rate": _doubt(
        "A clip's sample rate is not the commonest one.",
        "Replace them, or resample all clips to the lowest rate, so that a model cannot tell them apart.",
    ),
    "odd-channels": _doubt(
        "A clip's number of channels is not the commonest one.",
        "Mix all clips down, or keep one channel of each.",
    ),
    "odd-bandwidth": _doubt(
        "A clip's spectrum ends far from where the others do, as after upsampling.",
        "Find their originals, or filter all clips to the narrowest band.",
    ),
    "odd-length": _doubt(
        "A clip is far longer or shorter than the others.", "Listen, and cut them again if need be."
    ),
    "odd-level": _doubt(
        "A clip is far louder or quieter than the others.", "Listen, and adjust or remove them."
    ),
    "unusual-sound": _doubt(
        "A clip is far from all others in its features.", "Listen, and remove those that do not belong."
    ),
    "other-speaker": _doubt(
        "A clip sounds like another speaker than the one named.", "Listen, and correct the speaker."
    ),
    "groups-dominate": _doubt(
        "A quarter of the groups, or fewer, hold half of the clips.",
        "Take fewer clips from them, or read the scores group by group.",
    ),
    "class-in-few-groups": _doubt(
        "A class comes from one or two groups, of five or more.",
        "Record those labels from more groups, or a model will learn the group in their place.",
    ),
    "doubtful-label": _doubt(
        "A label is more likely wrong than right, given the other clips.",
        "Listen before you change any: some are only hard to hear.",
    ),
    "score-could-move": _doubt(
        "Some doubtful labels are among those that a score is measured on.",
        "Have those labels checked by someone who does not see the model's answers.",
    ),
    "corpus-not-checked": Code(
        WARNING,
        "The recordings, the labels or the speakers could not be judged.",
        "Give the audio, better `--features`, or a model's out-of-fold scores.",
        is_gap=True,
        acceptable=True,
    ),
}

RATERS = {
    "tied-votes": Code(
        WARNING,
        "The raters of some clips were tied, so those clips were left out.",
        "Have another rater decide.",
        rule="schema",
        acceptable=True,
    ),
    "rater-apart": _doubt(
        "A rater disagrees with the others far more often than the rest do.",
        "Look at their work. `--where` can leave a rater out.",
    ),
}

_OF_THE_WHOLE = ("groups-dominate", "class-in-few-groups", "score-could-move", "corpus-not-checked")
CLIP_CODES = (
    *("unreadable-audio", "truncated-audio", "damaged-audio", "segment-past-end", "inconsistent-header"),
    *(
        "silent-audio",
        "channels-cancel",
        "tied-votes",
        "duplicate-audio",
        "conflicting-labels",
        "conflicting-groups",
    ),
    *(code for code in CODES if code not in _OF_THE_WHOLE),
)
"""The codes that a clip can have."""
