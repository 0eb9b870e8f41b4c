"""How well each thing that should not matter tells the label. ``probes.shortcuts`` measures that."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from voxeval.stats import Interval


class Swap(NamedTuple):
    """A model's score on some clips, before and after each took a cue from a random other clip.

    ``by_donors`` is its score afterwards against the labels of the clips that the cues came from.
    """

    before: float
    after: float
    by_donors: float


class Cue(NamedTuple):
    """One thing that should not matter.

    Attributes
    ----------
    score : Interval
        What a guess from this cue alone scores, with groups apart.
    share : float or None
        Its gain over chance, as a share of the model's.
    against : Interval or None
        The model's score on the ``n_against`` clips where the cue and the label disagree.
    used : bool or None
        Whether the model falls there. None if the clips cannot tell.
    marks : tuple of str
        The classes or tags that the cue finds nearly without fault.
    beats_chance, is_proven : bool
        Whether the cue gains 0.1 or more beyond the luck of the clips, and beyond that of the groups too.
    is_column, is_sure : bool
        Whether it is a column, and whether it surely should not matter.
    is_artefact : bool
        Whether what tells the label is something that no sound could cause, such as a sample rate or a hum.
    swapped : Swap or None
        The model's scores ``before`` and ``after`` the clips trade this cue, and afterwards against the labels of the
        clips that it came from (``by_donors``). It is given if the cue is strong and the model could be run.
    """

    score: Interval
    share: float | None
    against: Interval | None
    n_against: int
    used: bool | None
    marks: tuple[str, ...]
    beats_chance: bool
    is_proven: bool
    is_column: bool
    is_sure: bool
    is_artefact: bool = False
    swapped: Swap | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "score": self.score.to_dict(),
            "share_of_gain": self.share,
            "n_disagreeing": self.n_against,
            "model_where_disagreeing": self.against and self.against.to_dict(),
            "used": self.used,
            "marks": list(self.marks),
            "is_artefact": self.is_artefact,
            "swapped": self.swapped and self.swapped._asdict(),
        }


@dataclass(frozen=True)
class Shortcuts:
    """Each cue's score beside the model's, on the same held-out clips.

    Attributes
    ----------
    metric : str
        The task's balanced metric, such as the unweighted average recall.
    chance : float
        What a guess that knows nothing scores.
    model : Interval or None
        The model's score, if there is a model.
    cues : dict
        A :class:`Cue` for each name, the strongest first.
    n_clips : int
        The clips that were scored. Of a large table they are a sample, in which rare labels come first.
    sound : Interval or None
        What a guess from the loudest part of each clip scores, without any cue. It is given if a cue is strong.
    """

    metric: str
    chance: float
    model: Interval | None
    cues: dict[str, Cue]
    n_clips: int
    sound: Interval | None = None

    @property
    def has_audio(self) -> bool:
        return not all(cue.is_column for cue in self.cues.values())

    @property
    def summary(self) -> str:
        name, cue = next(iter(self.cues.items()))
        model = f", the model {self.model.value:.3f}" if self.model else ""
        told = (
            f"the strongest cue, {name}, alone scores {cue.score.value:.3f} (chance {self.chance:.3f}{model})"
        )
        return told if self.has_audio else f"there is no audio to check; of the columns, {told}"

    def kept(self, score: float, whole: float) -> float:
        """Return the share of a ``whole`` score's gain over chance that another score has."""
        return (score - self.chance) / (whole - self.chance)

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "chance": self.chance,
            "model": self.model and self.model.to_dict(),
            "n_clips": self.n_clips,
            "sound": self.sound and self.sound.to_dict(),
            "cues": {name: cue.to_dict() for name, cue in self.cues.items()},
        }
