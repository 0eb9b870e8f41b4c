"""Which cues deserve an alarm, and what to do about each."""

from collections.abc import Iterator

from voxeval.errors import counted, listing, option
from voxeval.findings import Finding, Place, Severity
from voxeval.leakage.cues import Cue, Shortcuts
from voxeval.metrics.inputs import Array

_NEARLY_ALL, _MOST, _LITTLE = 0.8, 0.6, 0.25  # of a model's gain
_STRONG = 0.7  # of the way from chance to a perfect score
# What a message calls each cue, and its remedy.
_WORDS = {
    "background": (
        "background between the sounds",
        "Record all classes alike, or mix the same noises into all.",
    ),
    "silence": ("silence before and after the sound", "Trim the silence from every clip."),
    "level": ("level", "Bring every clip to one loudness."),
    "length": ("length", "Cut the clips to one length."),
    "bandwidth": ("bandwidth and encoding", "Give every clip the same sample rate, band and codec."),
    "clipping": ("clipping", "Record all classes with the same headroom."),
    "dc-offset": ("DC offset", "Subtract each clip's mean."),
}


def shortcut_findings(shortcuts: Shortcuts, place: Place) -> Iterator[Finding]:
    chance, metric = shortcuts.chance, shortcuts.metric
    scored = metric.replace("_", " ")
    for name, cue in shortcuts.cues.items():
        explains = _explains(cue, shortcuts)
        is_strong = cue.beats_chance and cue.score.value - chance >= _STRONG * (1 - chance)
        if not (explains or is_strong or (cue.marks and cue.is_sure)):
            continue
        title, remedy = _words(name, cue)
        message = f"The {title} alone gives {scored} {cue.score.value:.3f}, where chance is {chance:.3f}"
        message += f" and the model has {shortcuts.model.value:.3f}." if shortcuts.model else "."
        if cue.marks and not is_strong:
            message += f" It marks out {listing(map(repr, cue.marks))}."
        remedy += f" If it will go with the label in use too, accept 'shortcut:{name}'."
        if cue.beats_chance and not cue.is_proven:
            message += " The groups are too few to prove that."
        is_fault = explains and cue.is_proven and cue.used is not False and cue.is_sure
        severity: Severity = "error" if is_fault else "warning"
        evidence = {"cue": name, "metric": metric, "chance": chance, **cue.to_dict()}
        evidence["model"] = shortcuts.model and shortcuts.model.value
        yield Finding("shortcut", severity, f"{message} {_use_of(cue)}".strip(), remedy, place, evidence)


def _explains(cue: Cue, shortcuts: Shortcuts) -> bool:
    """The cue has nearly all of the model's gain; or most, and the model has little left where the cue is wrong."""
    if not cue.beats_chance or cue.share is None or shortcuts.model is None:
        return False
    if cue.used and cue.against is not None and cue.share >= _MOST:
        kept = (cue.against.value - shortcuts.chance) / (shortcuts.model.value - shortcuts.chance)
        return kept <= _LITTLE or cue.share >= _NEARLY_ALL
    return cue.share >= _NEARLY_ALL


def unprobed_findings(shortcuts: Shortcuts | None, has_audio: Array, place: Place) -> Iterator[Finding]:
    """Report audio that is at hand, but could not all be probed. The checklist tells of audio that is not."""
    if has_audio.any() and shortcuts is None:
        message = "Shortcuts were not probed, as that takes two groups, two labels and ten held-out clips."
        yield Finding("shortcuts-not-checked", "info", message, "Add clips, or switch this off.", place)
    elif has_audio.any() and not has_audio.all():
        message = f"{counted(int((~has_audio).sum()), 'clip')} could not be probed for shortcuts, as audio is absent."
        yield Finding("shortcuts-not-checked", "warning", message, f"Check {option('audio_dir')}.", place)


def _words(name: str, cue: Cue) -> tuple[str, str]:
    if not cue.is_column:
        return _WORDS[name]
    if not cue.is_sure:
        return f"column {name!r}", "If it tells how the clips were recorded, name it among the cues."
    return (
        f"column {name!r}",
        f"Record every label under each value, or keep the values apart with {option('group')}.",
    )


def _use_of(cue: Cue) -> str:
    if cue.share is None:
        return "A model may learn that instead of the label."
    if cue.against is None:
        return (
            "The cue so seldom fails that the score cannot show which the model hears."
            if cue.is_proven
            else ""
        )
    verdict = {True: ", so it leans on the cue", False: ", so it does not seem to need the cue", None: ""}
    return (
        f"On the {counted(cue.n_against, 'clip')} where cue and label disagree, the model has "
        f"{cue.against.value:.3f}{verdict[cue.used]}."
    )
