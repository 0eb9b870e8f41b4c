"""What the evidence on a cue amounts to: docs/shortcuts.md."""

from voxeval.leakage.cues import Cue, Shortcuts

# All are shares of a gain over chance.
NEARLY_ALL, _MOST, _HALF, _LITTLE = 0.8, 0.6, 0.5, 0.25


def explains(cue: Cue, shortcuts: Shortcuts) -> bool:
    """The cue has nearly all of the model's gain; or most, and the model has little left where the cue is wrong."""
    if not cue.beats_chance or cue.share is None or shortcuts.model is None:
        return False
    if cue.used and cue.against is not None and cue.share >= _MOST:
        return shortcuts.kept(cue.against.value, shortcuts.model.value) <= _LITTLE or cue.share >= NEARLY_ALL
    return cue.share >= NEARLY_ALL


def is_shortcut(cue: Cue, shortcuts: Shortcuts) -> bool:
    if not (explains(cue, shortcuts) and cue.is_proven and cue.is_sure) or cue.used is False:
        return False
    if cue.is_column or cue.is_artefact or is_followed(cue, shortcuts):
        return True
    return not (sound_tells(cue, shortcuts) or survives_swap(cue, shortcuts))


def sound_tells(cue: Cue, shortcuts: Shortcuts) -> bool:
    """The labels can be heard without any cue, so this one may merely come with the sound."""
    return shortcuts.sound is not None and shortcuts.kept(shortcuts.sound.value, cue.score.value) >= _HALF


def is_followed(cue: Cue, shortcuts: Shortcuts) -> bool:
    """Where the cue and the sound disagree, the model goes by the cue."""
    if cue.swapped is not None:
        return shortcuts.kept(cue.swapped.by_donors, cue.swapped.before) >= NEARLY_ALL
    return cue.against is not None and cue.against.high < shortcuts.chance


def survives_swap(cue: Cue, shortcuts: Shortcuts) -> bool:
    return cue.swapped is not None and shortcuts.kept(cue.swapped.after, cue.swapped.before) >= NEARLY_ALL
