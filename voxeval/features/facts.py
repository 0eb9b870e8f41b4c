"""What decoding shows about each clip: its identity, its format and its faults."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.errors import counted, listing
from voxeval.findings import Finding, Place
from voxeval.metrics.inputs import Array

if TYPE_CHECKING:
    from voxeval.data.table import Table

FAULTS = {
    "truncated": ("truncated-audio", "cut short; what is left was used", "Copy or export them again."),
    "damaged": (
        "damaged-audio",
        "in a damaged file; what could not be decoded was left out, so later sound comes early",
        "Copy or export them again.",
    ),
    "ends_early": (
        "segment-past-end",
        "shorter than its end says",
        "Give start and end in seconds into the file.",
    ),
    "inconsistent": (
        "inconsistent-header",
        "in a file whose header contradicts itself",
        "Listen, and export them again.",
    ),
    "silent": ("silent-audio", "silent", "Check the recording, or remove them."),
    "channels_cancel": (
        "channels-cancel",
        "nearly silent once mixed down, as the channels are in opposite phase",
        "Invert one channel, or keep only one.",
    ),
}


class Facts:
    """The stage that every scan runs. ``digest`` is empty for silence."""

    key = "facts 3"
    rates: tuple[int, ...] = ()
    dtype = np.dtype(
        [
            ("digest", "S32"),
            ("rate", "<i4"),
            ("channels", "<i4"),
            ("seconds", "<f8"),
            *((name, "?") for name in FAULTS),
        ]
    )

    def prepare(self) -> None:
        pass

    def __call__(self, audio: Audio) -> Array:
        faults = (name in audio.faults for name in FAULTS)
        return np.array(
            [(audio.digest, audio.rate, audio.channels, audio.length / audio.rate, *faults)], self.dtype
        )


def audio_findings(table: "Table", facts: Array) -> Iterator[Finding]:
    for flag, (code, fault, remedy) in FAULTS.items():
        if clips := [table.clip_names[position] for position in np.flatnonzero(facts[flag])]:
            message = f"{counted(len(clips), 'clip is', 'clips are')} {fault}: {listing(clips, 3)}."
            yield Finding(code, "warning", message, remedy, Place(table.name), {"paths": clips})
