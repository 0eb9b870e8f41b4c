"""Decode audio files to mono float32, and notice what is wrong with them."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from voxeval.errors import InputError

MAX_SECONDS = 4 * 3600
_BLOCK = 1 << 20  # frames a read: a header's word on the length never sizes an allocation
_UNKNOWN_LENGTH = 2**63 - 1
_SHORT_CHUNK = re.compile(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)")

Samples = NDArray[np.float32]


@dataclass(frozen=True)
class Audio:
    """A mono clip at its file's own rate."""

    samples: Samples
    rate: int
    channels: int = 1
    truncated: bool = False
    channels_cancel: bool = False
    _resampled: dict[int, Samples] = field(default_factory=dict, repr=False)

    def at(self, rate: int) -> Samples:
        """Return the samples at another rate."""
        if rate != self.rate and rate not in self._resampled:
            self._resampled[rate] = soxr.resample(self.samples, self.rate, rate, quality="HQ")
        return self._resampled.get(rate, self.samples)


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Keep soundfile from seeking after each read, which is slow and fails on streamed FLAC."""
        return False


def decode(file: str, start: float = 0.0, end: float = np.inf) -> Audio:
    """Decode a file, or the seconds from ``start`` to ``end``. Errors leave the file's name to the caller."""
    try:
        with _Stream(file) as stream:
            return _read(stream, start, end)
    except soundfile.LibsndfileError as error:
        raise InputError(_diagnosis(file, error.error_string)) from None


def _read(stream: _Stream, start: float, end: float) -> Audio:
    rate, stated = stream.samplerate, stream.frames
    first, last = round(start * rate), round(min(end * rate, stated))
    if first and first >= stated:
        raise InputError(
            f"The segment starts at {start:g} s, but the file lasts {stated / rate:g} s. "
            "Give start and end in seconds into this file, or rename those columns."
        )
    too_long = InputError(
        f"The clip is longer than the limit of {MAX_SECONDS // 3600} hours. Select parts with start and end."
    )
    if stated != _UNKNOWN_LENGTH and last - first > MAX_SECONDS * rate:
        raise too_long
    if first:
        stream.seek(first)
    blocks, position, apart, mixed = [], first, 0.0, 0.0
    while position < last and len(block := stream.read(min(_BLOCK, last - position), dtype="float32")):
        if block.ndim == 2:
            apart += float(np.vdot(block, block)) / stream.channels
            block = block @ np.full(stream.channels, 1 / stream.channels, np.float32)
            mixed += float(np.vdot(block, block))
        blocks.append(block)
        position += len(block)
        if position - first > MAX_SECONDS * rate:
            raise too_long
    if not blocks:
        raise InputError(
            "The file has no samples, or its header gives no length. Export it again, or remove it."
        )
    samples = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    if not np.isfinite(np.vdot(samples, samples)):
        raise InputError("The file has NaN or infinite samples. Export it again, or remove it.")
    ran_out = stated != _UNKNOWN_LENGTH and position < last - rate // 10  # MP3 lengths are estimates
    truncated = ran_out or (last == stated and _log_says_truncated(stream.extra_info))
    return Audio(samples, rate, stream.channels, truncated, channels_cancel=mixed < 0.05 * apart)


def _log_says_truncated(log: str) -> bool:
    """libsndfile reads a cut file without complaint, but notes the fact in its log."""
    sizes = _SHORT_CHUNK.search(log)
    # Streaming writers put a size near 2 or 4 GiB in the header, to mean "unknown".
    is_short = sizes is not None and int(sizes[2]) + 1 < int(sizes[1]) < 0x7FFF0000
    return is_short or "lacks an end-of-stream bit" in log


def _diagnosis(file: str, reason: str) -> str:
    with Path(file).open("rb") as stream:
        head = stream.read(64)
    if head.startswith(b"version https://git-lfs"):
        return "This is a Git LFS pointer, not audio. Run 'git lfs pull' to get the file."
    if not head:
        return "The file is empty. Copy it again, or remove it."
    return f"The file cannot be decoded ({reason.strip(' .')}). Convert it to WAV or FLAC, or remove it."
