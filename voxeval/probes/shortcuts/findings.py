"""Which cues deserve an alarm, and what to do about each."""

from collections.abc import Iterator

from voxeval.errors import counted, how_to_accept, listing, option
from voxeval.findings import Finding, Place, Severity
from voxeval.leakage.cues import Cue, Shortcuts
from voxeval.metrics.inputs import Array
from voxeval.probes.shortcuts.weighing import explains, is_followed, is_shortcut, sound_tells, survives_swap

_STRONG = 0.7  # of the way from chance to a perfect score
# What a message calls each cue, and its remedy.
_WORDS = {
    "background": (
        "background noise",
        "Record all classes in the same conditions, or mix the same noises into all.",
    ),
    "silence": ("silence before and after the sound", "Trim the silence from every clip."),
    "level": ("loudness", "Bring every clip to one loudness."),
    "length": ("clip length", "Cut the clips to one length."),
    "bandwidth": ("bandwidth and encoding", "Give every clip the same sample rate, band and codec."),
    "clipping": ("clipping", "Record all classes with the same headroom."),
    "dc-offset": ("DC offset", "Subtract each clip's mean."),
}
_ARTEFACTS = {
    "background": "a steady tone, such as a hum",
    "silence": "digital silence",
    "bandwidth": "the sample rate, the channels, the bit depth or a filter's cut-off",
}


def shortcut_findings(shortcuts: Shortcuts, place: Place) -> Iterator[Finding]:
    chance, metric = shortcuts.chance, shortcuts.metric
    scored = metric.replace("_", " ")
    for name, cue in shortcuts.cues.items():
        is_strong = cue.beats_chance and cue.score.value - chance >= _STRONG * (1 - chance)
        if not (explains(cue, shortcuts) or is_strong or (cue.marks and cue.is_sure)):
            continue
        title, remedy = _words(name, cue)
        message = (
            f"The {title} alone predicts the label: {scored} is "
            f"{cue.score.value:.3f}, where chance is {chance:.3f}"
        )
        message += f" and the model has {shortcuts.model.value:.3f}." if shortcuts.model else "."
        if cue.marks and not is_strong:
            message += f" It is enough to identify {listing(map(repr, cue.marks))}."
        remedy += f" If it will also predict the label in real use, accept it with {how_to_accept(f'shortcut:{name}')}."
        if cue.beats_chance and not cue.is_proven:
            message += " There are too few speakers or recordings to rule out chance."
        severity: Severity = "error" if is_shortcut(cue, shortcuts) else "warning"
        evidence = {"cue": name, "metric": metric, "chance": chance, **cue.to_dict()}
        evidence["model"] = shortcuts.model and shortcuts.model.value
        sentences = filter(None, (message, _origin_of(name, cue, shortcuts), _use_of(cue, shortcuts)))
        yield Finding("shortcut", severity, " ".join(sentences), remedy, place, evidence)


def unprobed_findings(shortcuts: Shortcuts | None, has_audio: Array, place: Place) -> Iterator[Finding]:
    """Report audio that is at hand, but could not all be probed. The checklist tells of audio that is not."""
    if has_audio.any() and shortcuts is None:
        message = "Shortcuts were not checked, as that needs at least two groups, two labels and ten held-out clips."
        yield Finding(
            "shortcuts-not-checked", "info", message, "Add clips, or switch the shortcut check off.", place
        )
    elif has_audio.any() and not has_audio.all():
        message = (
            f"{counted(int((~has_audio).sum()), 'clip')} could not be checked for shortcuts, as the audio is "
            "missing."
        )
        yield Finding("shortcuts-not-checked", "warning", message, f"Check {option('audio_dir')}.", place)


def _words(name: str, cue: Cue) -> tuple[str, str]:
    if not cue.is_column:
        return _WORDS[name]
    if not cue.is_sure:
        return (
            f"column {name!r}",
            f"If it describes how the clips were recorded, name it with {option('cues', name)}.",
        )
    return (
        f"column {name!r}",
        "Record every label with each value of this column, or keep each value on one side of the split with "
        f"{option('group', name)}.",
    )


def _origin_of(name: str, cue: Cue, shortcuts: Shortcuts) -> str:
    if cue.is_artefact:
        return f"The cause is {_ARTEFACTS[name]}." if name in _ARTEFACTS else ""
    if cue.is_column or shortcuts.sound is None:
        return ""
    alone = f"The loudest part of each clip, without any such cue, scores {shortcuts.sound.value:.3f}"
    return (
        f"{alone}, so this may be a real property of the sound."
        if sound_tells(cue, shortcuts)
        else f"{alone}."
    )


def _use_of(cue: Cue, shortcuts: Shortcuts) -> str:
    if cue.share is None:
        return "A model may learn that instead of the label."
    if cue.swapped is not None:
        before, after, _ = cue.swapped
        told = (
            f"When this cue is swapped between clips at random, the model's score goes from {before:.3f} to "
            f"{after:.3f}"
        )
        if is_followed(cue, shortcuts):
            return f"{told}, and its predictions follow the cue."
        return f"{told}, so it does not need the cue." if survives_swap(cue, shortcuts) else f"{told}."
    if cue.against is None:
        return (
            "This cue and the label nearly always go together, so the score cannot show which the model uses."
            if cue.is_proven
            else ""
        )
    verdict = {True: ", so it relies on the cue", False: ", so it does not seem to need the cue", None: ""}
    return (
        f"On the {counted(cue.n_against, 'clip')} where this cue points to the wrong label, the model scores "
        f"{cue.against.value:.3f}{verdict[cue.used]}."
    )
