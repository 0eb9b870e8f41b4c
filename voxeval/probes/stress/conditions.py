"""Conditions as text, with settings in brackets: ``white-noise(snr=10)``."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from voxeval.audio.alterations import ALTERATIONS
from voxeval.audio.alterations.base import Alteration
from voxeval.audio.alterations.noise import Noise, RecordedNoise
from voxeval.data.folders import AUDIO_SUFFIXES
from voxeval.errors import InputError, refuse_unknown
from voxeval.models.specs import parse_model

SUBTLE = (
    *("gain(db=-2)", "gain(db=2)", "cut(samples=100)", "pad(samples=100)"),
    *("clipping(share=0.001)", "white-noise(snr=40)"),
)
"""What a predictor hardly hears, so that one limit suits them all."""

USUAL = (
    *SUBTLE,
    *(f"white-noise(snr={snr})" for snr in (30, 20, 10, 0)),
    *(f"pink-noise(snr={snr})" for snr in (30, 20, 10, 0)),
    *("gain(db=-20)", "silence(seconds=0.5)", "reverb(rt60=0.5)", "mp3(kbps=32)", "opus(kbps=16)"),
    *("telephone", "resample", "clipping(share=0.05)", "tilt(db_per_octave=-3)", "tilt(db_per_octave=3)"),
)


class Condition(NamedTuple):
    """``settings`` are all that the ``kind`` has, with a noise's files as they were named."""

    kind: str
    settings: dict[str, Any]
    alteration: Alteration

    @property
    def noise(self) -> str | None:
        """Name the noise, whatever its SNR."""
        if isinstance(self.alteration, RecordedNoise):
            return ", ".join(self.settings["files"])
        return self.kind if isinstance(self.alteration, Noise) else None


def conditions_named(specs: Sequence[str], folder: Path = Path()) -> dict[str, Condition]:
    """Key each condition by its text. ``folder`` is what the paths of noise files start from.

    >>> conditions_named(["cut(at=end)"])["cut(at=end)"].settings
    {'at': 'end', 'samples': 100}
    """
    if not specs or not all(isinstance(spec, str) for spec in specs):
        raise InputError("Give conditions by name, as in ['telephone', 'white-noise(snr=10)'].")
    return {spec: _condition(spec, folder) for spec in specs}


def _condition(spec: str, folder: Path) -> Condition:
    kind, given = parse_model(spec, "condition", "noise(files='noise/cafe.wav', snr=10)")
    refuse_unknown("condition", [kind], ALTERATIONS)
    known = [each.name for each in fields(ALTERATIONS[kind])]
    refuse_unknown("setting", given, known, spec)
    shown = {}
    try:
        if "files" in known:
            shown["files"] = given["files"] if isinstance(given.get("files"), list) else [given.get("files")]
            given["files"] = _noise_files(shown["files"], folder)
        alteration = ALTERATIONS[kind](**given)
    except InputError as error:
        raise InputError(f"{spec}: {error}") from None
    return Condition(kind, {name: getattr(alteration, name) for name in known} | shown, alteration)


def _noise_files(names: list[Any], folder: Path) -> tuple[str, ...]:
    if not names or not all(isinstance(name, str) and name for name in names):
        raise InputError("Name a file or a folder of noise, as in noise(files='noise/cafe.wav', snr=10).")
    files: list[str] = []
    for path in (Path(folder, name).absolute() for name in names):
        inside = sorted(each for each in path.rglob("[!.]*") if each.suffix.lower() in AUDIO_SUFFIXES)
        if not (found := [path] if path.is_file() else inside):
            raise InputError(f"There is no audio at {path}. Name a file or a folder of noise.")
        files += map(str, found)
    return tuple(files)
